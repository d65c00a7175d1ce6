"""What an image's numbers stand for: grey levels, elevations, or elevations packed as colour."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Bools
from ..errors import KarstError
from .raster import Raster

_BRIGHTEST = 2.0  # floats beyond this are metres; filters push grey levels a little past 1
_TINT = 0.02  # of white: channels that differ by less are grey that was dithered or compressed
_PACKED = {  # label, metres to a step of blue, the elevation of black
    "TERRARIUM": ("Terrarium", 1 / 256, -32768.0),
    "TERRAIN_RGB": ("Terrain-RGB", 0.1, -10000.0),
}


def from_numbers(samples: Array, notes: tuple[str, ...] = ()) -> Raster:
    """One channel from a file that does not say whether it holds grey levels or metres."""
    white = None
    is_wide = samples.dtype.kind in "iu" and samples.itemsize > 2
    if is_wide and samples.min() >= 0 and 32767 < samples.max() <= 65535:
        samples = samples.astype(np.uint16)  # 16-bit grey, as some libraries save it
    if samples.dtype.kind == "u" and samples.itemsize <= 2:
        white = float(np.iinfo(samples.dtype).max)
    elif samples.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            size = np.abs(samples)
            metres = (size > _BRIGHTEST) & (size < 9999)  # beyond lie the no-data values
        if not metres.any() and (size <= _BRIGHTEST).any():
            white = 1.0
    return Raster(samples, white, notes=notes)


def from_channels(channels: list[Array], encoding: str) -> Raster:
    """Heights from an image's channels: grey, grey and alpha, RGB or RGBA."""
    if len(channels) > 4:
        raise KarstError(f"it has {len(channels)} bands. Save the one with the heights alone")
    colour = channels[:3] if len(channels) > 2 else channels[:1]
    raster = _from_colour(colour, encoding)
    if len(channels) == len(colour):
        return raster
    return replace(raster, masked=_blank(raster.samples, channels[-1]))


def _blank(samples: Array, alpha: Array) -> Bools | None:
    """The transparent pixels, unless there is ground under them: then alpha is some other map."""
    clear: Bools = alpha == 0
    hidden = samples[clear]
    return clear if 0 < hidden.size < clear.size and hidden.min() == hidden.max() else None


def _from_colour(colour: list[Array], encoding: str) -> Raster:
    packable = len(colour) == 3 and colour[0].dtype == np.uint8
    if encoding in _PACKED:
        if not packable:
            raise KarstError("it is not an 8-bit colour image. Set Encoding to Automatic")
        return _unpack(colour, encoding)
    red = colour[0]
    if all(np.array_equal(red, other, equal_nan=red.dtype.kind == "f") for other in colour[1:]):
        return from_numbers(red)
    if encoding == "AUTO" and packable and (packing := _packing(colour)):
        return _unpack(colour, packing)
    if len(used := [channel for channel in colour if channel.any()]) == 1:
        return from_numbers(used[0])
    grey = from_numbers(red)
    mean = sum(channel.astype(np.float32) for channel in colour) / np.float32(3)
    tint = max(np.abs(channel - mean).max() for channel in colour)
    if encoding == "AUTO" and not tint <= _TINT * (grey.white or 1):
        raise KarstError(
            "it is in colour, and does not look like a Terrarium or Terrain-RGB tile. "
            "Set Encoding to say how its colours stand for heights"
        )
    samples = mean if red.dtype.kind == "f" else np.rint(mean)
    return replace(grey, samples=np.asarray(samples, red.dtype))


def _unpack(colour: list[Array], encoding: str) -> Raster:
    label, unit, offset = _PACKED[encoding]
    red, green, blue = (channel.astype(np.int32) for channel in colour)
    packed = red << 16 | green << 8 | blue
    return Raster(packed, nodata=0, unit=unit, offset=offset, notes=(f"{label} colours",))


def _packing(colour: list[Array]) -> str | None:
    """The encoding that gives elevations found on Earth, if the colours can be no picture."""
    red, green, blue = colour
    known = (red | green | blue) > 0  # black is a tile's no-data
    lowest, highest = red[known].min(), red[known].max()
    if 1 <= highest <= 2 and (lowest or green[known & (red == 0)].min() > 32):
        return "TERRAIN_RGB"  # from 9,200 m below the sea to 9,700 m above it
    if lowest < 83 or highest > 163:
        return None  # as Terrarium, deeper than any trench or higher than any peak
    counts = _carries(red, green, known)
    if counts is None:  # All within 256 m. Blue holds fractions of a metre, if it is used.
        is_noise = np.abs(np.diff(blue.astype(np.int16))).mean() > 40
        counts = is_noise or not blue.any() or _carries(green, blue, known)
    return "TERRARIUM" if counts else None


def _carries(high: Array, low: Array, known: Bools) -> bool | None:
    """Whether `low` falls back where `high` steps up by one. None if it never steps."""
    falls = []
    for h, lo, ok in ((high, low, known), (high.T, low.T, known.T)):
        step = np.diff(h.astype(np.int16))
        at = (np.abs(step) == 1) & ok[:, 1:] & ok[:, :-1]
        falls.append(-step[at] * np.diff(lo.astype(np.int16))[at])
    fall = np.concatenate(falls)
    return bool(fall.mean() > 30) if len(fall) else None
