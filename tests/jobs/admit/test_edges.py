"""Seeded markets that are bent towards edges which a random one seldom meets."""

from copy import deepcopy

import markets
import pytest
from agreement import assert_agrees, assert_cutoffs_are_safe, checked_reasons, likely_to_ask
from markets import Maker, admit, seeds
from reference import Round


@pytest.mark.parametrize("seed", seeds(2 * len(markets.DATE_BOUNDS)))
def test_times_of_day_are_ranked_and_bounded_as_the_reference_does(seed):
    market = markets.timed(seed)
    result, judge = admit(market), Round(market)
    assert_agrees(result, judge)
    assert_cutoffs_are_safe(result, judge)
    checked_reasons(result, judge, likely_to_ask(judge))


def with_blank_institutes_named(market):
    named = deepcopy(market)
    for row in named.programmes:
        row["institute"] = row["institute"] or "Blank"
    return named


def test_nobody_slides_from_one_blank_institute_to_another():
    mattered = 0
    for seed in seeds(10):
        print("seed", seed)
        maker = Maker(f"slide {seed}", people=(15, 30), programmes=(6, 8))
        for row in maker.market.programmes:
            row["institute"] = maker.pick(["", "", "Hill"])
        past = maker.seats_given_elsewhere(Round(maker.market))
        responses = dict.fromkeys(past.held, "slide")
        judge = Round(maker.market, past, responses)
        assert_agrees(admit(maker.market, held=past.held, responses=responses), judge)
        if_alike = Round(with_blank_institutes_named(maker.market), past, responses)
        mattered += judge.placed != if_alike.placed
    assert mattered >= 2
