"""What `init` drafts for the untidiness of a real form. The forms are made up."""

import tomllib

import pytest

import whogets

OFFER = "programme,seats\nArt,9\nPhysics,9\nFrench 1,9\nSaturday morning,9\n電影,9\n"
PUPILS = "Ana Oak,Ben Elm,Cai Fir,Dev Ash,Eva Yew,Flo Bay,Gus Box,Hal Ivy".split(",")


def drafted(office, header, *rows, programmes=OFFER):
    office.write(applicants="\n".join([header, *rows, ""]), programmes=programmes)
    text = whogets.init("applicants.csv", "programmes.csv")
    office.write(rules=text)
    return tomllib.loads(text)


def seats(rules):
    job = whogets.assign if "assign" in rules else whogets.admit
    result = job("applicants.csv", "programmes.csv", rules="rules.toml")
    return dict(result.allocation.select("applicant", "programme").rows())


def timed(*rows):
    return [f"2027-03-14 09:{minute:02}:00,{row}" for minute, row in enumerate(rows)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Phisics", "Physics"),
        ("Phýsics!", "Physics"),
        ("Intro to Physics", "Physics"),
        ("Sat morning", "Saturday morning"),
        ("French1", "French 1"),
        ("A04電影", "電影"),
        ("None", ""),
        ("Not answered yet", ""),
    ],
)
def test_a_spelling_is_listed_to_be_checked(office, written, meant):
    rules = drafted(office, "id,choice 1", "a,Art", "b,French 1", f"c,{written}")
    assert rules["input"]["spellings"] == {written: meant}
    assert "input.spellings" in rules["unchecked"]
    assert seats(rules) == {"a": "Art", "b": "French 1", "c": meant or None}


@pytest.mark.parametrize("written", ["French 2", "Art History", "Arc", "Geology"])
def test_another_programme_is_no_spelling(office, written):
    rules = drafted(office, "id,choice 1", "a,Art", "b,French 1", f"c,{written}")
    assert "spellings" not in rules["input"]
    assert seats(rules)["c"] is None
    assert "input.unknown_choices" in rules["unchecked"]


@pytest.mark.parametrize(
    ("name", "is_kept"),
    [("test", False), ("TEST please ignore", False), ("Prova Rahman", True), ("Tess Test", True)],
)
def test_a_trial_of_the_form_is_left_out(office, name, is_kept):
    rules = drafted(office, "Name,choice 1", *(f"{each},Art" for each in [name, *PUPILS]))
    assert set(seats(rules)) == {*PUPILS, *[name] * is_kept}
    assert ("input.leave_out" in rules.get("unchecked", {})) != is_kept


def test_previews_and_abandoned_attempts_are_left_out(office):
    rules = drafted(
        office,
        "StartDate,EndDate,ResponseId,DistributionChannel,Q1,Q2",
        "Beginn,Ende,Antwort-ID,Kanal,Matrikelnummer,Erstwunsch",
        *(
            f"2027-03-14 09:0{n}:00,2027-03-14 09:1{n}:00,R_{n}x,{rest}"
            for n, rest in enumerate(
                [
                    "preview,1,Art",
                    "anonymous,5501,Physics",
                    "anonymous,5502,Art",
                    "anonymous,5503,",
                    "anonymous,5501,",
                    "anonymous,,",
                ]
            )
        ),
    )
    assert seats(rules) == {"5501": "Physics", "5502": "Art", "5503": None}
    assert "withdrawal" in rules["unchecked"]["input.leave_out"]


@pytest.mark.parametrize(
    ("header", "trial", "answer"),
    [
        ("Distribution Channel", "preview", "anonymous"),
        ("Canal de distribución", "preview", "email"),
        ("Response Type", "Survey Preview", "IP Address"),
    ],
)
def test_a_preview_is_known_without_the_row_of_codes(office, header, trial, answer):
    rows = timed(f"{trial},Zed Ash,Art", *(f"{answer},{name},Art" for name in PUPILS))
    rows = [f"R_{number:015},{row}" for number, row in enumerate(rows)]
    rules = drafted(office, f"Respuesta,Start Date,{header},Name,choice 1", *rows)
    assert seats(rules) == dict.fromkeys(PUPILS, "Art")


@pytest.mark.parametrize(("header", "grid"), [("Availability", "ticks"), ("Clubs", "ranks")])
def test_a_forms_lists_in_any_order_may_be_ticks(office, header, grid):
    lists = ["Art;Physics", "Physics;French 1;Art", "French 1", "Physics;Art"]
    rows = timed(*(f"{name},{each}" for name, each in zip(PUPILS, lists, strict=False)))
    rules = drafted(office, f"Timestamp,Name,{header}", *rows)
    assert rules["input"]["grid"] == grid
    assert "ticks" in rules["unchecked"]["input.grid"]


