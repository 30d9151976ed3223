"""Searching a result, one roster, the responses in force, and tables in several files."""

from pathlib import Path

import polars as pl
import pytest

import whogets

HEADER = "id,name,score,choice 1,choice 2\n"
ROWS = ["7/1,Ada King,95,X,Y\n", "17,Bo Núñez,88,X,Y\n", "7,李 明,81,X,Y\n", "9,Di Oak,74,X,Y\n"]
SEATS = pl.DataFrame({"programme": ["X", "Y"], "seats": [1, 2]})


@pytest.fixture
def first(office):
    office.write(applicants=HEADER + "".join(ROWS))
    return whogets.admit("applicants.csv", SEATS)


def answers(*rows):
    return pl.DataFrame(rows, ["applicant", "response", "programme", "note"], orient="row")


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("NUN bo", ["17"]),
        ("king, a", ["7/1"]),
        ("明", ["7"]),
        ("7", ["7", "7/1", "17"]),
        ("/", ["7/1"]),
        (".*", []),
        ("ada oak", []),
        (" ", ["7", "7/1", "9", "17"]),
    ],
)
def test_find(first, typed, ids):
    assert first.find(typed)["applicant"].to_list() == ids


def test_a_roster_and_the_programmes(first):
    rows = first.roster("Y").select("list", "position", "applicant").rows()
    assert rows == [("admitted", None, "17"), ("admitted", None, "7"), ("waitlist", 1, "9")]
    assert first.programmes.rows() == [("X", 1, 1), ("Y", 2, 2)]


def test_a_late_file_is_as_if_pasted_below(first, office):
    office.write(early=HEADER + "".join(ROWS[1:]))
    office.write(late="Late forms;;;;\nscore;ID;name;choice 1;choice 2\n95;7/1;Ada King;X;Y\n")
    assert whogets.admit(["early.csv", "late.csv"], SEATS).allocation.equals(first.allocation)


@pytest.mark.parametrize(
    ("late", "row", "words"),
    [
        (HEADER + "\n20,Ed,8O,X,\n", 3, "not a number"),
        (HEADER + ROWS[0], 2, "7/1"),
        ("id,name,mark,choice 1,choice 2\n20,Ed,8,X,\n", None, 'lacks 1 column ("score")'),
        (HEADER, None, "empty"),
    ],
)
def test_a_late_files_problems_are_its_own(first, late, row, words):
    Path("late.csv").write_text(late, "utf-8")
    with pytest.raises(whogets.InputError) as caught:
        whogets.admit(["applicants.csv", "late.csv"], SEATS)
    (problem,) = caught.value.problems
    assert (problem.file, problem.row) == ("late.csv", row) and words in problem.message


def test_two_tables_of_responses_add_up_and_the_later_counts(first):
    earlier = answers(("7/1", "freeze", "", ""), ("17", "freeze", "", "by post"))
    later = answers(("7/1", "decline", "X", ""), ("17", "freeze", "Y", ""))
    second = whogets.admit("applicants.csv", SEATS, after=first, responses=[earlier, later])
    one = answers(("7/1", "decline", "X", ""), ("17", "freeze", "", "by post"))
    same = whogets.admit("applicants.csv", SEATS, after=first, responses=one)
    assert second.allocation.equals(same.allocation) and second.changes.equals(same.changes)
    (doubt,) = second.doubts
    assert doubt.name == "two-responses" and '"7/1"' in doubt and '"17"' not in doubt
    assert set(second.responses.rows()) == {
        ("7/1", "decline", "X", None, False),
        ("17", None, None, "by post", False),
        ("17", "freeze", None, None, False),
        ("7", "float", None, None, True),
    }


def test_a_withdrawal_applies_once_and_an_acceptance_stands(first):
    given = answers(("9", "withdraw", "", ""), ("17", "freeze", "", ""))
    second = whogets.admit("applicants.csv", SEATS, after=first, responses=given)
    third = whogets.admit("applicants.csv", SEATS, after=second)
    spoken = [
        set(each.responses.filter(silent=False)["applicant", "response"].rows())
        for each in (second, third)
    ]
    assert spoken == [{("9", "withdraw"), ("17", "freeze")}, {("17", "freeze")}]
