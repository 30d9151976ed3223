"""`whogets.assign`, from the tables to the result, against brute force on tiny random markets."""

from collections import Counter

import pytest
from electives import Electives
from markets import frame, seeds

import whogets


def assign(market):
    applicants, programmes, choices = market.tables()
    held = frame(sorted(market.held), ["applicant", "programme"]) if market.held else None
    return whogets.assign(applicants, programmes, choices=choices, rules=market.rules, held=held)


def assert_best(market, result, valid):
    rows = result.allocation.select("applicant", "programme", "choice", "status").rows()
    seats = frozenset((who, where) for who, where, *_ in rows if where)
    assert not market.broken(seats)
    assert market.score(seats) == min(map(market.score, valid))
    assert result.proved

    expected = []
    for seat in seats:
        rank = market.ranks.get(seat)
        expected.append((*seat, rank, "placed" if rank else "unlisted"))
    without = market.people.keys() - {who for who, _ in seats}
    expected += [(who, None, None, "unplaced") for who in without]
    assert Counter(rows) == Counter(expected)

    filled = Counter(where for _, where in seats)
    firsts = Counter(where for (_, where), rank in market.ranks.items() if rank == 1)
    assert set(
        result.programmes.select("programme", "seats", "filled", "first_choices").rows()
    ) == {
        (name, row["seats"], filled[name], firsts[name]) for name, row in market.programmes.items()
    }


@pytest.mark.parametrize("seed", seeds(24))
def test_the_answer_is_the_best_that_keeps_the_rules_or_there_is_none(seed):
    market = Electives(seed, people=(2, 4), programmes=(2, 4))
    if valid := market.valid_allocations():
        assert_best(market, assign(market), valid)
    else:
        with pytest.raises(whogets.InputError) as refusal:
            assign(market)
        assert {problem.kind for problem in refusal.value.problems} <= {"conflict", "held seat"}