def test_a_question_about_what_they_prefer_may_have_tick_boxes(office):
    lists = ["Art;Physics", "Art;French 1", "French 1", "Art;Physics;French 1", "Art;Physics"]
    rows = timed(*(f"{name},{each}" for name, each in zip(PUPILS, lists, strict=False)))
    rules = drafted(office, "Timestamp,Name,Which do you prefer?", *rows)
    assert rules["input"]["grid"] == "ticks"


def test_each_year_group_has_its_own_grid(office):
    grids = "Year 7 [Art],Year 7 [Physics],Year 8 [Art],Year 8 [French 1]"
    rules = drafted(
        office,
        f"Name,{grids},Is there a second teacher for your first choice?",
        "Ana Oak,2nd choice,1st choice,,,Art",
        "Ben Elm,,,2nd choice,1st choice,",
        "Cai Fir,,,1st choice,2nd choice,",
    )
    assert seats(rules) == {"Ana Oak": "Physics", "Ben Elm": "French 1", "Cai Fir": "Art"}
    assert "second teacher" in rules["unchecked"]["columns.choices"]


def test_small_marks_in_many_subjects_are_not_the_choices(office):
    subjects = ",".join(f"Report [{name}]" for name in ("Art", "Physics", "French 1"))
    rules = drafted(
        office, f"Name,{subjects},choice 1", "Ana Oak,1,2,3,Physics", "Ben Elm,3,1,2,Art"
    )
    assert seats(rules) == {"Ana Oak": "Physics", "Ben Elm": "Art"}


def test_grids_that_share_a_programme_are_doubted(office):
    header = "Name,Autumn [Art],Autumn [Physics],Spring [Art],Spring [Physics]"
    rules = drafted(office, header, "Ana Oak,1st,2nd,,", "Ben Elm,,,2nd,1st")
    assert "the same seats" in rules["unchecked"]["columns.choices"]


def test_the_word_preview_leaves_nobody_out_of_another_form(office):
    rows = ["Ana Oak,preview,Art", "Ben Elm,email,Art", "Cai Fir,social,Art"]
    rules = drafted(office, "Name,How did you hear of us?,choice 1", *rows)
    assert len(seats(rules)) == 3


def test_their_tutor_is_no_choice_beside_clubs_by_number(office):
    rules = drafted(
        office,
        "Name,Form tutor,Club 1,Club 2",
        "Ana Oak,Ms Reed,2,3",
        "Ben Elm,Mr Rush,3,1",
        programmes="No,Teacher,Seats\n1,Ms Reed,9\n2,Mr Rush,9\n3,Dr Fern,9\n",
    )
    assert seats(rules) == {"Ana Oak": "2", "Ben Elm": "3"}


def test_grids_that_count_opposite_ways_are_kept_apart(office):
    juniors = [f"Juniors: rank these [{name}]" for name in ("Art", "Physics")]
    seniors = [f"Year 8: rate these (2 = best) [{name}]" for name in ("Art", "French 1")]
    header = ",".join(["Name", *juniors, *seniors])
    rules = drafted(office, header, "Ana Oak,1,2,,", "Ben Elm,,,2,1")
    assert rules["columns"]["choices"] == juniors
    assert "Year 8" in rules["unchecked"]["columns.choices"]


@pytest.mark.parametrize("header", ["Preferences", "Favourite first (subject to availability)"])
def test_a_forms_lists_of_preferences_need_no_check(office, header):
    lists = ["Art;Physics", "Physics;French 1;Art", "French 1", "Physics;Art"]
    rows = timed(*(f"{name},{each}" for name, each in zip(PUPILS, lists, strict=False)))
    assert "unchecked" not in drafted(office, f"Timestamp,Name,{header}", *rows)


def test_an_index_from_zero_tells_namesakes_apart(office):
    rows = ["0,Ana Oak,7A,Art", "1,Ana Oak,7B,Physics", "2,Ben Elm,7A,Physics"]
    rules = drafted(office, ",Nombre,Grupo,Consulta", *rows)
    assert seats(rules) == {"0": "Art", "1": "Physics", "2": "Physics"}
    assert "could be one person" in rules["unchecked"]["columns.id"]


def test_ranks_are_no_programmes_numbers_where_the_headers_name_them(office):
    header = ",".join(f"Rank these - Acme: {title}" for title in ("Pump", "Drone", "Lift"))
    rules = drafted(
        office,
        f"Name,{header},Skill - CAD,Skill - Python",
        "Ana Oak,2,3,1,1,2",
        "Ben Elm,3,1,2,2,3",
        programmes="Project #,Title,Seats\n1,Pump,9\n2,Drone,9\n3,Lift,9\n",
    )
    assert seats(rules) == {"Ana Oak": "3", "Ben Elm": "2"}


