"""Where the lattice's lines cross closed meshes, which says what lies inside them.

Rays run along an axis, 0 to 2 for x to z, through the samples of a box and on without end. They
are numbered as the samples in a plane of `along(axis, array)` are.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, ragged
from ..box import Box
from .holes import ClosedMesh

_ASIDE = 1.3137e-5, 0.7193e-5, 0.4271e-5  # moves the rays off meshes with round coordinates
_ACROSS = (1, 2), (0, 2), (0, 1)  # the other two axes, the faster one first
_PAIRS = 500_000  # of triangles and rays at a time
_HAIRLINE = 0.05  # voxels between two faces that count as touching
_PARALLEL = 0.95  # the cosine between their normals
_GRAZING = (
    0.25  # the least cosine between a ray and a normal at which a gap is still measured square
)


class Crossings(NamedTuple):
    """Passages of rays through triangles, in order of the rays and then along each."""

    ray: Ints
    place: Floats  # along the axis, in voxels
    normal: Floats  # (n, 3) and of length 1, with the part along the axis last
    step: Ints  # +1 into the solid, -1 out of it, and 0 through a face that lies inside it

    def only(self, chosen: Array) -> "Crossings":
        """Keep the crossings that a mask or indices choose."""
        return Crossings._make(column[chosen] for column in self)

    def plane_in(self, box: Box, axis: int) -> Ints:
        """Return the index along the axis of the sample after each crossing, maybe beyond `box`."""
        return np.subtract(np.ceil(self.place).astype(np.int64), box[axis])

    def mask(self, box: Box, axis: int) -> Bools:
        """Mark the sample after each crossing, in an array over `box`."""
        mask = np.zeros(box.shape, bool)
        view, plane = along(axis, mask), self.plane_in(box, axis)
        within = (plane >= 0) & (plane < len(view))
        view[(plane[within], *np.divmod(self.ray[within], view.shape[2]))] = True
        return mask

    def inside(self, box: Box) -> Bools:
        """Tell which samples of `box` lie in the solid. The rays must run along z."""
        planes, rows, width = box.shape
        index = self.plane_in(box, 2).clip(0, planes) * (rows * width) + self.ray
        steps = np.bincount(index, self.step, (planes + 1) * rows * width).astype(np.int8)
        return steps.reshape(-1, rows, width)[:-1].cumsum(axis=0, dtype=np.int8) > 0


def along(axis: int, array: Array) -> Array:
    """Return a view of a [z, y, x] array whose first index runs along the axis."""
    return array.transpose(((2, 0, 1), (1, 0, 2), (0, 1, 2))[axis])


class Solid:
    """A closed mesh, ready for rays. Its parts may overlap, unless their normals are mixed."""

    def __init__(self, mesh: ClosedMesh) -> None:
        self.mesh = mesh
        corners = mesh.points[mesh.triangles.T]
        self.low, self.high = reduce(np.minimum, corners), reduce(np.maximum, corners)
        # Most triangles of a dense scan lie between the rays.
        self._spans_plane = np.ceil(self.low - _ASIDE) <= self.high - _ASIDE
        self._slabs: dict[tuple[int, int, int], Ints] = {}

    def triangles_along(self, axis: int, box: Box) -> Ints:
        """List the triangles that the rays through a box may meet."""
        u, v = _ACROSS[axis]
        if (key := (axis, box[v], box[v + 3])) not in self._slabs:
            within = (self.high[:, v] >= box[v]) & (self.low[:, v] <= box[v + 3])
            self._slabs[key] = np.flatnonzero(within & self._spans_plane[:, [u, v]].all(axis=1))
        slab = self._slabs[key]
        return slab.compress((self.high[slab, u] >= box[u]) & (self.low[slab, u] <= box[u + 3]))

    def crossings(self, axis: int, box: Box) -> Crossings:
        """Cast the rays through a box."""
        u, v = _ACROSS[axis]
        corners = self.mesh.points[self.mesh.triangles[self.triangles_along(axis, box)]] - _ASIDE
        corners = corners[:, :, [u, v, axis]] - (box[u], box[v], 0)
        found = _cast(corners, box[u + 3] - box[u], box[v + 3] - box[v])
        return _settled(found, by_parity=not self.mesh.oriented)


def union(solids: Sequence[Crossings]) -> Crossings:
    """Merge the crossings of the same rays with several solids."""
    if len(solids) == 1:
        return solids[0]
    return _settled(Crossings(*map(np.concatenate, zip(*solids, strict=True))), by_parity=False)


class Boundary(NamedTuple):
    """Crossings, divided by whether they lie on the outside of the solid."""

    exposed: Crossings
    buried: Crossings  # within the solid, or one of two faces that touch
    before_gap: Crossings  # The next sample lies between two parts that touch.
    before_film: Crossings  # The next sample lies in a sheet so thin that it would leave specks.


def boundary_of(crossings: Crossings) -> Boundary:
    """Find the crossings that lie on the outside of a solid."""
    index = np.flatnonzero(crossings.step)
    ray, place, normal, step = crossings.only(index)
    apart = np.diff(place) * np.where(step[:-1] < 0, np.abs(normal[1:, 2]).clip(_GRAZING), 1)
    touch = (np.diff(ray) == 0) & (apart < _HAIRLINE)
    touch &= np.abs((normal[1:] * normal[:-1]).sum(axis=1)) > _PARALLEL
    # In a run of faces that touch, the first pairs with the second, the third with the fourth.
    order = np.arange(len(touch))
    place_in_run = order - np.maximum.accumulate(np.where(touch, -1, order))
    pair = np.flatnonzero(place_in_run % 2)
    exposed = crossings.step != 0
    exposed[index[pair]] = exposed[index[pair + 1]] = False
    held = pair[np.ceil(place[pair]) != np.ceil(place[pair + 1])]
    # A sheet that lies in a plane of the lattice holds all of its samples, and so stays whole.
    film = held[(step[held] > 0) & (np.abs(normal[held]).max(axis=1, initial=0) < 1 - 1e-6)]
    chosen = exposed, ~exposed, index[held[step[held] < 0]], index[film]
    return Boundary(*map(crossings.only, chosen))


def _cast(corners: Floats, width: int, rows: int) -> Crossings:
    """Cross (n, 3, 3) triangles with rays along their last coordinate, at whole first two.

    The result is unsorted, and its `step` says which way each triangle faces.
    """
    flat = corners[:, :, :2].swapaxes(0, 1)
    low = np.ceil(reduce(np.minimum, flat)).clip(0, (width, rows)).astype(np.intp)
    high = (np.floor(reduce(np.maximum, flat)) + 1).clip(0, (width, rows)).astype(np.intp)
    spans = np.maximum(high - low, 0)
    counts = spans[:, 0] * spans[:, 1]
    found = []
    for some in np.array_split(np.arange(len(corners)), 1 + counts.sum() // _PAIRS):
        run, place = ragged(counts[some])
        triangle = some[run]
        y, x = np.divmod(place, spans[triangle, 0])
        x, y = x + low[triangle, 0], y + low[triangle, 1]
        u, v, z = corners[triangle].T
        u, v = u - x, v - y
        # Two triangles get exactly opposite areas from the edge that they share.
        areas = u[[1, 2, 0]] * v[[2, 0, 1]] - u[[2, 0, 1]] * v[[1, 2, 0]]
        hit = (areas > 0).all(axis=0) | (areas < 0).all(axis=0)
        total = areas[:, hit].sum(axis=0)
        height = (areas[:, hit] * z[:, hit]).sum(axis=0) / total
        found.append(((y * width + x)[hit], height, triangle[hit], np.sign(total).astype(np.intp)))
    ray, height, triangle, facing = map(np.concatenate, zip(*found, strict=True))
    sides = corners[triangle, 1:] - corners[triangle, :1]
    normal = np.cross(sides[:, 0], sides[:, 1])
    normal /= np.maximum(np.linalg.norm(normal, axis=1, keepdims=True), 1e-30)
    return Crossings(ray, height, normal, facing)


def _settled(crossings: Crossings, *, by_parity: bool) -> Crossings:
    """Sort crossings, and keep a step only where the sum of steps leaves zero or returns to it."""
    crossings = crossings.only(np.lexsort((crossings.place, crossings.ray)))
    before = np.cumsum(crossings.step) - crossings.step
    before -= before[np.searchsorted(crossings.ray, crossings.ray)]
    windings = np.stack((before, before + crossings.step))
    was_inside, is_inside = ((windings & 1 if by_parity else windings) != 0).astype(np.intp)
    return crossings._replace(step=is_inside - was_inside)
