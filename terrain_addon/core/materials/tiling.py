"""The tools that draw the built-in patterns. A picture is (SIDE, SIDE), and wraps around."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..sources.noise import uniform

SIDE = 512

_UP = np.fft.fftfreq(SIDE, 1 / SIDE).astype(np.float32)[:, None]  # waves in a repeat
_ACROSS = np.fft.rfftfreq(SIDE, 1 / SIDE).astype(np.float32)


def clouds(seed: int, least: float, most: float, fall: float = 1, stretch: float = 1) -> Floats:
    """Return noise with a deviation of 1, from `least` to `most` waves in a repeat.

    A wave's height goes as its length to the power `fall`. `stretch` draws the features upward.
    """
    waves = np.maximum(np.hypot(_ACROSS, _UP * stretch), 0.01)
    gain = waves**-fall / (1 + (least / waves) ** 6) / (1 + (waves / most) ** 6)
    real, imaginary = uniform(2 * gain.size, seed).reshape(2, *gain.shape) - 0.5
    noise = np.fft.irfft2(gain * (real + 1j * imaginary))
    return np.asarray(noise / noise.std(), np.float32)


def blurred(picture: Floats, pixels: float) -> Floats:
    gain = np.exp((_ACROSS**2 + _UP**2) * (-2 * (np.pi * pixels / SIDE) ** 2))
    return np.asarray(np.fft.irfft2(np.fft.rfft2(picture) * gain), np.float32)


def slopes(height: Floats) -> tuple[Floats, Floats]:
    """Return the rise in one repeat, along the rows and up the columns."""
    east, north = ((np.roll(height, -1, a) - np.roll(height, 1, a)) * (SIDE / 2) for a in (1, 0))
    return east, north


class Cells(NamedTuple):
    """Each pixel's place in a Voronoi diagram. Lengths are in cells."""

    number: Ints  # of the nearest centre
    x: Floats  # from that centre
    y: Floats
    distance: Floats
    edge: Floats  # how much farther the second nearest centre is
    seed: int

    def chances(self, count: int) -> Floats:
        """Return `count` pictures from 0 to 1, each of one value throughout a cell."""
        table = uniform(count * (int(self.number.max()) + 1), self.seed + 100 * count)
        return table.reshape(count, -1)[:, self.number]

    @property
    def chance(self) -> Floats:
        return np.asarray(self.chances(1)[0])


def cells(seed: int, across: int, up: int, wobble: float) -> Cells:
    """Divide the picture into cells, whose edges wander by `wobble` repeats."""
    v, u = np.indices((SIDE, SIDE), np.float32) / SIDE
    u = (u + clouds(seed + 50, across, 200, 2.4) * wobble) * across
    v = (v + clouds(seed + 51, across, 200, 2.4) * wobble) * up
    column, row = np.floor(u), np.floor(v)
    home = row.astype(np.intp) % up * across + column.astype(np.intp) % across
    u, v = u - column, v - row
    centres = uniform(2 * across * up, seed).reshape(2, -1)
    numbers = np.arange(across * up, dtype=np.intp).reshape(up, across)
    nearest, second = np.full((2, SIDE, SIDE), 9, np.float32)
    number, x, y = home, u, v
    for east, north in product((-1, 0, 1), repeat=2):
        other = np.roll(numbers, (-north, -east), (0, 1)).take(home)
        dx, dy = u - east - centres[0].take(other), v - north - centres[1].take(other)
        squared = dx * dx + dy * dy
        closer = squared < nearest
        number = np.where(closer, other, number)
        x = np.where(closer, dx, x)
        y = np.where(closer, dy, y)
        second = np.minimum(second, np.maximum(nearest, squared))
        nearest = np.minimum(nearest, squared)
    distance = np.sqrt(nearest)
    return Cells(number, x, y, distance, np.sqrt(second) - distance, seed)
