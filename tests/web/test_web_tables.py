"""What was read: sheets, header rows, roles, questions and typed programmes."""

import ast
import io
import re
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from tab import client_of
from user import User

import whogets
from whogets import Problem, Remedy
from whogets.web.jobs import JOBS
from whogets.web.remedies import offers
from whogets.workspace.workspace import Workspace


@pytest.fixture(scope="module")
def begin(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    client = client_of(workspace.folder)

    def begun(job="admit", typed=(), **files):
        user = User(workspace, client, job)
        user.press("Read the files", typed, **files)
        return user

    return begun


def workbook(name="School.xlsx", **sheets):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return stream.getvalue(), name


PEOPLE = [["id", "score", "choice 1"], ["a", 9, "X"], ["b", 8, "X"]]
ONE_SEAT, TWO_SEATS = ([["ID", "seats"], ["X", seats]] for seats in (1, 2))
APPLICANTS, PROGRAMMES = "id,score,choice 1\na,9,X\nb,8,X\n", "programme,seats\nX,1\nY,1\nZ,1\n"


@pytest.mark.parametrize(
    ("boxes", "name"),
    [
        (["applicants"], "School.xlsx"),
        (["programmes"], "Corrected.xlsx"),
        (["applicants", "programmes"], "School.xlsx"),
    ],
)
def test_one_workbook_serves_both_boxes_and_so_does_its_correction(begin, boxes, name):
    user = begin(**dict.fromkeys(boxes, workbook(Places=ONE_SEAT, Pupils=PEOPLE)))
    assert "Pupils (found)" in user.page and "Places (found)" in user.page
    user.press("Read the new", applicants=workbook(name, Places=TWO_SEATS, Pupils=PEOPLE))
    assert user.file("applicants") == user.file("programmes")
    assert user.seats() == {"a": "X", "b": "X"}


def test_another_workbook_replaces_only_its_own_box(begin):
    user = begin(applicants=workbook(Places=ONE_SEAT, Pupils=PEOPLE))
    user.press("Read the new", programmes=workbook("Seats.xlsx", Places=TWO_SEATS))
    assert user.work.inputs.uploads["applicants"].name == "School.xlsx"
    assert user.seats() == {"a": "X", "b": "X"}


def test_a_corrected_workbook_keeps_its_sheet_and_a_lost_sheet_is_asked_for(begin):
    june = [PEOPLE[0], ["c", 1, "X"]]
    user = begin(applicants=workbook(May=PEOPLE, June=june, Places=ONE_SEAT))
    assert "Which sheet holds the applicants?" in user.page and "applicants.xlsx" not in user.page
    user.press('Use the sheet "June"')
    user.press("Read the new", applicants=workbook(May=PEOPLE, June=june, Places=TWO_SEATS))
    assert user.sent.fields["sheet.applicants"] == "June" and "c: score 1" in user.page
    user.press("Read the new", applicants=workbook(May=PEOPLE, Places=TWO_SEATS))
    assert 'There is no sheet "June". Which sheet' in user.page


@pytest.mark.parametrize("programmes", [{}, {"programmes": PROGRAMMES}])
def test_a_sheet_of_programmes_is_not_taken_for_the_applicants_unasked(begin, programmes):
    pupils = [["Who", "score", "choice 1"], *PEOPLE[1:]]
    user = begin(applicants=workbook(Pupils=pupils, Places=ONE_SEAT), **programmes)
    assert 'The sheet "Places" may hold the programmes.' in user.page
    user.press('Use the sheet "Pupils"')
    user.press("Use these columns")
    assert user.seats() == {"a": "X", "b": None}


def test_a_workbook_is_offered_to_the_other_boxes(begin):
    marks = [["id", "art"], ["a", 1], ["b", 2]]
    user = begin(applicants=workbook(Pupils=PEOPLE, Places=ONE_SEAT, Marks=marks))
    user.press("Take the more values from")
    user.press('Use the sheet "Marks"')
    rules_part = user.page.partition("<h2>Rules")[2]
    assert '<option value="art"' in rules_part
    user.press("Read the new", rules=(b'ranking.by = ["art desc"]', "rules.toml"))
    assert user.seats() == {"a": None, "b": "X"}


def test_several_files_of_values_are_joined(begin):
    user = begin(applicants=APPLICANTS, programmes=PROGRAMMES, join="id,art\na,1\nb,2\n")
    assert 'name="join-2"' in user.page and 'name="join-3"' not in user.page
    rules = b'values.sum = "art + music"\nranking.by = ["sum desc"]'
    user.press("Read the new", rules=(rules, "rules.toml"), **{"join-2": "id,music\na,1\nb,1\n"})
    assert '<option value="music"' in user.page.partition("<h2>Rules")[2]
    assert user.seats() == {"a": None, "b": "X"}


def test_the_header_row_is_shown_and_changed_for_one_table(begin):
    rules = (b"input.header = 2", "rules.toml")
    user = begin(applicants=f"Year 7\n{APPLICANTS}", programmes="X,2\n", rules=rules)
    assert "Row 1: Year 7" in user.page and "Row 2</td>" in user.page
    user.press("Read them again", {"input.header.programmes": "0"})
    user.press("Read them again", {"columns.programme": "A", "columns.seats": "B"})
    assert user.seats() == {"a": "X", "b": "X"}


def test_a_job_with_no_rules_takes_a_header_row_and_no_column(begin, office):
    tables = {"packages": "pallet,weight,qty\nP,1,2\n", "racks": "R,5\n"}
    user = begin("stow", **tables)
    user.press("Read them again", {"input.header.racks": "0"})
    user.press("Read them again", {"columns.rack": "A", "columns.capacity": "B"})
    user.press("Use no column for “Quantity”")
    office.write(**tables)
    columns = {"rack": "A", "capacity": "B", "quantity": ""}
    whogets.stow("packages.csv", "racks.csv", header={"racks": 0}, columns=columns).save("result")
    assert user.run("placements") == Path("result/placements.csv").read_bytes()


def test_ticking_one_more_keeps_the_choices_and_their_order_can_be_changed(begin):
    applicants = 'id,score,"Current\nschool",choice 2,choice 1\na,9,Z,Y,X\n'
    user, name = begin(applicants=applicants, programmes=PROGRAMMES), "ticked.columns.choices"
    user.press("Read them again")
    assert "choice" not in user.work.inputs.rules
    user.press("Read them again", {name: [*user.sent.fields.getlist(name), "Current\r\nschool"]})
    assert user.sent.fields.getlist(name) == ["choice 1", "choice 2", "Current\r\nschool"]
    user.press("Move choice 2 up")
    assert user.sent.fields.getlist(name)[0] == "choice 2"
    user.press("Move Current\nschool up")
    user.press("Move Current\nschool up")
    assert user.seats() == {"a": "Z"}


def test_names_in_several_columns_a_grid_of_ratings_and_columns_to_copy(begin, office):
    applicants = "id,Called,Clan,Post,score,Rank [X],Rank [Y]\na,Al,Bo,1 Elm St,9,1,2\n"
    user = begin(applicants=applicants, programmes=PROGRAMMES)
    typed = {"ticked.columns.name": ["Called", "Clan"], "ticked.output.carry": "Post"}
    user.press("Read them again", typed | {"input.grid": "ratings"})
    assert "<span>Copied</span>" in user.page and "name (2)</span>" in user.page
    rules = {"columns": {"name": ["Called", "Clan"]}, "output": {"carry": ["Post"]}}
    office.write(applicants=applicants, programmes=PROGRAMMES)
    rules |= {"input": {"grid": "ratings"}}
    whogets.admit("applicants.csv", "programmes.csv", rules=rules).save("result")
    assert (got := user.run()) == Path("result/allocation.csv").read_bytes() and b"a,Y" in got


def test_choices_with_a_rank_and_a_preference_give_what_the_command_does(begin, office):
    tables = {
        "applicants": "id\na\nb\n",
        "programmes": "programme,seats\nX,1\n",
        "choices": "applicant,programme,preference,rank\na,X,1,1\nb,X,2,2\n",
    }
    user = begin(**tables)
    user.press("Read them again", {"columns.choice_rank": "preference"})
    office.write(**tables)
    rules = {"columns": {"choice_rank": "preference"}}
    whogets.admit(**{key: f"{key}.csv" for key in tables}, rules=rules).save("result")
    assert (got := user.run()) == Path("result/allocation.csv").read_bytes() and b"a,X" in got


MISSPELT = "id,score,choice 1,choise 2,choice 3\na,9,X,Y,Z\nb,8,X,Y,Z\n"


@pytest.mark.parametrize(
    ("answer", "seat"), [('Use "choice 1", "choise 2"', "Y"), ("Keep it", "Z")]
)
def test_a_doubt_holds_the_run_back_until_one_of_its_readings_is_pressed(begin, answer, seat):
    user = begin(applicants=MISSPELT, programmes=PROGRAMMES)
    assert "Nothing has been run yet" in user.press(user.verb) and not user.work.runs
    assert "Questions to answer" not in user.press(answer)
    assert user.seats()["b"] == seat


def test_a_new_file_is_shown_before_it_is_run_and_its_doubts_are_asked_again(begin):
    user = begin(applicants=MISSPELT, programmes=PROGRAMMES)
    user.press("Keep it")
    assert "Questions to answer" in user.press(user.verb, applicants=MISSPELT + "c,7,X,Y,Z\n")
    assert "since the files have changed" in user.press(user.verb, applicants=APPLICANTS)
    assert not user.work.runs


def test_a_script_is_asked_nothing(begin):
    user = begin(applicants=MISSPELT, programmes=PROGRAMMES)
    user.client.post(user.form, data={"run": ""})
    user.open(user.form)
    assert len(user.work.runs) == 1


def test_a_button_means_the_same_however_often_it_is_posted(begin):
    user = begin(applicants="id,score,choice 1\na,9,X\na,8,Q\nb,,X\n", programmes=PROGRAMMES)
    meaning = {"settle": user.post_of("The last row counts")["settle"]}
    for _ in range(2):
        user.client.post(user.form, data=meaning)
        user.open(user.form)
    assert user.work.inputs.rules.split() == ["[input]", "duplicates", "=", '"last"']
    assert user.client.post(user.form, data={"settle": '["guess", 1]'}).status_code == 400


def test_a_drafts_guess_is_confirmed_by_a_button(begin):
    rules = b'[unchecked]\n"columns.id" = "it may be wrong."\n"input.grid" = "so may this."\n'
    user = begin(applicants=APPLICANTS, programmes=PROGRAMMES, rules=(rules, "rules.toml"))
    assert "delete its line" not in user.page
    user.press("Keep it")
    assert "it may be wrong" not in user.page and "Questions to answer" in user.page
    assert "Questions to answer" not in user.press("Keep it")


def remedies_in_the_library():
    """Each whose key is spelt out, with a likely value in place of any that is worked out."""
    likely = {"assign.each": 2, "assign.time_limit": 60, "assign.distinct": ["day"]}
    likely |= {"ranking.by": ["score desc"]}
    folders = {f"jobs/{job}": job for job in JOBS}
    for folder, job in (folders | dict.fromkeys(["market", "rules", "tables"], "admit")).items():
        for path in (Path(whogets.__file__).parent / folder).rglob("*.py"):
            for call in re.finditer(
                r'Remedy\(\s*"([\w.]+)"(, when|, "[^"]*"|, False|,|)', path.read_text("utf-8")
            ):
                key, given = call.groups()
                if given in ("", ", when"):
                    yield job, Remedy(key)
                elif given != ",":
                    yield job, Remedy(key, ast.literal_eval(given[2:]))
                elif key != "sheet":  # The pages ask for that with a button for each sheet.
                    yield job, Remedy(key, likely.get(key, "Other"))


def test_every_remedy_is_a_sentence_in_the_pages_words():
    found = list(remedies_in_the_library())
    assert len(found) > 60
    for job, remedy in found:
        offered = offers(JOBS[job], [Problem("", remedies=[remedy])], "")
        assert offered, remedy
        for offer in offered:
            assert re.fullmatch(r"[A-Z][^=_\[]*\.", offer.sentence), remedy
            assert not re.search(r"rules file|\w\.\w|None|False", offer.sentence), remedy


@pytest.mark.parametrize(
    "form",
    [
        "Name,First choice,Second choice,Why that choice?\nAl,Art,Chess,Fun\nBo,Drama,art,Dunno",
        "Name,Rank these [Art],Rank these [Chess],Rank these [Drama]\nAl,1,2,\nBo,,2nd choice,1",
        "Name,Rank - Art,Rank - Chess,Rank - Drama\nAl,1,2,3",
        "Name,Rank them [1st choice],Rank them [2nd choice]\nAl,Art,Chess\nBo,Drama,Art",
        "Name,Art,Chess,Drama\nAl,1,2,3\nBo,3,1,2",
        'Name,What do you like?\nAl,"Art, Chess"\nBo,"Chess, Drama"\nCy,"Art, Chess, Drama"',
        "Name,Your choices\nAl,Drama;Art;Chess;",
        "Start,End,Name,Art,Chess,Drama,Note\n3/9/25 9:41,3/9/25 9:41,Al,1,2,3,",
        "Name,Best,Next\nAl,Art,Chess\nBo,Chess,Drama\nCy,Drama,Art",
    ],
)
def test_the_names_among_the_choices(office, form):
    office.write(form=form)
    assert whogets.programmes_chosen("form.csv", job="assign") == ["Art", "Chess", "Drama"]


def test_a_teacher_needs_only_the_export(begin):
    form = "Name,First choice,Second choice\nAl,Art,=Chess\nBo,Art,Drama\nCy,Art,Drama\n"
    user = begin("assign", applicants=form)
    user.press("Type them in")
    assert [user.sent.fields[f"line.{n}"] for n in range(4)] == ["=Chess", "Art", "Drama", ""]
    typed = {
        "line.1": ["Art", "one", ""],
        "line.2": ["Drama", "2", "2"],
        "line.3": ["Golf", "", ""],
    }
    assert 'seats of "Art" must be a whole' in user.press("Save and go on", typed | {"seats": "1"})
    assert "programmes" not in user.work.inputs.uploads
    user.press("Save and go on", {"line.1": ["Art", "", ""]})
    assert user.file("programmes").read_text("utf-8-sig").split() == (
        "programme,seats,minimum '=Chess,1, Art,1, Drama,2,2 Golf,1,".split()
    )
    assert user.seats() == {"Al": "Art", "Bo": "Drama", "Cy": "Drama"}


@pytest.mark.parametrize(
    ("form", "columns", "where"),
    [
        ("name,Day,Art,Pick [Golf]\nAl,Mon,1,2\nBo,Tue,2,1\n", ["Art", "Pick [Golf]"], "headers"),
        ("name,choice 1,Wish,Or\nAl,Mon,Art,Golf\nBo,Tue,Golf,Art\n", ["Wish", "Or"], "cells"),
    ],
)
def test_the_names_are_found_afresh_in_the_columns_that_are_ticked(begin, form, columns, where):
    user = begin("assign", applicants=form, programmes="programme,seats\nMon,1\nTue,1\n")
    user.press("Change them or their seats")
    user.address = f"{user.form}names"
    user.press(f"their {where}", {"column": columns})
    user.press("Save and go on", {"seats": "1"})
    assert user.seats() == {"Al": "Art", "Bo": "Golf"}


def test_a_scale_in_words_is_guessed_and_can_be_changed(begin):
    form = "name,How keen? [Art],How keen? [Golf]\nAl,Very interested,Somewhat interested\n"
    form += "Bo,Not interested,Not interested\n"
    user = begin("assign", applicants=form, programmes="programme,seats\nArt,1\nGolf,1\n")
    assert '"Not interested" is 0' in user.page
    user.press("Read it that way")
    [name] = [key for key, text in user.sent.fields.items() if text == "Somewhat interested"]
    user.press("Check again", {name.replace(".name", ".rating"): "9"})
    assert user.seats() == {"Al": "Golf", "Bo": None}


def test_spellings_are_guessed_and_can_be_changed(begin):
    form = "id,score,choice 1\na,9,Phisics\nb,8,None\nc,7,Art\n"
    user = begin(applicants=form, programmes="programme,seats\nArt,2\nPhysics,1\n")
    assert '"Phisics" stands for "Physics"' in user.page
    user.press("Read it that way")
    [name] = [key for key, text in user.sent.fields.items() if text == "None"]
    user.press("Check again", {name.replace(".name", ".meant"): "Art"})
    assert user.seats() == {"a": "Physics", "b": "Art", "c": "Art"}


def test_an_id_is_guessed_where_the_usual_column_is_blank(begin):
    form = "Email Address,Name,score,choice 1\n,Ana,9,Art\n,Ben,8,Art\n"
    user = begin(applicants=form, programmes="programme,seats\nArt,1\n")
    user.press("Use these columns")
    assert user.seats() == {"Ana": "Art", "Ben": None}


def test_an_anonymous_form_goes_by_its_rows(begin):
    form = "score,choice 1\n9,Art\n8,Art\n8,Art\n"
    user = begin(applicants=form, programmes="programme,seats\nArt,1\n")
    assert "Nothing would show that somebody had answered twice" in user.page
    user.press("Use these columns")
    assert user.seats() == {"2": "Art", "3": None, "4": None}


def test_the_rows_to_leave_out_can_be_changed(begin):
    form = "id,score,choice 1\na,9,Art\nb,8,Art\ntest,7,Art\n"
    rules = (b'input.leave_out = { id = ["test", "b"] }', "rules.toml")
    user = begin(applicants=form, programmes="programme,seats\nArt,1\n", rules=rules)
    [name] = [key for key, text in user.sent.fields.items() if text == "b"]
    user.press("Check again", {name: "a"})
    assert user.seats() == {"b": "Art"}


def test_seats_are_changed_and_every_other_cell_is_read_as_before(begin):
    places = [["Places for June"], ["code", "Note", "seats", "least"]]
    places += [["X", "two\nlines", 1, 1.125], ["Y", "", 1, 2], ["Total", "", 2]]
    rules = (
        b'eligibility = "score >= programme.least"\n[input]\ndecimal = ","\nheader.programmes = 2'
    )
    user = begin(applicants=workbook(Pupils=PEOPLE, Places=places), rules=(rules, "rules.toml"))
    user.press("Change them or their seats")
    user.press("Save and go on", {"line.0": ["X", "twolines", "2", "1,125"], "remove": "1"})
    assert pl.read_csv(user.file("programmes")).rows() == [("X", "two\nlines", 2, "1,125")]
    assert user.seats() == {"a": "X", "b": "X"}
    assert any("X has 2 seats instead of 1 and removed Y" in each.text for each in user.work.log)


def test_seats_that_are_changed_between_rounds_lead_back_to_who_would_move(begin):
    user = begin(applicants=APPLICANTS, programmes=PROGRAMMES)
    user.run()
    user.open(f"{user.form}1/next")
    user.open(user.client.post(user.address, data={"then": "programmes"}).location)
    user.press("Save and go on", {"line.0": ["X", "2"]})
    assert user.address.startswith(f"{user.form}1/next")
    assert user.work.run(1).inputs.uploads["programmes"].name == "programmes.csv"
    assert "programmes has been changed" in user.page and "for 1 person" in user.page
