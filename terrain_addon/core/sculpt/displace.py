"""Moving the surface under a soft brush.

The field is made of three surfaces: the ground, the walls of what was dug (`LOW`) and the skin of
what was added (`HIGH`). Each is turned into a distance, moved, and written back to its own channel.
So smoothed ground still follows the landscape when that changes, and a smoothed cave stays put.
"""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Bools, Floats
from ..field.box import Box
from ..field.channels import BAND, HIGH, LOW, OFFSET
from ..field.layer import Layer
from ..lattice import UNIT
from .carve import carve
from .dab import Bore, Dab
from .filters import MAX_DISTANCE, beside_surface, blurred, crossings, signed_distance
from .views import frozen, heights_over, without

Motion = Callable[[Floats, Box], Floats]
"""From the signed distance over a box to how far the surface should recede there, in voxels."""

_BAND = BAND / UNIT
_HALO = 2.5  # voxels beyond the rim in which a wall's band is renewed
_STEEPEST = 4.0  # change of a distance along an edge, past which the lattice begins to show
_LOAN = 1.5  # voxels by which an offset can move the wall of another layer, within its band
_BURIED = 1.5  # voxels; a point on the surface has a sample of each side nearer than this
_SHALLOW = 1 / 3  # of the radius: a dab no deeper than this only moves the surface
_BORE = 0.7  # of the radius, at full strength
_VOXEL = np.float32(1 / UNIT)


def depth_of(dab: Dab) -> float:
    """How far one dab at full strength moves the surface, in voxels."""
    return min(max(dab.tip.radius / 4, 0.5), MAX_DISTANCE - _BAND)


def displace(dab: Dab, motion: Motion, strength: float, core: float = 0.0, bore: int = 0) -> None:
    """Move the surface by `motion`, times the dab's weight.

    A dab far from any does nothing, unless `bore` lets it open rock (1) or fill air (-1).
    """
    field, box = dab.field, dab.box(2 * _HALO)
    if not box:
        return
    heights = heights_over(field, box)
    values = field.samples(box, heights) * _VOXEL
    outward = dab.distance(box)
    if bore and _bored(dab, box, values, outward, add=bore < 0):
        values = field.samples(box, heights) * _VOXEL
    weight = dab.weight(outward, core) * np.float32(strength)
    inside, pinned = weight > 0, beside_surface(values)
    if not (inside & pinned).any():
        return

    layer, reach = field.edits.brush_layer(), math.ceil(depth_of(dab) + _BAND)
    limits = {
        channel: grid.read(box) * _VOXEL
        for channel in (LOW, HIGH)
        if (grid := layer.own.get(channel)) and any(grid.parts_in(box))
    }
    ground = values
    if limits:
        ground = without(field, [layer.own[key] for key in limits]).samples(box, heights) * _VOXEL
    borrowed = _has_other_walls(dab, layer, box, heights, ground)
    slope = np.float32(1) if borrowed else _slope(heights, dab.tip.radius)
    distance = signed_distance(ground, reach) if borrowed else ground / slope
    walls = {}
    for channel, limit in limits.items():
        combine = np.maximum if channel is LOW else np.minimum
        if limit.min() < 0 <= limit.max():
            walls[channel] = signed_distance(limit, reach)
            distance = combine(distance, walls[channel])
        else:
            distance = combine(distance, np.copysign(np.float32(1e4), limit.min()))
    shift = motion(distance, box) * weight

    if (inside & (beside_surface(ground) if limits else pinned)).any():
        offset = layer.grid(OFFSET).read(box) + shift * (slope * UNIT)
        moved_by = np.abs(offset / slope)[pinned].max() / UNIT
        # A cliff is as steep as it is: only what the edits add counts.
        natural = float((np.hypot(*np.gradient(heights * _VOXEL)) / slope).max())
        allowed = _STEEPEST * max(natural, 1) * (1 if borrowed or moved_by > dab.tip.radius else 2)
        if (borrowed and moved_by > _LOAN) or _steepness(ground / slope + shift, inside) > allowed:
            distance = signed_distance(values, reach)
            _carve_to(dab, box, distance, motion(distance, box) * weight, outward, pinned)
            return
        field.edits.write(layer, OFFSET, box, offset)
    for channel, wall in walls.items():
        old = np.clip(limits[channel], -_BAND, _BAND)
        # Where a sample places a vertex, renew it only as far as the surface moves anyway.
        held = np.flatnonzero(pinned | beside_surface(old))
        renewal = np.minimum(2 * np.abs(shift.flat[held]), 1)
        wall.flat[held] = old.flat[held] + (wall.flat[held] - old.flat[held]) * renewal
        moved = np.where(outward < dab.tip.radius + _HALO, wall + shift, old)
        np.clip(moved, -_BAND, _BAND, out=moved)
        moved[moved == math.copysign(_BAND, channel.fill)] = channel.fill
        field.edits.write(layer, channel, box, moved * UNIT)