def test_a_grid_whose_headers_are_bare_labels(office):
    header = "Name,7|Ms Oak - Art,8|Mr Elm - Physics,9|Dr Fir - French 1"
    rules = drafted(office, header, "Ana Oak,2,3,1", "Ben Elm,3,1,2")
    assert seats(rules) == {"Ana Oak": "French 1", "Ben Elm": "Physics"}


def test_a_column_that_repeats_the_choice_is_no_further_one(office):
    rows = ['Ana Oak,"7A, Team 1 Art",Team 1 Art', 'Ben Elm,"7B, Team 2 Physics",Team 2 Physics']
    rules = drafted(office, "Name,Group,Choice", *rows)
    assert rules["columns"]["choices"] == ["Choice"]
    assert seats(rules) == {"Ana Oak": "Art", "Ben Elm": "Physics"}


def test_short_labels_beside_one_that_is_exact(office):
    rules = drafted(
        office,
        "Name,Where most of all?,Where after that?,Third wish",
        "Ana Oak,Hill,Lake,Home care",
        "Ben Elm,Lake,Hill,Home care",
        "Cai Fir,Home care,Hill,Lake",
        programmes="Place,Seats\nHill hospital,9\nLake nursery,9\nHome care,9\n",
    )
    assert list(seats(rules).values()) == ["Hill hospital", "Lake nursery", "Home care"]


def test_a_short_label_with_a_remark(office):
    rules = drafted(
        office,
        "Name,choice 1",
        "Ana Oak,Porto (Portugal)",
        "Ben Elm,Lille (France)",
        programmes="Place,Seats\nUniversity of Porto,9\nUniversity of Lille,9\n",
    )
    assert list(seats(rules).values()) == ["University of Porto", "University of Lille"]
    assert "is a guess" in rules["unchecked"]["input.spellings"]


@pytest.mark.parametrize("again", ["Ana Oak", "ana  oak"])
def test_a_whole_name_that_answers_again_is_one_person(office, again):
    rows = timed(*(f"{name},7A,Art" for name in PUPILS), f"{again},7A,Physics")
    rules = drafted(office, "Timestamp,Name,Class,choice 1", *rows)
    assert seats(rules) == dict.fromkeys(PUPILS[1:], "Art") | {again: "Physics"}
    assert "could be two people" in rules["unchecked"]["input.duplicates"]


@pytest.mark.parametrize(
    "more",
    [["Ana Oak,7B"], ["Ida,7A", "Ida,7A"], [f"{name},7A" for name in PUPILS[:3]]],
    ids=["another class", "a first name", "too many"],
)
def test_those_who_may_be_namesakes_are_kept_apart(office, more):
    rows = timed(*(f"{row},Art" for row in [*(f"{name},7A" for name in PUPILS), *more]))
    assert len(seats(drafted(office, "Timestamp,Name,Class,choice 1", *rows))) == len(rows)


def test_the_childs_name_goes_before_the_parents(office):
    rows = ["Pat Oak,Ana Oak,Art", "Pat Oak,Ben Oak,Physics", "Sam Elm,Cai Elm,Art"]
    rules = drafted(office, "Your name,Child's name,choice 1", *rows)
    assert set(seats(rules)) == {"Ana Oak", "Ben Oak", "Cai Elm"}


PLACES = "3 41 7 1 12 25 9 30".split()
MARKS = "71.5 88 64 93.5 59 77 81 68".split()


@pytest.mark.parametrize(
    ("header", "cells", "order"),
    [
        ("Your interview rank (as shown in the letter that we sent)", PLACES, "asc"),
        ("Your seniority number (1 = most senior)", PLACES, "asc"),
        ("Years of service (the longest go first)", PLACES, "desc"),
        ("What was your score in the entrance exam last May?", MARKS, "desc"),
        ("Media ponderata (per la graduatoria)", MARKS, "desc"),
        ("Punteggio in graduatoria", MARKS, "desc"),
        ("Audition /100", MARKS, "desc"),
        ("3rd yr %", MARKS, "desc"),
        ("Classificação final", MARKS, "desc"),
        ("Notendurchschnitt", "1.3 2.7 1.0 3.3 2.0 1.7 2.3 4.0".split(), "asc"),
        ("Notendurchschnitt", "5.5 4.5 6.0 4.0 5.0 4.8 5.2 4.2".split(), "desc"),
    ],
)
def test_a_question_may_say_what_ranks_them(office, header, cells, order):
    rows = [f"{name},{cell},Art" for name, cell in zip(PUPILS, cells, strict=True)]
    rules = drafted(office, f"Name,{header},choice 1", *rows)
    assert rules["ranking"]["by"] == [f"{header} {order}"]
    assert "ranking.by" in rules["unchecked"]


