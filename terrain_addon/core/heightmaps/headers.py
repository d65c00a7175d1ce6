"""The dimensions of PNG and OpenEXR files, so that a bad one is refused before it is decoded."""

import mmap
import re
import struct
from pathlib import Path

from ..errors import KarstError
from .raster import check_dimensions

_PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_BEST_DEFLATE = 1032  # the most that deflate can shrink anything
_EXR_CHANNELS = b"channels\0chlist\0"
_EXR_WINDOW = b"dataWindow\0box2i\0\x10\0\0\0"


def check_png(path: Path) -> tuple[int, bool]:
    """(The bits of a sample, whether the image is plain grey without transparency)."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if len(data) < 33 or data[12:16] != b"IHDR" or data[25] not in _PNG_CHANNELS:
            raise KarstError("its PNG header is cut short or damaged")
        columns, rows, bits, colour = struct.unpack(">IIBB", data[16:26])
        check_dimensions(columns, rows)
        needed = columns * rows * _PNG_CHANNELS[colour] * bits // 8 // _BEST_DEFLATE
        if len(data) < needed or data.rfind(b"IEND\xaeB`\x82") < 0:
            raise KarstError("it is cut short. Download or export it again")
        return bits, colour == 0 and data.find(b"tRNS", 0, data.find(b"IDAT")) < 0


def check_exr(path: Path) -> list[str]:
    """The names of the file's channels."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.find(_EXR_WINDOW) + len(_EXR_WINDOW)
        if start < len(_EXR_WINDOW) or len(data) < start + 16:
            raise KarstError("its OpenEXR header is cut short or damaged")
        west, north, east, south = struct.unpack("<4i", data[start : start + 16])
        columns, rows = east - west + 1, south - north + 1
        check_dimensions(columns, rows)
        if len(data) < columns * rows // 20_000:  # far beyond what any of its codecs reaches
            raise KarstError("it is cut short. Download or export it again")
        start = data.find(_EXR_CHANNELS) + len(_EXR_CHANNELS) + 4
        entries = data[start : start + int.from_bytes(data[start - 4 : start], "little")]
    names = re.findall(rb"([^\0]{1,255})\0.{16}", entries[:65536], re.DOTALL)
    return [name.decode(errors="replace") for name in names]
