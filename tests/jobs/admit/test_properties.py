"""What must hold of every admission, on seeded random markets that mix all the rules."""

import math
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from itertools import permutations, product
from random import Random

import markets
import pytest
from agreement import (
    assert_agrees,
    assert_cutoffs_are_safe,
    checked_reasons,
    likely_to_ask,
    placed_by,
)
from markets import admit, seeds
from matching.games import HospitalResident
from policies import PolicyMaker
from reference import Market, Round


def mixture(**counts):
    return [(kind, seed) for kind, count in counts.items() for seed in seeds(count)]


@lru_cache(maxsize=200)
def played(kind, seed):
    """The result for one market, and the reference's own."""
    market = getattr(markets, kind)(seed)
    return admit(market), Round(market)


@pytest.fixture
def vector_rounds_only(monkeypatch):
    """Make a tiny market take the paths of a huge one."""
    monkeypatch.setattr("whogets.jobs.admit.solve.fast_acceptance._FEW", 0)
    monkeypatch.setattr("whogets.common.arrays._BLOCK", 3)


@pytest.mark.parametrize(("kind", "seed"), mixture(tiny=80, overlapping=12, large=6))
def test_it_agrees_with_the_reference_and_its_cutoffs_are_safe(kind, seed):
    result, judge = played(kind, seed)
    assert_agrees(result, judge)
    assert_cutoffs_are_safe(result, judge)


@pytest.mark.parametrize("seed", seeds(30))
def test_vector_rounds_agree_with_the_reference(seed, vector_rounds_only):
    market = markets.tiny(f"vector {seed}", people=(5, 30))
    assert_agrees(admit(market), Round(market))


@pytest.mark.parametrize("seed", seeds(5))
def test_a_ranking_too_wide_for_63_bits_agrees_with_the_reference(seed):
    random, keys = Random(seed), [f"mark{n}" for n in range(6 + seed % 5)]
    market = markets.large(f"wide {seed}", leftover=False, ties=markets.TIES[seed % 5])
    market.rules["ranking"]["by"] = [f"{key} {random.choice(['asc', 'desc'])}" for key in keys]
    for row in market.choices:
        row |= {key: str(random.choice([0, 1, 1]) * random.getrandbits(62)) for key in keys}
    rankings = math.prod(len({row[key] for row in market.choices}) for key in keys)
    assert rankings * len(market.applicants) * len(market.programmes) > 2**63
    assert_agrees(admit(market), Round(market))


def test_the_markets_reach_every_rule():
    reached = Counter()
    for seed in range(80):
        _, judge = played("tiny", seed)
        waiting = judge.turned_away()
        for seat, seats in judge.seats.items():
            inside, queue = judge.occupants(seat), waiting[seat]
            merits = [judge.merit(who, seat[0]) for who in inside + queue[:1]]
            reached[f"tie by {judge.ties}"] += bool(queue) and merits[-1] in merits[:-1]
            reached["extra seats"] += len(inside) > seats
            reached["refused tie"] += bool(queue) and len(inside) < seats
            reached["minimum"] += merits != sorted(merits)
            reached["no seats"] += bool(queue) and not seats
            reached["transferred seat taken"] += len(inside) > judge.sizes[seat] < seats
        lists = [(who, p) for who, wishes in judge.listed.items() for p in wishes]
        reached[f"blanks {judge.ranking['blanks']}"] += any(None in judge.marks(*c) for c in lists)
        reached["leftover"] += len(judge.leftovers)
    assert set(+reached) == {
        *["tie by id", "tie by lottery", "tie by lottery-per-programme", "extra seats"],
        *["refused tie", "minimum", "no seats", "transferred seat taken", "leftover"],
        *["blanks last", "blanks ineligible"],
    }


def test_every_reason_is_true_and_names_nobody_else():
    given = set()
    for kind, seed in mixture(tiny=14, overlapping=9, large=3):
        result, judge = played(kind, seed)
        given |= checked_reasons(result, judge, likely_to_ask(judge))
    assert given == set("placed not_needed ineligible no_seats outranked lost_tie minimum".split())


@pytest.mark.parametrize("held", [{}, {"A1": ("Law", "OPEN")}])
def test_the_minimum_is_the_reason_only_for_those_whom_it_passed_over(held):
    people = [("A1", "90", "no"), ("A2", "50", "no"), ("A3", "50", "yes"), ("A4", "50", "no")]
    women = {"name": "women", "seats": 1, "only": {"female": True}}
    market = Market(
        [{"id": who, "marks": marks, "female": female} for who, marks, female in people],
        [{"programme": "Law", "seats": "2"}],
        [{"applicant": who, "programme": "Law", "rank": "1"} for who, *_ in people],
        {"pool": [{"name": "OPEN", "seats": "rest", "minimum": [women]}]},
    )
    result = admit(market, held=held)
    reasons = [result.why(who).to_dict()["choices"][0]["reason"] for who, *_ in people]
    assert reasons == ["placed", "minimum", "placed", "outranked"]


