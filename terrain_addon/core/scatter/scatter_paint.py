"""A scatter set's paint, which adds and removes instances over its rules.

A value runs from -OPAQUE, for none, to OPAQUE, for `PAINTED` times the density. It covers that
much of the rules and of the paint in earlier layers.
"""

from functools import lru_cache

import numpy as np

from ..arrays import Floats
from ..edits.channels import CAVE_SCATTER, GROUND_SCATTER, MAX_SCATTER_SETS, OPAQUE, Channel
from ..field.field import Field
from ..lattice import Node, Rect, nodes_touching
from ..nodeset import NodeSet
from .scatter_set import OUTDOORS, ScatterSet

PAINTED = 2.0

_BRICK_LOD = 2  # Such a node is as wide as a brick of flat paint.


def is_painted(field: Field, settings: ScatterSet, rect: Rect) -> bool:
    return bool(field.bricks_over(rect, [_channel_of(settings)]))


def under_paint(field: Field, settings: ScatterSet, points: Floats, abundance: Floats) -> Floats:
    """Return the (n,) multiples of the density at (n, 3) points in voxels, with the paint."""
    channel = _channel_of(settings)
    samples = np.rint(points).astype(np.intp).T[: 2 if channel.is_flat else 3]
    (x0, y0), (x1, y1) = (end(samples[:2], axis=1).tolist() for end in (np.min, np.max))
    for _, grid in field.grids_over((x0, y0, x1, y1), [channel]):
        paint = grid.gather(*samples) * np.float32(1 / OPAQUE)
        abundance = abundance * (1 - abs(paint)) + np.maximum(paint, 0) * np.float32(PAINTED)
    return abundance


def painted_chunks(field: Field, settings: ScatterSet) -> NodeSet:
    """Return base chunks that hold all of a set's paint: the same object while they stay."""
    bricks = field.bricks_over(field.lattice.rect, [_channel_of(settings)])
    return _chunks_of(frozenset(n for b in bricks for n in nodes_touching(b.box.rect, _BRICK_LOD)))


@lru_cache(maxsize=MAX_SCATTER_SETS)
def _chunks_of(nodes: frozenset[Node]) -> NodeSet:
    steps = range(side := 1 << _BRICK_LOD)
    return NodeSet(
        (0, x * side + i, y * side + j) for _, x, y in nodes for i in steps for j in steps
    )


def painted_slots(field: Field) -> set[int]:
    """Return the slots that any edit layer has paint of, hidden or not."""
    layers = field.edits.layers.values()
    used = {channel for layer in layers for channel, grid in layer.own.items() if any(grid)}
    pairs = enumerate(zip(GROUND_SCATTER, CAVE_SCATTER, strict=True))
    return {slot for slot, pair in pairs if used.intersection(pair)}


def _channel_of(settings: ScatterSet) -> Channel:
    return (GROUND_SCATTER if settings.place == OUTDOORS else CAVE_SCATTER)[settings.slot]
