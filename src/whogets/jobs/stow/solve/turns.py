"""Whose turn it is. The classic format shares this, so it loads no polars."""

import numpy as np

from whogets.common.arrays import Ints
from whogets.common.ranks import in_turn, ranks_of


def order_of_turns(priority: Ints, weight: Ints, *, descending: bool = True) -> Ints:
    """The packages by priority, then lightest first, then as they were listed."""
    keys = [ranks_of(priority, descending=descending), ranks_of(weight)]
    return np.argsort(in_turn(keys, len(weight)).values, kind="stable")
