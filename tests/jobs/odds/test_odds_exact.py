"""The odds against the slow reference: draw by draw, and over every order of a tiny lottery."""

import pickle
from collections import Counter
from itertools import permutations, product
from math import ceil, sqrt

import numpy as np
import pytest
from markets import frame, responses_frame, seats_frame, seeds
from policies import PolicyMaker
from reference import Decisions, Market, Past, RefusedError, Round

import whogets
from whogets.common.errors import Findings
from whogets.jobs.admit.admission import admission
from whogets.jobs.odds.cluster import packed
from whogets.jobs.odds.draw import entropy_of, trial_draw
from whogets.jobs.odds.solve import Trials
from whogets.results.run import Stopwatch


class Drawn(Round):
    """The reference, with `numbers(who, programme)` in place of the seed's tickets."""

    def __init__(self, numbers, *arguments):
        self.tickets = numbers
        super().__init__(*arguments)


def tiny(people, seats, ties, **rules):
    """Each of `people` is an id, a family, tickets and choices."""
    rules["ranking"] = {"by": [], "ties": ties, "seed": "exact", "tickets": "tickets"}
    if all(tickets == 1 for _, _, tickets, _ in people):
        del rules["ranking"]["tickets"]
    return Market(
        [{"id": who, "family": family, "tickets": str(n)} for who, family, n, _ in people],
        [{"programme": name, "seats": str(count), "km": "1"} for name, count in seats.items()],
        [
            {"applicant": who, "programme": name, "rank": str(rank)}
            for who, _, _, wishes in people
            for rank, name in enumerate(wishes, 1)
        ],
        rules,
    )


FAMILIES = {"id": "family"}
TINY = {
    "one number each": tiny(
        [("a", "", 1, "XY"), ("b", "", 1, "X"), ("c", "", 1, "YX"), ("d", "", 1, "Y")],
        {"X": 1, "Y": 1},
        "lottery",
    ),
    "tickets": tiny(
        [("a", "", 3, "XY"), ("b", "", 1, "XY"), ("c", "", 1, "X")], {"X": 1, "Y": 1}, "lottery"
    ),
    "twins with unequal tickets": tiny(
        [("a", "F", 1, "X"), ("b", "F", 2, "X"), ("c", "", 1, "X"), ("d", "", 1, "X")],
        {"X": 1},
        "lottery",
        families=FAMILIES | {"twins": "exceed"},
    ),
    "a number for each programme": tiny(
        [("a", "", 1, "XY"), ("b", "", 1, "XY"), ("c", "", 1, "XY")],
        {"X": 1, "Y": 1},
        "lottery-per-programme",
    ),
    "the same with a family and tickets": tiny(
        [("a", "F", 1, "XY"), ("b", "F", 1, "XY"), ("c", "", 2, "XY")],
        {"X": 1, "Y": 1},
        "lottery-per-programme",
        families=FAMILIES,
    ),
    "the same at an unlisted programme": tiny(
        [("a", "", 2, "X"), ("b", "", 1, "X"), ("c", "", 1, "")],
        {"X": 1, "Y": 1},
        "lottery-per-programme",
        values={"far": "programme.km"},
        leftover={"place": "nearest", "distance": "far"},
    ),
}


def exact_chances(market):
    """From every order of all the tickets, at every programme if each has its own."""
    entrant = {row["id"]: row["family"] or row["id"] for row in market.applicants}
    held = {row["id"]: range(int(row["tickets"])) for row in market.applicants}
    tickets = sorted({(entrant[who], n) for who in held for n in held[who]})
    # Orders that rank the applicants alike are solved once.
    rankings = Counter()
    for order in permutations(tickets):
        best = [min(order.index((entrant[who], n)) for n in held[who]) for who in held]
        rankings[tuple(sorted(set(best)).index(each) for each in best)] += 1
    names = [row["programme"] for row in market.programmes]
    lotteries = names if market.rules["ranking"]["ties"] != "lottery" else [None]
    chances = Counter()
    for chosen in product(rankings, repeat=len(lotteries)):
        at = dict(zip(lotteries, chosen, strict=True))

        def numbers(who, programme, at=at):
            return [(at.get(None) or at[programme])[list(held).index(who)]]

        chance = np.prod([rankings[each] / rankings.total() for each in chosen])
        judge = Drawn(numbers, market)
        for who, (programme, _) in judge.placed.items():
            chances[who, "elsewhere" if who in judge.leftovers else programme] += chance
    return chances


def odds_of(market, **more):
    columns = None if market.choices else ["applicant", "programme", "rank", "interview"]
    tables = frame(market.applicants), frame(market.programmes)
    return whogets.odds(*tables, choices=frame(market.choices, columns), rules=market.rules, **more)


def seats_won(result):
    won = Counter()
    for row in result.odds.rows(named=True):
        if row["programme"]:
            won[row["applicant"], row["programme"]] = row["draws"]
        else:
            won[row["applicant"], "elsewhere"] = row.get("draws_elsewhere", 0)
    return +won


