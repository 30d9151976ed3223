"""A bid is one proposer's claim on one pool, packed into one int64.

    | pool | rank + 1 | proposer |

A plain sort of bids therefore groups them by pool, best first, with ties to the lower proposer,
and NumPy sorts values several times faster than it arg-sorts. Rank field 0 is kept for bids
that the pool must accept.
"""

from dataclasses import dataclass

import numpy as np

from whogets.common.arrays import Ints


@dataclass(frozen=True)
class Packing:
    """The widths of a bid's fields, sized from the data."""

    pools: int
    ranks: int
    proposers: int

    @property
    def rank_shift(self) -> int:
        return self.proposers.bit_length()

    @property
    def pool_shift(self) -> int:
        return self.rank_shift + self.ranks.bit_length()

    @property
    def proposer_mask(self) -> int:
        return (1 << self.rank_shift) - 1

    @property
    def rank_mask(self) -> int:
        return (1 << self.pool_shift) - 1 - self.proposer_mask

    @property
    def fits(self) -> bool:
        return self.pool_shift + self.pools.bit_length() <= 63

    def pack(self, pool: Ints, rank: Ints, proposer: Ints) -> Ints:
        bids = np.left_shift(pool, self.pool_shift - self.rank_shift, dtype=np.int64)
        bids += rank
        bids += 1
        bids <<= self.rank_shift
        bids += proposer
        packed: Ints = bids
        return packed

    def pool(self, bids: Ints) -> Ints:
        return bids >> self.pool_shift

    def proposer(self, bids: Ints) -> Ints:
        return bids & self.proposer_mask

    def floors(self) -> Ints:
        """The lowest bid that each pool could get, and then the end of the last pool's."""
        return np.arange(self.pools + 1, dtype=np.int64) << self.pool_shift


@dataclass(frozen=True, eq=False)
class Bids:
    """Proposer `i` bids `packed[starts[i]:starts[i + 1]]`, favourite first."""

    packed: Ints
    starts: Ints
    packing: Packing
