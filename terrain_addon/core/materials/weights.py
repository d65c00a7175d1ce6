"""The final share of each material at a surface's vertices."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import groupby, product
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..box import Box
from ..edits.channels import GROUND_PAINT, OPAQUE, WALL_PAINT, Channel
from ..edits.grid import Grid
from ..field.field import Field
from ..lattice import UNIT, Rect
from ..meshing.surface import Surface
from .ground_points import DENSE, GroundPoints
from .ramp import ramp
from .rule import LAYERS, Rule, automatic

_TRACE = np.float32(1 / 4096)  # of the first four stays under the others: see `first_four`
_DARK_AT = 12 * UNIT  # under the landscape


class VertexMaterials(NamedTuple):
    weights: Floats  # (n, rule.width) float32 shares by channel, which add up to 1
    shade: Floats  # (n,) float32: 0 on open ground, and 1 deep in a cave


def joined(parts: Sequence[VertexMaterials]) -> VertexMaterials:
    return (
        parts[0]
        if len(parts) == 1
        else VertexMaterials(*map(np.concatenate, zip(*parts, strict=True)))
    )


def layer_weights(field: Field, surface: Surface, rule: Rule) -> Floats:
    """Return the weights of `vertex_materials`."""
    return vertex_materials(field, surface, rule).weights


def vertex_materials(
    field: Field, surface: Surface, rule: Rule, *, unedited: bool = False
) -> VertexMaterials:
    """Return `materials_at` a surface's vertices."""
    return materials_at(field, surface.points, surface.normals, rule, unedited=unedited)


def materials_at(
    field: Field, points: Ints, normals: Floats, rule: Rule, *, unedited: bool = False
) -> VertexMaterials:
    """Lay the automatic rule, the layers' own rules and the paint over each other, in that order.

    A row depends only on its vertex's point and normal, so both sides of a border agree.
    `unedited` saves a search when no volumetric edit is near the surface.
    """
    shade = np.zeros(len(points), np.float32)
    if not len(shade):
        return VertexMaterials(np.zeros((0, rule.width), np.float32), shade)
    ground = GroundPoints(field, points, normals, rule.geology, unedited=unedited)
    exposure = ground.exposure
    weights = first = automatic(
        field, rule, ground.position[2], ground.up, exposure and exposure.sky
    )
    if rule.width > len(LAYERS):
        weights = np.zeros((rule.width, len(ground)), np.float32)
        weights[: len(LAYERS)] = first
    for layer in rule.ruled:
        cover = layer.rules.cover(ground) * np.float32(layer.amount)
        if np.count_nonzero(cover):
            weights *= 1 - cover
            weights[layer.channel] += cover
    if (paint := paint_shares(ground, rule.channels)) is not None:
        weights *= np.maximum(1 - reduce(np.add, paint), 0)
        weights += paint
    if weights is not first:
        weights *= 1 - _TRACE
        weights[: len(LAYERS)] += first * _TRACE
    if exposure:
        shade = (1 - exposure.sky) * (0.4 + 0.6 * ramp(exposure.depth, 0, _DARK_AT))
    return VertexMaterials(np.ascontiguousarray(weights.T), shade)


def first_four(weights: Floats) -> Floats:
    """Return the (n, 4) shares of the first four materials among themselves, which add up to 1.

    Where other layers hide them all, these are the automatic rule's, so a material that knows only
    four layers never shows a hole.
    """
    if weights.shape[1] == len(LAYERS):
        return weights
    four = weights[:, : len(LAYERS)]
    return np.asarray(four / reduce(np.add, four.T)[:, None])


def paint_shares(ground: GroundPoints, channels: tuple[int, ...]) -> Floats | None:
    """Return the [channel, point] shares of the paint in `channels`, or None if there is none."""
    field, rect, columns = ground.field, ground.rect, ground.columns
    paint = _paint_at(field, GROUND_PAINT, rect, columns[:2], channels)
    if ground.exposure:
        on_ground = ground.exposure.on_ground
        paint = None if paint is None else paint * on_ground
        if (walls := _paint_at(field, WALL_PAINT, rect, columns, channels)) is not None:
            walls *= 1 - on_ground
            paint = walls if paint is None else paint + walls
    return paint


def _paint_at(
    field: Field, channels: tuple[Channel, ...], rect: Rect, columns: Ints, shown: tuple[int, ...]
) -> Floats | None:
    """Return the [material, vertex] shares of paint at [axis, vertex] points, if there is any."""
    paint = None
    for _, grids in groupby(field.grids_over(rect, channels), key=itemgetter(0)):
        painted = {
            channels.index(grid.channel): (grid, [brick.box for brick in bricks])
            for _, grid in grids
            if (bricks := grid.bricks_over(rect))
        }
        if not painted:
            continue
        if paint is None:
            paint = np.zeros((max(shown) + 1, columns.shape[1]), np.float32)
        hull = reduce(Box.hull, (box for _, boxes in painted.values() for box in boxes))
        cells = columns // UNIT
        low, high = (np.array(hull[start:][: len(cells)])[:, None] for start in (0, 3))
        near = np.flatnonzero(((cells >= low - 1) & (cells < high)).all(axis=0))
        if len(near):
            shares = _interpolate([g for g, _ in painted.values()], columns.take(near, axis=1))
            covered = paint[:, near] * np.maximum(1 - reduce(np.add, shares), 0)
            for material, share in zip(painted, shares, strict=True):
                if material in shown:
                    covered[material] += share
            paint[:, near] = covered
    return paint


def _interpolate(grids: list[Grid], columns: Ints) -> Floats:
    """Read paint between its samples, as [grid, vertex] shares from 0 to 1."""
    cells, axes = columns // UNIT, len(columns)
    steps = np.array(list(product((0, 1), repeat=axes)), np.int32)
    low, high = [*cells.min(axis=1).tolist(), 0][:3], [*(cells.max(axis=1) + 2).tolist(), 1][:3]
    box = Box(*low, *high)
    if math.prod(box.shape) <= DENSE * cells.shape[1]:
        _, rows, row = box.shape
        strides = np.array((1, row, row * rows)[:axes])
        address = strides @ (cells - np.array(low[:axes])[:, None]) + (steps @ strides)[:, None]
        values = np.stack([grid.read(box).take(address) for grid in grids], axis=1)
    else:
        corners = (cells[:, None] + steps.T[:, :, None]).reshape(axes, -1)
        values = np.stack([grid.gather(*corners).reshape(len(steps), -1) for grid in grids], axis=1)
    for along in (columns & (UNIT - 1)).astype(np.float32) * np.float32(1 / UNIT):
        start, end = values[: len(values) // 2], values[len(values) // 2 :]
        values = start + (end - start) * along
    shares: Floats = values[0] * np.float32(1 / OPAQUE)
    return shares
