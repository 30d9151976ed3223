"""Who qualifies, and who ranks above whom, the plain and slow way. It shares nothing with whogets.

`reference.Round` gives out the seats, and so says where brothers and sisters are.
"""

import hashlib
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from formulas import DATE, NO, YES, Cell, Programme, evaluate, fold, holds, number

EVERYONE_ELSE = "Everyone else"


def natural(name):
    return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def at_least(value, bound):
    if number(bound) is None:
        return True
    return number(value) is not None and number(value) >= number(bound)


def at_most(value, bound):
    """A date with no time takes in the whole of its day."""
    if number(bound) is None:
        return True
    if number(value) is None:
        return False
    if DATE.fullmatch(str(bound)):
        return number(value) < number(bound) + 1
    return number(value) <= number(bound)


@cache
def plain_name(name):
    return fold(name.replace("_", " "))


def as_cells(rows, may_be_a_whole_day=False):
    """Each row as Cells, by the plain names of its columns. Beside yes and no, a blank is no."""
    blank = {name: "no" for row in rows for name, text in row.items() if fold(text) in YES + NO}
    return [
        {
            plain_name(name): Cell(text or blank.get(name, ""), may_be_a_whole_day)
            for name, text in row.items()
        }
        for row in rows
    ]


def text_of(value):
    return fold(value.text if isinstance(value, Cell) else "" if value is None else value)


@dataclass
class Place:
    """One applicant at one programme, as a formula sees them."""

    book: "Rulebook"
    who: str
    programme: str

    def named(self, name):
        return self.book.value(self.who, self.programme, plain_name(name))

    def of_programme(self, name):
        return self.book.programme_cells[self.programme][plain_name(name)]

    def itself(self):
        return Programme(self.programme, self.book.programmes[self.programme].get("name", ""))

    def choice_number(self):
        wishes = list(self.book.listed[self.who])
        return Fraction(wishes.index(self.programme) + 1) if self.programme in wishes else None

    def sibling_placed(self):
        return self.book.sibling_placed(self.who, self.programme)


