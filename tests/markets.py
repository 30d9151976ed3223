"""Seeded random admissions that mix every rule, and the way to hand them to whogets.

To hunt for bugs with twenty times as many seeds, set WHOGETS_SEEDS=20.
"""

import os
from collections import Counter
from copy import deepcopy
from datetime import date, datetime
from decimal import Decimal
from random import Random

import polars as pl
from reference import Decisions, Market, Past

import whogets

TIES = ["id", "lottery", "lottery-per-programme", "admit-all", "reject-all"]
YES_OR_NO = ["yes", "Y", "TRUE", "1", "no", "n", "false", "0", ""]
MARKS = [
    ["1", "2"],
    ["0", "1", "2", "3", "4", "5"],
    ["0.1", "0.2", "0.3", "0.30", "2", "2.10", "2.1"],
    ["-3", "-0.5", "0", "2", "40"],
    [str(2**63 + step) for step in (-2, -1, 0, 1)] + ["2", str(-(2**63))],
    [str(2**61), str(2**62), str(2**62 + 1), str(2**31), "2"],
    [f"2.{'0' * 24}{digit}" for digit in "012"] + ["1", f"{10**20}.5"],
    [f"{n / 10}" for n in range(60)],
]
# Each bound on `born` has values that lie on it, and just to either side.
DATES = ["1969-12-31", "2007-12-31", "2008-02-29", "2008-03-01"]
TIMES = [
    "1969-12-31 18:00:00",
    "2008-02-28 23:59:59",
    "2008-02-29",
    "2008-02-29 09:30",
    "2008-02-29T09:30:00",
    "2008-02-29 09:30:00.25",
    "2008-02-29 23:59:59.999999",
    "2008-03-01 00:00:00",
]
DATE_BOUNDS = [
    {"max": "born_by"},
    {"min": "born_by"},
    {"max": date(2008, 2, 29)},
    {"max": datetime(2008, 2, 29, 9, 30)},
    {"min": date(2008, 2, 29)},
    {"min": datetime(2008, 2, 29, 9, 30), "max": date(2008, 3, 1)},
    {"max": date(1969, 12, 31)},
]
GROUPS = [
    {"category": "SC"},
    {"category": ["SC", "ST"]},
    {"category": "OBC"},
    {"female": True},
    {"female": False},
    {"athlete": True},
    {"local": True},
    {"home": {"same_as": "district"}},
    {"athlete": False, "category": ["GEN", "OBC"]},
    {"maths": {"min": 2}},
]
REQUIREMENTS = [
    {"maths": {"min": "min_maths"}},
    {"physics": {"min": 0, "max": "max_physics"}},
    {"total": {"min": Decimal("0.3")}},
    {"born": {"max": "born_by"}},
    {"category": ["GEN", "OBC", "SC"]},
]
SHARED_KEYS = ["maths", "physics", "born", "total", "favoured"]
PROGRAMME_KEYS = ["local", "weighted", "interview", "overall"]


def seeds(count):
    return range(count * int(os.environ.get("WHOGETS_SEEDS", "1")))


