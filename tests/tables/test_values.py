"""Numbers, dates and ids, as people write them."""

import random
import re
from datetime import datetime
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whogets.common.errors import Findings
from whogets.tables.dates import clean_quantities
from whogets.tables.decimals import clean_counts
from whogets.tables.ids import natural_order
from whogets.tables.numbers import Numbers
from whogets.tables.read import read_table


def column_of(cells):
    table = read_table(pl.DataFrame({"n": range(len(cells)), "x": cells}), "t", len, Findings())
    return table, table.columns[1]


def read(cells, decimal=None, dates=None):
    """The values, the cells that were refused, and the notices."""
    findings = Findings()
    column = clean_quantities(*column_of(cells), findings, decimal, dates)
    values = Numbers.from_plain(column.texts).take(column.codes).texts()
    return values, [problem.value for problem in findings.problems], findings.notices


@pytest.mark.parametrize(
    ("cell", "value"),
    {
        "80.10": "80.1", "9,50": "9.5", "-0.0": "0", "+7": "7", ".5": "0.5", "5.": "5",
        "1.250": "1.25", "0,125": "0.125", "1234,567": "1234.567", "1,234.5": "1234.5",
        "1.234,5": "1234.5", "1,234.567": "1234.567", "1\u00a0234,5": "1234.5",
        "1'234.50": "1234.5",
        "1,234,567": "1234567", "1.234.567": "1234567", "12,34,567": "1234567", "1 234": "1234",
        "85%": "85", "9,5 %": "9.5", "85.125%": "85.125", "9.05E+1": "90.5", "1e-3": "0.001",
        "８０.５": "80.5", "٨٠٫٥": "80.5", "८०": "80", "−3": "-3", "": "",
        "0.1234567890123456789012345": "0.1234567890123456789012345",
    }.items(),
)  # fmt: skip
def test_numbers(cell, value):
    assert read([cell, "1"])[:2] == ([value, "1"], [])


@pytest.mark.parametrize(
    "cell",
    [
        "1,250",
        "1,250%",
        "NaN",
        "inf",
        "n/a",
        "80 90",
        "1,2,3",
        "1.2.3",
        "10-15",
        "5²",
        "1/2",
        "1e999",
        "9" * 41,
    ],
)
def test_what_is_no_number_or_reads_two_ways_is_refused(cell):
    assert read([cell, "900"])[1] == [cell]


@pytest.mark.parametrize(
    ("cells", "decimal", "first", "notices"),
    [
        (["1,250", "9,5"], None, "1.25", 0),
        (["1,250", "9.5"], None, "1250", 1),
        (["1.250", "9,5"], None, "1250", 1),
        (["1.250", "900"], None, "1.25", 1),
        (["1,250", "900"], ",", "1.25", 0),
        (["1,250", "900"], ".", "1250", 0),
        (["1.250", "900"], ",", "1250", 0),
        ([1.234, 900.0], ",", "1.234", 0),
    ],
)
def test_the_column_or_a_setting_settles_a_mark(cells, decimal, first, notices):
    values, refused, said = read(cells, decimal)
    assert (values[0], refused, len(said)) == (first, [], notices)


def test_a_fraction_among_percentages_is_refused():
    assert read(["85%", "0.9", "70"])[1] == ["0.9"]


@given(st.lists(st.decimals(-(10**25), 10**25, places=12), min_size=1, max_size=5))
def test_decimals_are_exact(numbers):
    values, refused, _ = read([f"{number:f}" for number in numbers])
    assert (list(map(Decimal, values)), refused) == (numbers, [])


def test_counts():
    findings = Findings()
    cells = ["12", "012", "1 200", "0", "-1", "1.000", "ten", ""]
    clean = clean_counts(*column_of(cells), findings)
    assert clean.cells().to_list()[:4] == ["12", "012", "1200", "0"]
    assert sorted(problem.value for problem in findings.problems) == sorted(cells[4:])


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%d %b %Y",
        "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y", "%Y年%m月%d日", "%Y-%m-%dT00:00:00Z",
        "%m/%d/%Y 12:00:00 AM",
    ],
)  # fmt: skip
def test_dates(spelling):
    days = [datetime(2008, 3, 4), datetime(1999, 12, 21)]
    assert read([day.strftime(spelling) for day in days])[:2] == (["2008-03-04", "1999-12-21"], [])


def test_times_and_zones():
    cells = ["2027-01-04 9:05 pm EST", "2027-01-04T23:00:00-05:00", "2027-01-05T01:00:00Z"]
    assert read(cells)[0] == ["2027-01-04 21:05:00", "2027-01-04 23:00:00", "2027-01-04 20:00:00"]
    assert read(["2027-01-04 09:00:00.25"])[0] == ["2027-01-04 09:00:00.250000"]


def test_dates_that_read_two_ways_need_the_setting():
    assert read(["03/04/2008", "05/05/2008"])[1] == ["03/04/2008"]
    assert read(["03/04/2008"], dates="month-first")[0] == ["2008-03-04"]
    assert read(["21/04/2008", "22/04/2008", "04/23/2008", "31/02/2008"])[1] == [
        "04/23/2008",
        "31/02/2008",
    ]


@pytest.mark.parametrize("seed", range(30))
def test_natural_order_equals_a_plain_sort(seed):
    draw = random.Random(seed)
    pieces = ["S", "s", "-", "0", "7", "10", "9" * 20, " x", "é"] if seed % 2 else ["0", "1", "9"]
    ids = sorted({"S" + "".join(draw.choices(pieces, k=draw.randint(1, 4))) for _ in range(25)})
    draw.shuffle(ids)

    def key(text):
        parts = re.split("([0-9]+)", text.lower())
        return [int(part) if part.isdigit() else part for part in parts], text

    assert [ids[index] for index in natural_order(pl.Series(ids))] == sorted(ids, key=key)
