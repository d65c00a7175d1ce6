"""Memory that the meshers use again, since fresh memory costs a fault for each page."""

import numpy as np

from .arrays import Array, Ints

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
    """`np.empty`, valid until the next call."""
    size = length * np.dtype(kind).itemsize
    return _scratch[:size].view(kind) if size <= len(_scratch) else np.empty(length, kind)


# The C library of Linux gives free memory back to the system at once, and then every batch of
# arrays faults its pages in again. After it has seen one large block freed, it keeps twice that.
np.empty(16 << 20, np.uint8)
