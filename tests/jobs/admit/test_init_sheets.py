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
    "Last year": [["Student", "Club"], ["Ana", "Kunst"], ["Ben", "Chor"], ["Cem", "Schach"]],
    "Tally": [["Course", "Count"], ["Chor", 0], ["Kunst", 0], ["Schach", 3]],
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


@pytest.mark.parametrize("order", list(permutations(SHEETS))[::5])
def test_the_cells_tell_both_sheets(office, order):
    assert drafted(office, {name: SHEETS[name] for name in order}) == (FIRST_CHOICES, {})


def test_the_programmes_may_have_a_file_of_their_own(office):
    office.write(offer="AG,Plätze\nChor,1\nKunst,1\nSchach,1\n")
    assert drafted(office, SHEETS, programmes="offer.csv") == (FIRST_CHOICES, {})


def test_a_second_sheet_of_choices_is_a_doubt_unless_it_is_hidden(office):
    late = [["Name", "choice 1", "choice 2"], *([who, "Chor", "Kunst"] for who in "XYZ")]
    sheets = SHEETS | {"Late": late}
    assert '"Late" could hold them' in drafted(office, sheets)[1]["sheet"]
    assert drafted(office, sheets, hidden=["Late"]) == (FIRST_CHOICES, {})


def test_a_second_sheet_with_the_same_headers_must_be_told_apart(office):
    with pytest.raises(whogets.InputError, match="can't tell which sheet"):
        drafted(office, SHEETS | {"Copy": SHEETS["Antworten"][:2]})
