"""Which row is the header, and the setting that says so."""

import openpyxl
import pytest

import whogets

PROGRAMMES = "programme,seats\nArt,1\n"
LETTERS = {"columns": {"id": "A", "choices": ["C"]}, "ranking": {"by": ["B desc"]}}


def admit(tmp_path, applicants, rules=None, programmes=PROGRAMMES, **keywords):
    (tmp_path / "a.csv").write_text(applicants, encoding="utf-8")
    (tmp_path / "p.csv").write_text(programmes, encoding="utf-8")
    result = whogets.admit(tmp_path / "a.csv", tmp_path / "p.csv", rules=rules, **keywords)
    return result.allocation.select("applicant", "programme").rows()


@pytest.mark.parametrize("text", ["a,7.5,Art\nb,8.25,Art\n", "a;7,5;Art;1,5\nb;8,25;Art;2,5\n"])
def test_with_no_header_the_columns_are_letters(tmp_path, text):
    rules = LETTERS | {"input": {"header": {"applicants": 0}}}
    assert admit(tmp_path, text, rules, strict=True) == [("a", None), ("b", "Art")]


def test_a_table_of_data_alone_is_offered_no_header(tmp_path):
    with pytest.raises(whogets.InputError, match=r"input\.header\.applicants = 0"):
        admit(tmp_path, "a,7.5,Art\nb,8.25,Art\n", LETTERS)


@pytest.mark.parametrize("row", [51, 300])
def test_a_header_below_the_limit_can_be_named(tmp_path, row):
    text = "A note\n" * (row - 1) + "id,score,choice 1\na,9,Art\n"
    with pytest.raises(whogets.InputError, match="50 rows"):
        admit(tmp_path, text)
    assert admit(tmp_path, text, {"input": {"header": {"applicants": row}}}) == [("a", "Art")]


@pytest.mark.parametrize("second", ["Student", "Teacher"])
def test_a_value_is_not_taken_for_a_header(tmp_path, second):
    (tmp_path / "a.csv").write_text(f"Who,Role,score\nKim,Student,9\nLee,{second},8\n")
    assert whogets.headers(tmp_path / "a.csv", "applicants") == ["Who", "Role", "score"]


def test_the_setting_holds_for_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "x"], ["Nr", "Mark"], [1, 2]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert whogets.headers(tmp_path / "a.xlsx", "applicants", header=2) == ["Nr", "Mark"]
    assert whogets.headers(tmp_path / "a.xlsx", "applicants", header=0) == ["A", "B"]


@pytest.mark.parametrize("header", [-1, True, "top", {"pupils": 1}, 9, 10**18])
def test_a_row_that_cannot_be_the_header_is_refused(tmp_path, header):
    with pytest.raises(whogets.InputError, match="header"):
        admit(tmp_path, "id,score,choice 1\na,9,Art\n", {"input": {"header": header}})