@pytest.mark.parametrize(
    ("header", "cells", "is_named"),
    [
        ("ECTS", MARKS, True),
        ("Age", PLACES, False),
        ("Odpowiedź", "904 901 907 911 902 915 908 920".split(), False),
        ("How would you score your own skill at drawing?", "1 2 3 3 2 1 2 4".split(), False),
    ],
)
def test_a_lottery_names_the_figures_that_could_be_marks(office, header, cells, is_named):
    rows = [f"{name},{cell},Art" for name, cell in zip(PUPILS, cells, strict=True)]
    rules = drafted(office, f"Name,{header},choice 1", *rows)
    assert rules["ranking"]["by"] == []
    assert (header in rules.get("unchecked", {}).get("ranking.by", "")) == is_named


def test_a_draft_for_assign_names_the_marks_that_it_passes_over(office):
    rules = drafted(office, "id,Seniority,Q [Art],Q [Physics]", "a,3,1,1", "b,9,1,2", "c,5,2,1")
    assert '"Seniority" could rank' in rules["unchecked"]["assign"]


@pytest.mark.parametrize(
    ("headers", "is_sure"),
    [
        ("Q03_Scelta 1,Q04_Scelta 2,Q05_Scelta 3", True),
        ("Førsteønske,Andreønske,Tredjeønske", True),
        ("Vœu 1,Vœu 2 (pas le même),Vœu 3 (pas le même)", True),
        ("What would you most like?,And if that is full?,And your third choice?", False),
        ("What would you most like?,And if that is full?,Last option", False),
    ],
)
def test_the_questions_are_taken_in_their_order(office, headers, is_sure):
    rules = drafted(office, f"id,{headers}", "a,Art,Physics,French 1", "b,Physics,French 1,Art")
    assert rules["columns"]["choices"] == headers.split(",")
    assert ("unchecked" not in rules) == is_sure


@pytest.mark.parametrize("headers", ["id,Jetzt in,Reihenfolge", "id,Current,Choices (up to 3)"])
def test_a_ranking_in_one_cell_stands_alone(office, headers):
    rows = ["a,French 1,Art;Physics", "b,French 1,Physics;Art"]
    assert drafted(office, headers, *rows)["columns"]["choices"] == headers.split(",")[-1:]


def test_a_favourite_and_then_ticks_are_for_assign(office):
    rows = ['a,Art,"Physics, French 1"', "b,Art,", "c,Physics,"]
    offer = "programme,seats\nArt,1\nPhysics,1\nFrench 1,1\n"
    rules = drafted(office, "id,First choice,What else would do?", *rows, programmes=offer)
    assert seats(rules) == {"a": "French 1", "b": "Art", "c": "Physics"}


def test_a_grid_of_ticks_beside_a_favourite_is_not_dropped_in_silence(office):
    rules = drafted(office, "id,First choice,Also [Art],Also [Physics]", "a,Art,,x", "b,Physics,x,")
    assert "Also [Art]" in rules["unchecked"]["columns.choices"]


@pytest.mark.parametrize(
    "words",
    [
        ("Sehr gerne", "Geht so", "Lieber nicht", "Auf keinen Fall"),
        ("Mycket gärna", "Gärna", "Helst inte", "Nej"),
        ("◎", "○", "△", "×"),
    ],
)
def test_a_scale_in_another_language(office, words):
    header = "id,Q [Art],Q [Physics],Q [French 1],Q [電影]"
    rules = drafted(office, header, f"a,{','.join(words)}", f"b,{','.join(words[::-1])}")
    assert rules["input"]["scale"] == dict(zip(words, (3, 2, 1, 0), strict=True))


@pytest.mark.parametrize(
    "offer",
    [
        "Shift,seats\nFriday morning,1\nFriday evening,1\nSunday morning,1\nSunday evening,1\n",
        "Shift,seats\nMorning Friday,1\nEvening Friday,1\nMorning Sunday,1\nEvening Sunday,1\n",
        "Day,Time,seats\nFriday,Morning,1\nFriday,Evening,1\nSunday,Morning,1\nSunday,Evening,1\n",
    ],
)
@pytest.mark.parametrize("days", ["Friday,Sunday", "When? [Friday],When? [Sunday]"])
def test_a_timetable_of_ticks(office, offer, days):
    rows = ['a,"Morning, Evening",Not available', "b,Morning,", "c,Evening,Evening", "d,,Morning"]
    given = seats(drafted(office, f"id,{days}", *rows, programmes=offer))
    assert {who: set(seat.lower().split()) - {"/"} for who, seat in given.items()} == {
        "a": {"friday", "evening"},
        "b": {"friday", "morning"},
        "c": {"sunday", "evening"},
        "d": {"sunday", "morning"},
    }