def _bored(dab: Dab, box: Box, values: Floats, outward: Floats, *, add: bool) -> bool:
    """Bring the surface to a buried dab, since a path can go down faster than the surface recedes.

    The bore starts at the nearest opening that the brush touches, or as a hollow if there is none.
    It then follows the path until that comes out.
    """
    radius, bore = dab.tip.radius, dab.bore or Bore()
    x, y, z = dab.offsets(box)
    if bore.before:
        back = np.subtract(bore.last, dab.centre)
        here = (np.array([round(at)]) for at in dab.centre)
        if bore.before.at(*here)[0] * (-1 if add else 1) >= 0:
            bore.before = None
    else:
        is_open = values < 0 if add else values >= 0
        if (is_open & (outward < max(_SHALLOW * radius, _BURIED))).any():
            return False
        bore.before, back = frozen(dab.field), np.zeros(3)
        k, j, i = np.unravel_index(np.where(is_open, outward, np.inf).argmin(), box.shape)
        if is_open[k, j, i] and (gap := outward[k, j, i]) < radius + 1:
            # On out of the brush, so that no neck is left at the opening.
            back = np.array([x.flat[i], y.flat[j], z.flat[k]]) * (2 * radius / gap)
    bore.last, move = dab.centre, tuple(back.tolist())
    shape = dab.tip.distance(x, y, z, move) - np.float32(max(_BORE * radius * dab.strength, 1.2))
    edits = dab.field.edits
    carve(edits, edits.brush_layer(), box, np.maximum(shape, outward - radius), add=add)
    return True


def _has_other_walls(dab: Dab, layer: Layer, box: Box, heights: Floats, ground: Floats) -> bool:
    """Whether, under this layer's limits, an earlier layer's walls shape the field in `box`."""
    others = [
        grid
        for grids in dab.field.edits.shown()
        for channel in (LOW, HIGH)
        if grids is not layer.shown and (grid := grids.get(channel)) and any(grid.parts_in(box))
    ]
    if not others:
        return False
    bare = without(dab.field, [*others, layer.own.get(LOW), layer.own.get(HIGH)])
    return bool(((bare.samples(box, heights) * _VOXEL < 0) != (ground < 0)).any())


def _slope(heights: Floats, radius: float) -> Floats:
    """How much faster than a distance `z - height` grows, over a [y, x] grid, smoothed."""
    north, east = np.gradient(blurred(heights[None] * _VOXEL, max(1.5, round(radius / 4)))[0])
    slope: Floats = np.sqrt(1 + north * north + east * east)
    return slope


def _steepness(distance: Floats, inside: Bools) -> float:
    flat, within = distance.ravel(), inside.ravel()
    return max(
        float(np.abs(flat[first] - flat[second])[within[first] | within[second]].max(initial=0))
        for _, first, second in crossings(distance)
    )


def _carve_to(
    dab: Dab, box: Box, distance: Floats, shift: Floats, outward: Floats, pinned: Bools
) -> None:
    """Dig and add what an offset cannot hold, as in a deep pit."""
    beyond = outward - np.float32(dab.tip.radius)
    edits, goal = dab.field.edits, distance + shift
    for add, shape in ((False, -goal), (True, goal)):
        if (shift[pinned] * (-1 if add else 1)).max() > 1 / UNIT:
            shape = np.maximum(shape, beyond)
            shape[pinned & (beyond >= 0)] = np.inf
            carve(edits, edits.brush_layer(), box, shape, add=add)
