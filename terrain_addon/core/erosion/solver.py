"""Erode a landscape: check the request, then cut valleys and hillsides on ever finer grids."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Bools, Floats
from ..errors import KarstError
from ..sources.noise import smoothstep
from .eroded_land import ErodedLand, map_stride
from .erosion_settings import MAX_VALLEY_SIZE, ErosionSettings
from .hillsides import Hillsides
from .landforms import landform_change
from .sample_grid import (
    Bounds,
    PointFunction,
    SampleGrid,
    blurred,
    resampled,
    smoothed,
    steepness,
)
from .valleys import Valleys

RESOLUTIONS = (129, 257, 513, 1025, 2049, 4097)  # samples along the longer side
PREVIEW_RESOLUTION = 513
_ROUNDS = {33: 12, 65: 10, 129: 8, 257: 5, 513: 3, 1025: 2}  # of carving, on each valley grid
_CELLS_PER_VALLEY = 26  # finer grids than this get gullies, and no more valleys
_MOST_VALLEYS = 40  # valley sizes along the longer side
_SWALLOW_RESOLUTION = 65
_LANDFORM_RESOLUTION = 65
_MAX_METRES = 1e7


def resolution_for(bounds: Bounds, voxel_size: float) -> int:
    """A good resolution for the full result: a cell of two voxels, on at most 2,049 samples."""
    cells = max(bounds[2] - bounds[0], bounds[3] - bounds[1]) / (2 * voxel_size)
    return next((side for side in RESOLUTIONS[2:-1] if side > cells), RESOLUTIONS[-2])


def erode(
    ground: PointFunction,
    bounds: Bounds,
    settings: ErosionSettings,
    resolution: int,
    region: PointFunction | None = None,
) -> Generator[float, None, ErodedLand]:
    """Yield the progress from 0 to 1, and return the eroded land. To cancel, stop asking.

    `region` gives how much each point is eroded, from 0 to 1. Every resolution starts with the
    same coarse grids, so a preview has its valleys where the full result will. Bad bounds or a bad
    resolution are refused by the call itself, before the first step.
    """
    west, south, east, north = bounds
    if not all(abs(edge) <= _MAX_METRES for edge in bounds) or min(east - west, north - south) < 1:
        raise KarstError("The ground to erode must be at least 1 m each way, and within 10,000 km")
    if resolution not in RESOLUTIONS:
        raise KarstError(f"The erosion's Resolution must be one of {RESOLUTIONS}")
    bounds = float(west), float(south), float(east), float(north)
    # Smaller valleys than this would be lost on the coarse grids, and crowd out the main ones.
    least_size = min(max(east - west, north - south) / _MOST_VALLEYS, MAX_VALLEY_SIZE)
    settings = replace(settings, valley_size=max(settings.valley_size, least_size))
    return _Job(ground, bounds, settings, resolution, region).run()


@dataclass
class _Job:
    """One request to erode, and the samples of work that it has done so far."""

    source: PointFunction
    bounds: Bounds
    settings: ErosionSettings
    resolution: int
    region: PointFunction | None
    done: float = 0.0

    def run(self) -> Generator[float, None, ErodedLand]:
        settings = self.settings
        sides = [side for side in (33, 65, *RESOLUTIONS) if side <= self.resolution]
        valley_sides = [side for side in sides if self._has_valleys(side)]
        gully_sides = sides[len(valley_sides) :]
        total = sum(_ROUNDS[side] * side**2 for side in valley_sides) + self.resolution**2
        total += sum(side**2 for side in gully_sides)

        def report(steps: Iterator[None], count: int, work: int) -> Iterator[float]:
            for _ in steps:
                self.done += work / count
                yield min(self.done / total, 1.0)

        valleys, coarse_grid = Valleys(settings), self._grid(_LANDFORM_RESOLUTION)
        ground, fixed = self._ground_and_fixed(coarse_grid)
        landforms = landform_change(ground, coarse_grid, fixed, settings)
        for side in valley_sides:
            grid, rounds = self._grid(side), _ROUNDS[side]
            ground, fixed = self._ground_and_fixed(grid)
            ground += resampled(landforms, coarse_grid, grid) * ~fixed
            valleys.move_to(grid, ground, fixed)
            yield from report(valleys.carve(rounds), 2 * rounds, rounds * side**2)
            if side <= _SWALLOW_RESOLUTION:
                valleys.spare_deep_basins()
            if side == _SWALLOW_RESOLUTION:
                valleys.open_swallow_holes()
        valleys.round_crests()
        laid = valleys.lay_sediment()
        yield self.done / total
        hillsides = Hillsides(settings, valleys.grid, valleys.drain())
        heights = valleys.heights.copy()
        for side in gully_sides:
            grid = self._grid(side)
            coarse, heights = heights, np.empty(grid.shape, np.float32)
            steps = hillsides.refine(coarse, grid, self._ground, heights)
            yield from report(steps, len(list(grid.tiles())), side**2)
        scree = np.empty_like(heights)
        steps = hillsides.weather(grid, heights, scree)
        yield from report(steps, len(list(grid.tiles())), self.resolution**2)
        return self._result(grid, heights, valleys, laid, scree)

    def _grid(self, side: int) -> SampleGrid:
        west, south, east, north = self.bounds
        cell = max(east - west, north - south) / (side - 1)
        rows, columns = (
            max(math.ceil(span / cell - 1e-6), 3) + 1 for span in (north - south, east - west)
        )
        return SampleGrid(float(west), float(south), float(cell), rows, columns)

    def _has_valleys(self, side: int) -> bool:
        """Whether valleys are cut on this grid. On the last one their stairs would show."""
        coarser_cell = 2 * self._grid(side).cell
        too_coarse = coarser_cell * _CELLS_PER_VALLEY > self.settings.valley_size
        wanted = side <= RESOLUTIONS[0] or (side in _ROUNDS and too_coarse)
        return wanted and side < self.resolution

    def _ground(self, x: Floats, y: Floats) -> Floats:
        # The short side of a grid may end past the bounds, where there need be no ground.
        heights = self.source(np.minimum(x, self.bounds[2]), np.minimum(y, self.bounds[3]))
        if not (np.abs(heights) <= _MAX_METRES).all():
            raise KarstError("The ground to erode has heights that are missing or beyond 10,000 km")
        return heights

    def _ground_and_fixed(self, grid: SampleGrid) -> tuple[Floats, Bools]:
        """The ground, and the samples that stay as they are: outside the region or in the sea."""
        ground, fixed = grid.sample(self._ground), self._level(grid) < 0.02
        if self.settings.sea_level is not None:
            fixed |= ground <= self.settings.sea_level
        return ground, fixed

    def _level(self, grid: SampleGrid) -> Floats:
        """The share of the ground that the result replaces."""
        if self.region is None:
            return np.ones(grid.shape, np.float32)
        level = grid.sample(self.region)
        if not ((level >= 0) & (level <= 1)).all():
            raise KarstError("The erosion's region must have values between 0 and 1")
        return level

    def _result(
        self, grid: SampleGrid, heights: Floats, valleys: Valleys, laid: Floats, scree: Floats
    ) -> ErodedLand:
        settings, size, stride = self.settings, self.settings.valley_size, map_stride(grid)
        map_grid = grid.thinned(stride)

        def from_valleys(values: Floats) -> Floats:
            return resampled(values, valleys.grid, map_grid)

        level = self._level(map_grid)
        if settings.sea_level is not None:
            shore = settings.sea_level - 0.3 * valleys.grid.cell, settings.sea_level
            level *= smoothstep(from_valleys(valleys.ground), *shore)
        cells = size / valleys.grid.cell
        cut = valleys.ground - valleys.heights
        # Basins were filled while the valleys were cut, and show as raised ground that is flat.
        plain = smoothstep(
            blurred(steepness(valleys.heights, valleys.grid.cell), 1), 0.12, 0.04
        ) * np.maximum(-cut, 0)
        worn = from_valleys(blurred(valleys.heights, cells * 0.3) + np.maximum(cut, 0) * 0.2)
        maps = {
            "level": level,
            "flow": from_valleys(np.log10(valleys.area / size**2) / 4.5 + 1 / 3),
            "wear": (worn - resampled(heights, grid, map_grid)) / (0.22 * size),
            "sediment": from_valleys(laid + plain) / (0.015 * size)
            + smoothed(resampled(scree, grid, map_grid), 2) / grid.cell,
        }
        return ErodedLand.rounded(
            grid,
            heights,
            {name: _as_bytes(values) for name, values in maps.items()},
            swallow_holes=valleys.swallow_holes[:, :2],
            seed=settings.seed_for(32),
            # Invented gullies stand in for those that the grid is too coarse to hold.
            gullies=float(settings.gullies * min(0.2 + 75 * grid.cell / size, 2.0)),
            rubble=float(1 - 0.8 * settings.softness),
        )


def _as_bytes(shares: Floats) -> Array:
    return np.rint(np.clip(shares, 0, 1) * 255).astype(np.uint8)
