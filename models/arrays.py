"""Names for the arrays that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]

Pixels: TypeAlias = NDArray[np.unsignedinteger[Any]]
"""One picture, (rows, columns), of 8 or 16 bits. As a mask, non-zero is foreground."""

Runs: TypeAlias = NDArray[np.int16]
"""A mask as its horizontal stretches, (n, 3): row, first column, column past the last."""
