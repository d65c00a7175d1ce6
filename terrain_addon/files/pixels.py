"""The samples of an image file, decoded by Blender."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array
from ..core.errors import KarstError

_ROWS = 64  # converted at a time, so that they stay in the processor's cache


def read_channels(path: Path, dtype: np.dtype[np.generic], count: int = 4) -> list[Array]:
    """The first `count` of red, green, blue and alpha, as stored in a file of `dtype` samples.

    Each is (rows, columns), top row first.
    """
    try:
        image: Any = bpy.data.images.load(str(path))
    except RuntimeError as error:
        raise KarstError(f"Blender cannot open it ({str(error).strip()})") from error
    try:
        image.colorspace_settings.is_data = True
        image.alpha_mode = "CHANNEL_PACKED"
        columns, rows = image.size
        if image.type == "MULTILAYER":
            raise KarstError("it is a multilayer OpenEXR. Save the heights as a plain OpenEXR")
        if not columns:
            raise KarstError("Blender cannot decode it: it is cut short or damaged")
        pixels = np.empty((rows, columns, image.channels), np.float32)
        image.pixels.foreach_get(pixels.reshape(-1))
    finally:
        bpy.data.images.remove(image)
    return [_as_stored(pixels[::-1, :, k], dtype) for k in range(min(count, pixels.shape[2]))]


def _as_stored(channel: Array, dtype: np.dtype[np.generic]) -> Array:
    """Undo Blender's division of integer samples by the largest one."""
    if dtype.kind == "f":
        return channel.copy()
    limits = np.iinfo(dtype.name)
    exact = np.float32 if dtype.itemsize <= 2 else np.float64
    stored = np.empty(channel.shape, dtype)
    for start in range(0, len(channel), _ROWS):
        block = np.multiply(channel[start : start + _ROWS], limits.max, dtype=exact)
        stored[start : start + _ROWS] = np.clip(np.rint(block, out=block), limits.min, limits.max)
    return stored
