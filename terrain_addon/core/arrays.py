"""Names for the array types that the core passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


def ragged(counts: Ints) -> tuple[Ints, Ints]:
    """Number the items of consecutive runs: (the run of each item, its place in that run)."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


_MOST_COUNTED = 1 << 17
_counted: dict[type, Ints] = {}
_scratch = np.empty(8 << 20, np.uint8)


def counting(length: int, kind: type = np.intp) -> Ints:
    """`np.arange(length)` at no cost. Never write to it."""
    if length > _MOST_COUNTED:
        return np.arange(length, dtype=kind)
    if kind not in _counted:
        _counted[kind] = np.arange(_MOST_COUNTED, dtype=kind)
    return _counted[kind][:length]


def scratch(length: int, kind: type) -> Array:
    """`np.empty`, valid until the next call. Fresh memory would cost a fault for each page."""
    size = length * np.dtype(kind).itemsize
    return _scratch[:size].view(kind) if size <= len(_scratch) else np.empty(length, kind)


# The C library of Linux gives free memory back to the system at once, and then every batch of
# arrays faults its pages in again. After it has seen one large block freed, it keeps twice that.
np.empty(16 << 20, np.uint8)
