"""Rosters, held against the published tables."""

from pathlib import Path

import markets
import openpyxl
import polars as pl
import pytest
from handouts import AS_PRINTED, AWKWARD, SCHOOL, Printed, awkward_result
from markets import admit, seeds

import whogets

FIXTURES = sorted((Path(__file__).parent.parent / "fixtures").glob("admit-*/result"))


def sheets_of(path):
    sheets = {}
    for sheet in openpyxl.load_workbook(path):
        assert {cell.data_type for row in sheet.rows for cell in row} <= {"s", "n"}
        headers, *rows = sheet.values
        sheets[sheet.title] = [dict(zip(headers, row, strict=True)) for row in rows]
    return sheets


@pytest.mark.parametrize("source", [*seeds(3), *FIXTURES], ids=lambda each: str(each)[-15:])
def test_each_has_its_admitted_and_its_waitlist_and_nobody_else(office, source):
    result = whogets.load(source) if source in FIXTURES else admit(markets.tiny(source))
    result.rosters("r.xlsx")
    result.rosters("r.html")
    programmes = result.cutoffs["programme"].unique(maintain_order=True)
    rosters = zip(programmes, sheets_of("r.xlsx").values(), Printed("r.html").rows, strict=True)
    for programme, sheet, printed in rosters:
        admitted = result.allocation.filter(programme=programme)["applicant"].to_list()
        waiting = result.waitlists.filter(programme=programme)["position", "applicant"].rows()
        on_sheet = [(row["position"], row["applicant"]) for row in sheet]
        assert sorted(on_sheet[: len(admitted)]) == [(None, who) for who in sorted(admitted)]
        assert on_sheet[len(admitted) :] == waiting
        lists = ["admitted"] * len(admitted) + ["waitlist"] * len(waiting)
        assert [row["list"] for row in sheet] == lists
        people = [row for row in printed if row[0].isdigit()]
        assert all(who in row for (_, who), row in zip(on_sheet, people, strict=True))
        assert [int(row[0]) for row in people[len(admitted) :]] == [place for place, _ in waiting]


def test_one_programme_with_carried_columns_and_a_short_waitlist(office):
    office.write(
        applicants="id,name,Class,score,choice 1\n"
        "a,Zoe,7A,9,Y\nb,Émile,7B,8,Y\nc,Cy,7A,7,Y\nd,Di,7B,6,Y\ne,Ada King,7A,5,X",
        programmes="programme,name,seats\nX,Hill,1\nY,Vale,2",
        rules='output.carry = ["Class"]\nwaitlists.length = 1',
    )
    office.admit()
    assert (
        office.run("rosters result --programme y --out r.html").out == "Wrote 1 roster to r.html.\n"
    )
    assert Printed("r.html").rows == [
        [
            ["Admitted, in order of name · Vale (Y)"],
            ["No.", "Name", "ID", "Class"],
            ["1", "Émile", "b", "7B"],
            ["2", "Zoe", "a", "7A"],
            ["Waitlist, the first 1 of 2 · Vale (Y)"],
            ["Position", "Name", "ID", "Class"],
            ["1", "Cy", "c", "7A"],
        ]
    ]
    mistakes = {
        "--out r.html": "add --force",
        "--out r.csv": "in .html to print, or in .xlsx",
        "--out s.html --programme Vail": 'no programme "Vail". Did you mean "Vale"?',
        "--out result/r.xlsx": "is inside a result",
    }
    for more, says in mistakes.items():
        assert says in office.run(f"rosters result {more}", expect=2).err
    office.run("rosters result --programme HILL --out r.html --force", expect=0)
    assert "Ada King" in Printed("r.html").pages[0]
    office.admit("--force")


def test_awkward_names_stay_text(office):
    awkward_result().rosters("r.html")
    printed = Printed("r.html")
    people = {row[2]: (row[1], row[3]) for row in printed.rows[0] if row[0].isdigit()}
    assert people == {who: (name, name) for who, name in AS_PRINTED.items()}
    assert {*AS_PRINTED.values(), "<u>", "שלום"} <= set(printed.isolated)
    assert f"{SCHOOL} (X)" in printed.pages[0]

    awkward_result().rosters("r.xlsx")
    [sheet] = sheets_of("r.xlsx").values()
    assert {row["applicant"]: row["name"] for row in sheet} == AWKWARD


def test_sheets_have_names_that_excel_takes(office, monkeypatch):
    long = "Saint Mary's School for Girls, Upper"
    names = ["A/B: [c]?", "'quoted'", "history", "***", long, long + " 2", "Same", "SAME"]
    programmes = pl.DataFrame({"programme": [f"P{n}" for n in range(8)], "name": names, "seats": 1})
    applicants = pl.DataFrame({"id": ["a"], "score": [1], "choices": ["P0"]})
    result = whogets.admit(applicants, programmes)
    result.rosters("r.xlsx")
    assert list(sheets_of("r.xlsx")) == [
        *["A B c", "quoted", "history (2)", "Programme", "Saint Mary's School for Girls,"],
        *["Saint Mary's School for Gir (2)", "Same", "SAME (2)"],
    ]
    with pytest.raises(whogets.InputError, match='is the name of "P6" and "P7"'):
        result.rosters("same.xlsx", programme="same")
    monkeypatch.setattr("whogets.common.limits.ROSTER_SHEETS", 7)
    with pytest.raises(whogets.InputError, match="too much for a workbook"):
        result.rosters("many.xlsx")
    assert [path.name for path in Path().iterdir()] == ["r.xlsx"]