class Rulebook:
    """Where a method takes a pool and is given none, it speaks of the ranking that pools share."""

    def __init__(self, market):
        self.rules = rules = market.rules
        self.applicants = {row["id"]: row for row in market.applicants}
        self.programmes = {row["programme"]: row for row in market.programmes}
        self.pools = {
            pool["name"]: pool for pool in rules.get("pool", [{"name": "", "seats": "rest"}])
        }
        self.ranking, self.tiers = rules["ranking"], rules.get("tier", [])
        self.families = rules.get("families", {})
        self.late = rules.get("rounds", {}).get("late", "merge")
        self.ties = self.ranking.get("ties", "id")
        for name in ("value", "merit", "order", "qualifies", "members"):
            setattr(self, name, cache(getattr(self, name)))

        self.listed = {who: {} for who in self.applicants}
        self.choice_cells = {}
        choices = sorted(market.choices, key=lambda row: int(row["rank"]))
        for row, cells in zip(choices, as_cells(choices), strict=True):
            if row["programme"]:
                self.listed[row["applicant"]].setdefault(row["programme"], row)
                self.choice_cells.setdefault((row["applicant"], row["programme"]), cells)
        self.applicant_cells = dict(zip(self.applicants, as_cells(market.applicants), strict=True))
        cells = as_cells(market.programmes, may_be_a_whole_day=True)
        self.programme_cells = dict(zip(self.programmes, cells, strict=True))

    # Values and conditions

    def value(self, who, programme, name):
        for section, work_out in [
            ("values", self._formula),
            ("scores", self._score),
            ("flags", self.meets),
        ]:
            for key, given in self.rules.get(section, {}).items():
                if plain_name(key) == plain_name(name):
                    return work_out(who, programme, given)
        cells = self.applicant_cells[who] | self.choice_cells.get((who, programme), {})
        return cells.get(plain_name(name))

    def _formula(self, who, programme, formula):
        return evaluate(formula, Place(self, who, programme))

    def _setting(self, programme, given):
        """A weight or a bound: a number, or a column of the programmes table."""
        return self.programmes[programme][given] if isinstance(given, str) else given

    def _score(self, who, programme, weights):
        total = Fraction(0)
        for name, given in weights.items():
            if weight := number(self._setting(programme, given)):
                mark = number(self.value(who, programme, name))
                if mark is None:
                    return None
                total += weight * mark
        return total

    def meets(self, who, programme, condition):
        if isinstance(condition, str):
            return holds(self._formula(who, programme, condition))
        return all(
            self._passes(self.value(who, programme, name), test, programme)
            for name, test in condition.items()
        )

    def _passes(self, value, test, programme):
        if isinstance(test, bool):
            return holds(value) == test
        if isinstance(test, str | list):
            return text_of(value) in map(fold, [test] if isinstance(test, str) else test)
        if "same_as" in test:
            return "" != text_of(value) == fold(self.programmes[programme][test["same_as"]])
        low, high = (self._setting(programme, test.get(end)) for end in ("min", "max"))
        return at_least(value, low) and at_most(value, high)

    def qualifies(self, who, seat):
        programme, pool = seat
        if self.ranking.get("blanks") == "ineligible" and None in self.marks(who, *seat):
            return False
        conditions = self.rules.get("eligibility", {}), self.pools[pool].get("only", {})
        return all(self.meets(who, programme, condition) for condition in conditions)

    # Families

    def family(self, who):
        return self.applicants[who][self.families["id"]].strip() if "id" in self.families else ""

    def members(self, who):
        """Their whole family, themselves included, in the order of ids."""
        if not self.family(who):
            return [who]
        return sorted(
            (w for w in self.applicants if self.family(w) == self.family(who)), key=natural
        )

    def stage(self, who):
        """Lower is earlier."""
        if "order" not in self.families:
            return 0
        name, direction = self.families["order"].split()
        value = number(self.value(who, None, name))
        return -value if direction == "desc" else value

    def sibling_placed(self, who, programme):
        raise NotImplementedError("only a round knows who has a seat")

    # The ranking: lower is better

    def has_own_ranking(self, pool):
        return "by" in self.pools.get(pool, {})

    def keys(self, pool=None):
        return self.pools[pool]["by"] if self.has_own_ranking(pool) else self.ranking["by"]

    def tier_names(self):
        return [*(tier["name"] for tier in self.tiers), EVERYONE_ELSE]

    def tier(self, who, programme, pool=None):
        """The name of the tier that ranks them there, if any does."""
        if not self.tiers or self.has_own_ranking(pool):
            return None
        theirs = (tier["name"] for tier in self.tiers if self.meets(who, programme, tier["only"]))
        return next(theirs, EVERYONE_ELSE)

    def marks(self, who, programme, pool=None):
        return [number(self.value(who, programme, key.split()[0])) for key in self.keys(pool)]

    def first_round(self, who):
        return 1

    def late_round(self, who):
        """The round in which they applied, if that counts."""
        return None if self.late == "merge" else self.first_round(who)

    def merit_of(self, marks, tier=None, pool=None, late_round=None):
        keys = [
            (1, 0) if mark is None else (0, -mark if key.endswith("desc") else mark)
            for key, mark in zip(self.keys(pool), marks, strict=True)
        ]
        groups = [self.tier_names().index(tier) if tier else 0]
        if self.late != "merge":
            groups.insert(0 if self.late == "last" else 1, late_round)
        return *groups, *keys

    def merit(self, who, programme, pool=None):
        marks, tier = self.marks(who, programme, pool), self.tier(who, programme, pool)
        return self.merit_of(marks, tier, pool, self.late_round(who))

    def tickets(self, who, programme):
        """The hash of each of their tickets, the first one first."""
        lines = [
            self.ranking["seed"],
            *(["family", self.family(who)] if self.family(who) else [who]),
        ]
        if self.ties == "lottery-per-programme":
            lines.append(programme)
        count = 1
        if "tickets" in self.ranking:
            count = int(number(self.value(who, None, self.ranking["tickets"])))
        texts = [lines, *([*lines, f"#{ticket}"] for ticket in range(2, count + 1))]
        return [hashlib.sha256("\n".join(text).encode()).hexdigest() for text in texts]

    def tie_break(self, who, programme):
        if self.ties.startswith("lottery"):
            return min(self.tickets(who, programme))
        return natural(self.members(who)[0] if self.ties == "id" else who)

    def order(self, who, programme, pool=None):
        return self.merit(who, programme, pool), self.tie_break(who, programme), natural(who)

    def ranked(self, people, programme, pool=None):
        return sorted(people, key=lambda who: self.order(who, programme, pool))
