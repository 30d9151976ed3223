"""Deferred acceptance (Gale and Shapley, 1962), as the textbooks give it.

This is what an admission means. `fast_acceptance.py` reaches the same allocation for millions of
applicants, and the tests hold it to this one.
"""

from collections.abc import Callable

Choose = Callable[[int, list[int]], list[int]]
"""Whom a pool keeps, out of these applicants: usually the best ranked, up to its seats."""


def deferred_acceptance(lists: list[list[int]], choose: Choose) -> dict[int, int]:
    """Each placed applicant's pool. `lists` has each applicant's pools, favourite first."""
    untried = [list(pools) for pools in lists]
    kept: dict[int, list[int]] = {}
    free = list(range(len(lists)))
    while free:
        # 1. A free applicant proposes to the next pool on their list, if there is one.
        applicant = free.pop()
        if not untried[applicant]:
            continue
        pool = untried[applicant].pop(0)

        # 2. The pool keeps those whom it chooses, from the new applicant and those it kept before.
        candidates = [*kept.get(pool, []), applicant]
        kept[pool] = choose(pool, candidates)

        # 3. Those whom it rejects are free again.
        free += [each for each in candidates if each not in kept[pool]]
    return {applicant: pool for pool, applicants in kept.items() for applicant in applicants}
