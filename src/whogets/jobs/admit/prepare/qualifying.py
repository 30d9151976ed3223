"""Who may compete for which pool."""

import numpy as np

from whogets.common.arrays import Bools, gather
from whogets.market.values import Values
from whogets.rules.criteria import Criteria


def unranked(values: Values, criteria: Criteria) -> Bools:
    """The pairs that have a blank among their ranking values."""
    blank = np.zeros(len(values.pairs), bool)
    for key in criteria.keys:
        numbers, codes = values.quantity(key.value)
        blank |= gather(numbers.blank, codes)
    return blank


def qualified(values: Values, criteria: Criteria) -> Bools:
    """Pair by pool."""
    eligible = values.holds(criteria.eligibility)
    if criteria.blanks_disqualify:
        eligible = eligible & ~unranked(values, criteria)
    return np.stack([eligible & values.holds(pool.only) for pool in criteria.pools], axis=1)
