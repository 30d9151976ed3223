"""Formulas, tiers, tickets, families and the nearest school, mixed with every other rule."""

from collections import Counter
from functools import lru_cache
from itertools import product

import policies
import pytest
from agreement import assert_agrees, assert_cutoffs_are_safe, checked_reasons, likely_to_ask
from markets import admit, seeds
from policies import SIBLING_TIERS, PolicyMaker
from reference import RefusedError, Round
from rulebook import natural

import whogets
from whogets.jobs.admit import nearest

MARKETS = {"mixed": 25, "following": 5, "first_preference_first": 2}


@lru_cache(maxsize=sum(MARKETS.values()))
def judged(kind, seed):
    market = getattr(policies, kind)(seed)
    return market, Round(market)


@pytest.mark.parametrize(
    ("kind", "seed"), [(kind, seed) for kind, count in MARKETS.items() for seed in seeds(count)]
)
def test_it_agrees_with_the_reference_and_tells_the_truth(kind, seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr("whogets.jobs.admit.solve.fast_acceptance._FEW", 0)
        monkeypatch.setattr("whogets.common.arrays._BLOCK", 16)
    market, judge = judged(kind, seed)
    result = admit(market)
    assert_agrees(result, judge)
    assert_cutoffs_are_safe(result, judge)
    checked_reasons(result, judge, [*likely_to_ask(judge)[:1], *sorted(judge.leftovers)[:1]])


def what_decided(judge, seat, winner, loser):
    """The rules without which this winner would not have beaten this loser."""
    programme, pool = seat
    (tier, *marks), *tie_break = judge.order(winner, *seat)
    (their_tier, *their_marks), *their_tie_break = judge.order(loser, *seat)
    by_tier = tier < their_tier and (marks, tie_break) > (their_marks, their_tie_break)
    for_a_sibling = by_tier and judge.tiers[tier]["only"] in SIBLING_TIERS
    level = (tier, marks) == (their_tier, their_marks)
    by_lot = level and judge.ties.startswith("lottery")
    usually_behind = judge.order(winner, programme) > judge.order(loser, programme)
    return {
        "tier": by_tier,
        "following an elder": for_a_sibling and not judge.held,
        "own ranking": judge.has_own_ranking(pool) and usually_behind,
        "minimum over a tier": tier > their_tier,
        "choice number": judge.keys(pool)[:1] == ["place asc"] and marks[0] < their_marks[0],
        "tickets": by_lot and judge.tickets(winner, programme) > judge.tickets(loser, programme),
        "family's id": level and judge.ties == "id" and natural(winner) > natural(loser),
        "twins split": level and loser in judge.members(winner),
    }


def what_happened(judge, seat):
    inside, seats = judge.occupants(seat), judge.seats[seat]
    twins_alone_exceed = judge.twins_exceed and judge.ties != "admit-all"
    return {
        "twins beyond the seats": twins_alone_exceed and len(inside) > seats,
        "seats on top": "extra" in judge.pools[seat[1]] and len(inside) > 0,
        "transfers in stages": "order" in judge.families
        and len(inside) > judge.sizes[seat] < seats,
        f"leftover {judge.leftover}": seat in judge.leftovers.values(),
    }


def test_the_markets_reach_every_rule():
    reached = Counter()
    for _, judge in (judged(kind, seed) for kind in MARKETS for seed in range(MARKETS[kind])):
        for seat, queue in judge.turned_away().items():
            reached.update(what_happened(judge, seat))
            for winner, loser in product(judge.occupants(seat), queue):
                reached.update(what_decided(judge, seat, winner, loser))
    assert {"leftover most-vacant", "leftover nearest", "tier"} <= reached.keys()
    assert [rule for rule, count in reached.items() if not count] == ["leftover none"]


def test_a_programme_that_two_stages_want_is_refused():
    market = PolicyMaker("shared", people=(20, 20), families=True, order=True).market
    market.rules.pop("eligibility", None)
    first = market.programmes[0]["programme"]
    for row in market.choices:
        row["programme"] = first
    with pytest.raises(RefusedError, match="two stages"):
        Round(market)
    with pytest.raises(whogets.InputError, match="different stages"):
        admit(market)


def test_the_nearest_round_extends_its_lists_as_if_they_were_whole(monkeypatch):
    extensions, next_lists = Counter(), nearest._next_lists

    def counted(*arguments):
        extensions[seed] += 1
        return next_lists(*arguments)

    monkeypatch.setattr(nearest, "_next_lists", counted)
    monkeypatch.setattr(nearest, "_BLOCK", 50)
    for seed in seeds(6):
        print("seed", seed)
        monkeypatch.setattr(nearest, "_FEW", 1 + seed % 2)
        market = policies.mostly_unplaced(seed)
        assert_agrees(admit(market), Round(market))
    assert sum(count >= 3 for count in extensions.values()) >= 3
