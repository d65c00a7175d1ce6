"""Natural passages along curves or a network, as a `Shape`.

A part is a whole column of bricks, because a formation has to find its floor and its roof.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial, reduce

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..box import Box
from ..edits.brick import Brick
from ..edits.channels import SOLID_BRICK
from ..errors import KarstError
from ..field.field import Field
from ..generators.making import digest_of_field, paint_bricks, solid_bricks
from ..generators.segments import boxes_by_brick
from ..generators.shape import Part, Surroundings
from ..generators.tunnel import Tunnel, TunnelSettings
from ..lattice import UNIT, Lattice
from ..lengths import metres
from ..materials.rule import ROCK
from ..sources.noise import gradient_noise
from ..sources.strata import Strata
from ..sources.thin_beds import bedding_over, fine_pair_of, thin_beds_of
from ..voxel_ops.filters import dilated
from ..voxel_ops.formations import PLAYER_RADIUS, WAY_HALF_WIDTH, WAY_HEIGHT, Grotto, Site
from ..voxel_ops.parts import enclosed
from .hollow import Hollow, NaturalSection, are_shafts
from .passage_types import blended_outlines, shares_for

NARROWEST = 4.0
"""Voxels across a natural passage of ordinary size. Less cannot show its type."""

_LEAST_WAY = 1.05, 2.2  # the half width and the height that any passage keeps open, in voxels
_CHAMFER = 0.8  # voxels of the way's floor that the mesh may lose to each wall
_PADDING = 3  # samples around a column of bricks in which crumbs are looked for
_ROUNDING = 0.5 / UNIT  # A field of less than this under zero is stored as air.
_SEEP_WIDTH = 6.0  # radii across a patch of the roof that drips


class Cave(Tunnel):
    """A tunnel whose passages have the types, ledges, sediment and formations of a real cave."""

    def __init__(
        self,
        lattice: Lattice,
        lines: Sequence[Floats],
        settings: TunnelSettings,
        edges: Ints | None = None,
    ) -> None:
        """The lines lie on the floor, and are as for `Tunnel`.

        They may have four more columns, which give a mixed profile the shares of `SHARE_NAMES`.
        """
        voxel = lattice.voxel_size * max(settings.root_scale)
        check_passage_size(2 * settings.radius, voxel)
        playable = settings.playable / metres(voxel)
        self.section = NaturalSection(
            settings.radius / voxel,
            max(WAY_HALF_WIDTH * playable, PLAYER_RADIUS * playable + _CHAMFER, _LEAST_WAY[0]),
            max(WAY_HEIGHT * playable, _LEAST_WAY[1]),
            settings.roughness,
            settings.ledges,
            settings.seed,
        )
        lines = [_with_outlines(line, settings, lattice.voxel_size) for line in lines]
        if edges is None and settings.anchor == "CENTER":
            for line in lines:
                line[:, 2] -= (line[:, 5] + line[:, 6]) / 2
        super().__init__(lattice, lines, settings, edges, self.section)

    def digest_in(self, surroundings: Surroundings) -> str:
        """Add the strata to `digest`, and the rock wherever the cave opens on other air."""
        below = surroundings.below
        digest = hashlib.blake2b((self.digest + repr(below.strata)).encode(), digest_size=16)
        digest.update(b"".join(self._openings(below)))
        return digest.hexdigest()

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        """List a part for each column of bricks, keyed by the segments that reach it."""
        below = surroundings.below
        common = repr((self._lattice, self._settings, self.section, below.strata)).encode()
        for (column, reaching), opening in zip(self._columns, self._openings(below), strict=True):
            own = repr(column).encode() + self._segments[reaching, :, :-2].tobytes() + opening
            make = partial(self._column_bricks, column, reaching, below, bool(opening))
            yield Part(hashlib.blake2b(common + own).digest(), make)

    @cached_property
    def _columns(self) -> list[tuple[Box, Ints]]:
        """Each column of bricks, as tall as it needs to be, with the segments that reach it."""
        kept = np.flatnonzero((self._high > self._low).all(axis=1))
        low, high, side = self._low[kept], self._high[kept], SOLID_BRICK[0]
        padding, flatten = np.array((_PADDING, _PADDING, 0)), np.array((1, 1, 0))
        columns: list[tuple[Box, Ints]] = []
        flat = low * flatten - padding, high * flatten + padding + (1 - flatten)
        for reaching, pieces in boxes_by_brick(*flat):
            x, y = (pieces[0, :2] // side * side).tolist()
            z0, z1 = int(low[reaching, 2].min()), int(high[reaching, 2].max())
            columns.append((Box(x, y, z0, x + side, y + side, z1), kept[reaching]))
        return columns

    def _openings(self, below: Field) -> list[bytes]:
        """Hash the rock around each column that may meet the sky or an edit. The rest get b"".

        Only those columns read the field, so that no formation hangs from a roof that is not there.
        """
        if not self._columns or not self.is_hollow:
            return [b""] * len(self._columns)
        boxes = np.array([column for column, _ in self._columns])
        y, x = np.mgrid[: SOLID_BRICK[0] + 1 : 4, : SOLID_BRICK[0] + 1 : 4].reshape(2, -1)
        heights = below.heights((boxes[:, :1] + x).ravel(), (boxes[:, 1:2] + y).ravel())
        in_sky = heights.reshape(len(boxes), -1).min(axis=1) < boxes[:, 5] * UNIT
        hashes = []
        for (column, _), is_open in zip(self._columns, in_sky, strict=True):
            box = column.grown(_PADDING)
            meets_air = is_open or any(box.overlap(b.box) for b in below.bricks_over(box.rect))
            hashes.append(digest_of_field(below, box.rect) if meets_air else b"")
        return hashes

    def in_way(self, points: Floats, radii: Floats) -> Bools:
        """Tell which balls touch the player's way. (n, 3) points and (n,) radii are in voxels."""
        found, points = np.zeros(len(points), bool), points * self._squash
        half_width, height = self.section.way_half_width, self.section.way_height
        reach = half_width + radii.max() + height
        starts, ends = self._segments[~are_shafts(self._segments), :, :3].transpose(1, 0, 2)
        low, high = np.minimum(starts, ends) - reach, np.maximum(starts, ends) + reach
        near = ((low <= points.max(axis=0)) & (high >= points.min(axis=0))).all(axis=1)
        order = np.argsort(points[:, 0])
        spans = np.searchsorted(points[order, 0], np.column_stack((low[near, 0], high[near, 0])))
        for start, chord, (first, end) in zip(
            starts[near], (ends - starts)[near], spans, strict=True
        ):
            offsets, sizes = points[order[first:end]] - start, radii[order[first:end]]
            along = (offsets[:, :2] @ chord[:2] / max(chord[:2] @ chord[:2], 1e-12)).clip(0, 1)
            x, y, z = (offsets - along[:, None] * chord).T
            beside = np.hypot(x, y) < half_width + sizes
            found[order[first:end]] |= beside & (z > -1 - sizes) & (z < height + sizes)
        return found

    def _paths(self, stations: Floats, edges: Ints) -> list[Floats]:
        """Take the edges as they are. Floors are blended, so junctions need no landings."""
        return list(stations[edges])

    def _column_bricks(self, column: Box, reaching: Ints, below: Field, opens: bool) -> list[Brick]:
        padded, segments = np.array(column.grown(_PADDING)), self._segments[reaching]
        low, high = self._low[reaching], self._high[reaching]
        boxes = np.hstack((np.maximum(low, padded[:3]), np.minimum(high, padded[3:])))
        made = []
        for storey in _storeys(boxes):
            box = Box(
                *boxes[storey, :3].min(axis=0).tolist(), *boxes[storey, 3:].max(axis=0).tolist()
            )
            if own := box.overlap(column):
                older = below.samples(box) / np.float32(UNIT) if opens else None
                air, bare = self._air(box, segments[storey], below.strata, older)
                made.append((own, air[own.within(box)], bare[own.within(box)]))
        if not made:
            return []
        whole = reduce(Box.hull, (own for own, _, _ in made))
        distance, is_bare = np.full(whole.shape, np.inf, np.float32), np.zeros(whole.shape, bool)
        for own, air, bare in made:
            distance[own.within(whole)], is_bare[own.within(whole)] = -air, bare
        lining = self._settings.material_channel
        bricks = solid_bricks(whole, distance, self._settings.operation, lining)
        return bricks + paint_bricks(whole, is_bare, ROCK) if lining < 0 else bricks

    def _air(
        self, box: Box, segments: Floats, strata: Strata, older: Floats | None
    ) -> tuple[Floats, Bools]:
        """Return the field of the passages over `box` in voxels, and the bare rock.

        `older` is the field under the cave, or None where that is all rock.
        """
        size = self._lattice.voxel_size
        bedding = bedding_over(strata, box, size)
        wear = thin_beds_of(strata).wear_at(bedding, fine_pair_of(strata, size))
        hollow = self.section.hollow(box, segments, self._squash, wear)
        air, bare = hollow.air, hollow.bare
        if opened := box.tight(air >= -_ROUNDING):
            # The rest of the work needs only the planes in and beside the hollow.
            slab = box._replace(z0=max(opened.z0 - 2, box.z0), z1=min(opened.z1 + 2, box.z1))
            at = slab.within(box)
            hollow = hollow._replace(air=air[at], way=hollow.way[at], bare=bare[at])
            air[at], bare[at] = self._furnished(slab, hollow, None if older is None else older[at])
        return air, bare

    def _furnished(self, box: Box, hollow: Hollow, older: Floats | None) -> tuple[Floats, Bools]:
        """Return a hollow's field with its blocks and formations, and the bare rock."""
        air, way, bare, dripping, breakdown = hollow

        def is_free(site: Site, radius: float, low: float, high: float) -> bool:
            planes = slice(max(round(low), 0), math.ceil(high) + 1)
            return bool(way[planes, site.y, site.x].min() > radius - 0.2)

        seed = self._settings.seed
        gap = 1.8 * self.section.way_half_width * self._settings.playable
        field = air if older is None else np.maximum(air, older)
        grotto = Grotto(box, field, is_free, _PADDING, gap)
        if breakdown.max() > 0.1:
            for site in grotto.sites(breakdown * breakdown * 0.9, seed + 1):
                grotto.drop_block(site)
        if self._settings.formations:
            is_roofed = True if older is None else older[-1] < 0  # Nothing grows in daylight.
            for site in grotto.sites(self._seeping(box) * dripping * is_roofed, seed):
                grotto.grow(site)
        return _tidied(air, np.maximum(grotto.rock, -way), older), bare | grotto.bare

    def _seeping(self, box: Box) -> Floats:
        """Return the chance of a formation at each site, as [y, x]. They come in patches."""
        x, y, _ = box.axes()
        width = self.section.radius * _SEEP_WIDTH
        east, north = ((a.ravel() / width).astype(np.float32) for a in np.broadcast_arrays(x, y))
        wet = gradient_noise(east, north, self._settings.seed + 5).reshape(box.shape[1:])
        amount = self._settings.formations
        return np.asarray((wet * 3 + amount * 2 - 0.7).clip(0, 1) * amount**0.5)


