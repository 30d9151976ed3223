"""One moment, as forms write it in their users' languages."""

from datetime import datetime, timedelta
from pathlib import Path

import polars as pl
import pytest

import whogets
from whogets.tables.dates import readings

EVENING = """\
2027/03/14 9:40:05 p. m.|14/3/2027 9:40:05 p.m.|3/14/27 9:40:05\u202fPM|3/14/27 21:40:05
14.03.2027 21:40:05|14/03/2027 21.40.05|14.3.2027 klo 21.40.05|14.03.2027 kl. 21.40.05
2027.03.14. 21:40:05|14-3-2027 21:40:05|2027/03/14 9:40:05 da tarde|2027/03/14 9:40:05 nachm.
2027/03/14 9:40:05 午後|2027/3/14 下午 9:40:05|2027. 3. 14 오후 9:40:05|2027년 3월 14일 오후 9:40:05
14/3/2027 9:40:05 μ.μ.|2027/03/14 9:40:05 CH|2027/03/14 9:40:05 ÖS|2027/03/14 9:40:05 em
9:40:05 م 2027/03/14|21:40:05 14/03/2027|14.03.2027 г. 21:40:05|14/3/2027, 21:40:05"""


@pytest.mark.parametrize("text", EVENING.replace("\n", "|").split("|"))
def test_an_evening(text):
    assert set(readings(text)) - {None} == {datetime(2027, 3, 14, 21, 40, 5)}


@pytest.mark.parametrize("half", ["a. m.", "午前", "π.μ.", "SA", "da manhã", "ص"])
def test_just_after_midnight(half):
    assert readings(f"2027/03/14 12:05:00 {half}")[0] == datetime(2027, 3, 14, 0, 5)


@pytest.mark.parametrize(
    ("ending", "hours"),
    [("p. m. GMT-3", -3), ("PM MEZ", 1), ("午後 GMT+9", 9), ("PM UTC\u22125", -5), ("pm EST", -5)],
)
def test_a_zone(ending, hours):
    moment = readings(f"2027/03/14 9:40:05 {ending}")[0]
    assert (moment.hour, moment.utcoffset()) == (21, timedelta(hours=hours))


def test_a_date_with_a_space_has_no_time():
    assert readings("21. 03.08")[0] == datetime(2008, 3, 21)


def test_a_bound_on_a_time_is_published_as_a_time(office):
    office.write(
        applicants="id,came,choice 1\na,9:40 am,Art\n",
        programmes="programme,seats\nArt,1\n",
        rules='eligibility = { came = { max = 17:00:00 } }\nranking = { by = ["came asc"] }',
    )
    office.admit()
    assert "at most 17:00:00" in Path("result/report.html").read_text("utf-8")
    assert '"17:00:00"' in Path("result/run.json").read_text("utf-8")


@pytest.mark.parametrize(
    "eligibility",
    [
        {"sent": {"max": "closes"}},
        "sent <= programme.closes",
        "not (programme.closes < sent)",
        "sent <= min(programme.closes, date('2027-12-31'))",
    ],
)
@pytest.mark.parametrize(
    ("closes", "placed"),
    [
        (["2027-03-01 00:00", "2027-03-01"], ["Art", "Law"]),
        (["2027-03-01", "1 March 2027 12:00 AM"], ["Art", "Art"]),
        ([datetime(2027, 3, 1)] * 2, ["Art", "Art"]),
    ],
)
def test_a_deadline_that_says_midnight_means_that_instant(eligibility, closes, placed):
    sent = ["2027-03-01 00:00", "2027-03-01 09:00"]
    people = pl.DataFrame({"id": ["a", "b"], "sent": sent, "score": [2, 1], "choices": "Art;Law"})
    programmes = pl.DataFrame({"programme": ["Art", "Law"], "seats": 2, "closes": closes})
    result = whogets.admit(people, programmes, rules={"eligibility": eligibility})
    assert result.allocation["programme"].to_list() == placed
