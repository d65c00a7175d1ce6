"""An erosion layer: its recipe, and eroded land as a relief.

The solver works in metres, so that a landscape erodes alike at any Unit Scale.
"""

from collections.abc import Generator
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..edits.relief import Bounds, Relief
from ..erosion.eroded_land import ErodedLand
from ..erosion.erosion_settings import ErosionSettings
from ..erosion.packing import pack_land
from ..erosion.solver import PREVIEW_RESOLUTION, erode
from ..errors import KarstError
from ..field.field import Field
from ..field.open_ground import heights_between, heights_digest
from ..lattice import Lattice
from .ground_patch import GroundPatch
from .recipe import digest_of, digest_of_bytes


@dataclass(frozen=True, eq=False)
class ErodedRelief:
    """A `Relief` that replaces the ground with eroded land."""

    land: ErodedLand
    packed: bytes  # the land, as a file holds it
    unit: float  # the metres in one of the root's units
    is_preview: bool
    mode = "REPLACE"

    @cached_property
    def packed_digest(self) -> str:
        return digest_of_bytes(self.packed)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.packed_digest, self.unit)

    def reach(self) -> Bounds:
        return _scaled(self.land.reach(), 1 / self.unit)

    def covers(self, bounds: Bounds) -> bool:
        return self.land.covers(_scaled(bounds, self.unit))

    def heights(self, x: Floats, y: Floats) -> Floats:
        return self.land.heights_at(x * self.unit, y * self.unit) / self.unit

    def height_range(self) -> tuple[float, float]:
        return self._height_range

    def weights(self, x: Floats, y: Floats) -> Floats:
        return self.land.level_at(x * self.unit, y * self.unit)

    def map_at(self, name: str, x: Floats, y: Floats) -> Floats:
        return self.land.map_at(name, x * self.unit, y * self.unit)

    @cached_property
    def _height_range(self) -> tuple[float, float]:
        low, high = self.land.height_range()
        return low / self.unit, high / self.unit


@dataclass(frozen=True)
class ErosionRecipe:
    """A `ReliefRecipe` that erodes the ground below: all of it, or a region.

    It wears the terrain's own strata, which the digest of the source covers.
    """

    settings: ErosionSettings
    resolution: int
    region: GroundPatch | None = None
    unit: float = 1.0

    def digest_on(self, below: Field, source: str) -> str:
        bounds = eroded_bounds(below.lattice, self.region)
        x0, y0, x1, y1 = (round(at / below.lattice.voxel_size) for at in bounds)
        extent = [f"{at:.5g}" for at in bounds]  # which another voxel size rounds differently
        return digest_of(astuple(self), extent, source, heights_digest(below, (x0, y0, x1, y1)))

    def make(
        self, below: Field, old: Relief | None, *, preview: bool
    ) -> Generator[float, None, Relief]:
        unit, region = self.unit, self.region
        resolution = min(self.resolution, PREVIEW_RESOLUTION) if preview else self.resolution
        strata = replace(below.strata, thickness=below.strata.thickness * unit)
        land = yield from erode(
            lambda x, y: heights_between(below, x / unit, y / unit) * np.float32(unit),
            _scaled(eroded_bounds(below.lattice, region), unit),
            replace(self.settings, strata=strata),
            resolution,
            (lambda x, y: region.weights(x / unit, y / unit)) if region else None,
        )
        yield 1.0
        return ErodedRelief(land, pack_land(land), unit, resolution < self.resolution)


def eroded_bounds(lattice: Lattice, region: GroundPatch | None) -> Bounds:
    """Return the bounds of the world, or of a region's part in it. Raises KarstError for none."""
    west, south, east, north = _scaled(lattice.rect, lattice.voxel_size)
    if region:
        x0, y0, x1, y1 = region.reach()
        west, south, east, north = max(west, x0), max(south, y0), min(east, x1), min(north, y1)
        if west >= east or south >= north:
            raise KarstError("The region to erode lies outside the terrain")
    return west, south, east, north


def _scaled(bounds: Bounds, factor: float) -> Bounds:
    return bounds[0] * factor, bounds[1] * factor, bounds[2] * factor, bounds[3] * factor