@pytest.mark.parametrize("seed", seeds(8))
def test_it_agrees_with_the_matching_package(seed):
    market = markets.plain(seed, people=[12, 200][seed // 2 % 2], programmes=6)
    judge = Round(market)
    game = HospitalResident.create_from_dictionaries(
        {who: list(wishes) for who, wishes in judge.listed.items()},
        {
            p: judge.ranked([who for who in judge.listed if p in judge.listed[who]], p)
            for p in judge.programmes
        },
        {p: int(row["seats"]) for p, row in judge.programmes.items()},
    )
    theirs = {who.name: (p.name, "") for p, taken in game.solve().items() for who in taken}
    assert placed_by(admit(market)) == theirs


def stable_allocations(market):
    """By brute force, each as the place on their list of every applicant's seat."""
    seats = {row["programme"]: int(row["seats"]) for row in market.programmes}
    marks = {(row["applicant"], row["programme"]): int(row["interview"]) for row in market.choices}
    lists = {row["id"]: [p for who, p in marks if who == row["id"]] for row in market.applicants}
    for places in product(*(range(len(wishes) + 1) for wishes in lists.values())):
        inside, envious = {p: [] for p in seats}, []
        for (who, wishes), place in zip(lists.items(), places, strict=True):
            envious += [(who, p) for p in wishes[:place]]
            for p in wishes[place : place + 1]:
                inside[p].append(marks[who, p])
        if all(len(inside[p]) <= seats[p] for p in seats) and all(
            len(inside[p]) == seats[p] and min(inside[p]) > marks[who, p] for who, p in envious
        ):
            yield places


def test_of_all_stable_allocations_it_is_the_best_for_every_applicant():
    had_rivals = 0
    for seed in seeds(20):
        market = markets.plain(seed, people=4, programmes=3 + seed // 2 % 2)
        lengths = Counter(row["applicant"] for row in market.choices)
        rows = admit(market).allocation.select("applicant", "choice").iter_rows()
        ours = tuple(choice - 1 if choice else lengths[who] for who, choice in rows)
        stable = list(stable_allocations(market))
        assert ours in stable
        assert ours == tuple(map(min, zip(*stable, strict=True)))
        had_rivals += len(stable) > 1
    assert had_rivals >= 5


@pytest.mark.parametrize("seed", seeds(6))
@pytest.mark.parametrize("maker", [markets.Maker, PolicyMaker])
def test_shuffling_the_rows_changes_no_byte(maker, seed, tmp_path):
    market = maker(f"shuffle {seed}", people=(10, 40)).market
    shuffled = deepcopy(market)
    for rows in (shuffled.applicants, shuffled.programmes, shuffled.choices):
        Random(seed).shuffle(rows)

    def published(market, folder):
        admit(market).save(folder)
        return {path.name: path.read_bytes() for path in folder.glob("*.csv")}

    files = published(market, tmp_path / "in order")
    assert files.keys() >= {"allocation.csv", "cutoffs.csv", "waitlists.csv"}
    assert published(shuffled, tmp_path / "shuffled") == files


def test_nobody_gains_by_reordering_or_shortening_their_list():
    lies = 0
    for seed in seeds(4):
        fixed = {"ties": "id", "transfers": False, "leftover": False}
        market = markets.tiny(f"lie {seed}", people=(6, 12), programmes=(3, 3), **fixed)
        judge = Round(market)
        waiting = {who for queue in judge.turned_away().values() for who in queue}
        for liar in sorted(waiting, key=lambda who: (-len(judge.listed[who]), who))[:1]:
            wishes = list(judge.listed[liar])
            honest = placed_by(admit(market)).get(liar)
            better = wishes[: wishes.index(honest[0])] if honest else wishes
            others = [row for row in market.choices if row["applicant"] != liar]
            for lie in [*permutations(wishes), *permutations(wishes, 1)][1:]:
                rows = [judge.listed[liar][p] | {"rank": str(n)} for n, p in enumerate(lie, 1)]
                seat = placed_by(admit(replace(market, choices=others + rows))).get(liar)
                assert not seat or seat[0] not in better, (seed, liar, lie)
                lies += 1
    assert lies >= 16
