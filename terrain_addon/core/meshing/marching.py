"""Marching cubes over a batch of chunks."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Ints
from ..field.field import Field
from ..lattice import UNIT
from .cases import CUBE_CORNERS, CUBE_VERTICES, regular_table
from .coarse import Edges, Margins, place
from .spec import ChunkSpec, lattice_lines
from .surface import TRANSITION, Surface, divide, join, weld
from .transition import transition_cells
from .volume import Volume, volumes


def march(field: Field, specs: Sequence[ChunkSpec]) -> list[Surface]:
    """The surfaces of marching-cubes chunks that have one shape."""
    parts: list[list[Surface]] = [[] for _ in specs]
    for volume in volumes(field, specs):
        margins = Margins(volume) if any(run.spec.finer for run in volume.runs) else None
        for run, surface in zip(volume.runs, regular_cells(volume, margins), strict=True):
            parts[run.chunk].append(surface)
        if margins:
            for run, surface in zip(volume.runs, transition_cells(volume, margins), strict=True):
                parts[run.chunk].append(surface)
    return [
        weld(join(surfaces)) if spec.finer else join(surfaces)
        for spec, surfaces in zip(specs, parts, strict=True)
    ]


class _Layer(NamedTuple):
    """Look-ups that hold for every layer of one shape. An edge's index runs over [axis, y, x]."""

    local: Ints
    axis: Ints
    length: Ints
    address: Ints
    has_edge: Bools  # [axis, y * x]
    has_cell: Bools
    faces: Ints  # for each cell, a bit for each face of the chunk that it lies on
    triangle_edges: Ints  # the case table, as edge indices from the cell's first edge


@lru_cache(maxsize=64)
def _layer(shape: tuple[int, int, int, int, int]) -> _Layer:
    level, x0, y0, x1, y1 = shape
    xs, ys = lattice_lines(x0, x1, level), lattice_lines(y0, y1, level)
    nx, ny = len(xs), len(ys)
    axis, j, i = np.indices((3, ny, nx)).reshape(3, -1)
    local = np.stack((xs[i], ys[j], 0 * i), axis=1).astype(np.int32)
    widths, depths = np.diff(xs, append=x1)[i], np.diff(ys, append=y1)[j]
    length = np.where(axis == 0, widths, np.where(axis == 1, depths, 1 << level))
    row = x1 - x0 + 3
    address = (y1 - y0 + 3) * row + (ys[j] - y0 + 1) * row + xs[i] - x0 + 1
    has_edge = (length > 0).reshape(3, -1)
    faces = (i == 0) | (i == nx - 2) << 1 | (j == 0) << 2 | (j == ny - 2) << 3
    edge_offsets = [
        ((z * 3 + (b - a).bit_length() - 1) * ny + y) * nx + x
        for a, b in CUBE_VERTICES
        for x, y, z in [CUBE_CORNERS[a]]
    ]
    triangle_edges = np.array(edge_offsets)[regular_table().triangles]
    return _Layer(
        local, axis, length, address, has_edge, has_edge[0] & has_edge[1], faces, triangle_edges
    )


def regular_cells(volume: Volume, margins: Margins | None) -> list[Surface]:
    """One surface for each run, from samples to triangles and normals."""
    table = _layer(volume.shape)
    rock = _signs(volume)
    layers, _, nx = rock.shape
    area = rock[0].size
    # Flat arrays make every shift one long loop. What wraps around a row is masked afterwards.
    flat = np.concatenate((rock.reshape(-1), np.zeros(area + nx + 1, bool)))
    size = layers * area

    crossed = np.empty((layers, 3, area), bool)
    for axis, shift in enumerate((1, nx, area)):
        beyond = flat[shift : shift + size].reshape(layers, area)
        np.not_equal(rock.reshape(layers, area), beyond, out=crossed[:, axis])
    crossed &= table.has_edge
    crossed[~volume.real] = False
    crossed[~volume.has_cells, 2] = False
    edge = np.flatnonzero(crossed)
    layer = edge // (3 * area)
    kind = edge - layer * (3 * area)
    edges = Edges(
        layer,
        table.local.take(kind, axis=0),
        table.axis.take(kind),
        table.length.take(kind) if volume.level else kind[:0],
    )
    address = layer * (volume.strides[2] << volume.level) + table.address.take(kind)
    points, normals = place(volume, edges, volume.level, address)
    if margins:
        margins.make_room(points, normals, edges)
    points += (volume.origins * UNIT).take(layer, axis=0)

    cases = flat.view(np.uint8)
    for shift, weight in ((1, 2), (nx, 4), (area, 16)):
        cases = cases[:-shift] + cases[shift:] * np.uint8(weight)
    mixed = (cases + np.uint8(1) > 1).reshape(layers, area)  # wraps, so 0 and 255 both fail
    mixed &= table.has_cell
    mixed[~volume.has_cells] = False
    cell = np.flatnonzero(mixed)
    cell_layer = cell // area
    owner, row = regular_table().expand(cases.take(cell))
    corners = table.triangle_edges.take(row, axis=0)
    corners += (cell + cell_layer * (2 * area)).take(owner)[:, None]
    vertex_of_edge = np.empty(crossed.size, np.int32)
    vertex_of_edge[edge] = np.arange(len(edge), dtype=np.int32)

    roles = np.zeros(len(owner), np.uint8)
    if margins:
        finer = np.array([run.spec.finer for run in volume.runs])[volume.run_of_layer[cell_layer]]
        roles[(table.faces[cell - cell_layer * area] & finer != 0).take(owner)] = TRANSITION
    ends = np.searchsorted(volume.run_of_layer, np.arange(len(volume.runs)), "right")
    return divide(
        Surface(points, normals, vertex_of_edge.take(corners), roles),
        np.searchsorted(layer, ends),
        np.searchsorted(owner, np.searchsorted(cell_layer, ends)),
    )


def _signs(volume: Volume) -> Bools:
    """True in rock, at the corners of the cells: [layer, y, x]."""
    if volume.level == 0:
        rock: Bools = np.zeros(volume.values[:, 2:, 2:].shape, bool)
        rock[:-1] = (volume.values[1:] < 0)[:, 1:-1, 1:-1]
        return rock
    xs, ys = (lines - lines[0] + 1 for lines in volume.lines)
    rock = (volume.values[1 :: 1 << volume.level] < 0).take(ys, axis=1).take(xs, axis=2)
    return rock
