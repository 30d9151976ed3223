"""What the report and `why` say of tiers, tickets and families, on the made-up examples."""

import hashlib
import re
from collections import Counter
from functools import cache
from pathlib import Path

import polars as pl
import pytest

import whogets

EXAMPLES = Path(__file__).parents[3] / "examples"
SAMPLE = Path(whogets.__file__).parent / "samples" / "admit"


@cache
def example(name):
    folder = EXAMPLES / name
    tables = folder / "applicants.csv", folder / "programmes.csv"
    return whogets.admit(*tables, rules=folder / "rules.toml")


def report_of(name, tmp_path):
    example(name).save(tmp_path / name)
    return (tmp_path / name / "report.html").read_text("utf-8")


def test_the_report_counts_applicants_and_seats_by_tier(tmp_path):
    schools = pl.read_csv(EXAMPLES / "council/programmes.csv")
    catchment = dict(schools.select("school", "catchment").iter_rows())

    def tier(child, school):
        if child["looked after"] == "yes":
            return "Looked after"
        if child["sibling at"] == school:
            return "Sibling"
        return "Catchment" if child["postcode"] in catchment[school] else "Everyone else"

    seat = dict(example("council").allocation.select("applicant", "programme").iter_rows())
    applied, satisfied, seated = Counter(), Counter(), Counter()
    for child in pl.read_csv(EXAMPLES / "council/applicants.csv").iter_rows(named=True):
        applied[tier(child, child["choice 1"])] += 1
        satisfied[tier(child, child["choice 1"])] += seat[child["id"]] == child["choice 1"]
        seated[tier(child, seat[child["id"]])] += 1
    report = report_of("council", tmp_path)
    assert len(applied) == 4
    for name in applied:
        assert f"<th>{name}<td>{applied[name]}<td>{satisfied[name]}<td>{seated[name]}" in report


def test_the_report_states_the_rules_and_names_no_child_or_family(tmp_path):
    report = report_of("charter-network", tmp_path)
    for words in ("Tier 1: Sibling", "a brother or sister has a seat", "Tickets", "Twins"):
        assert words in report
    assert re.findall(r"\b[SF]\d+\b", report) == []
    assert "nearest that they can" in report_of("council", tmp_path)
    university = report_of("university", tmp_path)
    for words in ("the best four of", "on top of the programme", "their own ranking"):
        assert words in university


def test_anyone_can_recompute_a_ticket_that_was_drawn_for_a_family():
    result = example("charter-network")
    text = f"{result.rules['ranking']['seed']}\nfamily\nF2"
    tickets = [hashlib.sha256((text + end).encode()).hexdigest() for end in ("", "\n#2", "\n#3")]
    why = result.why("S2")
    assert why.to_dict()["choices"][0]["pools"][0]["lottery_number"] == min(tickets)
    assert f"begins {min(tickets)[:12]}" in why
    assert "the lowest of their 3 tickets" in why


ADMISSIONS = [
    p.parent for p in EXAMPLES.glob("*/README.md") if "whogets admit" in p.read_text("utf-8")
]


@pytest.mark.parametrize("folder", [*sorted(ADMISSIONS), SAMPLE], ids=lambda path: path.name)
def test_a_clean_admission_has_no_doubts(folder):
    tables = folder / "applicants.csv", folder / "programmes.csv"
    assert whogets.admit(*tables, rules=folder / "rules.toml", strict=True).doubts == ()
