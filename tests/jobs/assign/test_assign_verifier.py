"""The verifier of assign names what is wrong with spoilt results, and agrees with brute force."""

import io
from collections import Counter
from itertools import combinations, product
from random import Random

import numpy as np
import polars as pl
import pytest
from electives import GOALS, Electives
from markets import seeds

from whogets.common.errors import Findings
from whogets.jobs.assign.verify import check_assignment
from whogets.market.read import read_market
from whogets.rules.read import read_rules
from whogets.tables.table import Column

IMPROVEMENTS = ["single moves", "swaps", "chains of moves"]


class Verifier:
    def __init__(self, applicants, programmes, choices, rules, held=()):
        findings = Findings()
        rules = read_rules(rules, findings, "assign")
        read = read_market(applicants, programmes, choices, rules, "", findings, job="assign")
        assert not findings.problems
        self.market, self.rules = read.market, read.rules
        self.held = (
            np.array([self.market.applicant_ids.index_of(who) for who, _ in held], int),
            np.array([self.market.programme_ids.index_of(where) for _, where in held], int),
        )

    def checks(self, rows, proved=True):
        """Each row has an applicant and a programme, and perhaps a choice and a status."""
        cells = list(zip(*rows, strict=True)) or [(), ()]
        named = zip(["applicant", "programme", "choice", "status"], cells, strict=False)
        claimed = {name: column(name, texts) for name, texts in named}
        checks = check_assignment(self.market, self.rules, self.held, claimed, proved=proved)
        return {check.name: check for check in checks}

    def failures(self, rows):
        return {name: " ".join(c.witnesses) for name, c in self.checks(rows).items() if c.failures}


def column(name, cells):
    texts = list(dict.fromkeys(["", *cells]))
    return Column(name, np.array([texts.index(cell) for cell in cells], int), pl.Series(texts))


def table(text):
    return pl.read_csv(io.StringIO(text.replace(" | ", "\n")), infer_schema=False)


def rows(text):
    """`Ann:Art Bob:` as rows."""
    return [row.split(":") for row in text.split()]


PUPILS = "id,year,choices | Ann,7,Art;Judo;Film | Bob,7,Judo;Art | Cyd,8,Film;Art;Judo"
CLUBS = "programme,seats,day,tutor | Art,2,Mon,Lee | Film,1,Tue,Roy | Judo,1,Wed; mon,Lee"
WITH_MINIMUM = "programme,seats,minimum | Art,2,2 | Film,1, | Judo,1,"
ONE_SEAT_EACH = "programme,seats | Art,1 | Film,1 | Judo,1 | Yoga,0 | Zoo,0"
LAST_RESORT = {"clubs": ONE_SEAT_EACH, "rules": {"assign": {"unlisted": "last"}}}
BEST = "Ann:Art Bob:Judo Cyd:Film"
LOAD = {"name": "load", "per": "tutor"}


def verifier(rules=None, pupils=PUPILS, clubs=CLUBS, held=""):
    return Verifier(table(pupils), table(clubs), None, rules or {}, rows(held))


