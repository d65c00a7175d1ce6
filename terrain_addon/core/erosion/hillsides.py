"""Work the slopes between the valleys: finer gullies, then ledges, scree and dolines.

None of it looks far, so it goes a tile at a time, which bounds the memory and the wait between two
reports of progress. Maps are as in `sample_grid`.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..sources.noise import domes, gradient_noise, smoothstep
from .erosion_settings import ErosionSettings
from .sample_grid import (
    PointFunction,
    SampleGrid,
    bent,
    resampled,
    smoothed,
    steepness,
)
from .slopes import GULLY_DOUBLINGS, gullied, with_scree

_SCREE_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class Hillsides:
    """The settings, and what the valleys' grid says about each place."""

    settings: ErosionSettings
    valley_grid: SampleGrid
    river_heights: Floats  # no hillside is cut below these, so the land still drains

    def refine(
        self, coarse: Floats, grid: SampleGrid, ground: PointFunction, heights: Floats
    ) -> Iterator[None]:
        """Fill `heights` on `grid` from the map of twice the cell, and cut gullies in it."""
        settings, seed = self.settings, self.settings.seed_for(16) + grid.columns
        # Only the small shapes are bent: bending the slope under them would ripple it.
        slopes = smoothed(coarse, 3)
        shapes = coarse - slopes
        fading = min(0.2 + 45 * grid.cell / settings.valley_size, 1) ** 1.5  # rills are shallow
        coarse_grid = grid.thinned(2)
        for tile, wide, inner in grid.tiles(2**GULLY_DOUBLINGS):
            part, first = grid.part(wide), (wide[0].start, wide[1].start)
            fine = resampled(slopes, coarse_grid, part)
            fine = smoothed(fine + bent(shapes, part, first, seed, 1.3 * settings.stir))
            if settings.kept_detail:
                original = part.sample(ground)
                fine += (original - smoothed(original)) * settings.kept_detail
            room = np.minimum(self._above_river(part, fine) * (0.4 / grid.cell), 1)
            patches = smoothstep(part.noise(34 * grid.cell, seed + 3), -0.3, 0.5)
            strength = room * (patches * 4.5 + 0.4) * settings.gullies * fading
            heights[tile] = gullied(fine, strength, settings.softness, seed, first)[inner]
            yield

    def weather(self, grid: SampleGrid, heights: Floats, scree: Floats) -> Iterator[None]:
        """Cut ledges and dolines in `heights`, and put the depth of the fallen rock in `scree`."""
        settings, before = self.settings, heights.copy()
        repose = math.tan(settings.scree_angle)
        for tile, wide, inner in grid.tiles(2 * _SCREE_ROUNDS):
            part, rock = grid.part(wide), before[wide].copy()
            if settings.karst:
                rock -= self._doline_depths(part, rock)
            if settings.ledges:
                rock -= self._ledge_depths(part, rock)
            rock += self._crags(part, rock)
            supply = smoothstep(steepness(rock, grid.cell), repose, 2 * repose) * (0.5 * grid.cell)
            loose = with_scree(rock - supply, supply, repose * grid.cell, _SCREE_ROUNDS)
            heights[tile], scree[tile] = (rock - supply + loose)[inner], loose[inner]
            yield

    def _above_river(self, grid: SampleGrid, heights: Floats) -> Floats:
        above: Floats = heights - smoothed(resampled(self.river_heights, self.valley_grid, grid), 3)
        return np.maximum(above, 0)

    def _noise(self, grid: SampleGrid, sizes: float, purpose: int) -> Floats:
        width = max(sizes * self.settings.valley_size, 8 * grid.cell)
        return grid.noise(width, self.settings.seed_for(purpose))

    def _crags(self, grid: SampleGrid, heights: Floats) -> Floats:
        """Knobs of bare rock where the ground is too steep to hold soil."""
        settings = self.settings
        repose = math.tan(settings.scree_angle)
        slope = smoothed(steepness(heights, grid.cell), 2)
        bare = smoothstep(slope + self._noise(grid, 0.3, 19) * 0.4, repose, 1.8 * repose)
        knobs = 0.25 - np.abs(grid.noise(8.5 * grid.cell, settings.seed_for(26)))
        knobs += grid.noise(3.1 * grid.cell, settings.seed_for(27)) * 0.3
        height = min(1.8 * grid.cell, 0.025 * settings.valley_size) * (1 - settings.softness)
        crags: Floats = knobs * bare * height
        return crags

    def _ledge_depths(self, grid: SampleGrid, heights: Floats) -> Floats:
        settings = self.settings
        depths = settings.strata.ledge_depth(*grid.points(), heights.ravel()).reshape(grid.shape)
        # Weak ledges crop out on some of the steep slopes, rather than faintly everywhere.
        slope = np.minimum(smoothed(steepness(heights, grid.cell), 4), 0.8)
        exposure = self._noise(grid, 0.7, 18) * 0.8 + slope * 0.7 + settings.ledges * 1.8
        outcrop = smoothstep(exposure, 0.7, 1.4)
        # Beds thinner than a cell would show as a pattern of the grid.
        depths *= outcrop * min(settings.strata.thickness / (2 * grid.cell), 1, 8 * settings.ledges)
        room = self._above_river(grid, heights) * 0.75
        held: Floats = depths * room / np.sqrt(depths * depths + room * room + 1e-9)
        return held

    def _doline_depths(self, grid: SampleGrid, heights: Floats) -> Floats:
        """Bowls of three sizes, in swarms, on ground that is gentle enough to hold them."""
        settings, seed = self.settings, self.settings.seed_for(20)
        x, y = (place / settings.valley_size for place in grid.points())
        x, y = (
            x + gradient_noise(x * 3, y * 3, seed) * 0.09,
            y + gradient_noise(x * 3, y * 3, seed + 1) * 0.09,
        )
        bowls = np.zeros_like(x)
        for number, (along, across) in enumerate(((0.6, 0.35), (0.5, 1.1), (1.9, 0.6))):
            bowl = domes(x * along + y * across, y * along - x * across, seed + 2 + number)
            bowls = np.maximum(bowls, bowl * bowl * (0.13 / math.hypot(along, across)))
        swarm = smoothstep(self._noise(grid, 5, 25) + settings.karst, 0.1, 0.7)
        gentle = smoothstep(smoothed(steepness(heights, grid.cell), 6), 0.9, 0.4)
        scale = settings.valley_size * min(8 * settings.karst, 1)
        return bowls.reshape(grid.shape) * swarm * gentle * scale
