"""What a formula means, for one applicant at one programme. It shares nothing with whogets.

A value is None for a blank, a Fraction, a bool, a str for quoted text, a Cell or a Programme.
"""

import ast
import math
import operator
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cache

DATE = re.compile(r"\d{4}-\d\d-\d\d")
NUMBER = re.compile(r"-?\d+(\.\d+)?%?")
KEYWORD_COLUMN = re.compile(r'"[^"]*"|\b(class|from|pass)\b')
DAY, TICK = timedelta(days=1), timedelta(microseconds=1)
YES, NO = ("yes", "y", "true"), ("no", "n", "false")
EARTH_RADIUS = 6371.0088


@dataclass(frozen=True)
class Cell:
    text: str
    may_be_a_whole_day: bool = False


@dataclass(frozen=True)
class Programme:
    id: str
    name: str


def fold(text):
    return " ".join(str(text).split()).casefold()


@cache
def number(value):
    """A number, yes as 1, or a date and time as a number of days. None for a blank."""
    if isinstance(value, Cell):
        return number(value.text)
    text = "" if value is None else str(value).strip()
    if fold(text) in YES + NO:
        return Fraction(fold(text) in YES)
    if DATE.match(text):
        return Fraction((datetime.fromisoformat(text) - datetime.min) // TICK, DAY // TICK)
    return Fraction(text.removesuffix("%")) if text else None


def holds(value):
    return number(value) == 1


def is_blank(value):
    return value is None or (isinstance(value, Cell) and not value.text.strip())


def rounded(value, places):
    """Halves go away from zero."""
    size = Fraction(math.floor(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    return -size if value < 0 else size


# Comparisons


def is_date(value):
    return isinstance(value, Cell) and DATE.match(value.text)


def is_number(value):
    if isinstance(value, Cell):
        return NUMBER.fullmatch(value.text.strip())
    return isinstance(value, Fraction)


def less(one, other):
    """A whole day is before something only if all of it is."""
    if is_date(one) and one.may_be_a_whole_day and DATE.fullmatch(one.text):
        return number(one) + 1 <= number(other)
    return number(one) < number(other)


def spellings(value):
    if isinstance(value, Programme):
        return {fold(value.id), fold(value.name)} - {""}
    return {fold(value.text if isinstance(value, Cell) else value)}


def equal(one, other):
    if is_blank(one) or is_blank(other):
        return False
    is_a_test = isinstance(one, bool) or isinstance(other, bool)
    if is_a_test or all(map(is_number, (one, other))) or all(map(is_date, (one, other))):
        return not less(one, other) and not less(other, one)
    return bool(spellings(one) & spellings(other))


def compare(sign, one, other):
    if isinstance(sign, ast.In | ast.NotIn):
        if not isinstance(other, list):
            parts = re.split(r"[;,|\n]", other.text) if other else []
            other = [other, *map(Cell, parts)]
        found = any(equal(one, each) for each in other)
        return not is_blank(one) and found == isinstance(sign, ast.In)
    if isinstance(sign, ast.Eq | ast.NotEq):
        known = not is_blank(one) and not is_blank(other)
        return known and equal(one, other) == isinstance(sign, ast.Eq)
    if number(one) is None or number(other) is None:
        return False
    return {
        ast.Lt: less(one, other),
        ast.Gt: less(other, one),
        ast.LtE: not less(other, one),
        ast.GtE: not less(one, other),
    }[type(sign)]


# Arithmetic and functions


def unless_blank(function):
    """`function` of numbers, as a function of values that is blank if any of them is."""

    def of_values(*values):
        numbers = [number(value) for value in values]
        return None if None in numbers else function(*numbers)

    return of_values


def given(values):
    """Those that aren't blank, from the least up."""
    return sorted((value for value in values if not is_blank(value)), key=number)


def best(count, *values):
    highest = given(values)[-int(count) :]
    return sum(map(number, highest)) if len(highest) == count else None


def extreme(pick):
    def of_values(*values):
        found = pick(given(values), key=number, default=None)
        return found if is_date(found) else number(found)

    return of_values


def lookup(value, table, *default):
    if is_blank(value):
        return None
    return [*(result for key, result in table if equal(value, key)), *default][0]


def great_circle(*degrees):
    """By the angle between two vectors, where whogets is likely to use haversines."""
    lat, lon, other_lat, other_lon = map(math.radians, degrees)
    one, other = (
        (math.cos(a) * math.cos(b), math.cos(a) * math.sin(b), math.sin(a))
        for a, b in [(lat, lon), (other_lat, other_lon)]
    )
    angle = 2 * math.atan2(math.dist(one, other), math.dist(one, [-part for part in other]))
    return rounded(Fraction(angle * EARTH_RADIUS), 3)


def straight_line(x, y, other_x, other_y):
    square = (x - other_x) ** 2 + (y - other_y) ** 2
    return rounded(Fraction(math.isqrt(math.floor(square * 10**8)), 10**4), 3)


ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda one, other: rounded(one / other, 12) if other else None,
    ast.USub: operator.neg,
}
FUNCTIONS = {
    "best": best,
    "min": extreme(min),
    "max": extreme(max),
    "round": unless_blank(lambda value, places=0: rounded(value, int(places))),
    "blank": is_blank,
    "lookup": lookup,
    "date": lambda text: Cell(text, may_be_a_whole_day=True),
    "distance": unless_blank(great_circle),
    "grid_distance": unless_blank(straight_line),
}


@cache
def parse(formula):
    """Python's own tree, with each number read again from its text."""
    source = KEYWORD_COLUMN.sub(lambda found: found[0].upper() if found[1] else found[0], formula)
    tree = ast.parse(source, mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and not isinstance(node.value, str):
            node.value = Fraction(source.encode()[node.col_offset : node.end_col_offset].decode())
    return tree


def evaluate(formula, place):
    """`place` gives what depends on the applicant and the programme: see `rulebook.Place`."""

    def value(node):
        match node:
            case ast.Constant(constant):
                return constant
            case ast.List(items):
                return [value(item) for item in items]
            case ast.Dict(keys, results):
                return list(zip(map(value, keys), map(value, results), strict=True))
            case ast.Name("programme"):
                return place.itself()
            case ast.Name(name) | ast.Call(ast.Name("col"), [ast.Constant(name)]):
                return place.named(name)
            case ast.Attribute(_, name) | ast.Call(ast.Attribute(_, "col"), [ast.Constant(name)]):
                return place.of_programme(name)
            case ast.Call(ast.Name("choice_number" | "sibling_placed" as name)):
                return getattr(place, name)()
            case ast.Call(ast.Name(name), arguments):
                return FUNCTIONS[name](*map(value, arguments))
            case ast.UnaryOp(ast.Not(), test):
                return not holds(value(test))
            case ast.UnaryOp(sign, one):
                return unless_blank(ARITHMETIC[type(sign)])(value(one))
            case ast.BinOp(one, sign, other):
                return unless_blank(ARITHMETIC[type(sign)])(value(one), value(other))
            case ast.BoolOp(word, tests):
                return (all if isinstance(word, ast.And) else any)(holds(value(t)) for t in tests)
            case ast.IfExp(test, one, other):
                return value(one if holds(value(test)) else other)
            case ast.Compare(first, signs, others):
                sides = [value(side) for side in (first, *others)]
                return all(map(compare, signs, sides, sides[1:]))
        raise NotImplementedError(ast.dump(node))

    return value(parse(formula))