def test_a_label_may_give_two_of_the_programmes_columns(office):
    offer = "Day,Time,Room,seats\nMon,9:00,A,1\nMon,11:00,B,1\nTue,9:00,A,1\n"
    rules = drafted(office, "id,choice 1", "a,Mon 11:00", "b,Tue 9:00", programmes=offer)
    assert seats(rules) == {"a": "Mon / 11:00", "b": "Tue / 9:00"}
    assert "unchecked" not in rules


def test_a_forms_lists_of_different_lengths_are_ticks(office):
    rules = drafted(office, "Timestamp,id,Which?", *timed('a,"Art, Physics"', "b,Art"))
    assert rules["input"]["grid"] == "ticks"
    assert "could be in order" in rules["unchecked"]["input.grid"]


@pytest.mark.parametrize(("row", "is_one"), [("a,3,,1,2", True), ("a,2,1,1,2", False)])
def test_one_ranking_may_be_cut_into_two_questions(office, row, is_one):
    header = "id,Rank arts [Art],Rank arts [電影],Rank more [Physics],Rank more [French 1]"
    rules = drafted(office, header, row)
    assert len(rules["columns"]["choices"]) == (4 if is_one else 2)
    assert ("unchecked" not in rules) == is_one


@pytest.mark.parametrize(
    ("header", "is_sure"),
    [
        ("Which club do you not want to get?", False),
        ("Which shifts are you NOT available for?", False),
        ("If there is a choice that you do not want to get", False),
        ("Your choice (you may not get it)", True),
    ],
)
def test_what_they_do_not_want_is_no_sure_choice(office, header, is_sure):
    rules = drafted(office, f"id,{header}", "a,Art", "b,Physics")
    assert ("unchecked" not in rules) == is_sure


def test_an_average_ranks_them_whatever_word_comes_before(office):
    rules = drafted(office, "id,Admission average,choice 1", "a,61,Art", "b,95,Art")
    assert rules["ranking"]["by"] == ["Admission average desc"]


@pytest.mark.parametrize(
    ("headers", "taken", "is_sure"),
    [
        ("GPA needed,Class size", "Class size", True),
        ("Plätze,Teilnehmer", "Plätze", True),
        ("Current capacity,Current pupils", "Current capacity", True),
        ("Floor,Students", "Students", False),
        ("Fee,Readers needed", "Readers needed", False),
        ("Places (years 7-9),Floor", "Places (years 7-9)", False),
        ("Places (years 7-9),Fee", "Places (years 7-9)", True),
        ("Max distance,Students", "Students", False),
        ("Floor,Min GPA", "Floor", False),
        ("Size (rods),Vacant", "Vacant", False),
        ("Capacity,Laptops available", "Capacity", True),
    ],
)
def test_the_seats_are_sure_only_if_their_header_says_so(office, headers, taken, is_sure):
    offer = f"programme,{headers}\nArt,30,4\nPhysics,20,2\n"
    rules = drafted(office, "id,choice 1", "a,Art", "b,Physics", programmes=offer)
    assert rules["columns"]["seats"] == taken
    assert ("unchecked" not in rules) == is_sure


def test_a_time_that_a_question_asks_for_is_no_timestamp(office):
    rules = drafted(
        office,
        "Zeitstempel,E-Mail,Anreise,Wunsch 1",
        "14.03.2027 09:00:00,a@example.org,20.04.2027 18:00:00,Art",
        "14.03.2027 09:10:00,b@example.org,20.04.2027 12:00:00,Art",
        "15.03.2027 09:00:00,a@example.org,20.04.2027 10:00:00,Physics",
    )
    assert seats(rules)["a@example.org"] == "Physics"


def test_small_grades_in_each_subject_are_no_ranks(office):
    rules = drafted(office, "id,Grade.Art,Grade.Physics,Club", "a,2,2,Art", "b,2,1,Physics")
    assert rules["columns"]["choices"] == ["Club"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [("60", "0060"), ("Sunday 7am choir (we practise on Saturdays at half past 7)", "Sunday 7am")],
)
def test_a_spelling_may_lose_its_zeros_or_gain_a_long_remark(office, written, meant):
    offer = "programme,seats\n0060,1\nSunday 7am,1\nArt,1\n"
    rules = drafted(office, "id,choice 1", "a,Art", f"b,{written}", programmes=offer)
    assert seats(rules) == {"a": "Art", "b": meant}
    assert "input.spellings" in rules["unchecked"]


def test_a_question_comes_before_its_numbered_copies(office):
    rules = drafted(office, "id,Preference,Preference 1,Preference 2", "a,Art,Physics,French 1")
    assert seats(rules) == {"a": "Art"}
    assert "columns.choices" in rules["unchecked"]


