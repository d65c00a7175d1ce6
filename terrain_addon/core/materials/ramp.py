"""The straight fade that all the rules are made of."""

import numpy as np

from ..arrays import Floats

_ZERO, _ONE = np.float32(0), np.float32(1)


def ramp(values: Floats, low: float, high: float) -> Floats:
    """Exactly 0 at `low` and 1 at `high`, and straight between. Either may be the greater."""
    rise: Floats = values - np.float32(low)
    rise *= np.float32(1 / (high - low))
    return unit_clip(rise)


def unit_clip(values: Floats) -> Floats:
    """Clip float32 values to between 0 and 1, in place."""
    return values.clip(_ZERO, _ONE, out=values)
