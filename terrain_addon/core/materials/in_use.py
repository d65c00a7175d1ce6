"""Which material layers can lie anywhere on a terrain. The shader leaves out the others."""

import math
from functools import lru_cache

import numpy as np

from ..field.field import Field
from ..lattice import MAX_HEIGHT
from .paint import painted_channels
from .rule import GRASS, ROCK, SNOW, SOIL, Rule, RuledLayer


def channels_in_use(field: Field, rule: Rule) -> set[int]:
    """Return every channel that has a weight somewhere, and perhaps a few that have none.

    No ground is looked at, so the answer is quick, and is the same from every view.
    """
    fixed: dict[str, float] = {}  # the measures that have one value everywhere
    if not field.edits.bitmap:
        fixed |= {"cave": 0, "depth": 0}
    if not rule.geology.water:
        fixed["water"] = math.inf
    if not any(layer.relief for layer in field.edits.layers.values()):
        fixed |= {"flow": 0, "wear": 0, "sediment": 0}
    used = {GRASS, ROCK, SOIL, *_ruled_somewhere(rule.ruled, tuple(fixed.items()))}
    if rule.snow_line < 2 * MAX_HEIGHT * field.lattice.voxel_size:
        used.add(SNOW)
    return used | painted_channels(field)


@lru_cache(maxsize=8)
def _ruled_somewhere(
    ruled: tuple[RuledLayer, ...], fixed: tuple[tuple[str, float], ...]
) -> list[int]:
    values = {measure: np.array([value], np.float32) for measure, value in fixed}
    return [
        channel
        for channel, rules, amount in ruled
        if amount
        and all(c.holds_for(values[c.measure])[0] for c in rules.conditions if c.measure in values)
    ]
