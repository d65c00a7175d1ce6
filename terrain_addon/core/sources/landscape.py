"""Seeded landscapes. A preset is one shaping function and one line in `PRESETS`.

Saved terrains lie on these numbers: see the rules in `noise`. To change a look, add a preset.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..errors import KarstError
from .drainage import SEEDS_PER_TILE, valleys
from .noise import domes, fractal_noise, gradient_noise, in_blocks, smoothstep

# Takes x and y in units of the landscape's scale, and a seed. Gives heights from 0 to 1.
Shape = Callable[[Floats, Floats, int], Floats]


def _gullies(x: Floats, y: Floats, cells: float, seed: int) -> Floats:
    """Return valleys with `cells` to the unit, turned so as not to line up with other ones."""
    along, across = 0.8 * cells, 0.6 * cells
    return valleys(x * along + y * across, y * along - x * across, seed)


def _crests(x: Floats, y: Floats, seed: int) -> Floats:
    """Return winding ridges, near 1 along their sharp tops and falling towards 0."""
    side = fractal_noise(x, y, seed, octaves=2) * 0.75
    near = 1 - np.sqrt(side * side + 0.0001)
    crests: Floats = near * near * near
    return crests


def _hills(x: Floats, y: Floats, seed: int) -> Floats:
    swell: Floats = fractal_noise(x * 1.05, y * 1.05, seed + 1, octaves=2) * 0.38 + 0.5
    return smoothstep(valleys(x * 21, y * 21, seed), 0.0, 0.9) * 0.35 + swell * 0.65


def _mountains(x: Floats, y: Floats, seed: int) -> Floats:
    spurs = valleys(x * 22, y * 22, seed)
    massif = gradient_noise(x * 0.11, y * 0.11, seed + 9) * 0.36 + 0.64
    crags = _gullies(x, y, 110, seed + 2)
    ground: Floats = spurs * (spurs * 0.5 + 0.39 + crags * 0.11) * massif
    ground *= _crests(x * 0.45 + 0.3, y * 0.45 + 0.6, seed + 1) * 0.7 + 0.3
    return ground


def _mesas(x: Floats, y: Floats, seed: int) -> Floats:
    ground = valleys(x * 26, y * 26, seed) + gradient_noise(x * 0.43, y * 0.43, seed + 1) * 0.22
    ground += _gullies(x, y, 150, seed + 2) * 0.06
    cliffs = smoothstep(ground, 0.33, 0.37) * 0.16 + smoothstep(ground, 0.54, 0.59) * 0.3
    mesas: Floats = (
        cliffs + smoothstep(ground, 0.12, 0.66) * 0.46 + smoothstep(ground, 0.0, 1.3) * 0.08
    )
    return mesas


def _island(x: Floats, y: Floats, seed: int) -> Floats:
    coast = gradient_noise(x * 0.9 + 0.5, y * 0.9 + 0.5, seed + 1) * 0.45
    inland = smoothstep(np.sqrt(x * x + y * y + 0.04) + coast, 2.1, 0.3)
    ridges = valleys(x * 30, y * 30, seed) * 0.92 + _gullies(x, y, 150, seed + 2) * 0.08
    ridges *= _crests(x * 0.6 + 0.3, y * 0.6 + 0.6, seed + 3) * 0.6 + 0.4
    ground = inland * (ridges * 0.85 + 0.15)
    return ground * 0.6 + ground * ground * 0.4


def _towers(x: Floats, y: Floats, seed: int) -> Floats:
    upland = valleys(x * 22, y * 22, seed)
    # Pushing the plan about flutes the walls and keeps the towers from being round.
    flutes = _gullies(x, y, 200, seed + 2) * 0.05
    x = x + gradient_noise(x * 7, y * 7, seed + 1) * 0.035 + flutes
    y = y + gradient_noise(x * 7, y * 7, seed + 3) * 0.035 - flutes
    towers = domes(x * 2.3, y * 2.3, seed + 9)
    for octave, (along, across) in enumerate(((2.4, 1.8), (1.5, 3.5))):
        more = domes(x * along + y * across, y * along - x * across, seed + 10 + octave)
        towers += (1 - towers) * more * (0.75 - 0.25 * octave)
    return towers * smoothstep(upland, 0.1, 0.6) * (flutes * 4 + 0.68) + upland * 0.12


@dataclass(frozen=True)
class Preset:
    label: str
    description: str
    shape: Shape
    gain: float  # brings the usual relief of the shape to about 1
    rubble: float  # the height of the finest relief at full roughness, in units of the height
    sea_level: float | None = None  # the shape's value at z = 0; else its value at the origin


PRESETS = {
    "HILLS": Preset("Hills", "Rounded hills between branching valleys", _hills, 1.3, 0.012),
    "MOUNTAINS": Preset("Mountains", "Sharp ridges carved by rivers", _mountains, 2.6, 0.035),
    "MESAS": Preset("Mesas and Canyons", "Flat tops above stepped cliffs", _mesas, 0.7, 0.014),
    "ISLAND": Preset(
        "Island", "One island, with its coast at height zero", _island, 1.7, 0.03, 0.075
    ),
    "TOWERS": Preset("Karst Towers", "Steep limestone towers on a plain", _towers, 0.9, 0.03),
}


@dataclass(frozen=True)
class Landscape:
    """Endless ground from a seed. It passes through the origin, unless the preset has a sea."""

    preset: str = "MOUNTAINS"
    seed: int = 0
    scale: float = 1000.0  # metres from a main valley to the next ridge, roughly
    height: float = 400.0  # metres from valley floors to summits, roughly
    roughness: float = 0.5  # 0 to 1
    warp: float = 0.5  # 0 to 1

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise KarstError(f"Unknown landscape {self.preset!r}: use {', '.join(PRESETS)}")
        if not (0 < self.scale < math.inf and 0 <= self.height < math.inf):
            raise KarstError("The landscape's Scale must be above zero, and its Height 0 or more")
        if not (0 <= self.roughness <= 1 and 0 <= self.warp <= 1):
            raise KarstError("The landscape's Roughness and Warp must be between 0 and 1")

    def heights(self, x: Floats, y: Floats) -> Floats:
        heights = in_blocks(self._relief, x, y)
        heights -= self._datum
        heights *= float(self.height)
        return heights

    def height_range(self) -> tuple[float, float]:
        preset = PRESETS[self.preset]
        bottom, top = -preset.rubble, preset.gain + preset.rubble
        return (bottom - self._datum) * self.height, (top - self._datum) * self.height

    @cached_property
    def _datum(self) -> float:
        preset = PRESETS[self.preset]
        if preset.sea_level is not None:
            return preset.sea_level * preset.gain
        origin = np.zeros(1, np.float32)
        return float(self._relief(origin, origin)[0])

    def _relief(self, x: Floats, y: Floats) -> Floats:
        """Return heights in units of `height`, above the lowest possible ground."""
        preset, seed = PRESETS[self.preset], int(self.seed) * SEEDS_PER_TILE
        x, y = x / float(self.scale), y / float(self.scale)
        # Turning the axes keeps the tables' rows from lining up with the world's rim.
        x, y = x * 0.96 + y * 0.28, y * 0.96 - x * 0.28
        shape = preset.shape(*self._warped(x, y, seed + 4), seed)
        # Sediment smooths the low ground, and bare rock roughens the high.
        rubble = fractal_noise(x * 70, y * 70, seed + 6, octaves=3) * 0.14
        rubble += _gullies(y, x, 480, seed + 8) * 1.5 - 0.75
        rubble *= (shape * 0.75 + 0.25) * (preset.rubble * float(self.roughness))
        return shape * preset.gain + rubble

    def _warped(self, x: Floats, y: Floats, seed: int) -> tuple[Floats, Floats]:
        wide_x, wide_y, reach = x * 0.83 + 0.4, y * 0.83 + 0.7, 0.36 * float(self.warp)
        return (
            x + gradient_noise(wide_x, wide_y, seed) * reach,
            y + gradient_noise(wide_x, wide_y, seed + 1) * reach,
        )