def check_passage_size(width: float, voxel_size: float) -> None:
    """Refuse a natural passage that the voxels are too coarse for."""
    if width < NARROWEST * voxel_size * 0.999:
        raise KarstError(
            f"Passages {metres(width):g} m wide are too narrow for voxels of "
            f"{metres(voxel_size):g} m. Make them at least {metres(NARROWEST * voxel_size):g} m "
            f"wide, or set the terrain's Voxel Size to {metres(width / NARROWEST):.3g} m or less"
        )


def _with_outlines(line: Floats, settings: TunnelSettings, voxel_size: float) -> Floats:
    """Add the columns of a `PassageOutline`, in units that `Tunnel` divides by the voxel size."""
    radius = settings.radius / max(settings.root_scale)
    shares = line[:, 4:]
    if not (shares.size and settings.profile == "NATURAL"):
        shares = shares_for(settings.profile, np.nan_to_num(line[:, :2]) / radius, settings.seed)
    outlines = blended_outlines(shares)
    outlines[:, :4] *= np.maximum(line[:, 3:4] * radius, 0.5 * voxel_size)
    outlines[:, 1:3] *= settings.cross_section().stretch
    outlines[:, 4:] *= voxel_size
    return np.hstack((line[:, :4], outlines))


def _tidied(air: Floats, formations: Floats, older: Floats | None) -> Floats:
    """Add formations to a hollow's field, and leave no crumb of rock and no sealed bubble of air.

    Those come of anything that is thinner than a voxel. The arrays include the padding.
    """
    was_air, own = older is not None and older >= -_ROUNDING, slice(_PADDING, -_PADDING)
    furnished: Floats = np.minimum(air, formations)
    bubbles = enclosed((furnished >= -_ROUNDING) | was_air)[0]
    if np.count_nonzero(bubbles) > np.count_nonzero(bubbles[:, own, own]):
        # The next column does not know of these formations, so they must not seal any of its air.
        np.copyto(furnished, air, where=dilated(bubbles, _PADDING))
        bubbles = enclosed((furnished >= -_ROUNDING) | was_air)[0]
    furnished[bubbles] = -0.3
    furnished[enclosed(~((furnished >= -_ROUNDING) | was_air))[0]] = 0.3
    return furnished


def _storeys(boxes: Ints) -> list[Ints]:
    """Group the indices of (n, 6) boxes so that no two groups share a plane. Empty ones go."""
    order = np.flatnonzero((boxes[:, 3:] > boxes[:, :3]).all(axis=1))
    order = order[np.argsort(boxes[order, 2], kind="stable")]
    gaps = boxes[order[1:], 2] >= np.maximum.accumulate(boxes[order[:-1], 5])
    return np.split(order, np.flatnonzero(gaps) + 1) if len(order) else []