def test_a_quizs_points_are_no_choices(office):
    header = "id,Answer 1,Worth 1,Answer 2,Worth 2,Worth 3"
    offer = "programme,seats\n10,1\n11,1\n12,1\n"
    rules = drafted(office, header, "a,11,10,12,10,10", "b,12,10,11,10,10", programmes=offer)
    assert seats(rules) == {"a": "11", "b": "12"}


@pytest.mark.parametrize(
    ("scale", "favourite"),
    [
        ("1 = en az; 2 = en çok", "Physics"),
        ("1 – найнижчий; 2 – найвищий", "Physics"),
        ("1 = najmniej; 2 = najbardziej", "Physics"),
        ("1 = mest; 2 = minst", "Art"),
    ],
)
def test_a_question_in_another_language_says_which_end_is_best(office, scale, favourite):
    rules = drafted(office, f"id,Q ({scale}) [Art],Q ({scale}) [Physics]", "a,1,2")
    assert seats(rules) == {"a": favourite}


def test_many_lists_in_one_order_are_ticks(office):
    rules = drafted(office, "id,Group", *(f'{name},"Art, Physics"' for name in PUPILS), "z,Art")
    assert rules["input"]["grid"] == "ticks"


TWO = "programme,seats\nArt,9\nPhysics,9\n"


@pytest.mark.parametrize("headers", ["Art,Physics", "Beans for Art?,Beans for Physics?"])
def test_points_go_before_a_column_that_the_office_added(office, headers):
    rows = ["a,24,0,Physics", "b,4,20,Art", "c,20,4,Art"]
    rules = drafted(office, f"id,{headers},Result", *rows, programmes=TWO)
    assert seats(rules) == {"a": "Art", "b": "Physics", "c": "Art"}
    assert '"Result" could hold some' in rules["unchecked"]["columns.choices"]


@pytest.mark.parametrize(
    ("cells", "header", "is_sure"),
    [("Keen,No", "First choice", False), ("71,55", "Club", False), ("71,55", "First choice", True)],
)
def test_a_grid_that_is_passed_over_is_named_unless_it_holds_marks(office, cells, header, is_sure):
    rules = drafted(office, f"id,Art,Physics,{header}", f"a,{cells},Art", programmes=TWO)
    assert rules["columns"]["choices"] == [header]
    assert ("unchecked" not in rules) == is_sure


@pytest.mark.parametrize(("yes", "no"), [("5", "2"), ("Very keen", "Not keen")])
def test_one_question_for_each_programme(office, yes, no):
    header = "id,Rate Art for us please,Rate Physics for us please"
    rules = drafted(office, header, f"a,{yes},{no}", f"b,{no},{yes}", programmes=TWO)
    assert seats(rules) == {"a": "Art", "b": "Physics"}


def test_a_timetable_with_a_column_for_each_time(office):
    offer = "Slot,seats\nWed 3:30-4:30,1\nWed 4:30-5:30,1\nThu 4:30-5:30,1\n"
    rows = ["a,Wed,", "b,,Wed;Thu", "c,,Thu"]
    rules = drafted(office, "id,Free [3:30-4:30],Free [4:30-5:30]", *rows, programmes=offer)
    assert seats(rules) == {"a": "Wed 3:30-4:30", "b": "Wed 4:30-5:30", "c": "Thu 4:30-5:30"}


def test_each_choice_may_be_asked_in_several_sections(office):
    headers = ["Q2_Erstwunschfach - Haus 3", "Q3_Erstwunschfach - Altbau"]
    headers += ["Q4_Zweitwunschfach - Haus 3", "Q5_Zweitwunschfach - Altbau"]
    rows = ["a,Art,,,Physics", "b,,Physics,Art,"]
    rules = drafted(office, ",".join(["id", *headers]), *rows)
    assert rules["columns"]["choices"] == headers
    assert "columns.choices" in rules["unchecked"]


def test_a_label_may_name_the_teacher_too(office):
    offer = "Teacher,Club,seats\nMs Ash,Art,1\nMr Elm,Chess,1\n"
    rules = drafted(office, "id,choice 1", "a,Art (Ms Ash)", "b,Chess (Mr Elm)", programmes=offer)
    assert seats(rules) == {"a": "Art", "b": "Chess"}


@pytest.mark.parametrize(
    ("headers", "taken"),
    [
        ("Owned,In repair,Available", "Available"),
        ("Capacity,Enrolled,Remaining", "Capacity"),
        ("Plätze gesamt,Fee,davon frei", "davon frei"),
        ("Room cap,Fee,Enrolment cap", "Enrolment cap"),
    ],
)
def test_seats_that_may_be_fewer_are_to_be_checked(office, headers, taken):
    offer = f"programme,{headers}\nArt,9,2,7\nPhysics,6,3,3\n"
    rules = drafted(office, "id,choice 1", "a,Art", "b,Physics", programmes=offer)
    assert rules["columns"]["seats"] == taken
    assert "columns.seats" in rules["unchecked"]


