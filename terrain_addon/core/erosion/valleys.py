"""Carve the network of valleys, from a coarse grid to finer ones.

Each round routes the water, and then takes one long implicit step of the stream power law from the
uplifted ground: `z = below + (top - below) / (1 + reach / distance)`, where the reach grows with
the area drained. The uplift is then corrected so that, seen from afar, the land stands as high as
it did. That is what keeps the relief and the layout, however deep the valleys are.

Maps are as in `sample_grid`. Lengths scale with the setting `valley_size`, called `size` here.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Bools, Floats
from ..sources.noise import smoothstep
from .bedrock import Bedrock, bedrock_of
from .erosion_settings import ErosionSettings
from .routing import Drainage, route, steepest_receivers
from .sample_grid import (
    SampleGrid,
    bent,
    blurred,
    doubled,
    random_map,
    smoothed,
    steepness,
)
from .slopes import collapsed

_DEEP_BASIN = 0.5  # the share of all the relief beyond which a basin is not filled
_TRUNK_AREA = 8.0  # squared sizes beyond which a river flattens faster, and cuts through ranges
_CONCAVITY = 0.48  # the power of the drained area by which a river's slope falls
# For streams and then for rivers: the area drained, and the floor's width, both in sizes.
_FLOORS = ((2.0, 0.12), (10.0, 0.3))


class Valleys:
    """The land while its valleys are cut. Call `move_to` and `carve` for each grid in turn."""

    grid: SampleGrid
    ground: Floats  # the heights before erosion
    heights: Floats
    area: Floats  # square metres that drain through each sample

    def __init__(self, settings: ErosionSettings) -> None:
        self.settings = settings
        self.swallow_holes = np.zeros((0, 3), np.float32)  # x, y and z of each, in metres
        self._uplift: Floats = np.zeros((0, 0), np.float32)

    def move_to(self, grid: SampleGrid, ground: Floats, fixed: Bools) -> None:
        """Go on to a grid of half the cell. Water leaves at `fixed` samples, which stay as is."""
        if not self._uplift.size:
            self.heights, self._uplift = ground.copy(), np.zeros_like(ground)
        else:
            seed = self.settings.seed_for(8) + grid.columns
            self.heights = bent(self.heights, grid, (0, 0), seed, 1.5 * self.settings.stir)
            # Bumps on the slopes gather the runoff into new valleys.
            bumps = grid.noise(2.3 * grid.cell, seed + 2) * steepness(self.heights, 1)
            self.heights += bumps * (0.3 * self.settings.stir)
            self._uplift = doubled(self._uplift, grid.shape)
        self.grid, self.ground = grid, ground
        self._sinks, pinned = fixed.copy(), ground.copy()
        for x, y, z in self.swallow_holes:
            row, column = round((y - grid.south) / grid.cell), round((x - grid.west) / grid.cell)
            at = min(row, grid.rows - 1), min(column, grid.columns - 1)
            self._sinks[at], pinned[at] = True, z
        self._sink_heights = pinned[self._sinks]
        self._pin()

    def carve(self, rounds: int) -> Iterator[None]:
        """Erode on the present grid, and yield twice in each round."""
        bedrock = bedrock_of(self.ground, self.grid, self.settings)
        for remaining in reversed(range(rounds)):
            yield
            yield from self._round(bedrock, 0.6 if remaining else 0.9)

    def _round(self, bedrock: Bedrock, pace: float) -> Iterator[None]:
        """Route the water, and go the share `pace` of the way to the heights that it wants."""
        settings, grid = self.settings, self.grid
        cells = settings.valley_size / grid.cell
        # Water is routed over bumps that are not there, so that it winds on an even slope.
        drainage = self._route(self.heights + bedrock.bumps * smoothed(steepness(self.heights, 1)))
        yield
        self._lower_mouths(drainage, bedrock)
        self.heights += (self._stream_power(drainage, bedrock) - self.heights) * pace
        self.heights = collapsed(self.heights, bedrock.steepest, 2)
        self._creep(min(0.1 + (0.05 + settings.softness) * cells * cells / 320, 3))
        self._pin()
        self._uplift += (
            blurred(self.ground - self.heights, max(settings.age * 2.4 * cells, 4)) * 0.7
        )
        # Even the lowest basin rises a little, so that its rivers have something to cut.
        np.maximum(self._uplift, bedrock.relief * (0.5 * settings.valley_size), out=self._uplift)

    def open_swallow_holes(self) -> None:
        """Choose places on middling streams at which the water goes underground."""
        size, grid = self.settings.valley_size, self.grid
        unit = max(size, 2 * grid.cell) ** 2
        stream = (self.area > 1.5 * unit) & (self.area < 12 * unit) & ~self._sinks
        odds = self.settings.karst * 0.12 * grid.cell / unit**0.5
        chosen = stream & (random_map(grid.shape, self.settings.seed_for(5)) < odds)
        chosen[[0, -1]] = chosen[:, [0, -1]] = False
        depth = np.minimum(blurred(steepness(self.heights, grid.cell), 2), 0.2) * size * 0.7
        self._add_swallow_holes(chosen, self.heights - depth)

    def spare_deep_basins(self) -> None:
        """Let water sink in a crater that no river could open, which would else be filled in."""
        ground = self.ground
        fill = self.heights - ground
        bottom = (steepest_receivers(ground) == np.arange(ground.size)).reshape(ground.shape)
        self._add_swallow_holes(
            bottom & (fill > _DEEP_BASIN * np.ptp(ground) + 1), ground + fill * 0.15
        )

    def _add_swallow_holes(self, chosen: Bools, heights: Floats) -> None:
        """Make sinks of the `chosen` samples, at `heights`, from the next grid on."""
        places = np.stack((*self.grid.points(), heights.ravel()), axis=1)
        self.swallow_holes = np.concatenate([self.swallow_holes, places[chosen.ravel()]])

    def round_crests(self) -> None:
        """Wear down the ridges, in some districts more than in others, as the softness asks."""
        size, softness = self.settings.valley_size, self.settings.softness
        district = self.grid.noise(3.5 * size, self.settings.seed_for(13))
        amount = np.clip(softness * 0.6 + district * (2.2 * softness**0.5), softness * 0.2, 1)
        # The uplift may have pushed a summit above all the old ground.
        self.heights -= np.maximum(self.heights - self.ground.max(), 0) * 0.6
        for width in (0.2, 0.1, 0.05):
            radius = width * size / self.grid.cell
            crests = np.maximum(self.heights - blurred(self.heights, radius), 0)
            self.heights -= crests * amount * min(radius, 1)

    def lay_sediment(self) -> Floats:
        """Give the valleys flat floors and fans. Gives the depth laid, in metres."""
        size, sediment = self.settings.valley_size, self.settings.sediment
        laid = np.zeros_like(self.heights)
        # Valleys open out and narrow again along their length.
        opening = self.grid.noise(3 * size, self.settings.seed_for(12)) * 0.9 + 0.8
        for area, width in _FLOORS:
            rivers = self.area / (area * size**2)
            laid += self._lay_floor(rivers, width * (0.3 + sediment) * size, opening * sediment)
        self._pin()
        return laid

    def _lay_floor(self, rivers: Floats, width: float, amount: Floats) -> Floats:
        """Level the ground within about `width` metres of where the map `rivers` passes 1."""
        before, radius = self.heights, width / self.grid.cell
        # A river buries part of the trench that it lies in, so it builds no dyke on a plain.
        trench = np.maximum(blurred(before, 2 * radius) - before, 0)
        fill = np.minimum(width * 0.22, trench) * amount
        # The floor is the nearby rivers' mean height. A steep side stream raises it into a fan.
        weight, datum = blurred(rivers, radius) + 1e-12, before.min()
        floor = blurred(rivers * (before - datum + fill), radius) / weight + datum
        share = smoothstep(np.log(weight * max(radius, 0.5)), -2.2, -0.2)
        share *= min(4 * self.settings.sediment, 1)
        laid: Floats = np.maximum(floor - before, 0) * share
        # As a river swings from side to side, it also trims the feet of the spurs.
        trimmed = np.minimum(np.maximum(before - floor, 0) * 0.93, width * 0.3 * amount) * share
        self.heights = before + laid - trimmed
        return laid

    def drain(self) -> Floats:
        """Cut and fill until every stream runs downhill. Gives the nearby rivers' height."""
        grid, size = self.grid, self.settings.valley_size
        drainage = self._route(self.heights)
        # A shallow bed, wider than one cell, keeps the rivers open once they are interpolated.
        bed = smoothed(smoothstep(np.log(self.area / size**2), -0.5, 4))
        depth = np.minimum(blurred(steepness(self.heights, grid.cell), 16), 0.1) * (size * 0.06)
        self.heights -= smoothed(bed) * depth
        # Old bars and terraces keep a floor from being as flat as a table.
        terraces = smoothstep(grid.noise(0.45 * size, self.settings.seed_for(14)), 0, 0.35)
        self.heights += terraces * (1 - smoothstep(smoothed(bed, 4), 0, 0.12)) * depth * 0.35
        self._pin()
        heights, receiver = self.heights.ravel(), drainage.receiver
        is_river, river = (self.area > 0.5 * size**2).ravel(), heights.copy()
        for wave in reversed(drainage.waves):
            below = receiver[wave]
            heights[wave] = raised = np.maximum(heights[wave], heights[below])
            river[wave] = np.where(is_river[wave], raised, river[below])
        return blurred(river.reshape(grid.shape), 2.5)

    def _route(self, heights: Floats) -> Drainage:
        """The streams on `heights`, whose drained area is kept in `area`."""
        grid = self.grid
        chance = random_map(grid.shape, self.settings.seed_for(4) + grid.columns) + 0.4
        drainage = route(heights, self._sinks, chance)
        self.area = drainage.accumulate(grid.cell**2).reshape(grid.shape)
        return drainage

    def _pin(self) -> None:
        self.heights[self._sinks] = self._sink_heights

    def _lower_mouths(self, drainage: Drainage, bedrock: Bedrock) -> None:
        """Let rivers cut through the rim, as if they went on beyond it."""
        size, mouths = self.settings.valley_size, drainage.outlets()
        mouths = mouths[~self._sinks.take(mouths)]
        # A small stream must cut next to nothing, or it would take a round bite out of the rim.
        share = 1 / (1 + (14 * size**2 / self.area.take(mouths)) ** 2)
        depths = np.minimum(bedrock.relief.take(mouths), 0.12) * share * (6 * size)
        beds = np.maximum(bedrock.top.take(mouths) - depths, self.ground.min())
        np.minimum.at(self.heights.ravel(), mouths, beds)

    def _stream_power(self, drainage: Drainage, bedrock: Bedrock) -> Floats:
        """The heights in balance with the streams, solved from their mouths up.

        Each step rises by a least amount, which fills basins, and by no more than rock can stand.
        """
        area = self.area / self.settings.valley_size**2
        power = (((area + bedrock.spring) * (1 + area / _TRUNK_AREA)) ** _CONCAVITY).ravel()
        high = drainage.distances()
        metres = high * self.grid.cell
        high *= bedrock.steepest.ravel() * 1.2
        share = metres / (metres + bedrock.reach.ravel() * power)
        low = metres * (bedrock.relief.ravel() * 0.2 / power + bedrock.grip.ravel() * 1e-4)
        del area, power, metres  # memory is at its peak here
        top = (bedrock.top + self._uplift * bedrock.grip).ravel()
        heights = self.heights.ravel().copy()
        for wave in reversed(drainage.waves):
            below = heights[drainage.receiver[wave]]
            rise = (top[wave] - below) * share[wave]
            heights[wave] = below + np.minimum(np.maximum(rise, low[wave]), high[wave])
        return heights.reshape(self.grid.shape)

    def _creep(self, passes: float) -> None:
        """Round the slopes as soil does. Streams carry off what reaches them, so they stay."""
        free = 1 / (1 + self.area / (30 * self.grid.cell**2))
        count = math.ceil(passes)
        for _ in range(count):
            self.heights += (smoothed(self.heights) - self.heights) * free * (passes / count)
