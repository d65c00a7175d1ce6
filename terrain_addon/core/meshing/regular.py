"""The regular cells of marching cubes, for a whole volume in one pass."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Ints
from ..lattice import UNIT
from .cases import CUBE_CORNERS, CUBE_VERTICES, regular_table
from .coarse import Edges, Margins, place
from .spec import lattice_lines
from .surface import TRANSITION, Surface, divide
from .volume import Volume


def _packed(*flags: Bools) -> Ints:
    """Four flags in one integer: for the three edges that start at a sample, and for its cell."""
    return np.stack(flags, axis=-1).view(np.uint32).reshape(-1)


_rock = np.arange(256)[:, None] >> np.arange(8) & 1
_CROSSED = _packed(*(_rock[:, 0] != _rock[:, c] for c in (1, 2, 4)), np.ones(256, bool))
_LAYER_FLAGS = _packed(*np.array([(1, 1), (1, 1), (0, 1), (0, 1)], bool))  # the top, and others


class _Plane(NamedTuple):
    """Look-ups for each spot of a layer, which has one spare spot all round."""

    local: Ints
    address: Ints
    lengths: Ints  # [spot, axis], with a fourth column to match the flags
    inside: Bools
    flags: Ints  # which of the spot's edges, and whether its cell, lie in the chunk
    faces: Ints  # a bit for each face of the chunk that the cell lies on
    triangle_edges: Ints  # the case table, as steps from the cell's own first edge


@lru_cache(maxsize=64)
def _plane(shape: tuple[int, int, int, int, int]) -> _Plane:
    level, x0, y0, x1, y1 = shape
    x, y = np.meshgrid(*(np.pad(lattice_lines(*a, level), 1, "edge") for a in ((x0, x1), (y0, y1))))
    ny, nx = x.shape
    inside = np.pad(np.ones((ny - 2, nx - 2), bool), 1)
    width, depth = np.diff(x, axis=1, append=x1), np.diff(y, axis=0, append=y1)
    row = x1 - x0 + 3
    faces = (x == x0) | (x + width == x1) << 1 | (y == y0) << 2 | (y + depth == y1) << 3
    edge_steps = [
        ((k * ny + j) * nx + i) * 4 + (b - a).bit_length() - 1
        for a, b in CUBE_VERTICES
        for i, j, k in [CUBE_CORNERS[a]]
    ]
    return _Plane(
        local=np.stack((x, y, 0 * x), axis=-1).reshape(-1, 3).astype(np.int32),
        address=((y1 - y0 + 3) * row + (y - y0 + 1) * row + x - x0 + 1).ravel(),
        lengths=np.stack((width, depth, 0 * x + (1 << level), 0 * x), axis=-1),
        inside=inside.ravel(),
        flags=_packed(width > 0, depth > 0, inside, (width > 0) & (depth > 0)),
        faces=faces.ravel(),
        triangle_edges=np.array(edge_steps)[regular_table().triangles].T.copy(),
    )


def regular_cells(volume: Volume, margins: Margins | None) -> list[Surface]:
    """One surface for each run, with its vertices and its triangles in order of their layers."""
    plane = _plane(volume.shape)
    area = len(plane.inside)
    cell, case = _crossed_cells(volume, plane)
    cell_layer = cell // area
    cell_spot = cell - cell_layer * area
    flags = _CROSSED.take(case) & plane.flags.take(cell_spot)
    flags &= _LAYER_FLAGS.take(volume.has_cells).take(cell_layer)
    each = flags.view(np.bool_)
    case *= each[3::4]
    each[3::4] = False

    crossed = np.flatnonzero(each)
    of_cell, axis = crossed >> 2, crossed & 3
    layer, spot = cell_layer.take(of_cell), cell_spot.take(of_cell)
    lengths = plane.lengths.take(spot * 4 + axis) if volume.level else axis[:0]
    edges = Edges(layer, plane.local.take(spot, axis=0), axis, lengths)
    address = layer * (volume.strides[2] << volume.level) + plane.address.take(spot)
    points, normals = place(volume, edges, volume.level, address)
    if margins:
        margins.make_room(points, normals, edges)
    points += (volume.origins * UNIT).take(layer, axis=0)

    cell *= 4
    vertex_of_edge = np.empty(len(volume.real) * area * 4, np.int32)
    vertex_of_edge[cell.take(of_cell) + axis] = np.arange(len(axis), dtype=np.int32)
    owner, row = regular_table().expand(case)
    first_edge = cell.take(owner)
    triangles = np.empty((len(owner), 3), np.int32)
    for corner, steps in enumerate(plane.triangle_edges):
        triangles[:, corner] = vertex_of_edge.take(steps.take(row) + first_edge)

    roles = np.zeros(len(owner), np.uint8)
    if margins:
        finer = np.array([run.spec.finer for run in volume.runs])[volume.run_of_layer[cell_layer]]
        roles[(plane.faces[cell_spot] & finer != 0).take(owner)] = TRANSITION
    ends = volume.layer_ends
    return divide(
        Surface(points, normals, triangles, roles),
        layer.searchsorted(ends),
        owner.searchsorted(cell_layer.searchsorted(ends)),
    )


def _crossed_cells(volume: Volume, plane: _Plane) -> tuple[Ints, Ints]:
    """The flat index and the case of each cell that has both rock and air at its corners.

    That includes the cells just beyond a run's far sides, which hold the edges on those sides.
    """
    layers, area, nx = len(volume.real), len(plane.inside), len(volume.lines[0]) + 2
    # Flat arrays make every shift one long loop.
    rock = np.zeros((layers + 1) * area + nx + 1, bool)
    if volume.level == 0:
        np.less(volume.values[1:].reshape(-1), 0, out=rock[: (layers - 1) * area])
    else:
        planes = volume.values[1 :: 1 << volume.level].reshape(layers, -1)
        rock[: layers * area] = (planes.take(plane.address - volume.strides[2], axis=1) < 0).ravel()
    cases = rock.view(np.uint8)
    for shift, weight in ((1, 2), (nx, 4), (area, 16)):
        beyond = cases[shift:] * np.uint8(weight)
        beyond += cases[:-shift]
        cases = beyond
    mixed = (cases + np.uint8(1) > 1).reshape(layers, area)  # wraps, so 0 and 255 both fail
    mixed &= plane.inside
    mixed[~volume.real] = False
    cell = np.flatnonzero(mixed)
    return cell, cases.take(cell)
