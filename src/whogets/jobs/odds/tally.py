"""What some draws came to, as whole numbers, so that the order of adding them never shows."""

from dataclasses import dataclass

import numpy as np

from whogets.common.arrays import Ints

NO_LEVEL = -1
"""Of a pool that closed with no seat to draw for."""
_LEVEL_BITS, _PERCENT_BITS = 32, 7


@dataclass(frozen=True, eq=False)
class Tally:
    draws: int
    accepted: Ints
    """For each proposal, the draws in which it won."""
    leftover: Ints
    """For each applicant, the draws in which the leftover round seated them."""
    filled: Ints
    filled_leftover: Ints
    beyond: Ints
    """For each pool, over all the draws: the seats taken, those of them that the leftover round
    gave, and those that were beyond its seat count."""
    closings: Ints
    closing_draws: Ints
    """Each distinct closing of a full pool, in order, and the draws that had it."""

    def __add__(self, other: "Tally") -> "Tally":
        closings, which = np.unique(np.append(self.closings, other.closings), return_inverse=True)
        closing_draws = np.zeros(len(closings), np.int64)
        np.add.at(closing_draws, which, np.append(self.closing_draws, other.closing_draws))
        return Tally(
            self.draws + other.draws,
            self.accepted + other.accepted,
            self.leftover + other.leftover,
            self.filled + other.filled,
            self.filled_leftover + other.filled_leftover,
            self.beyond + other.beyond,
            closings,
            closing_draws,
        )


def closings_of(pool: Ints, level: Ints, percent: Ints) -> Ints:
    """A closing is the last admitted's level of merit, and which hundredth of the lottery's numbers
    theirs is in. As one number, it sorts by pool and then from the hardest to the easiest."""
    pool_and_level = (pool.astype(np.int64) << _LEVEL_BITS) + level - NO_LEVEL
    closings: Ints = (pool_and_level << _PERCENT_BITS) + percent
    return closings


def parts_of(closings: Ints) -> tuple[Ints, Ints, Ints]:
    rest, percent = np.divmod(closings, 1 << _PERCENT_BITS)
    pool, level = np.divmod(rest, 1 << _LEVEL_BITS)
    return pool, level + NO_LEVEL, percent
