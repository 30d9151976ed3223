"""Reading pace: against a day-by-day simulation, on untidy forms, and with spoilt results."""

import random
import shutil
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest

import whogets
from whogets.jobs.pace.read.roles import FORM
from whogets.jobs.pace.verify import check_readers

FIXTURE = Path(__file__).parents[2] / "fixtures" / "pace-format-1"
PACE = "pace form.csv --pages 50 --days 5"


def readers(form, **options):
    return whogets.pace(pl.DataFrame(form), **{"pages": 50, "days": 5} | options).readers


def days_taken(pace, left):
    days = 0
    while left > 0:
        left, days = left - pace, days + 1
    return days


@pytest.mark.parametrize("seed", range(10))
def test_it_equals_reading_day_by_day(seed):
    rng = random.Random(seed)
    pages, days = rng.randint(20, 60), rng.randint(1, 9)
    form = [
        {
            "timestamp": f"2027-01-04 09:{minute:02}",
            "name": rng.choice("abcdefghijklmnoABC"),
            "class": rng.choice(["E1", "e 1", "E2"]),
            "pace": Decimal(rng.randint(1, 30)) / 2,
            "pages read": rng.choice([0, rng.randint(0, pages - 1), pages]),
        }
        for minute in rng.sample(range(60), 40)
    ]
    got = readers(form, pages=pages, days=days, class_code="e1").to_dicts()
    ours = [row for row in form if row["class"] != "E2"]
    last = {row["name"].lower(): row for row in sorted(ours, key=lambda row: row["timestamp"])}
    finishers = []
    for row, said in zip(form, got, strict=True):
        if row not in last.values():
            assert said["status"] == ("superseded" if row in ours else "other_class")
            continue
        left = pages - row["pages read"]
        needed = next(pace for pace in range(99) if pace * days >= left)
        takes = days_taken(row["pace"], left)
        status = "behind" if takes > days else "ahead" if row["pace"] > needed else "perfect"
        assert (said["needed"], said["days_to_finish"], said["status"]) == (needed, takes, status)
        finishers += [said] if 0 < takes <= days else []
    slowest = [said for said in finishers if all(said["pace"] <= f["pace"] for f in finishers)]
    assert [said for said in got if said["most_efficient"]] == slowest


def test_an_answer_is_one_number_or_is_set_aside():
    clear = ["12", "12 pages", "12 Pages a day.", "12/day", "12pp", "12,0", "١٢", "12 pgs per day"]
    unclear = ["10-15", "10 to 15", "10 150", "about 12", "12+", "-12", "1,250", "50%", "1e2", ""]
    unclear += ["12 a week", "2 chapters", "1/2", "Oct-15", "2027-10-15", "#REF!", "9" * 30]
    answers = clear + unclear
    got = readers({"name": [f"n{n}" for n in range(len(answers))], "pace": answers})
    assert got["pace"].to_list() == [12] * len(clear) + [None] * len(unclear)
    assert set(got["status"][len(clear) :]) == {"unclear"}


def test_the_edges_of_a_book():
    form = {
        "name": ["done", "idle", "past", "vague", None, "classless"],
        "pace": [0, 0, 9, 9, 9, 9],
        "pages read": ["50", "page 3", "51", "half", "", ""],
        "class": [*"EEEEE", ""],
    }
    got = readers(form, class_code="E")
    assert got["status"].to_list() == ["perfect", "behind", *["unclear"] * 4]
    assert got["days_to_finish"].to_list()[:2] == [0, None]


