"""Private. Names for the kinds of array that the layers pass to each other."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[Any]
"""Whole numbers of any width, or Python's own where 64 bits would overflow."""
Bools: TypeAlias = NDArray[np.bool_]