# fmt: off
SPOILT = [
    ({}, f"{BEST} Dan:Art", "seats each", '"Dan" is in the allocation, but is not an applicant.'),
    ({}, "Ann:Zoo", "seats each", '"Ann" is in "Zoo": no such programme.'),
    ({}, f"{BEST} Ann:art", "seats each", '"Ann" has a seat at "Art" in 2 rows, not one.'),
    ({}, f"{BEST} Ann:", "seats each", '"Ann" has a seat, and also a row that gives them none.'),
    ({}, f"{BEST} Bob:Art", "seats each", '"Bob" has 2 seats, but may have only 1.'),
    ({}, "Bob:Film", "listed and eligible", '"Bob" has a seat at "Film", which they did not list.'),
    ({"rules": {"eligibility": {"year": 7}}}, BEST, "listed and eligible",
     '"Cyd" has a seat at "Film", which is not open to them.'),
    ({}, "Ann:Judo:1", "listed and eligible",
     '"Ann" has the choice "1" at "Judo"; it should be "2".'),
    ({"held": "Bob:Film"}, "Bob:Film::placed", "listed and eligible",
     '"Bob" has the status "placed" at "Film"; it should be "unlisted".'),
    ({}, "Ann:::placed", "listed and eligible",
     '"Ann" has the status "placed"; it should be "unplaced".'),
    ({}, "Ann:Judo Bob:Judo", "seat counts", '"Judo" has 2 people in 1 seat.'),
    ({"clubs": WITH_MINIMUM}, BEST, "minimums", '"Art" has 1 person, and its minimum is 2.'),
    ({"clubs": WITH_MINIMUM, "rules": {"assign": {"below_minimum": "error"}}}, "Bob:Judo",
     "minimums", '"Art" has 0 people, and its minimum is 2.'),
    ({"rules": {"assign": {"each": 2, "distinct": ["day"]}}}, "Ann:Art Ann:Judo", "clashes",
     '"Ann" has a seat at "Art" and one at "Judo", and both have the day "Mon".'),
    ({"rules": {"limit": [LOAD | {"max": 1}]}}, BEST, "limits",
     'The limit "load" for tutor "Lee" allows at most 1, and counts 2 seats.'),
    ({"rules": {"limit": [LOAD | {"min": 1, "only": {"year": 7}}]}}, BEST, "limits",
     'The limit "load" for tutor "Roy" needs at least 1, and counts 0 seats.'),
    ({"held": "Bob:Art"}, BEST, "held seats", '"Bob" held a seat at "Art", and has lost it.'),
    ({}, "Bob:Judo Cyd:Film", "single moves",
     '"Ann" could be given "Art" (choice 1), which has room.'),
    ({}, "Ann:Art Bob:Art Cyd:Film", "single moves",
     '"Bob" could move from "Art" (choice 2) to "Judo" (choice 1), which has room.'),
    ({"pupils": "id,choices | Ann,Film;Judo | Bob,Judo;Film"}, "Ann:Judo Bob:Film", "swaps",
     '"Bob" could move from "Film" (choice 2) to "Judo" (choice 1) and "Ann" could move from '
     '"Judo" (choice 2) to "Film" (choice 1), which would be better on the whole.'),
    ({"pupils": "id,choices | Ann,Film;Judo | Bob,Judo", "rules": {"assign": {"each": 2}}},
     "Ann:Film Ann:Judo", "swaps",
     '"Ann" could give up "Judo" (choice 2) and "Bob" could be given "Judo" (choice 1), '
     "which would be better on the whole."),
    ({"pupils": "id,choices | Ann,Film;Judo | Bob,Film"}, "Ann:Film", "chains of moves",
     '"Ann" could move from "Film" (choice 1) to "Judo" (choice 2) and "Bob" could be given '
     '"Film" (choice 1), which would be better on the whole.'),
    (LAST_RESORT | {"pupils": "id,choices | Ann,Film | Bob,Zoo;Film"}, "Ann:Judo Bob:Film", "swaps",
     '"Bob" could move from "Film" (choice 2) to "Judo" (unlisted) and "Ann" could move from '
     '"Judo" (unlisted) to "Film" (choice 1), which would be better on the whole.'),
]
# fmt: on


@pytest.mark.parametrize(("market", "allocation", "check", "witness"), SPOILT)
def test_a_spoilt_result_fails_the_one_check(market, allocation, check, witness):
    assert verifier(**market).failures(rows(allocation)) == {check: witness}


def test_the_best_allocation_passes_every_check():
    checks = verifier().checks(rows("Ann:Art:1:placed Bob:Judo:1:placed Cyd:Film:1:placed"))
    assert {check.verdict for check in checks.values()} == {"passed"}
    assert list(checks)[-3:] == IMPROVEMENTS


def test_an_unproved_answer_is_not_held_to_chains_nor_said_to_pass_them():
    checks = verifier(pupils="id,choices | Ann,Film;Judo | Bob,Film").checks(
        rows("Ann:Film"), proved=False
    )
    assert [checks[name].verdict for name in IMPROVEMENTS] == ["passed", "passed", "not checked"]