@pytest.mark.parametrize(
    ("header", "role"),
    [
        ("What is your name?", "name"),
        ("First and last name", "name"),
        ("Full name (first name, surname)", "name"),
        ("Last name", "surname"),
        ("Name of your class", "class"),
        ("Which class are you in?", "class"),
        ("Pages read per day", "pace"),
        ("pages/day", "pace"),
        ("How many pages do you read daily?", "pace"),
        ("How many pages have you already read?", "read"),
        ("What page are you on?", "read"),
        ("Completion time", "timestamp"),
        ("How many pages do you read a week?", None),
        ("Minutes a day", None),
        ("Pages left", None),
        ("Last initial", "surname"),
        ("First name and last initial", "name"),
        ("Your name (with last initial)", "name"),
        ("How many pages have you read today?", None),
        ("How many pages have you read this week?", None),
        ("Finished?", None),
        ("Name of the book", None),
        ("Username", None),
    ],
)
def test_a_header_fills_its_own_role_and_no_other(header, role):
    assert [key for key, each in FORM.items() if each.matches(header)] == [role] * bool(role)


def test_names_come_from_two_columns_or_beside_an_empty_one():
    two = readers({"First name": ["Al", "Al"], "Last name": ["Ng", "Wu"], "pace": 10})
    assert two["name", "status"].rows() == [("Al Ng", "perfect"), ("Al Wu", "perfect")]
    assert readers({"Name": "", "Your name": ["Al"], "pace": 10})["name"].item() == "Al"


def test_a_phones_punctuation_matches_a_keyboards():
    form = {"name": ["O'Neil", "O’Neil"], "pace": ["1", "1.0E+01"], "class": ["E-1", "e – 1"]}
    assert readers(form, class_code="E-1")["status"].to_list() == ["superseded", "perfect"]


def test_an_unknown_column_of_progress_is_pointed_out(office):
    office.write(form="name,pace,Progress\nAl,5,30\n")
    assert '--column read="Progress"' in office.run(PACE, expect=0).err
    assert "Everyone" in office.run(f"{PACE} --column read=Progress", expect=0).out


def test_the_order_of_a_date_is_asked_only_when_it_matters(office):
    office.write(form="timestamp,name,pace\n1/5/2027,Al,1\n1/4/2027,Al,10\nsoon,Bo,10\n")
    assert "1 of 2 readers will not" in office.run(PACE, expect=0).out
    office.write(form="timestamp,name,pace\n1/2/2027,Al,1\n2/1/2027,Al,10\n")
    assert "--dates day-first" in office.run(PACE, expect=2).err
    assert "will not finish" in office.run(f"{PACE} --dates day-first", expect=0).out
    assert "Everyone" in office.run(f"{PACE} --dates month-first", expect=0).out


def test_anybodys_date_settles_the_order_but_only_a_repeated_name_needs_a_time(office):
    office.write(form="timestamp,name,pace\n1/2/2027,Al,1\n2/1/2027,Al,10\n1/13/2027,Bo,10\n")
    assert "Everyone" in office.run(PACE, expect=0).out
    others = "".join(f"soon,Reader {number},10\n" for number in range(1001))
    office.write(form=f"timestamp,name,pace\n{others}2027-01-04,Al,1\nlater,Al,10\n")
    assert 'row 1004, column "timestamp": "later" is not a date' in office.run(PACE, expect=2).err


def test_the_due_date_counts_and_so_does_today():
    form = {"name": ["Al"], "pace": [1]}
    assert readers(form, days=None, due="8 Jan 2027", today="2027-01-04")["needed"].item() == 10
    assert readers(form, days=None, due=date.today() + timedelta(10**4))["needed"].item() == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "use --days"),
        ("--days 1 --due 2027-01-01", "leave out --due"),
        ("--due 2001-01-01", "--due: 2001-01-01 leaves no days"),
        ("--due 3/4/2099", "reads two ways"),
        ("--due soon", "is not a date"),
        ("--days 1 --class E", "no column for the class code"),
        ("--days 1 --column pace=speed", 'no column "speed"'),
        ("--days 1 --column pace=name --column name=name", "can't be both"),
        ("--days 1 --xlsx", "needs --out"),
    ],
)
def test_bad_options_are_refused(office, options, words):
    office.write(form="name,pace\nAl,1\n")
    assert words in office.run(f"pace form.csv --pages 9 {options}", expect=2).err


