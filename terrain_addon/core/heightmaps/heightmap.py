"""A raster made ready to stand on, and the scale that suits it."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import KarstError
from ..field.image import HeightImage
from .raster import Raster, ReadOptions
from .scale import FOOT
from .terraces import without_terraces
from .voids import filled, find_voids

_UNITS = {"METRES": 1.0, "FEET": FOOT}
_SMALLEST_GUESS = 1024.0  # metres: the least size guessed for a picture
_USUAL_SLOPE = 0.3  # of rugged ground
_USUAL_RELIEF = 0.15  # of the size


@dataclass(frozen=True, eq=False)
class Heightmap:
    samples: Array  # as `HeightImage` takes them
    black: float  # the sample values that the two ends of the height range stand for
    white: float
    elevations: tuple[float, float] | None  # the metres of black and white, where known
    pixel: tuple[float, float] | None  # metres between columns and between rows, where known
    voids: int = 0
    turn: float = 0.0
    notes: tuple[str, ...] = ()

    @property
    def aspect(self) -> float:
        """The south-north extent over the west-east one."""
        rows, columns = self.samples.shape
        across, along = self.pixel or (1.0, 1.0)
        return (rows - 1) * along / ((columns - 1) * across)

    def default_size(self) -> float:
        """The true west-east extent, or else a round one that gives believable slopes."""
        rows, columns = self.samples.shape
        if self.pixel:
            return (columns - 1) * self.pixel[0]
        if self.elevations:
            some = self.samples[:: max(1, rows // 256)].astype(np.float64)
            gain = (self.elevations[1] - self.elevations[0]) / (self.white - self.black)
            # Rows see two thirds of the slope, on average.
            if rise := float(np.abs(np.diff(some)).mean()) * gain * 1.5:
                return _rounded(max((columns - 1) * rise / _USUAL_SLOPE, 16.0))
        return max(columns - 1, _SMALLEST_GUESS / max(1.0, self.aspect))

    def default_heights(self, size: float) -> tuple[float, float]:
        return self.elevations or (0.0, _rounded(size * min(1.0, self.aspect) * _USUAL_RELIEF))

    def placed(
        self,
        size: float | None = None,
        height_min: float | None = None,
        height_max: float | None = None,
    ) -> HeightImage:
        """The ground at a scale. What is left out comes from the file, or suits it."""
        size = self.default_size() if size is None else size
        if not 0 < size < math.inf:
            raise KarstError("Size must be more than zero")
        low, high = self.default_heights(size)
        if height_min is not None:
            low, high = height_min, high + height_min - low
        if height_max is not None:
            if not height_max > low:
                raise KarstError(f"Height Max must be above Height Min, which is {low:g} m")
            high = height_max
        extent = size, size * self.aspect
        return HeightImage(self.samples, *extent, low, high, self.black, self.white)

    def summary(self, image: HeightImage) -> str:
        """What was read, and what was made of it, in a sentence."""
        rows, columns = self.samples.shape
        low, high = image.sample_heights()
        parts = [
            f"{columns:,} × {rows:,} samples",
            f"{image.size_x:,.0f} × {image.size_y:,.0f} m",
            f"heights {low:,.1f} to {high:,.1f} m" if high > low else f"level at {low:,.1f} m",
            f"{self.voids:,} voids filled" if self.voids else "no voids",
        ]
        if not self.pixel and image.size_x == self.default_size():
            parts.append("size guessed")
        if not self.elevations and image.height_max == self.default_heights(image.size_x)[1]:
            parts.append("heights guessed")
        return ", ".join([*parts, *self.notes])


def prepare(raster: Raster, options: ReadOptions) -> Heightmap:
    """Fill the voids, smooth 8-bit steps, and pack the samples as small as keeps them exact."""
    if raster.pixel and not all(1e-9 < length < 1e9 for length in raster.pixel):
        raise KarstError("its pixel size is not a usable length")
    void = find_voids(raster)
    voids, notes = int(np.count_nonzero(void)), raster.notes
    if voids == void.size:
        raise KarstError("every sample in it is marked as having no data")
    samples = filled(raster.samples.astype(np.float32), void) if voids else raster.samples
    elevations = None
    if raster.white is None:
        unit = _UNITS.get(options.elevation_unit, 1.0) * raster.unit
        if options.elevation_unit in _UNITS and _is_foot(raster.unit):
            unit = _UNITS[options.elevation_unit]  # the user corrects what the file implied
        notes += ("elevations converted from feet",) if _is_foot(unit) else ()
        samples, black, white, elevations = _from_elevations(samples, raster, unit)
    elif raster.white == 1:
        samples, black, white = samples.astype(np.float32, copy=False), 0.0, 1.0
    else:
        black, white = 0.0, 65535.0
        if raster.white == 255 or _is_widened(samples):
            levels = samples.astype(np.float32) / np.float32(raster.white / 255)
            samples, notes = without_terraces(levels) * 257, (*notes, "8-bit steps smoothed")
        if samples.dtype != np.uint16:
            samples = np.rint(samples).astype(np.uint16)
    samples = np.ascontiguousarray(samples[::-1] if options.flip else samples)
    return Heightmap(samples, black, white, elevations, raster.pixel, voids, raster.turn, notes)


def _from_elevations(
    samples: Array, raster: Raster, unit: float
) -> tuple[Array, float, float, tuple[float, float]]:
    """(Packed samples, their lowest and highest value, and those two in metres)."""
    low, high = float(samples.min()), float(samples.max())
    metres = low * unit + raster.offset, high * unit + raster.offset
    if not (unit > 0 and max(map(abs, metres)) < 1e6):
        raise KarstError(
            f"its elevations run from {metres[0]:g} to {metres[1]:g} m. If one of those stands "
            "for no data, declare it in the file"
        )
    if raster.samples.dtype.kind != "f" and high - low <= 65535:
        steps = 65535 // max(round(high - low), 1)  # to a whole number, so fills stay smooth
        shifted = np.subtract(samples, low, dtype=np.float32)
        shifted *= steps
        samples = np.rint(shifted, out=shifted).astype(np.uint16)
        low, high = 0.0, (high - low) * steps
    else:
        samples = samples.astype(np.float32, copy=False)
    return samples, low, high if high > low else low + 1, metres


def _is_foot(unit: float) -> bool:
    return math.isclose(unit, FOOT, rel_tol=1e-4)


def _is_widened(samples: Array) -> bool:
    """Whether these are 8-bit levels that were saved as 16-bit."""
    return not (samples[len(samples) // 2] % 257).any() and not (samples % 257).any()


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