def test_a_price_in_the_labels_is_not_the_programme(office):
    offer = "Trip,Cost,seats\nZoo,5 EUR,1\nMine,8 EUR,1\nBank,free,1\n"
    rows = ["a,The Zoo (5 EUR)", "b,Old Mine (8 EUR)", "c,Bank"]
    rules = drafted(office, "id,choice 1", *rows, programmes=offer)
    assert seats(rules) == {"a": "Zoo", "b": "Mine", "c": "Bank"}


def test_a_trial_is_found_under_the_ids_header(office):
    rules = drafted(office, "Student,choice 1", *(f"{each},Art" for each in ["test", *PUPILS]))
    assert set(seats(rules)) == set(PUPILS)


def test_what_they_have_now_is_no_choice(office):
    rules = drafted(office, "id,Where are you now?,Plan A,Plan B", "a,French 1,Art,Physics")
    assert rules["columns"]["choices"] == ["Plan A", "Plan B"]


def test_a_quizs_questions_are_no_answers(office):
    header = "id,Question 2,Response 2,Question 3,Response 3"
    rules = drafted(
        office,
        header,
        "a,Art;Physics,Art,Art;Physics,Physics",
        "b,Art;Physics,Physics,Art;Physics,Art",
    )
    assert rules["columns"]["choices"] == ["Response 2", "Response 3"]


def test_moodles_ratings_under_labels(office):
    headers = [
        f"Seminar {name}{part}"
        for name in ("A: Art", "E: Law")
        for part in ("", "- Text", "- Seat")
    ]
    rows = ["a@example.org,0,0 - No,No,4,4 - Best,No", "b@example.org,3,3,No,1,1,No"]
    offer = "Short,Seminar,seats\nA,Art,1\nE,Law,1\n"
    rules = drafted(office, ",".join(["E-Mail-Adresse", *headers]), *rows, programmes=offer)
    assert rules["columns"]["choices"] == headers[::3]
    assert rules["input"]["grid"] == "ratings"


@pytest.mark.parametrize(
    ("headers", "taken"),
    [
        ("Top pick,Runner-up,Third pick", 3),
        ("Vœu 1,Vœu 2,Et en 3 ? (pas obligatoire)", 3),
        ("Prio 1,Prio 2 (NICHT nochmal),Prio 3", 3),
        ("Q02_first,Q03_second,Q04_", 3),
        ("Choice 1,Choice 2,Failing that?", 3),
        ("Vœu 1,Vœu 2,Et s'il n'y a plus de place", 3),
        ("Choice 1,Choice 2,Untitled Question", 3),
        ("Choice 1,Choice 2,Last resort (blank if they would rather go home)", 3),
        ("Choice 1,Choice 2,3. Your least favourite", 2),
        ("Choice 1,Choice 2,Talk attended", 2),
        ("Choice 1,Choice 2,Next year's subject", 2),
        ("Q01_first,Q02_second,Q03_mode", 2),
    ],
)
def test_a_series_goes_on_under_other_words(office, headers, taken):
    rules = drafted(office, f"id,{headers}", "a,Art,Physics,French 1", "b,Physics,French 1,Art")
    assert rules["columns"]["choices"] == headers.split(",")[:taken]


def test_a_column_that_repeats_the_choices_does_not_carry_them_on(office):
    rows = ["a,Art,Physics,Art", "b,Physics,Art,Art"]
    rules = drafted(office, "id,Choice 1,Choice 2,Next term", *rows)
    assert rules["columns"]["choices"] == ["Choice 1", "Choice 2"]


@pytest.mark.parametrize("others", [(60, 80), (1, 0), (5, 5)])
def test_under_unknown_headers_the_seats_are_those_that_fit_the_applicants(office, others):
    offer = "programme,Load,Will take\nArt,{},4\nPhysics,{},5\n".format(*others)
    rules = drafted(office, "id,choice 1", *(f"{name},Art" for name in PUPILS), programmes=offer)
    assert rules["columns"]["seats"] == "Will take"
    assert '"Load" could be' in rules["unchecked"]["columns.seats"]


def test_a_surname_that_is_said_to_be_the_pupils_keeps_its_first_name(office):
    rules = drafted(office, "NOM de l'élève,Prénom,choice 1", "Roux,Ana,Art", "Roux,Ben,Art")
    assert rules["columns"]["id"] == ["Prénom", "NOM de l'élève"]


