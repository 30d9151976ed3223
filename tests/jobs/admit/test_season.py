"""The checks of declines, appeals and late applicants; and the files that a season hands on."""

import csv
import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from markets import TIES, admit, frame, seeds
from policies import PolicyMaker
from reference import Round

import whogets

APPLICANTS = {
    "id": ["007", "008", "009"],
    "name": ["=Ada", "Bo", "Cy"],
    "score": [90, 80, 10],
    "choice 1": ["01", "01", "01"],
    "choice 2": ["02", "02", None],
}
PROGRAMMES = pl.DataFrame({"programme": ["01", "02", "03"], "seats": 1, "far": [1, 2, 3]})


def run(*responses, late=None, after=None, **rules):
    applicants = pl.DataFrame(APPLICANTS)
    if late:
        applicants = pl.concat([applicants, pl.DataFrame([late], applicants.schema, orient="row")])
    answers = frame(responses, ["applicant", "programme", "response"]) if responses else None
    rules = {"ranking": {"by": ["score desc"]}, **rules}
    return whogets.admit(applicants, PROGRAMMES, rules=rules, after=after, responses=answers)


def failures(result, **seats):
    """The checks that fail once these applicants, such as `a007`, are given other seats."""
    claimed = dict(result.allocation.select("applicant", "programme").rows())
    claimed |= {who.removeprefix("a"): seat for who, seat in seats.items()}
    verdict = result.verify(frame(list(claimed.items()), ["applicant", "programme"]))
    return {check.name: " ".join(check.witnesses) for check in verdict.checks if check.failures}


def test_a_declined_seat_that_is_handed_back_is_caught():
    result = run(("007", "", "decline"), after=run())
    assert failures(result) == {}
    assert "which they declined" in failures(result, a007="01", a008="02")["listed and qualified"]


@pytest.mark.parametrize("place", [{"place": "most-vacant"}, {"place": "nearest", "distance": "d"}])
def test_a_declined_leftover_seat_is_caught(place):
    result = run(("009", "03", "decline"), leftover=place, values={"d": "programme.far"})
    assert result.allocation["programme"].to_list() == ["01", "02", None]
    assert "which they declined" in failures(result, a009="03")["listed and qualified"]


def test_an_appeal_that_is_lost_or_excuses_another_seat_is_caught():
    rules = {"eligibility": "score >= 50"}
    appeal = run(("009", "02", "admit"), after=run(**rules), **rules)
    result = run(after=appeal, **rules)
    assert failures(result) == {}
    assert "held seats" in failures(result, a009=None)
    assert "do not qualify" in failures(result, a009="01")["listed and qualified"]


def test_a_late_applicant_who_jumps_the_queue_is_caught():
    rules, late = {"rounds": {"late": "last"}}, ("010", "Di", 99, "01", None)
    result = run(("007", "", "withdraw"), ("008", "", "freeze"), late=late, after=run(), **rules)
    assert failures(result) == {}
    assert list(failures(result, a009=None, a010="01")) == ["passed-over merit"]


def test_somebody_who_leaves_the_tables_and_comes_back_is_not_late_again():
    rules, late = {"rounds": {"late": "last"}}, ("010", "Di", 1, "01", None)
    third = run(late=late, after=run(after=run(late=late, **rules), **rules), **rules)
    assert third.why("010").to_dict()["first_round"] == 1


def test_the_workbook_template_keeps_ids_as_text_and_is_read_back(tmp_path):
    first = run()
    first.save(tmp_path / "one")
    path = tmp_path / "one" / "responses-template.xlsx"
    book = openpyxl.load_workbook(path)
    sheet = book.active
    assert [(cell.value, cell.data_type) for cell in sheet[2] if cell.value] == [
        ("007", "s"),
        ("01", "s"),
        ("=Ada", "s"),
    ]
    assert sheet.column_dimensions["A"].number_format == "@"
    (drop_down,) = sheet.data_validations.dataValidation
    assert "C2" in drop_down.sqref and "decline" in drop_down.formula1

    sheet["C2"], sheet["E2"] = "decline", "moving away"
    book.save(path)
    second = whogets.admit(pl.DataFrame(APPLICANTS), PROGRAMMES, after=first, responses=path)
    assert second.changes.select("applicant", "to_programme", "note").rows() == [
        ("007", "02", "moving away"),
        ("008", "01", None),
    ]
    with pytest.raises(whogets.InputError, match=r"answers in responses-template\.xlsx"):
        run().save(tmp_path / "one", force=True)


@pytest.mark.parametrize(
    ("most", "xlsx", "workbooks"), [(2, None, 1), (1, None, 0), (1, True, 2), (2, False, 0)]
)
def test_a_long_template_is_a_workbook_only_if_asked(most, xlsx, workbooks, tmp_path, monkeypatch):
    monkeypatch.setattr("whogets.common.limits.FORM_ROWS", most)
    run().save(tmp_path / "one", xlsx=xlsx)
    assert len(list(tmp_path.glob("one/*.xlsx"))) == workbooks


def test_no_xlsx_turns_the_workbooks_off_and_the_run_is_dated(office):
    office.write(applicants="id,score,choice 1\na,1,X\n", programmes="programme,seats\nX,1\n")
    before = datetime.now(UTC).replace(microsecond=0)
    office.admit("--no-xlsx")
    assert list(Path("result").glob("*.xlsx")) == []
    made = datetime.fromisoformat(json.loads(Path("result/run.json").read_text())["made"])
    assert before <= made <= datetime.now(UTC)


def test_a_programme_that_lost_its_zeros_is_named():
    with pytest.raises(whogets.InputError, match='"02", whose leading zeros'):
        run(("009", "2", "admit"))


@pytest.mark.parametrize("seed", seeds(4))
def test_the_published_draw_is_the_references(seed, tmp_path):
    market = PolicyMaker(f"draw {seed}", ties=TIES[1 + seed % 2], families=seed > 1).market
    judge = Round(market)
    admit(market).save(tmp_path / "result", xlsx=False)
    rows = list(csv.DictReader((tmp_path / "result/draw.csv").read_text("utf-8-sig").splitlines()))
    drawn = [(row["applicant"], row.get("programme")) for row in rows]
    listed = {(who, each) for who in judge.listed for each in judge.listed[who]}
    assert set(drawn) == (listed if seed % 2 else {(who, None) for who in judge.applicants})
    numbers = [judge.tie_break(*pair) for pair in drawn]
    assert [row["number"] for row in rows] == numbers
    for index, row in enumerate(rows):
        rivals = [n for n, (_, there) in enumerate(drawn) if there == drawn[index][1]]
        assert sorted(rivals, key=numbers.__getitem__).index(index) + 1 == int(row["position"])


def test_a_lottery_number_keeps_its_trailing_zeros(tmp_path):
    def number(seed):
        return hashlib.sha256(f"{seed}\n007".encode()).hexdigest()

    seed = next(str(n) for n in range(5000) if number(n).endswith("00"))
    run(ranking={"by": [], "ties": "lottery", "seed": seed}).save(tmp_path / "result")
    assert f"007,{number(seed)}," in (tmp_path / "result/draw.csv").read_text("utf-8-sig")
