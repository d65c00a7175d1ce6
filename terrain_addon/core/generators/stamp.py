"""A mesh as a signed distance. Rays say what is inside, and the nearest triangle says how deep.

Near a face that lies inside the solid, as where two parts overlap or butt, the nearest triangle
would make the solid seem shallow and leave a rib. There the depth comes from the rays instead.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..box import Box
from ..edits.brick import Brick, cell_of
from ..edits.channels import LOW, MARGIN
from ..edits.grid import keys_in
from ..errors import KarstError
from ..field.field import Field
from ..lattice import UNIT, Lattice
from ..lengths import metres
from ..voxel_ops.filters import dilated
from .extent import LIMIT_SLACK, world_samples
from .holes import close_holes
from .making import shape_digest, solid_bricks
from .ray_crossings import Boundary, Crossings, Solid, along, boundary_of, union
from .shape import Part, Surroundings

MAX_AREA = 4_000_000  # square voxels

Nearest = Callable[[Floats], Floats]
"""A function from (n, 3) points to their distances from a mesh, in voxels and up to MARGIN."""

_SIDE = LOW.brick[0]
_SMALL = 48  # voxels across a stamp that is made as one part
_BAND = 2  # voxels to each side of the surface, in which its mesh and normals read the distance
_DIGEST_TAIL = "ROUND", 3.0, 0.0, 5.0, 0  # Saved digests of stamps hold these constants.


class StampSettings(NamedTuple):
    """A stamp's settings, under the names that its link has."""

    operation: str = "CARVE"
    join: bool = True  # with the stamps under it that have the same operation
    material_channel: int = -1  # of the layer that lines it, or -1 for none


