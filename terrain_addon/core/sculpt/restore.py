"""Taking brush work back, in each layer's own lattice. Linked layers are left alone."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from ..field.box import Box
from ..field.brick import Brick, key_of
from ..field.channels import BAND, LOW, Channel
from ..field.field import Field
from ..field.grid import Grid
from ..field.layer import Layer
from ..lattice import UNIT
from .dab import Dab
from .filters import crossings, dilated
from .tip import FALLOFFS
from .views import unedited, without

_SLACK = 0.25  # voxels, so that a restore as large as a dig leaves no skin of it
_FEATHER = 0.3  # of the radius, over which a partly restored offset or height fades
_UNSEEN = 1 / 16  # voxels that a vertex may move unnoticed
_PAD = BAND // UNIT


def restore(dab: Dab) -> None:
    field = dab.field
    layers = [layer for layer in field.edits.layers.values() if not layer.info.link]
    # Measure first: restoring the height moves the ground that the rest is measured to.
    found = [(layer, list(_bricks_near(dab, layer))) for layer in layers]
    for layer, bricks in found:
        _fade(dab, layer, [pair for pair in bricks if math.isfinite(pair[0].channel.fill)])
        _plug(dab, layer, [pair for pair in bricks if math.isinf(pair[0].channel.fill)])
    for layer, bricks in found:
        for channel in dict.fromkeys(brick.channel for brick, _ in bricks):
            if channel.volumetric and layer.scale <= 4:
                boxes = [brick.box for brick, _ in bricks if brick.channel is channel]
                _drop_if_unseen(field, layer, layer.own[channel], boxes)


def _bricks_near(dab: Dab, layer: Layer) -> Iterator[tuple[Brick, Floats]]:
    """Each brick in reach, with the tip's distance to its samples. One value stands for all."""
    margin = (2 * _PAD + 1) * layer.scale
    low, high = ([at / layer.scale for at in corner] for corner in dab.bounds(margin))
    reach = Box.around(low, high)
    for channel, grid in layer.own.items():
        for brick in grid.bricks_over(reach.rect):
            if channel.brick[2] == 1:
                yield brick, _distance_to_ground(dab, layer, brick.box)
            elif brick.box.overlap(reach):
                x, y, z = dab.offsets(brick.box, layer.scale)
                corners = x[..., [0, -1]], y[:, [0, -1]], z[[0, -1]]
                furthest = dab.tip.distance(*corners, dab.move).max(keepdims=True)
                if furthest < dab.tip.radius * dab.strength * (1 - _FEATHER) - margin:
                    yield brick, furthest
                else:
                    yield brick, dab.tip.distance(x, y, z, dab.move)


def _distance_to_ground(dab: Dab, layer: Layer, box: Box) -> Floats:
    """To each column's surface as it is or as it would be, so that work in a cave spares it."""
    x, y, _ = dab.offsets(box, layer.scale)
    columns = np.broadcast_arrays(*(np.rint(axis * layer.scale) for axis in box.axes()[:2]))
    i, j = (axis.ravel().astype(np.int64) for axis in columns)
    now, bare = (
        dab.tip.distance(x, y, heights.reshape(box.shape) / UNIT - dab.centre[2], dab.move)
        for heights in (dab.field.heights(i, j), unedited(dab.field).heights(i, j))
    )
    return np.minimum(now, bare)


def _fade(dab: Dab, layer: Layer, bricks: list[tuple[Brick, Floats]]) -> None:
    """Bring offsets, heights and paint back to zero, without a step where they go on outside."""
    radius = dab.tip.radius + _SLACK
    cut = {
        (brick.channel.brick, brick.channel.volumetric)
        for brick, distance in bricks
        if (
            (distance >= radius) & (distance < radius + 2 * layer.scale) & (brick.values != 0)
        ).any()
    }
    for brick, distance in bricks:
        weight = (distance < radius).astype(np.float32)
        if (brick.channel.brick, brick.channel.volumetric) in cut:
            inward = (dab.tip.radius - distance) / (_FEATHER * dab.tip.radius)
            weight = FALLOFFS["SMOOTH"](np.clip(inward, 0, 1))
        if weight.any():
            faded = np.trunc(brick.values * (1 - weight * np.float32(dab.blend)))
            dab.field.edits.write(layer, brick.channel, brick.box, faded)


def _plug(dab: Dab, layer: Layer, bricks: list[tuple[Brick, Floats]]) -> None:
    """Take the tip's shape out of what was dug and added, then the bands that lost their wall."""
    edits, radius = dab.field.edits, dab.tip.radius * dab.strength + _SLACK
    for brick, distance in bricks:
        sign = 1 if brick.channel is LOW else -1
        kept = np.minimum(sign * brick.values, (distance - radius) * (UNIT / layer.scale))
        kept[kept <= -BAND] = -np.inf
        edits.write(layer, brick.channel, brick.box, sign * kept)
    for brick, _ in bricks:
        channel, around = brick.channel, brick.box.grown(_PAD)
        if _current(layer, channel, brick.box):
            values = layer.own[channel].read(around)
            values[~dilated(values >= 0 if channel is LOW else values < 0, _PAD)] = channel.fill
            edits.write(layer, channel, brick.box, values[brick.box.within(around)])


def _drop_if_unseen(field: Field, layer: Layer, grid: Grid, boxes: list[Box]) -> None:
    """Remove what is left of an edit if none of it shows, like the top of a dig in the air."""
    waiting = [brick for box in boxes if (brick := _current(layer, grid.channel, box))]
    remains, bare = set(waiting), without(field, [layer.shown[grid.channel]])
    while waiting:
        box = waiting.pop().box.grown(1)
        shown = Box.around(
            [at * layer.scale - 1 for at in box[:3]], [at * layer.scale for at in box[3:]]
        )
        (heights,) = field.height_grids([shown.rect])
        if _look_different(field.samples(shown, heights), bare.samples(shown, heights)):
            return
        touching = {near for near in grid.bricks_over(box.rect) if near.box.overlap(box)}
        waiting += touching - remains
        remains |= touching
    for brick in remains:
        field.edits.put((layer.info.id, grid.channel, key_of(grid.channel, brick.box)), None)


def _look_different(ours: Floats, theirs: Floats) -> bool:
    if ((ours < 0) != (theirs < 0)).any():
        return True
    both = np.stack([ours.ravel(), theirs.ravel()])
    return any(
        (np.ptp(both[:, a] / (both[:, a] - both[:, b]), axis=0) > _UNSEEN).any()
        for _, a, b in crossings(ours)
    )


def _current(layer: Layer, channel: Channel, box: Box) -> Brick | None:
    return layer.own[channel].get(key_of(channel, box))