def test_the_summary_has_the_teachers_order_and_the_roster_shows_gaps(office):
    office.write(
        form="name,pace,class\nAnna,10,E1\nBo,2,E1\nCy,9,E2\nDi\x1b[2J,?,E1\n",
        roster="name,class\nAna,E1\nbo,E1\nCy,E1\nZed,E2\n",
    )
    done = office.run(f"{PACE} --class E1 --roster roster.csv", expect=0)
    order = ["will not finish", "Bo", "Most efficient", "Anna", "set aside", "Di\\x1b", "Missing"]
    assert sorted(order, key=done.out.index) == order
    assert "Ana and Cy (answered under another class code)." in done.out
    assert '"Anna" answered, but is not on the roster. Did you mean "Ana"?' in done.err
    assert sorted(path.name for path in Path().iterdir()) == ["form.csv", "roster.csv"]


def test_a_format_1_folder_loads_explains_and_verifies():
    result = whogets.load(FIXTURE)
    assert isinstance(result, whogets.PaceResult) and result.verify()
    statuses = "superseded ahead other_class unclear behind perfect missing"
    assert result.readers["status"].to_list() == statuses.split()
    assert "will not finish, by 15 pages" in str(result.why("eli"))
    assert [each["row"] for each in result.why("Ana").to_dict()["answers"]] == [2, 7]
    assert str(result).startswith("1 of 3 readers will not finish")


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("Eli,7,", "Eli,17,", "one row for each answer"),
        ("superseded", "behind", "answers set aside"),
        ("8,behind", "8,ahead", "who finishes"),
        ("Eli,7,10", "Eli,7,9", "who finishes"),
        ("yes", "no", "most efficient"),
        ("Fay", "Gus", "who is missing"),
        ("is later", "is newer", "files as published"),
    ],
)
def test_a_spoilt_result_is_caught(office, old, new, check):
    path = shutil.copytree(FIXTURE, Path("result")) / "readers.csv"
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))
    assert f"FAILED      {check}" in office.run("verify result", expect=1).out


def notices(form, **options):
    return " ".join(whogets.pace(pl.DataFrame(form), pages=50, days=5, **options).notices)


def test_two_students_with_one_first_name_are_not_merged_in_silence():
    form = {"First name": ["Sam", "Sam"], "Pages per day": [2, 20]}
    assert readers(form | {"Last initial": ["A", "B"]})["status"].to_list() == ["behind", "ahead"]
    assert 'answers of "Sam"' in notices(form | {"Email": ["a@x.example", "b@x.example"]})
    assert not notices(form | {"Email": ["a@x.example", "A@x.example"], "ID": [1, 2]})


def test_a_loosely_matched_pace_is_a_doubt_if_its_answers_are_unlikely():
    form = {"Name": ["Al"], "Pages": [50], "Minutes per day": [20]}
    assert '"Pages": is taken as the pages read a day' in notices(form)
    assert not notices(form, columns={"pace": "Pages"}) and not notices(form | {"Pages": [12]})


@pytest.mark.parametrize("header", ["Pages read today", "How many pages do you have left?"])
def test_pages_that_are_no_total_are_not_offered_as_one(header):
    said = notices({"name": ["Al"], "pace": 5, header: 30})
    assert "is not used" in said and "--column" not in said


@pytest.mark.parametrize("header", ["Finished?", "Read?", "Have you read the pages?"])
def test_yes_or_no_is_not_taken_for_pages(header):
    assert readers({"name": ["Al"], "pace": 5, header: "No"})["status"].item() == "behind"


