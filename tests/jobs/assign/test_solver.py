"""The solver of `assign`, against brute force and SciPy."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from markets import seeds

from whogets.jobs.assign.solve.best import solve
from whogets.jobs.assign.solve.instance import (
    ConflictError,
    Instance,
    LastResort,
    Limit,
    Seats,
)

GOALS = ["balanced", "average", "first-choices", "worst-off"]


def seats_of(rows):
    return Seats(*np.array(list(rows), np.int64).reshape(-1, 3).T)


def rows_of(seats):
    return list(zip(*(column.tolist() for column in seats), strict=True))


def plain(lists, seats, **rules):
    """One seat each, from lists in order of preference."""
    listed = [(i, p, rank) for i, own in enumerate(lists) for rank, p in enumerate(own, 1)]
    instance = Instance(
        each=np.ones(len(lists), int),
        seats=np.array(seats, int),
        minimum=np.zeros(len(seats), int),
        must_run=False,
        listed=seats_of(listed),
        held=seats_of([]),
        clashes=(),
        limits=(),
        last_resort=None,
        goal="balanced",
    )
    return replace(instance, **rules)


def random_instance(seed, people=4, programmes=4):
    random = np.random.default_rng(seed)

    def some(least):
        return random.permutation(programmes)[: random.integers(least, programmes + 1)]

    def sometimes(chance):
        return random.random() < chance

    ranks = {(i, p): random.integers(1, 5) for i in range(people) for p in some(0)[:4]}
    pairs = random.permutation(list(product(range(people), range(programmes))))
    limits = [
        Limit(
            some(1),
            random.random(people) < 0.6 if sometimes(0.5) else None,
            int(random.choice([0, 0, 1, 2])),
            int(random.integers(1, people + 1)) if sometimes(0.7) else None,
        )
        for _ in range(random.choice([0, 0, 1, 2]))
    ]
    last_resort = LastResort(random.integers(0, 2, people), random.random((2, programmes)) < 0.8)
    return Instance(
        each=random.choice([0, 1, 2, 2, 3], people) if sometimes(0.7) else np.ones(people, int),
        seats=random.integers(0, 2 * people // programmes + 3, programmes),
        minimum=random.choice([0, 0, 1, 2, 2, 3], programmes) * sometimes(0.6),
        must_run=sometimes(0.15),
        listed=seats_of((*pair, rank) for pair, rank in ranks.items()),
        held=seats_of(
            (i, p, ranks.get((i, p), 0)) for i, p in pairs[: random.choice([0, 0, 0, 1, 2])]
        ),
        clashes=tuple(some(2)[:3] for _ in range(random.choice([0, 1, 2, 3]))),
        limits=tuple(limits),
        last_resort=last_resort if sometimes(0.5) else None,
        goal=GOALS[seed % 4],
    )


def possible_seats(instance):
    """The rank of every seat that may be given."""
    ranks = {}
    if instance.last_resort is not None:
        is_open = instance.last_resort.is_open[instance.last_resort.group]
        ranks = dict.fromkeys(map(tuple, np.argwhere(is_open).tolist()), 0)
    return ranks | {
        (i, p): rank for i, p, rank in rows_of(instance.listed) + rows_of(instance.held)
    }


def suits(instance, person, own):
    held = {p for i, p, _ in rows_of(instance.held) if i == person}
    return (
        len(set(own)) == len(own) <= instance.each[person]
        and held <= set(own)
        and all(len(set(own) & set(clash.tolist())) <= 1 for clash in instance.clashes)
    )


def fits(instance, rows):
    filled = Counter(p for _, p, _ in rows)
    for p, (least, most) in enumerate(zip(instance.minimum, instance.seats, strict=True)):
        if (filled[p] or instance.must_run) and not least <= filled[p] <= most:
            return False
    for programmes, counts, least, most in instance.limits:
        count = sum(p in programmes and (counts is None or counts[i]) for i, p, _ in rows)
        if count < least or (most is not None and count > most):
            return False
    return True


def is_valid(instance, rows):
    ranks = possible_seats(instance)
    return (
        all(ranks.get((i, p)) == rank for i, p, rank in rows)
        and fits(instance, rows)
        and all(
            suits(instance, person, [p for i, p, _ in rows if i == person])
            for person in range(len(instance.each))
        )
    )


def every_answer(instance):
    ranks, bundles = possible_seats(instance), []
    for person, each in enumerate(instance.each):
        theirs = [p for i, p in ranks if i == person]
        owns = [own for size in range(each + 1) for own in combinations(theirs, size)]
        owns = [own for own in owns if suits(instance, person, own)]
        bundles.append([[(person, p, ranks[person, p]) for p in own] for own in owns])
    answers = ([row for own in owns for row in own] for owns in product(*bundles))
    return [rows for rows in answers if fits(instance, rows)]


def costs(instance, rows):
    """By level. Less is better."""
    ranks = [rank for _, _, rank in rows]
    goal = {
        "balanced": {None: sum(rank**2 for rank in ranks)},
        "average": {None: sum(ranks)},
        "first-choices": {rank: -ranks.count(rank) for rank in range(1, 9)},
        "worst-off": {rank: ranks.count(rank) for rank in range(8, 0, -1)},
    }[instance.goal]
    return {
        ("people", None): -len({i for i, _, _ in rows}),
        ("seats", None): -len(rows),
        ("unlisted", None): ranks.count(0),
        **{("goal", rank): cost for rank, cost in goal.items()},
    }


def score(instance, rows):
    return list(costs(instance, rows).values())


def only(instance, minimums, limits, held):
    minimum = np.zeros_like(instance.minimum)
    minimum[minimums] = instance.minimum[minimums]
    return replace(
        instance,
        minimum=minimum,
        limits=tuple(instance.limits[index] for index in limits),
        listed=seats_of(set(rows_of(instance.listed) + rows_of(instance.held))),
        held=seats_of(rows_of(instance.held)[index] for index in held),
    )


@pytest.mark.parametrize("seed", seeds(200))
def test_the_answer_is_the_best_of_all_or_the_conflict_is_real_and_least(seed):
    instance = random_instance(seed)
    answers = every_answer(instance)
    if not answers:
        with pytest.raises(ConflictError) as raised:
            solve(instance, seed, 60)
        named = vars(raised.value)
        assert not every_answer(only(instance, **named))
        for kind, indices in named.items():
            for index in indices:
                fewer = named | {kind: [other for other in indices if other != index]}
                assert every_answer(only(instance, **fewer))
        return
    answer = solve(instance, seed, 60)
    rows = rows_of(answer.given)
    assert is_valid(instance, rows)
    assert score(instance, rows) == min(score(instance, other) for other in answers)
    assert answer.proved
    for level in answer.levels:
        assert level.reached == abs(costs(instance, rows)[level.name, level.rank])