def test_a_ring_may_pass_an_unlisted_seat_on():
    pupils = "id,choices | Ann,Film | Bob,Film;Judo | Cyd,Zoo;Yoga;Judo"
    failures = verifier(pupils=pupils, **LAST_RESORT).failures(rows("Ann:Art Bob:Film Cyd:Judo"))
    assert list(failures) == ["chains of moves"]
    assert 'from "Judo" (choice 3) to "Art" (unlisted)' in failures["chains of moves"]


def test_a_move_that_would_leave_a_limit_short_is_no_improvement():
    clubs = "programme,seats,tutor,least | Art,1,Lee, | Film,1,Roy,1"
    rules = {"limit": [LOAD | {"min": "least"}]}
    assert not verifier(rules, "id,choices | Ann,Art;Film", clubs).failures(rows("Ann:Film"))


@pytest.mark.parametrize(
    ("pupils", "prefer_even"),
    [
        ("Ann,Art;Film | Bob,Zoo;Art;Yoga;Film", {"balanced", "average", "worst-off"}),
        ("Ann,Art;Zoo;Film | Bob,Zoo;Yoga;Art;Film", {"worst-off"}),
    ],
)
def test_each_goal_weighs_a_first_and_a_fourth_choice_against_two_even_ones(pupils, prefer_even):
    for goal in GOALS:
        checker = verifier({"assign": {"goal": goal}}, f"id,choices | {pupils}", ONE_SEAT_EACH)
        assert bool(checker.failures(rows("Ann:Art Bob:Film"))) == (goal in prefer_even)
        assert bool(checker.failures(rows("Ann:Film Bob:Art"))) == (goal not in prefer_even)


def compare(market, allocations, seen):
    """Each verdict on each allocation is the one that trying everything gives."""
    checker = Verifier(*market.tables(), market.rules, market.held)
    best = min(map(market.score, market.valid_allocations()), default=None)
    for seats in allocations:
        checks = checker.checks(sorted(seats))
        expected = market.broken(seats)
        if not expected:
            if market.any_is_better(market.after_single_moves(seats), seats):
                expected.add("single moves")
            if market.any_is_better(market.after_swaps(seats), seats):
                expected.add("swaps")
            if checks["chains of moves"].verdict != "not checked" and market.score(seats) > best:
                expected.add("chains of moves")
        assert {name for name, c in checks.items() if c.failures} == expected, sorted(seats)
        seen.update((name, check.verdict) for name, check in checks.items())


@pytest.mark.parametrize("seed", seeds(2))
def test_verdicts_on_every_set_of_seats_agree_with_brute_force(seed):
    market = Electives(seed, people=(2, 2), programmes=(3, 3))
    pairs = list(product(market.people, market.programmes))
    subsets = (frozenset(c) for size in range(len(pairs) + 1) for c in combinations(pairs, size))
    compare(market, subsets, Counter())


def test_verdicts_on_allocations_that_keep_the_rules_agree_with_brute_force():
    seen = Counter()
    for seed in seeds(20):
        market = Electives(seed, people=(3, 4), programmes=(2, 4))
        valid = sorted(map(sorted, market.valid_allocations()))
        valid = sorted(map(frozenset, valid), key=market.score)
        compare(market, valid[:10] + Random(seed).sample(valid, min(len(valid), 5)), seen)
    assert all(seen[name, verdict] for name in IMPROVEMENTS[:2] for verdict in ("passed", "failed"))


def test_in_a_plain_market_exactly_the_best_allocations_pass():
    seen = Counter()
    for seed in seeds(12):
        market = Electives(seed, people=(4, 5), programmes=(3, 4), plain=True)
        valid = sorted(map(sorted, market.valid_allocations()))
        valid = sorted(map(frozenset, valid), key=market.score)
        checker = Verifier(*market.tables(), market.rules, market.held)
        for seats in valid[:15]:
            failures = checker.failures(sorted(seats))
            assert bool(failures) == (market.score(seats) > market.score(valid[0])), (seed, seats)
            seen.update(list(failures) or ["none"])
    assert seen["chains of moves"] and seen["none"]