def test_decimals_are_never_the_id(office):
    rows = [f"{name},{mark}.25,Art" for mark, name in enumerate(PUPILS)]
    rules = drafted(office, "Timestamp,Name,Q7,choice 1", *timed(*rows, rows[0]))
    assert "Q7" not in rules["columns"]["id"]


@pytest.mark.parametrize(
    "headers",
    [
        "Are you unable to do Art?,Are you unable to do Physics?",
        "Can't do [Art],Can't do [Physics]",
    ],
)
def test_ticks_that_may_be_no_wishes_are_to_be_checked(office, headers):
    rules = drafted(office, f"id,{headers}", "a,Yes,No", "b,No,Yes", programmes=TWO)
    assert "columns.choices" in rules["unchecked"]


def test_a_question_about_each_programme_gives_way_to_a_choice(office):
    header = "id,Have you done Art?,Have you done Physics?,Choice 1"
    rules = drafted(office, header, "a,Yes,No,Physics", "b,No,Yes,Art", programmes=TWO)
    assert seats(rules) == {"a": "Physics", "b": "Art"}
    assert "unchecked" not in rules


def test_a_school_grade_is_no_mark(office):
    header = "id,Grade 2026-27,Grade 9 clubs [Art],Grade 9 clubs [Physics],Club in 8"
    rules = drafted(office, header, "a,9,1,2,Physics", "b,10,2,1,Art", programmes=TWO)
    assert seats(rules) == {"a": "Art", "b": "Physics"}
    assert rules["ranking"]["by"] == []


def test_a_number_that_repeats_under_a_forms_counter_is_to_be_checked(office):
    rows = [f"R_{row},{number},Art" for row, number in enumerate([501, 502, 503, 501])]
    rules = drafted(office, "Response ID,Pass no,choice 1", *rows)
    assert '"Pass no" could be one person' in rules["unchecked"]["columns.id"]


def test_branches_are_put_in_the_order_of_their_places(office):
    headers = [f"{who} {nth} choice" for who in ("Junior", "Senior") for nth in ("second", "first")]
    rules = drafted(office, ",".join(["id", *headers]), "a,Art,Physics,,", "b,,,Physics,Art")
    assert seats(rules) == {"a": "Physics", "b": "Art"}


def test_a_column_that_is_passed_over_is_named_however_it_spells_the_programmes(office):
    rows = ['a,"Art, 5p","Physics, 5p","French 1, 5p"', 'b,"Physics, 5p","Art, 5p","French 1, 5p"']
    rules = drafted(office, "id,Choice 1,Choice 2,Hmm?", *rows)
    assert '"Hmm?" could hold some' in rules["unchecked"]["columns.choices"]


def test_a_last_choice_that_few_gave(office):
    rows = ["a,Art,None", "b,Art,None", "c,Art,None", "d,Art,Physics"]
    rules = drafted(office, "id,Choice 1,y 2º", *rows)
    assert rules["columns"]["choices"] == ["Choice 1", "y 2º"]


def test_options_that_were_dragged_into_a_box(office):
    ranks = [f"Drag - Ranks - Box - {name} Clinic - Rank" for name in ("Art", "Physics")]
    header = ",".join(["Student ID", "Drag - Groups - Box", *ranks])
    rows = ['a,"Art Clinic,Physics Clinic",2,1', "b,Art Clinic,1,"]
    assert seats(drafted(office, header, *rows, programmes=TWO)) == {"a": "Physics", "b": "Art"}


def test_microsofts_ticks_beside_finnish_times(office):
    lists = ['"Art;Physics;"', '"Physics;Art;French 1;"', '"Art;"']
    rows = [f"8.10.2027 9.1{n},8.10.2027 9.2{n},p{n},{each}" for n, each in enumerate(lists)]
    rules = drafted(office, "Aloitusaika,Valmistumisaika,id,Mitkä käy?", *rows)
    assert rules["input"]["grid"] == "ticks"


def test_a_name_that_repeats_under_a_number_that_may_be_a_counter_is_to_be_checked(office):
    names = [*PUPILS, PUPILS[0]]
    rows = timed(*(f"{11900 - row},{name},Art" for row, name in enumerate(names)))
    rules = drafted(office, "Date,ID du participant,Nom,choice 1", *rows)
    assert '"Nom" could be one person' in rules["unchecked"]["columns.id"]


def test_the_numbers_of_courses_make_no_series(office):
    rows = ["a,Art,,", "b,Physics,,", "c,Art,Art,Art", "d,French 1,French 1,Physics"]
    rules = drafted(office, "id,Preferred lab,260 lab,368 lab", *rows)
    assert seats(rules) == {"a": "Art", "b": "Physics", "c": "Art", "d": "French 1"}
    assert "260 lab" in rules["unchecked"]["columns.choices"]
