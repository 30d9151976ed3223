"""A run parses a workbook once, forgets it afterwards, and gets what the same CSV files give."""

import gc
from collections import Counter
from datetime import datetime
from zipfile import ZipFile

import pytest
import xlsxwriter

import whogets
from whogets.tables.workbook import Workbook

SHEETS = {
    "People": [["id", "odd mark"], ["a", 2], ["b", 1]],
    "Seats": [["programme", "seats"], ["X", 1]],
    "Choices": [["applicant", "programme", "rank"], ["a", "X", 1], ["b", "X", 1]],
    "Held": [["applicant", "programme"], ["a", "X"]],
    "Responses": [["applicant", "response"], ["a", "withdraw"]],
    "Packages": [["id", "weight", "priority"], ["p", 1, 1]],
    "Racks": [["rack", "capacity"], ["R", 1]],
    "Form": [["name", "pages per day"], ["Ana", 5]],
    "Roster": [["name"], ["Ana"]],
}


def save(sheets, with_formulas=()):
    with xlsxwriter.Workbook("b.xlsx", {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in with_formulas:  # XlsxWriter gives each a result of 0.
                sheet.write_column(0, len(rows[0]), ["unused", "=1-1"])


@pytest.mark.parametrize(
    "run",
    [
        lambda: whogets.admit(
            "b.xlsx:People",
            "b.xlsx",
            choices="b.xlsx",
            held="b.xlsx:Held",
            responses="./b.xlsx",
            rules={"ranking": {"by": ["odd mark desc"]}},
        ),
        lambda: whogets.init("b.xlsx:People", "b.xlsx", choices="b.xlsx"),
        lambda: whogets.stow("b.xlsx", "b.xlsx"),
        lambda: whogets.pace("b.xlsx", roster="b.xlsx:Roster", pages=9, days=1),
    ],
    ids=["admit", "init", "stow", "pace"],
)
def test_each_part_is_parsed_once_and_then_forgotten(office, monkeypatch, run):
    save(SHEETS, with_formulas=["People", "Packages", "Roster"])
    opened, open_part = Counter(), ZipFile.open

    def counting(archive, part, *arguments, **options):
        opened[getattr(part, "filename", part)] += 1
        return open_part(archive, part, *arguments, **options)

    monkeypatch.setattr(ZipFile, "open", counting)
    gc.collect()
    before = [each for each in gc.get_objects() if type(each) is Workbook]
    result = run()
    assert opened["xl/worksheets/sheet1.xml"] == max(opened.values()) == 1
    gc.collect()
    assert [each for each in gc.get_objects() if type(each) is Workbook] == before, result


def test_the_next_run_sees_a_corrected_workbook(office):
    for rack in ("R", "S"):
        save(SHEETS | {"Racks": [["rack", "capacity"], [rack, 1]]})
        assert whogets.stow("b.xlsx", "b.xlsx").placements["rack"].to_list() == [rack]


def test_timestamps_keep_their_fractions(office):
    rows = [
        ["a", datetime(2027, 1, 4, 9, 0, 0, 400_000), "X"],
        ["b", datetime(2027, 1, 4, 9, 0, 0, 100_000), "X"],
    ]
    rows.insert(0, ["id", "applied", "choice 1"])
    save({"People": rows})
    office.write(a="\n".join(",".join(map(str, row)) for row in rows), p="programme,seats\nX,1")
    rules = {"ranking": {"by": ["applied asc"]}}
    from_book, from_csv = (
        whogets.admit(each, "p.csv", rules=rules) for each in ("b.xlsx", "a.csv")
    )
    assert from_book.allocation["programme"].to_list() == [None, "X"]
    assert from_book.cutoffs.equals(from_csv.cutoffs)
