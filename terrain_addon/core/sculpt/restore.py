"""Taking a layer's brush work back: all of it inside the brush, and none in other layers.

Heights and offsets that go on outside the brush would end in a cliff, so there they are cut back to
a bank. Lengths are in voxels.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ..arrays import Array, Floats
from ..box import Box
from ..edits.brick import Brick
from ..edits.change import place_of
from ..edits.channels import (
    BAND,
    FLAT_PAINT,
    HEIGHTS,
    HIGH,
    LOW,
    MARGIN,
    OFFSET,
    SOLID_PAINT,
    STAGES,
    VOLUME,
    Channel,
)
from ..lattice import UNIT
from ..voxel_ops.filters import crossings, dilated
from .dab import Dab

BANK = 0.5
"""The widest that the bank outside the brush may be, as a share of the radius."""

_SLACK = 0.25  # so that a restore as large as a dig leaves no skin of it
_UNSEEN = 1 / 16  # how far a vertex may move unnoticed
_PROBES = 33  # columns along each side of the brush, at which it feels for the ground
_FLAT = np.zeros((1, 1, 1), np.float32)


def restore(dab: Dab) -> None:
    if dab.options.stage == "HEIGHTS":
        _restore_heights(dab)
        return
    for channel, box, values, outside in _columns_near(dab, FLAT_PAINT):
        dab.write(channel, box, _faded(dab, values, outside[0] >= 0))
    reach = _reach(dab, MARGIN)
    for channel, box, values in _parts(dab, SOLID_PAINT, reach):
        dab.write(channel, box, _faded(dab, values, _outside(dab, box) >= 0))
    _restore_offset(dab)
    for channel, box, values in _parts(dab, (LOW, HIGH), reach):
        # Take the tip's shape out of what was dug and added.
        sign, shrunk = 1 if channel is LOW else -1, dab.tip.radius * (1 - dab.strength)
        kept = np.minimum(sign * values, (_outside(dab, box) + shrunk) * UNIT)
        kept[kept <= -BAND] = -np.inf
        dab.write(channel, box, sign * kept)


def cut(dab: Dab, channels: Sequence[Channel] = ()) -> None:
    """Erase exactly the samples inside the tip: of `channels`, or else of the stroke's stage."""
    for channel, box, values in _parts(dab, channels or STAGES[dab.options.stage], _reach(dab, 0)):
        x, y, z = dab.offsets(box)
        inside = dab.tip.distance(x, y, _FLAT if channel.is_flat else z) < dab.tip.radius
        dab.write(channel, box, np.where(inside, channel.fill, values))


def finish(dabs: list[Dab]) -> list[Callable[[], None]]:
    """After a stroke, remove what it left without effect, so that those chunks lose their flags."""
    return [partial(_tidy, dabs, channel) for channel in VOLUME if dabs[0].options.stage == "ROCK"]


def _reach(dab: Dab, margin: float) -> Box:
    return Box.around(*dab.bounds(margin + _SLACK))


def _parts(
    dab: Dab, channels: Sequence[Channel], reach: Box
) -> Iterator[tuple[Channel, Box, Floats]]:
    """List what each of the layer's bricks holds within `reach`, or under it if it is 2D."""
    for channel in channels:
        grid = dab.layer.own.get(channel)
        for brick in grid.bricks_over(reach.rect) if grid else ():
            if box := brick.box.overlap(Box.over(reach.rect) if channel.is_flat else reach):
                yield channel, box, brick.values[box.within(brick.box)]


def _outside(dab: Dab, box: Box) -> Floats:
    """Return how far outside the brush each sample lies. One value stands for a box well inside."""
    x, y, z = dab.offsets(box)
    corners = x[..., [0, -1]], y[:, [0, -1]], z[[0, -1]]
    distance = dab.tip.distance(*corners, dab.move).max(keepdims=True)
    if distance > dab.tip.radius * dab.strength - MARGIN:
        distance = dab.tip.distance(x, y, z, dab.move)
    outside: Floats = distance - np.float32(dab.tip.radius + _SLACK)
    return outside


def _faded(dab: Dab, values: Floats, kept: Array) -> Floats:
    """Bring values toward the share `kept` of themselves, as far as the dab's strength goes."""
    faded: Floats = np.trunc(values * (1 - np.float32(dab.blend) * (1 - kept)))
    return faded


def _under_bank(effect: Floats, outside: Floats, radius: float) -> Floats:
    """Return the share of an `effect` in UNITs that fits under the bank.

    The bank starts at 45 degrees at the rim, and steepens until it leaves everything alone.
    """
    outside = np.maximum(outside, 0)
    allowed = outside * UNIT / np.maximum(1 - outside / (BANK * radius), 1e-9)
    share: Floats = np.minimum(allowed / np.maximum(abs(effect), 1e-3), 1)
    return share


