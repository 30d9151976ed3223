"""Tiny made-up markets for assign, and their rules applied in the slowest, plainest way.

An allocation here is a frozenset of (person, programme). Nothing is shared with whogets.
"""

import re
from collections import Counter
from itertools import combinations, product
from random import Random

from markets import frame

GOALS = ["balanced", "average", "first-choices", "worst-off"]
SLOTS = ["Mon", "Tue", "Wed", "mon", "Mon; Tue", "Tue,Wed", ""]
OPEN_TO = {
    "year >= programme.from_year": lambda person, programme, _: (
        person["year"] >= programme["from_year"]
    ),
    "swims or programme.from_year < 8": lambda person, programme, _: (
        person["swims"] == "yes" or programme["from_year"] < 8
    ),
    "choice_number() != 2": lambda _, __, rank: rank != 2,
}
COUNTED = [{}, {}, {"year": 7}, {"swims": True}]


class Electives:
    """`plain` is one seat each, with neither minimums nor limits."""

    def __init__(self, seed, people=(1, 4), programmes=(1, 4), plain=False):
        self.random = random = Random(seed)
        self.pick = random.choice
        self.settings = {"goal": self.pick(GOALS), "seed": str(seed)}
        self.rules = {"assign": self.settings}
        self.has_parts = self.chance(0.25)
        self._add_programmes(random.randint(*programmes), not plain and self.chance(0.5))
        self._add_people(random.randint(*people), 1 if plain else self.pick([1, 2, 2, 3, "takes"]))
        self._add_choices()
        if self.chance(0.4):
            self.rules["eligibility"] = self.pick(list(OPEN_TO))
        if self.chance(0.45) and "choice_number" not in self.rules.get("eligibility", ""):
            self.settings["unlisted"] = "last"
        limits = 0 if plain else self.pick([0, 0, 1, 1, 2])
        self.rules["limit"] = [self._limit(f"limit {number}") for number in range(limits)]
        pairs = list(product(self.people, self.programmes))
        self.held = frozenset(random.sample(pairs, min(self.pick([0, 0, 0, 1, 2]), len(pairs))))

    def chance(self, share):
        return self.random.random() < share

    def _add_programmes(self, count, has_minimums):
        pick, self.programmes = self.pick, {}
        loads = {"Lee": pick([1, 2, 3, ""]), "Roy": pick([0, 1, 2]), "": ""}
        parts = self.random.sample(list(product(["Art", "Film", "Judo"], ["am", "pm"])), count)
        for number, (activity, session) in enumerate(parts):
            seats, tutor = pick([0, 1, 1, 1, 2, 2, 3]), pick(["Lee", "Lee", "Roy", ""])
            row = {"activity": activity, "session": session}
            name = f"{activity} / {session}"
            if not self.has_parts:
                name = f"P{number}"
                row = {"programme": name}
            row |= {"seats": seats, "slot": pick(SLOTS), "from_year": pick([7, 7, 8])}
            row |= {"tutor": tutor, "load": loads[tutor]}
            if has_minimums:
                row["minimum"] = pick(["", seats, min(seats, 2), min(seats, 1)])
            self.programmes[name] = row
        if self.has_parts:
            self.rules["columns"] = {"programme": ["activity", "session"]}
        if has_minimums and self.chance(0.3):
            self.settings["below_minimum"] = "error"
        if self.chance(0.5):
            self.settings["distinct"] = pick([["slot"], ["slot"], ["slot", "tutor"]])

    def _add_people(self, count, each):
        self.settings["each"] = each
        self.people = {
            name: {
                "id": name,
                "year": self.pick([7, 8]),
                "swims": self.pick(["yes", "no"]),
                "takes": self.pick([0, 1, 2, 2, 3]),
            }
            for name in self.random.sample("abcdefghijklmnopqrstuvwxyz", count)
        }

    def _add_choices(self):
        """`_asked` has a number for each thing that someone names, and lower is better."""
        self._layout = self.pick(["columns", "long", "long", "ranks", "ratings", "ticks"])
        stands_for = {name: [name] for name in self.programmes}
        if self.has_parts and self.chance(0.7):
            stands_for = {}
            for name, row in self.programmes.items():
                stands_for.setdefault(row["activity"], []).append(name)
        self._options, self._asked, self.ranks = list(stands_for), {}, {}
        for number, who in enumerate(self.people):
            count = self.random.randint(0 if number else 1, len(stands_for))
            named = self.random.sample(self._options, count)
            if self._layout == "columns":
                asked = {option: place for place, option in enumerate(named, 1)}
            else:
                worst = 1 if self._layout == "ticks" else 5
                asked = {option: self.random.randint(1, worst) for option in named}
            self._asked[who] = asked
            for option, place in asked.items():
                rank = 1 + len({other for other in asked.values() if other < place})
                self.ranks |= {(who, programme): rank for programme in stands_for[option]}
        if self._layout in ("ranks", "ratings", "ticks"):
            self.rules["input"] = {"grid": self._layout}

    def _limit(self, name):
        per = self.pick(["tutor", "tutor", "programme"])
        bounds = [{"max": 1}, {"max": 2}, {"max": "load"}]
        if self.chance(0.25):
            bounds = [{"min": 1}, {"min": 1, "max": 2}]
        return {"name": name, "per": per, "only": self.pick(COUNTED)} | self.pick(bounds)

    def tables(self):
        """The applicants, the programmes, and the choices or None."""
        people = [row | self._choice_cells(self._asked[who]) for who, row in self.people.items()]
        choices = None
        if self._layout == "long":
            rows = [(who, *each) for who, asked in self._asked.items() for each in asked.items()]
            self.random.shuffle(rows)
            choices = _as_text(rows, ["applicant", "programme", "rank"])
        programmes = list(self.programmes.values())
        return _table(people), _table(programmes), choices

    def _choice_cells(self, asked):
        if self._layout == "long":
            return {}
        if self._layout == "columns":
            named = [*asked, *[""] * len(self._options)]
            return {f"choice {n + 1}": named[n] for n in range(len(self._options))}
        cells = {
            "ranks": asked,
            "ratings": {option: 6 - place for option, place in asked.items()},
            "ticks": dict.fromkeys(asked, "yes"),
        }[self._layout]
        return {f"Choose [{option}]": cells.get(option, "") for option in self._options}

    def each(self, who):
        each = self.settings["each"]
        return self.people[who][each] if each == "takes" else each

    def is_open(self, who, programme):
        rank = self.ranks.get((who, programme))
        if rank is None and self.settings.get("unlisted") != "last":
            return False
        test = OPEN_TO.get(self.rules.get("eligibility"))
        return test is None or test(self.people[who], self.programmes[programme], rank)

    def clash(self, one, other):
        one, other = self.programmes[one], self.programmes[other]
        columns = self.settings.get("distinct", []) + (["activity"] if self.has_parts else [])
        return any(_items(one[column]) & _items(other[column]) for column in columns)

    def broken(self, seats):
        """The rules that an allocation breaks, by the names of the verifier's checks."""
        has, filled = Counter(who for who, _ in seats), Counter(where for _, where in seats)
        may_close = self.settings.get("below_minimum") != "error"
        faults = {
            "seats each": any(count > self.each(who) for who, count in has.items()),
            "listed and eligible": not all(self.is_open(*seat) for seat in seats - self.held),
            "seat counts": any(filled[p] > row["seats"] for p, row in self.programmes.items()),
            "minimums": any(
                filled[p] < (row.get("minimum") or 0) and (filled[p] or not may_close)
                for p, row in self.programmes.items()
            ),
            "clashes": any(
                a == b and self.clash(p, q) for (a, p), (b, q) in combinations(seats, 2)
            ),
            "limits": not all(self._is_within(limit, seats) for limit in self.rules["limit"]),
            "held seats": not self.held <= seats,
        }
        return {name for name, is_broken in faults.items() if is_broken}

    def _is_within(self, limit, seats):
        def set_of(programme):
            return programme if limit["per"] == "programme" else self.programmes[programme]["tutor"]

        def counts(person):
            cells = {"year": person["year"], "swims": person["swims"] == "yes"}
            return limit["only"].items() <= cells.items()

        given = Counter(set_of(where) for who, where in seats if counts(self.people[who]))
        for programme, row in self.programmes.items():
            if set_of(programme):
                most = row["load"] if limit.get("max") == "load" else limit.get("max", "")
                count = given[set_of(programme)]
                if count < limit.get("min", 0) or (most != "" and count > most):
                    return False
        return True

    def score(self, seats):
        """Lower is better."""
        ranks = [self.ranks[seat] for seat in seats if seat in self.ranks]
        counts = [ranks.count(rank) for rank in range(1, len(self.programmes) + 1)]
        goal = {
            "balanced": sum(rank**2 for rank in ranks),
            "average": sum(ranks),
            "first-choices": [-count for count in counts],
            "worst-off": counts[::-1],
        }[self.settings["goal"]]
        return -len({who for who, _ in seats}), -len(seats), len(seats) - len(ranks), goal

    def valid_allocations(self):
        allocations = [frozenset()]
        for who in self.people:
            may = [(who, where) for where in self.programmes]
            may = [seat for seat in may if seat in self.held or self.is_open(*seat)]
            own = [set(c) for size in range(self.each(who) + 1) for c in combinations(may, size)]
            longer = (seats | more for seats in allocations for more in own)
            allocations = [seats for seats in longer if self._has_room_for(seats)]
        return [seats for seats in allocations if not self.broken(seats)]

    def _has_room_for(self, seats):
        filled = Counter(where for _, where in seats)
        return all(count <= self.programmes[where]["seats"] for where, count in filled.items())

    def after_single_moves(self, seats):
        for who, there in set(product(self.people, self.programmes)) - seats:
            yield seats | {(who, there)}
            for here in self.programmes:
                if (who, here) in seats:
                    yield seats - {(who, here)} | {(who, there)}

    def after_swaps(self, seats):
        for (a, p), (b, q) in combinations(seats, 2):
            if not {(a, q), (b, p)} & seats:
                yield seats - {(a, p), (b, q)} | {(a, q), (b, p)}
        for (who, where), other in product(seats, self.people):
            if (other, where) not in seats:
                yield seats - {(who, where)} | {(other, where)}

    def any_is_better(self, others, seats):
        score = self.score(seats)
        return any(self.score(other) < score and not self.broken(other) for other in others)


def _items(cell):
    return {item.strip().lower() for item in re.split("[;,]", cell)} - {""}


def _as_text(rows, columns):
    return frame([[str(cell) for cell in row] for row in rows], columns)


def _table(rows):
    return _as_text([row.values() for row in rows], list(rows[0]))
