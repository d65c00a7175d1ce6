"""Eroded land as bytes, and back.

The bytes are one zlib stream, whose checksum finds damage. It holds a line of JSON (the format, the
grid, the scalars and the count of swallow holes), and then these little-endian arrays:

1. The heights in steps, as int32 differences along both axes. The sign is moved to the lowest bit,
   and the four bytes are stored in four planes, lowest first, so that most planes are zeros.
2. Each of `MAP_NAMES`, as uint8 differences along the rows.
3. The swallow holes, as float32.
"""

import io
import json
import math
import zlib
from dataclasses import astuple
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import KarstError
from .eroded_land import MAP_NAMES, ErodedLand, map_stride
from .sample_grid import SampleGrid

FORMAT = 1
_SCALARS = ("height_step", "seed", "gullies", "rubble")


def pack_land(land: ErodedLand) -> bytes:
    header = {name: getattr(land, name) for name in _SCALARS}
    header |= {"format": FORMAT, "grid": astuple(land.grid)}
    header["swallow_holes"] = len(land.swallow_holes)
    steps = (land.heights / land.height_step).astype(np.int32)
    for axis in (0, 1):
        steps = np.diff(steps, axis=axis, prepend=np.int32(0))
    folded = ((steps << 1) ^ (steps >> 31)).astype("<i4", order="C")
    arrays = [folded.view(np.uint8).reshape(-1, 4).T]
    arrays += [np.diff(land.maps[name], prepend=np.uint8(0)) for name in MAP_NAMES]
    arrays += [land.swallow_holes.astype("<f4")]
    parts = [json.dumps(header).encode(), b"\n", *(array.tobytes() for array in arrays)]
    packer = zlib.compressobj(strategy=zlib.Z_RLE)  # quicker than the default here, and smaller
    return b"".join([*map(packer.compress, parts), packer.flush()])


def unpack_land(data: bytes) -> ErodedLand:
    """The land that `pack_land` was given, bit for bit."""
    try:
        stream = io.BytesIO(zlib.decompress(data))
        header = json.loads(stream.readline())
        if header["format"] == FORMAT:
            return _read(stream, header)
    except (zlib.error, ValueError, KeyError, TypeError) as error:
        raise KarstError("The saved erosion is damaged: erode the landscape again") from error
    raise KarstError("The erosion was saved by a newer Karst: update the extension")


def _read(stream: io.BytesIO, header: dict[str, Any]) -> ErodedLand:
    def array(dtype: str, *shape: int) -> Array:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        return np.frombuffer(stream.read(size), dtype).reshape(shape)

    grid = SampleGrid(*header["grid"])
    folded = np.stack([*array("u1", 4, grid.rows * grid.columns)], axis=1).view("<i4")
    steps = ((folded >> 1) ^ -(folded & 1)).reshape(grid.shape)
    for south, north in pairwise(steps):  # This is ten times as fast as `cumsum` across rows.
        north += south
    steps = steps.cumsum(1, np.int32)
    map_shape = grid.thinned(map_stride(grid)).shape
    return ErodedLand(
        grid,
        steps.astype(np.float32) * header["height_step"],
        maps={name: array("u1", *map_shape).cumsum(1, np.uint8) for name in MAP_NAMES},
        swallow_holes=array("<f4", header["swallow_holes"], 2),
        **{name: header[name] for name in _SCALARS},
    )
