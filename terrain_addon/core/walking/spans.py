"""A span is a stretch of air in one upright column, from a floor up to a ceiling."""

from collections import OrderedDict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, ragged
from ..field.field import Field
from ..lattice import UNIT, Node, Rect, nodes_touching, square
from ..meshing.mesher import mesh_chunks, region_specs
from ..meshing.surface import Surface

_MOST_KEPT = 256  # chunks


class Spans(NamedTuple):
    """Both arrays are float32 [span, y, x], with each column's lowest span first.

    Under the sky, `high` is infinite. Where a column has fewer spans than another, both are.
    """

    low: Floats
    high: Floats

    def every(self, stride: int, margin: int) -> "Spans":
        """Return every `stride`-th column, after cutting `margin` columns off each side."""
        rows, columns = (slice(margin, size - margin, stride) for size in self.low.shape[1:])
        return Spans(self.low[:, rows, columns], self.high[:, rows, columns])

    def stretched(self, factor: float) -> "Spans":
        return Spans(self.low * np.float32(factor), self.high * np.float32(factor))


class ChunkMeshes:
    """The full-resolution meshes of a field's base chunks. The latest ones are kept.

    A patch needs a margin from each of the eight chunks around it, and cutting that out of a whole
    chunk's mesh costs far less than meshing it.
    """

    def __init__(self, field: Field) -> None:
        self.field = field
        self._kept: OrderedDict[Node, Surface] = OrderedDict()

    def prepare(self, chunks: Iterable[Node]) -> None:
        """Mesh those of the chunks that are lacking. Many at once cost less than each alone."""
        while len(self._kept) > _MOST_KEPT:
            self._kept.popitem(last=False)
        lacking = [square(node) for node in dict.fromkeys(chunks) if node not in self._kept]
        specs = [spec for rect in lacking for spec in region_specs(self.field, rect)]
        self._kept.update(mesh_chunks(self.field, specs))

    def corners_over(self, rect: Rect) -> Ints:
        """Return the triangles in the cells of `rect`, and some beside it, in UNITs.

        The result is int32 [axis, corner, triangle].
        """
        inner = rect[0] + 1, rect[1] + 1, rect[2] - 1, rect[3] - 1
        chunks = list(filter(self.field.lattice.holds, nodes_touching(inner, 0)))
        self.prepare(chunks)
        x0, y0, x1, y1 = (side * UNIT for side in rect)
        parts = [np.zeros((3, 3, 0), np.int32)]
        for node in chunks:
            points, _, triangles, _ = self._kept[node]
            x, y, _ = points.T
            is_near = (x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)
            near = triangles.compress(is_near.take(triangles[:, 0]), axis=0)
            parts.append(points.T.take(near.T, axis=1))
        return np.concatenate(parts, axis=2)


def open_spans(field: Field, rect: Rect) -> Spans:
    """Return the one span over each sample of ground that has no volumetric edit."""
    floors = field.height_grid(rect)[None] * np.float32(1 / UNIT)
    return Spans(floors, np.full_like(floors, np.inf))


def meshed_spans(meshes: ChunkMeshes, rect: Rect, density: int) -> tuple[Spans, Floats]:
    """Return the spans between the triangles that an export starts from, and their floors' grades.

    There are `density` columns to a voxel, a power of two. Those outside the world have no span.
    """
    x0, y0, x1, y1 = rect
    corners = meshes.corners_over((x0, y0, x1 + 1, y1 + 1))
    shape = (y1 - y0) * density + 1, (x1 - x0) * density + 1
    column, z, triangle = _crossings(corners, (x0, y0), UNIT // density, shape)
    order = np.argsort(column * 2.0**17 + z)
    column, z, triangle = column[order], z[order], triangle[order]
    east, north, up = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], axis=0)
    grades = np.hypot(east, north) / up.clip(1)
    is_floor = up[triangle] > 0
    depth = int(np.bincount(column[is_floor]).max(initial=1))
    floors, under = stacked(
        column[is_floor], (depth, *shape), z[is_floor], grades[triangle[is_floor]]
    )
    (ceilings,) = stacked(column[~is_floor], floors.shape, z[~is_floor])
    return Spans(floors, ceilings), under


def stacked(column: Ints, shape: tuple[int, ...], *values: Floats) -> list[Floats]:
    """Pile up each of `values`, sorted by flat column, in a [span, y, x] array of infinities."""
    places = ragged(np.bincount(column))[1] * (shape[1] * shape[2]) + column
    results: list[Floats] = [np.full(shape, np.inf, np.float32) for _ in values]
    for result, own in zip(results, values, strict=True):
        result.ravel()[places] = own
    return results


def _crossings(
    corners: Ints, origin: tuple[int, int], spacing: int, shape: tuple[int, int]
) -> tuple[Ints, Floats, Ints]:
    """Find where columns that are `spacing` UNITs apart pass through triangles.

    Returns each crossing's flat column, its height in voxels, and its triangle. The
    arithmetic is exact, and a column on an edge counts as a hair to its north-east, so that it
    meets only one of the triangles there.
    """
    x, y = (corners[axis] - np.int32(origin[axis] * UNIT) for axis in (0, 1))
    # The edge opposite each corner, as [corner, triangle].
    dx, dy = x[[2, 0, 1]] - x[[1, 2, 0]], y[[2, 0, 1]] - y[[1, 2, 0]]
    area = dx[0] * dy[1] - dy[0] * dx[1]
    dx, dy = dx * np.sign(area), dy * np.sign(area)

    first_x, first_y = (np.maximum(-(-axis.min(axis=0) // spacing), 0) for axis in (x, y))
    wide = np.minimum(-(-x.max(axis=0) // spacing), shape[1]) - first_x
    deep = np.minimum(-(-y.max(axis=0) // spacing), shape[0]) - first_y
    counts = wide.clip(0) * deep.clip(0) * (area != 0)
    triangle, place = ragged(counts)
    row, across = np.divmod(place.astype(np.int32), wide[triangle])

    # A weight is twice the area between the column and an edge, and is largest at the far corner.
    from_x, from_y = first_x * spacing - x[[1, 2, 0]], first_y * spacing - y[[1, 2, 0]]
    at_first = dx * from_y - dy * from_x
    owns_edge = (dy < 0) | ((dy == 0) & (dx > 0))
    weights = at_first.repeat(counts, axis=1)
    weights += (dx * spacing).repeat(counts, axis=1) * row
    weights -= (dy * spacing).repeat(counts, axis=1) * across
    (hit,) = ((weights + owns_edge.repeat(counts, axis=1)).min(axis=0) > 0).nonzero()
    triangle = triangle[hit]
    heights = corners[2].take(triangle, axis=1).astype(np.int64)
    z = (weights.take(hit, axis=1) * heights).sum(axis=0) / (np.abs(area[triangle]) * UNIT)
    row, across = row[hit] + first_y[triangle], across[hit] + first_x[triangle]
    return row.astype(np.intp) * shape[1] + across, z, triangle