@pytest.mark.parametrize(
    ("answered", "roster", "missing"),
    [
        (["Ana Lee"], ["Lee, Ana"], []),
        (["jose diaz-oneil", "Soren Lukasz"], ["Díaz O’Neil, José", "Łukasz Søren"], []),
        (["Li Wei"], ["Wei Li", "Li Wei"], ["Wei Li"]),
        (["Le An"], ["Lê An", "Lệ An"], ["Lê An", "Lệ An"]),
        (["किरण"], ["करण"], ["करण"]),
    ],
)
def test_a_rosters_names_match_in_any_order_and_with_any_accents(answered, roster, missing):
    got = readers({"name": answered, "pace": 5}, roster=pl.DataFrame({"name": roster}))
    assert got.filter(status="missing")["name"].to_list() == missing


SAMS = {"name": ["Sam Ash", "Sam Ash"], "pace": [2, 20]}


@pytest.mark.parametrize(
    ("form", "roster", "is_doubt"),
    [
        (SAMS | {"class": ["7B", "7A"]}, ["Sam Ash"], True),
        (SAMS | {"class": ["7B", "7A"]}, None, True),
        (SAMS | {"class": ["7B", "7A"], "Email": ["a@x.example", "b@x.example"]}, None, False),
        (SAMS | {"class": ["7B", "7A"]}, {"name": ["Sam Ash"] * 2, "class": ["7A", "7B"]}, False),
        (SAMS | {"Trieda": ["7B", "7A"]}, None, True),
        (SAMS | {"name": ["Sam Ash", "Ash, Sám"]}, None, True),
        (SAMS | {"name": ["Sam Ash", "Sam"], "Email": "a@x.example"}, None, True),
        (SAMS | {"name": ["Sam Ash", "Bo Oak"], "Email": "anonymous"}, None, False),
        (SAMS | {"name": ["Sam Ash", "Bo Oak"], "Teacher's email": "t@x.example"}, None, False),
        (SAMS, ["Sam Ash"], False),
        (SAMS, ["Sam Ash", "sam ash"], True),
    ],
)
def test_one_student_as_two_or_two_as_one_is_a_doubt(form, roster, is_doubt):
    if roster is not None:
        roster = pl.DataFrame(roster if isinstance(roster, dict) else {"name": roster})
    result = whogets.pace(pl.DataFrame(form), pages=50, days=5, roster=roster)
    assert [doubt.name for doubt in result.doubts] == (["same-person"] if is_doubt else [])


@pytest.mark.parametrize(
    "header", ["Which form are you in?", "Which form (or grade) are you in?", "Grade", "Klasse"]
)
def test_other_words_for_a_class_are_found(header):
    assert readers(SAMS | {header: ["7B", "7A"]})["status"].to_list() == ["behind", "ahead"]
    both = readers(SAMS | {header: ["7B", "7A"], "class": "E"})
    assert both["status"].to_list() == ["superseded", "ahead"]


def test_a_format_1_folder_is_held_to_the_rules_of_its_day():
    form = pl.DataFrame({"name": ["Ana Lee", "Bo"], "pace": [0, 10], "pages read": [50, 0]})
    store = whogets.pace(form, pages=50, days=5, roster=pl.DataFrame({"name": ["Lee, Ana"]}))._store
    responses, roster, now = map(store.frame, store.names)
    absent = pl.DataFrame({"name": ["Lee, Ana"], "status": ["missing"]})
    then = now.with_columns(most_efficient=pl.Series([True, False]))
    then = pl.concat([then, absent], how="diagonal")

    def failed(*more):
        checks = check_readers(responses, roster, store.run.rules, then, *more)
        return [check.name for check in checks if check.failures]

    assert failed(1) == [] and failed() == ["most efficient", "who is missing"]


def test_a_format_2_folder_loads_explains_and_verifies():
    result = whogets.load(FIXTURE.with_name("pace-format-2"))
    assert result.verify()
    assert result.readers["most_efficient"].to_list() == [False, True, False]
    assert "will not finish, by 40 pages" in str(result.why("Cy"))