class Maker:
    """Makes one market, and then the changes that later rounds bring to it."""

    def __init__(self, seed, people=(1, 12), programmes=(1, 4), **fixed):
        """`fixed` settles any of ties, pools, minimums, transfers, leftover, blanks and dates."""
        self.random = random = Random(seed)
        self.pick = pick = random.choice
        self.ties = fixed.get("ties", pick(["id", *TIES]))
        self.pools = fixed.get("pools", pick([0, 0, 1, 2, 2, 3, 4]))
        self.minimums = fixed.get("minimums", self.chance(0.6) and not self.ties.endswith("-all"))
        self.transfers = fixed.get("transfers", self.ties != "reject-all")
        no_leftover = self.ties in ("reject-all", "lottery-per-programme")
        self.leftover = fixed.get("leftover", self.chance(0.35) and not no_leftover)
        self.blanks = fixed.get("blanks", pick(["error", "error", "last", "ineligible"]))
        self.marks = [*pick(MARKS), *[""] * (self.blanks != "error")]
        self.dates = [*fixed.get("dates", pick([DATES, TIMES])), *[""] * (self.blanks != "error")]

        count, offered = random.randint(*people), random.randint(*programmes)
        self.most_seats = max(2, round(count / offered * pick([0.7, 1.2, 2])))
        self.ids = [pick(["A", "A", "B-"]) + str(n) for n in range(1, 2 * count + 30)]
        random.shuffle(self.ids)
        self.market = Market([], [], [], self.rules())
        self.market.programmes = [self.programme(n) for n in random.sample(range(1, 30), offered)]
        for _ in range(count):
            self.add_applicant()

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, items, least, most):
        return self.random.sample(items, min(self.random.randint(least, most), len(items)))

    # Rules

    def rules(self):
        keys = self.some(SHARED_KEYS + PROGRAMME_KEYS * (not self.leftover), 1, 3)
        ranking = {"ties": self.ties, "blanks": self.blanks}
        ranking["by"] = [f"{key} {self.pick(['desc', 'desc', 'asc'])}" for key in keys]
        if self.ties.startswith("lottery"):
            ranking["seed"] = f"tirage n° {self.random.randrange(1000)}"
            ranking["by"] *= self.chance(0.8)
        rules = {
            "scores": {
                "total": {"maths": self.pick([1, Decimal("0.5"), -2, 3]), "physics": 1},
                "weighted": {"maths": Decimal("0.1"), "physics": "physics_weight"},
            },
            "flags": {
                "local": {"home": {"same_as": "district"}},
                "favoured": {"female": True, "total": {"min": 2}},
            },
            "ranking": ranking,
            "waitlists": {"length": self.pick(["all", "all", 100, 2, 0])},
            "rounds": {"silence": self.pick(["float", "float", "float", "freeze", "withdraw"])},
        }
        if self.leftover:
            rules["leftover"] = {"place": "most-vacant"}
        elif "overall" in keys or self.chance(0.3):
            rules["scores"]["overall"] = {"weighted": 1, "interview": 2, "local": 5}
        if self.chance(0.4):
            requirements = REQUIREMENTS + [{"interview": {"min": 1}}] * (not self.leftover)
            rules["eligibility"] = self.pick(requirements) | self.pick([{}, *requirements])
        if self.pools:
            rules["pool"] = self.pool_rules()
        return rules

    def pool_rules(self):
        pools = [{"name": "OPEN", "seats": "rest"}]
        for name in ["RED", "GREEN", "BLUE"][: self.pools - 1]:
            pool = self.quota(name, f"{name.lower()}_seats")
            if self.transfers and self.chance(0.6):
                pool["unfilled"] = self.pick(pools)["name"]
            pools.append(pool)
        for pool in pools:
            if self.minimums and (pool is pools[0] or self.chance(0.5)):
                names = self.some(["north", "south", "east"], 1, 3)
                pool["minimum"] = [self.quota(name) for name in names]
        if self.minimums and self.pools == 1 and self.chance(0.5):
            pools[0]["minimum"][-1]["seats"] = "red_seats"
        self.random.shuffle(pools)
        return pools

    def quota(self, name, *columns):
        quota = {"name": name, "only": self.pick(GROUPS)}
        quota["seats"] = self.pick([1, 1, 2, "12.5%", "25%", "30%", "50%", *columns, *columns])
        if str(quota["seats"]).endswith("%") and self.chance(0.8):
            quota["round"] = self.pick(["down", "up", "up", "nearest"])
        return quota

    # Tables

    def programme(self, number):
        return {
            "programme": f"P{number}",
            "institute": self.pick(["Hill", "hill", "Vale", "", ""]),
            "district": self.pick(["Leith", "Évry", "leith", ""]),
            "physics_weight": self.pick(["1", "0.2", "2", "0", ""]),
            "min_maths": self.pick(["", "0.2", "1", "2"]),
            "max_physics": self.pick(["", "2", "4"]),
            "born_by": self.pick(["", "2008-02-29", "2008-02-29 09:30", "2009-01-01"]),
        } | self.seats()

    def seats(self):
        left = 0 if self.chance(0.1) else self.random.randint(1, self.most_seats)
        seats = {"seats": str(left)}
        for name in ("red_seats", "green_seats", "blue_seats"):
            seats[name] = str(count := self.random.randint(0, (left + 1) // 2))
            left -= count
        return seats

    def values(self):
        return {
            "maths": self.pick(self.marks),
            "physics": self.pick(self.marks),
            "born": self.pick(self.dates),
            "category": self.pick(["GEN", "GEN", "OBC", "obc", "SC", " sc ", "ST", ""]),
            "female": self.pick(YES_OR_NO),
            "athlete": self.pick(YES_OR_NO),
            "home": self.pick(["Leith", "LEITH", "évry", "Oslo", ""]),
        }

    def list_for(self, who):
        """Popular programmes come first more often. Some choices are blank, some repeated."""
        names = [row["programme"] for row in self.market.programmes]
        wishes = self.some(names, 0 if self.chance(0.2) else min(2, len(names)), 5)
        if self.chance(0.4):
            wishes.sort(key=names.index)
        if wishes and self.chance(0.15):
            wishes.insert(self.random.randint(0, len(wishes)), self.pick(["", *wishes]))
        ranks = sorted(self.random.sample(range(1, 12), len(wishes)))
        return [
            {"applicant": who, "programme": p, "rank": str(n), "interview": self.pick(self.marks)}
            for n, p in zip(ranks, wishes, strict=True)
        ]

    def add_applicant(self):
        who = self.ids.pop()
        self.market.applicants.append({"id": who} | self.values())
        self.market.choices += self.list_for(who)

    # Later rounds

    def seats_given_elsewhere(self, judge):
        """Any seats that they qualify for, listed or not, and however few there are."""
        seats = {who: self.pick(list(judge.seats)) for who in judge.applicants if self.chance(0.4)}
        held = {who: seat for who, seat in seats.items() if judge.qualifies(who, seat)}
        return Past(held, {}, Counter())

    def responses(self, people):
        words = ["float", "float", "slide", "slide", "freeze", "release", "withdraw"]
        return {who: self.pick(words) for who in sorted(people) if self.chance(0.5)}

    def decisions(self, past, people):
        """Declines of held seats and of any others, and seats that the office grants anywhere."""
        names = [row["programme"] for row in self.market.programmes]
        pools = ["", "", *(pool["name"] for pool in self.market.rules.get("pool", []))]
        holders = [who for who in sorted(past.held) if self.chance(0.15)]
        declines = [(who, self.pick(["", past.held[who][0]])) for who in holders]
        declines += [(who, self.pick(names)) for who in people * 2 if self.chance(0.1)]
        admits = {who: (self.pick(names), self.pick(pools)) for who in self.some(people, 0, 3)}
        return Decisions(declines, admits)

    def amend(self):
        """The next round's tables: other marks, lists and seats, and people who come and go."""
        self.market = market = deepcopy(self.market)
        for row in self.some(market.applicants, 0, 1 + len(market.applicants) // 10):
            row.update(self.some(list(self.values().items()), 1, 2))
        for row in self.some(market.applicants, 0, 1 + len(market.applicants) // 10):
            market.choices = [c for c in market.choices if c["applicant"] != row["id"]]
            market.choices += self.list_for(row["id"])
        for row in self.some(market.programmes, 0, 2):
            row.update(self.seats())
        for _ in range(self.random.randint(0, 3)):
            self.add_applicant()
        if len(market.applicants) > 1 and self.chance(0.3):
            market.applicants.remove(row := self.pick(market.applicants))
            market.choices = [c for c in market.choices if c["applicant"] != row["id"]]
        if len(market.programmes) > 1 and self.chance(0.08):
            market.programmes.remove(row := self.pick(market.programmes))
            market.choices = [c for c in market.choices if c["programme"] != row["programme"]]


def tiny(seed, **fixed):
    return Maker(seed, **fixed).market


def large(seed, **fixed):
    return Maker(seed, people=(250, 400), programmes=(3, 12), **fixed).market


def overlapping(seed):
    """One pool with five minimums, several of which most people could fill."""
    market = tiny(f"overlap {seed}", people=(20, 40), ties="id", pools=1, minimums=True)
    market.rules["pool"][0]["minimum"] = [
        {"name": f"group {n}", "seats": 1 + n % 2, "only": only}
        for n, only in enumerate(Random(seed).sample(GROUPS, 5))
    ]
    return market


def timed(seed):
    """Times of day, which are ranked, and held to each kind of bound in turn."""
    market = tiny(f"timed {seed}", people=(30, 40), programmes=(3, 4), dates=TIMES)
    market.rules["eligibility"] = {"born": DATE_BOUNDS[seed % len(DATE_BOUNDS)]}
    market.rules["ranking"]["by"] = [Random(seed).choice(["born asc", "born desc"])]
    return market


def plain(seed, people, programmes):
    """The textbook problem: every programme has its own strict ranking, and nothing else counts."""
    random = Random(seed)
    names, ids = [f"P{n}" for n in range(programmes)], [f"A{n}" for n in range(people)]
    seats = {name: random.randint(1, max(1, people // programmes)) for name in names}
    choices = [
        {"applicant": who, "programme": name, "rank": str(rank)}
        for who in ids
        for rank, name in enumerate(random.sample(names, programmes - random.randrange(2)), 1)
    ]
    for row, mark in zip(choices, random.sample(range(len(choices)), len(choices)), strict=True):
        # Programmes lean to those who want them least, which makes for many stable allocations.
        row["interview"] = str(mark + len(choices) * int(row["rank"]) * (seed % 2))
    return Market(
        [{"id": who} for who in ids],
        [{"programme": name, "seats": str(count)} for name, count in seats.items()],
        choices,
        {"ranking": {"by": ["interview desc"]}},
    )


def frame(rows, columns=None):
    schema = dict.fromkeys(rows[0] if columns is None else columns, pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row")


def seats_frame(placed):
    return frame([(who, *seat) for who, seat in placed.items()], ["applicant", "programme", "pool"])


def responses_frame(responses, decisions):
    rows = [(who, word, "", "") for who, word in responses.items()]
    rows += [(who, "decline", programme, "") for who, programme in decisions.declines]
    rows += [(who, "admit", *seat) for who, seat in decisions.admits.items()]
    Random(len(rows)).shuffle(rows)
    return frame(rows, ["applicant", "response", "programme", "pool"]) if rows else None


def admit(market, *, after=None, held=None, responses=None, decisions=None, rules=None):
    columns = None if market.choices else ["applicant", "programme", "rank", "interview"]
    return whogets.admit(
        frame(market.applicants),
        frame(market.programmes),
        choices=frame(market.choices, columns),
        rules=market.rules if after is None else rules,
        after=after,
        held=seats_frame(held) if held else None,
        responses=responses_frame(responses or {}, decisions or Decisions()),
    )
