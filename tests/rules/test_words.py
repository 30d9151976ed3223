"""Formulas in the words of the report."""

import pytest

from whogets.rules.formula import parse
from whogets.rules.words import Words


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("a + b * 2 - 3", '"a" + "b" × 2 − 3'),
        ("(a + b) / (c * 2) - (1 - a)", '("a" + "b") ÷ ("c" × 2) − (1 − "a")'),
        ("a + best(2, b, c, d)", '"a" + (the sum of the best two of "b", "c" and "d")'),
        ("a * 1.1 if b else a", '"a" × 1.1 if "b" is yes; otherwise "a"'),
        ("round(max(a, 0), 1)", '(the greatest of "a" and 0), rounded to 1 decimal'),
        ("round(a, -2)", '"a", rounded to the nearest 100'),
        ('lookup(a, {"A": 5}, 0)', 'by "a": 5 for "A" and 0 for anything else'),
        ('lookup(id, {"A17": 5}, 0)', 'what the rules list for "id"'),
        ("choice_number()", "the programme's place on their list"),
    ],
)
def test_values(formula, words):
    assert Words({"id"}).value(parse(formula, "key")) == words


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("a and (b or not c)", '"a" is yes, and ("b" is yes, or "c" is no)'),
        ("not (a or b)", 'it is not so that ("a" is yes, or "b" is yes)'),
        ("1 < a <= 2", '1 is below "a", and "a" is at most 2'),
        ('born < date("2009-09-01")', '"born" is before 2009-09-01'),
        ('a not in ["x", 7]', '"a" is other than "x" and 7'),
        ("programme in sibling_at", 'the programme is listed in "sibling at"'),
        ("not blank(programme.a)", 'the programme\'s "a" is not blank'),
        ('ID in ["A17", "A18"]', '"ID" is as the rules list'),
        ("id + 1 == 18", '"id" is as the rules list'),
    ],
)
def test_conditions(formula, words):
    assert Words({"id"}).condition(parse(formula, "key")) == words


def test_a_long_list_is_given_whole():
    codes = [f"AB{number}" for number in range(30)]
    words = Words().condition(parse(f"postcode in {codes}", "key"))
    assert [code for code in codes if f'"{code}"' not in words] == []