@pytest.mark.parametrize("name", TINY)
def test_estimates_are_near_the_exact_chances(name):
    market = TINY[name]
    draws = 200 if "leftover" in market.rules else 500
    exact, won = exact_chances(market), seats_won(odds_of(market, draws=draws))
    assert won.keys() == exact.keys()
    assert any(0.1 < chance < 0.9 for chance in exact.values())
    for seat, chance in exact.items():
        error = sqrt(abs(chance * (1 - chance)) / draws)
        assert abs(won[seat] / draws - chance) <= 3.5 * error + 1e-9, seat


def later_than_the_applications(maker):
    """Held seats, responses, declines and appeals that the reference accepts."""
    market = maker.market
    past = maker.seats_given_elsewhere(Round(market))
    people = [row["id"] for row in market.applicants]
    for _ in range(5):
        decisions = maker.decisions(past, people)
        given = past, maker.responses(past.held.keys() - decisions.admits), decisions
        try:
            Round(market, *given)
        except RefusedError:
            continue
        return given
    return past, {}, Decisions()


@pytest.mark.parametrize("seed", seeds(6))
def test_each_draw_is_the_reference_s_under_any_rules(seed):
    ties, draws = ["lottery", "lottery-per-programme"][seed % 3 == 2], 2
    maker = PolicyMaker(f"odds {seed}", people=(10, 16), ties=ties)
    market = maker.market
    past, responses, decisions = Past(), {}, Decisions()
    if seed % 2:
        past, responses, decisions = later_than_the_applications(maker)
    held = seats_frame(past.held) if past.held else None
    answers = responses_frame(responses, decisions)
    result = odds_of(market, draws=draws, held=held, responses=answers)

    tables = frame(market.applicants), frame(market.programmes), frame(market.choices)
    arguments = None, market.rules, None, held, answers, False, Findings(), Stopwatch(None)
    instance = admission(*tables, *arguments).instance
    entropy = entropy_of(market.rules["ranking"]["seed"])
    people, places = map(list, (instance.market.applicant_ids, instance.market.programme_ids))
    listed = {(row["applicant"], row["programme"]) for row in market.choices}
    expected, filled = Counter(), Counter()
    for number in range(draws):
        draw = trial_draw(instance, entropy, number)

        def numbers(who, programme, draw=draw):
            at = places.index(programme) if programme else 0
            return draw.numbers_at(np.array([people.index(who)]), np.array([at])).tolist()

        placed = Drawn(numbers, market, past, responses, decisions).placed
        filled.update(placed.values())
        for who, (programme, _) in placed.items():
            expected[who, programme if (who, programme) in listed else "elsewhere"] += 1
    assert seats_won(result) == expected
    assert set(result.odds.select("applicant", "draws").group_by("applicant").sum()["draws"]) == {
        draws
    }
    for programme, pool, average in result.programmes["programme", "pool", "average_filled"].rows():
        assert round(average * draws) == filled[programme, pool or ""]

    here = Trials(instance, entropy)
    elsewhere = Trials(*pickle.loads(packed(here)))
    ours, theirs = (vars(each.tally(range(draws))) for each in (here, elsewhere))
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)


@pytest.mark.parametrize("ties", ["lottery", "lottery-per-programme"])
def test_closings_are_those_of_the_reference_s_draws(ties):
    """The younger ones follow an elder's seat into the first tier, or don't."""
    people = [(f"{year}{n}", f"F{n}", 1, wish) for n in range(6) for year, wish in ("eX", "yY")]
    rules = {
        "families": FAMILIES | {"order": "year desc"},
        "tier": [{"name": "Sibling", "only": "sibling_placed()"}],
    }
    market, draws = tiny([*people, ("z", "", 1, "Z")], {"X": 3, "Y": 2, "Z": 2}, ties, **rules), 40
    for row in market.applicants:
        row["year"] = "2" if row["id"].startswith("e") else "1"
    for row in market.programmes:
        row["institute"] = "Hill"
    result = odds_of(market, draws=draws).programmes
    assert result["draws_full"].to_list() == [draws, draws, 0]
    assert result["median_closing"].to_list() == ["Everyone else", "Sibling", None]

    tables = frame(market.applicants), frame(market.programmes), frame(market.choices)
    arguments = None, market.rules, None, None, None, False, Findings(), Stopwatch(None)
    instance = admission(*tables, *arguments).instance
    ids, closings = list(instance.market.applicant_ids), {"X": [], "Y": []}
    for number in range(draws):
        draw = trial_draw(instance, entropy_of("exact"), number)
        drawn = {
            who: draw.numbers_at(np.array([n]), np.array(["eyz".index(who[0])])).tolist()
            for n, who in enumerate(ids)
        }
        in_order = sorted({each for (each,) in drawn.values()})
        placed = Drawn(lambda who, _, drawn=drawn: drawn[who], market).placed
        for name, seen in closings.items():
            (last,) = max(drawn[who] for who, (at, _) in placed.items() if at == name)
            seen.append(ceil(100 * (in_order.index(last) + 1) / len(in_order)))
    for row, seen in enumerate(map(sorted, closings.values())):
        spread = result["hard_lottery", "median_lottery", "easy_lottery"].row(row)
        assert spread == (seen[1], seen[19], seen[37])
