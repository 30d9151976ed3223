"""A selection with ties and no capacity: the least of the values that are enough."""

from collections.abc import Sequence
from fractions import Fraction


def least_sufficient(
    values: Sequence[Fraction | int], floors: Sequence[Fraction | int]
) -> list[int]:
    """Among the values that reach their own floors, where the least is: every place, if tied."""
    pairs = enumerate(zip(values, floors, strict=True))
    enough = {place: value for place, (value, floor) in pairs if value >= floor}
    least = min(enough.values(), default=None)
    return [place for place, value in enough.items() if value == least]
