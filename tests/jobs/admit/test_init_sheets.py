"""Workbooks with more sheets than the tables, and no usual header. The forms are made up."""

import tomllib
from itertools import permutations

import openpyxl
import pytest

import whogets

SHEETS = {
    "Antworten": [
        ["Vorname", "Erstwunsch", "Zweitwunsch"],
        ["Ana", "Chor", "Schach"],
        ["Ben", "Schach", "Kunst"],
        ["Cem", "Kunst", "Chor"],
    ],
    "Angebot": [["AG", "Plätze"], ["Chor", 1], ["Kunst", 1], ["Schach", 1]],
    "Notizen": [["Hinweis"], ["Bis Freitag abgeben"]],
}
FIRST_CHOICES = {"Ana": "Chor", "Ben": "Schach", "Cem": "Kunst"}


def drafted(office, sheets, hidden=(), programmes="book.xlsx"):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    office.write(rules=(text := whogets.init("book.xlsx", programmes)))
    result = whogets.admit("book.xlsx", programmes, rules="rules.toml")
    seats = dict(result.allocation.select("applicant", "programme").rows())
    return seats, tomllib.loads(text).get("unchecked", {})


@pytest.mark.parametrize("order", list(permutations(SHEETS)))
def test_the_cells_tell_both_sheets(office, order):
    assert drafted(office, {name: SHEETS[name] for name in order}) == (FIRST_CHOICES, {})


def test_the_programmes_may_have_a_file_of_their_own(office):
    office.write(offer="AG,Plätze\nChor,1\nKunst,1\nSchach,1\n")
    assert drafted(office, SHEETS, programmes="offer.csv") == (FIRST_CHOICES, {})


@pytest.mark.parametrize(
    "other",
    [
        [["Wer", "Wunsch"], ["Xia", "Chor"], ["Yan", "Chor"]],
        [["Was", "Wie oft"], ["Chor", 0], ["Kunst", 0], ["Schach", 3]],
    ],
)
def test_any_other_sheet_that_names_programmes_is_a_doubt_unless_hidden(office, other):
    sheets = {"Other": other} | SHEETS
    seats, unchecked = drafted(office, sheets)
    assert seats == FIRST_CHOICES
    assert 'named in "Other" too' in unchecked["sheet"]
    assert drafted(office, sheets, hidden=["Other"]) == (FIRST_CHOICES, {})


@pytest.mark.parametrize(
    "other",
    [
        [["Ref", "Erstwunsch"], *([f"P{number}", "Chor"] for number in range(20))],
        [["Kind", "Chor", "Kunst", "Schach"], *([f"P{n}", "x", None, None] for n in range(9))],
        [["Was", "No of students"], ["Chor", 0], ["Kunst", 0], ["Schach", 3]],
    ],
)
def test_usual_headers_come_before_a_larger_sheet(office, other):
    sheets = {
        "Other": other,
        "Form": [["id", "choice 1"], *map(list, FIRST_CHOICES.items())],
        "Offer": [["programme", "n"], *SHEETS["Angebot"][1:]],
    }
    seats, unchecked = drafted(office, sheets)
    assert seats == FIRST_CHOICES
    assert 'applicants were read from "Form"' in unchecked["sheet"]


def test_a_second_sheet_with_the_same_headers_must_be_told_apart(office):
    with pytest.raises(whogets.InputError, match="can't tell which sheet"):
        drafted(office, SHEETS | {"Copy": SHEETS["Antworten"][:2]})


def test_the_reading_names_the_sheets(office):
    drafted(office, SHEETS)
    reading = whogets.admit("book.xlsx", "book.xlsx", rules="rules.toml").reading
    assert reading["Sheet of the applicants"] == '"Antworten"'
    assert reading["Sheet of the programmes"] == '"Angebot"'
