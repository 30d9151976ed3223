"""A proposal is one applicant's claim on one pool, encoded as one int64.

    | pool | rank + 1 | applicant |

A plain sort of proposals therefore groups them by pool, best first, with ties to the lower
applicant, and NumPy sorts values several times faster than it arg-sorts. A rank field of 0 marks
a held seat, which comes before every other claim.
"""

from dataclasses import dataclass, field

import numpy as np

from whogets.common.arrays import Ints

NOBODY = np.iinfo(np.int64).max
"""In place of a proposal. It ranks after every real one."""


@dataclass(frozen=True)
class Encoding:
    """The widths of a proposal's fields, sized from how many there are of each thing."""

    pools: int
    ranks: int
    applicants: int

    @property
    def rank_shift(self) -> int:
        return self.applicants.bit_length()

    @property
    def pool_shift(self) -> int:
        return self.rank_shift + self.ranks.bit_length()

    @property
    def applicant_bits(self) -> int:
        return (1 << self.rank_shift) - 1

    @property
    def rank_bits(self) -> int:
        return (1 << self.pool_shift) - 1 - self.applicant_bits

    @property
    def fits(self) -> bool:
        return self.pool_shift + self.pools.bit_length() <= 63

    def encode(self, pool: Ints, rank: Ints, applicant: Ints) -> Ints:
        proposals: Ints = np.left_shift(pool, self.pool_shift - self.rank_shift, dtype=np.int64)
        proposals += rank
        proposals += 1
        proposals <<= self.rank_shift
        proposals += applicant
        return proposals

    def pool(self, proposals: Ints) -> Ints:
        return proposals >> self.pool_shift

    def applicant(self, proposals: Ints) -> Ints:
        return proposals & self.applicant_bits

    def pool_bounds(self) -> Ints:
        """The lowest proposal that each pool could get, and then the end of the last pool's."""
        return np.arange(self.pools + 1, dtype=np.int64) << self.pool_shift


@dataclass(frozen=True, eq=False)
class Proposals:
    """Applicant `i` proposes `encoded[starts[i]:starts[i + 1]]`, favourite first."""

    encoded: Ints
    starts: Ints
    encoding: Encoding
    held_by_rank: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """The proposals for held seats, in applicant order, with the ranks that `encoded` omits."""

    def by_rank(self, accepted: Ints) -> Ints:
        """These proposals, with each holder put back at their place in the ranking."""
        proposals = self.encoded[accepted]
        held = np.flatnonzero(proposals & self.encoding.rank_bits == 0)
        holders = self.encoding.applicant(self.held_by_rank)
        which = np.searchsorted(holders, self.encoding.applicant(proposals[held]))
        proposals[held] = self.held_by_rank[which]
        return proposals