def _restore_offset(dab: Dab) -> None:
    reach = _reach(dab, BANK * dab.tip.radius)
    parts = [(box, values, _outside(dab, box)) for _, box, values in _parts(dab, [OFFSET], reach)]
    if any(((outside < 0) & (values != 0)).any() for _, values, outside in parts):
        for box, values, outside in parts:
            kept = _under_bank(values, outside, dab.tip.radius)
            dab.write(OFFSET, box, _faded(dab, values, kept))


def _restore_heights(dab: Dab) -> None:
    """Fade both height channels alike, since a levelled place is the sum of the two."""
    below = dab.field.without(lambda key, _: key == dab.layer_id)
    changes = []
    for channel, box, values, (outside, radius) in _columns_near(dab, HEIGHTS):
        effect = dab.field.height_grid(box.rect) - below.height_grid(box.rect)
        changes.append((channel, box, _faded(dab, values, _under_bank(effect, outside, radius))))
    for change in changes:
        dab.write(*change)


def _columns_near(
    dab: Dab, channels: Sequence[Channel]
) -> Iterator[tuple[Channel, Box, Floats, tuple[Floats, float]]]:
    """List the parts of 2D channels under the brush, if it touches the ground.

    Each comes with how far its columns lie outside the brush's footprint, and that one's radius.
    """
    parts = list(_parts(dab, channels, _reach(dab, BANK * dab.tip.radius)))
    if parts and (radius := _footprint_radius(dab)):
        for channel, box, values in parts:
            x, y, _ = dab.offsets(box)
            outside = dab.tip.distance(x, y, _FLAT, (*dab.move[:2], 0.0)) - np.float32(radius)
            yield channel, box, values, (outside, radius)


def _footprint_radius(dab: Dab) -> float:
    """Return the tip's radius where it comes nearest to the ground, or 0 deep in a cave.

    The ground is taken as it was when the run began, and as it would be without the layer.
    """
    before = dab.memory.before = dab.memory.before or dab.field.snapshot()
    low, high = dab.bounds()
    sides = (np.rint(np.linspace(low[axis], high[axis], _PROBES)) for axis in (0, 1))
    i, j = (axis.ravel().astype(np.int64) for axis in np.meshgrid(*map(np.unique, sides)))
    grounds = before, before.without(lambda key, _: key == dab.layer_id)
    x, y = i - dab.centre[0], j - dab.centre[1]
    z = np.array([ground.heights(i, j) for ground in grounds]) / UNIT - dab.centre[2]
    in_space, radius = dab.tip.distance(x, y, z, dab.move), dab.tip.radius + _SLACK
    if not (in_space < radius).any():
        return 0.0
    if dab.tip.shape != "SPHERE":
        return radius
    in_plan = dab.tip.distance(x, y, 0 * x, (*dab.move[:2], 0.0))
    return math.sqrt(radius**2 - max((in_space**2 - in_plan**2)[in_space < radius].min(), 0))


def _tidy(dabs: list[Dab], channel: Channel) -> None:
    dab, reaches = dabs[0], [_reach(dab, 2 * MARGIN + 1) for dab in dabs]

    def bricks_near() -> list[Brick]:
        grid = dab.layer.grid(channel)
        near = {b for r in reaches for b in grid.bricks_over(r.rect) if b.box.overlap(r)}
        return sorted(near, key=lambda brick: brick.box)

    for brick in bricks_near() if channel is not OFFSET else ():
        # Remove the distances to walls that are gone.
        around = brick.box.grown(MARGIN)
        values = dab.layer.grid(channel).read(around)
        values[~dilated(values >= 0 if channel is LOW else values < 0, MARGIN)] = channel.fill
        dab.write(channel, brick.box, values[brick.box.within(around)])
    _drop_unseen(dab, channel, bricks_near())


def _drop_unseen(dab: Dab, channel: Channel, near: list[Brick]) -> None:
    """Remove each remnant among `near` of which nothing shows, like the top of a dig in the air."""
    field, grid, unchecked = dab.field, dab.layer.grid(channel), set(near)
    bare = field.without(lambda key, each: (key, each) == (dab.layer_id, channel))

    def shows(brick: Brick) -> bool:
        box = brick.box.grown(2)
        heights = field.height_grid(box.rect)
        return _look_different(field.samples(box, heights), bare.samples(box, heights))

    for start in near:
        remnant = [start]  # it grows by the bricks that touch it
        for brick in remnant:
            is_kept = brick not in unchecked or shows(brick)
            unchecked.discard(brick)
            if is_kept:
                unchecked.difference_update(remnant)
                break
            around = brick.box.grown(1)
            touching = (b for b in grid.bricks_over(around.rect) if b.box.overlap(around))
            remnant += [b for b in touching if b not in remnant]
        else:
            for brick in remnant:
                field.edits.put(place_of(dab.layer_id, brick), None)


def _look_different(ours: Floats, theirs: Floats) -> bool:
    if ((ours < 0) != (theirs < 0)).any():
        return True
    both = np.stack([ours.ravel(), theirs.ravel()])
    return any(
        (np.ptp(both[:, a] / (both[:, a] - both[:, b]), axis=0) > _UNSEEN).any()
        for _, a, b in crossings(ours)
    )