class Stamp:
    """A `Shape` that fills a mesh."""

    skeleton = None

    def __init__(
        self,
        lattice: Lattice,
        points: Floats,
        triangles: Ints,
        settings: StampSettings,
        nearest_on: Callable[[Floats, Ints], Nearest],
    ) -> None:
        """`points` are (n, 3) in metres, and `triangles` are (m, 3) indices of them."""
        self._points, self._triangles = points / lattice.voxel_size, triangles
        self._lattice, self._nearest_on, self.settings = lattice, nearest_on, settings
        corners = self._points[triangles]
        _check_size(corners, lattice.voxel_size)
        lining = [settings.material_channel] * (settings.material_channel >= 0)
        named = "STAMP", settings.operation, *_DIGEST_TAIL, *lining
        self.digest = shape_digest(
            lattice, (*named, "JOIN") if settings.join else named, (self._points, triangles)
        )
        used = np.ascontiguousarray(corners.reshape(-1, 3).T)
        low, high = world_samples(lattice, used.min(axis=1), used.max(axis=1))
        self.bounds = Box(*low.tolist(), *high.tolist())

    def digest_in(self, surroundings: Surroundings) -> str:
        """Hash the stamps that this one joins too, and the edits under it where they meet."""
        inputs = self._inputs(self.bounds, self._joined(surroundings), surroundings.below)
        if inputs == self.digest.encode():
            return self.digest
        return hashlib.blake2b(inputs, digest_size=16).hexdigest()

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        """List the parts, each keyed by the stamps that it meets."""
        joined = self._joined(surroundings)
        rays = _Rays([self.solid, *(stamp.solid for stamp in joined)])
        for box in self._boxes():
            key = repr(box).encode() + self._inputs(box, joined, surroundings.below)
            yield Part(key, partial(self._bricks, box, rays, surroundings.below))

    def _boxes(self) -> Iterator[Box]:
        """Cut the bounds into the bricks between the lowest and highest triangle of each column.

        A small stamp stays whole, since casting rays has a fixed cost that is most of its time.
        """
        solid, bounds = self.solid, self.bounds
        if all(0 < side <= _SMALL for side in bounds.shape):
            yield bounds
            return
        for i, j, _ in keys_in(LOW, Box.over(bounds.rect)):
            if len(near := solid.triangles_along(2, cell_of(LOW, (i, j, 0)).grown(MARGIN))):
                first = max(int(np.ceil(solid.low[near, 2].min())) - MARGIN, bounds.z0)
                last = min(int(np.ceil(solid.high[near, 2].max())) + MARGIN, bounds.z1)
                for k in range(first // _SIDE, last // _SIDE + 1):
                    if box := cell_of(LOW, (i, j, k)).overlap(bounds):
                        yield box

    @cached_property
    def solid(self) -> Solid:
        """The mesh with its holes closed."""
        mesh = close_holes(self._points, self._triangles)
        if len(mesh.triangles) > len(self._triangles):
            _check_size(mesh.points[mesh.triangles], self._lattice.voxel_size)
        return Solid(mesh)

    @cached_property
    def _nearest(self) -> Nearest:
        return self._nearest_on(self.solid.mesh.points, self.solid.mesh.triangles)

    def _joined(self, surroundings: Surroundings) -> list["Stamp"]:
        stamps = [shape for shape in surroundings.neighbours if isinstance(shape, Stamp)]
        operation, join, _ = self.settings
        return [stamp for stamp in stamps if join and stamp.settings.operation == operation]

    def _inputs(self, box: Box, joined: list["Stamp"], below: Field) -> bytes:
        """Name all that the samples in a box depend on."""
        names = [self.digest]
        for stamp in joined:
            if shared := stamp.bounds.overlap(box.grown(MARGIN)):
                names += [stamp.digest, below.fingerprint(shared.rect)]
        return "".join(names).encode()

    def _bricks(self, box: Box, rays: "_Rays", below: Field) -> list[Brick]:
        """Make the bricks of one of the `_boxes`."""
        padded = box.grown(MARGIN)
        own, whole, _ = rays.through(2, padded)
        if not (inside := own.inside(padded)).any():
            return []
        boundaries = [rays.through(axis, padded)[2] for axis in range(3)]
        buried = np.zeros(padded.shape, bool)
        for axis, boundary in enumerate(boundaries):
            if len(boundary.buried.ray):
                inside &= ~boundary.before_film.mask(padded, axis)
                buried |= boundary.buried.mask(padded, axis)
        if not inside.any():
            return []
        has_seams = buried.any()
        distance = self._distance(inside, padded, box.grown(1) if has_seams else box)
        if has_seams:
            # A neighbour's own samples are too shallow beside this stamp, so they are deepened as
            # well, but not where a later edit has undone the neighbour's work.
            beside = whole.inside(padded) & ~inside & (distance < _BAND)
            if beside.any():
                beside &= (below.samples(padded) < 0) == (self.settings.operation == "ADD")
            seam = dilated(buried, MARGIN) & (inside | beside)
            distance[seam] = np.minimum(distance, -_depth_by_rays(boundaries, padded))[seam]
            for axis, boundary in enumerate(boundaries):
                view, gap = along(axis, distance), boundary.before_gap.mask(padded, axis)
                bridged = (view[:-2] + view[2:]) / 2
                np.minimum(view[1:-1], bridged, out=view[1:-1], where=along(axis, gap)[1:-1])
        operation, _, material = self.settings
        return solid_bricks(box, distance[box.within(padded)], operation, material)

    def _distance(self, inside: Bools, padded: Box, wanted: Box) -> Floats:
        """Return the signed distance over `padded`. It is measured only within `wanted`."""
        distance = np.full(padded.shape, MARGIN, np.float32)
        if not inside.all():
            where = wanted.within(padded)
            band = (dilated(inside, _BAND) & dilated(~inside, _BAND))[where]
            samples = np.argwhere(band)[:, ::-1] + np.array(wanted[:3], float)
            distance[where][band] = self._nearest(samples)
            # A sample on a face counts as inside, so a box on the lattice is the same all round.
            if (on_face := distance < 0.5 / UNIT).any():
                inside = inside | (on_face & dilated(inside, 1))
        np.maximum(distance, 1 / UNIT, out=distance)
        return np.where(inside, -distance, distance)


class _Rays:
    """The rays through a stamp and those that it joins. All the bricks in a line share them."""

    def __init__(self, solids: list[Solid]) -> None:
        self._solids = solids
        self._cast: dict[tuple[int, ...], tuple[Crossings, Crossings, Boundary]] = {}

    def through(self, axis: int, box: Box) -> tuple[Crossings, Crossings, Boundary]:
        """Return the crossings of the first solid, those of all together, and their boundary."""
        key = axis, *box[:axis], *box[axis + 1 : 3]
        if key not in self._cast:
            own, *others = self._solids
            met = [own, *(solid for solid in others if len(solid.triangles_along(axis, box)))]
            each = [solid.crossings(axis, box) for solid in met]
            whole = union(each)
            self._cast[key] = each[0], whole, boundary_of(whole)
        return self._cast[key]


def _depth_by_rays(boundaries: list[Boundary], box: Box) -> Floats:
    """Return each sample's distance from the planes of the outer faces that its rays meet nearby.

    The result is float32 over `box`, in voxels, and at most MARGIN.
    """
    depth = np.full(box.shape, MARGIN, np.float32)
    for axis, (exposed, *_) in enumerate(boundaries):
        view = along(axis, depth)
        inward = np.arange(MARGIN) * exposed.step[:, None] - (exposed.step[:, None] < 0)
        planes = exposed.plane_in(box, axis)[:, None] + inward
        crossing, _ = within = np.nonzero((planes >= 0) & (planes < len(view)))
        reach = planes[within] + box[axis] - exposed.place[crossing]
        samples = planes[within], *np.divmod(exposed.ray[crossing], view.shape[2])
        np.minimum.at(view, samples, np.abs(reach * exposed.normal[crossing, 2]))
    return np.maximum(depth, 1 / UNIT)


def _check_size(corners: Floats, voxel_size: float) -> None:
    if not len(corners):
        raise KarstError("The mesh has no faces")
    if not np.isfinite(corners).all():
        raise KarstError("The mesh has a position that is not a finite number")
    sides = corners[:, 1:] - corners[:, :1]
    area = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2
    if area > MAX_AREA * LIMIT_SLACK:
        raise KarstError(
            f"A stamp's surface may be up to {MAX_AREA * metres(voxel_size) ** 2:,.0f} m² at this "
            f"voxel size, and this one is {area * metres(voxel_size) ** 2:,.0f} m²"
        )
