"""Lossless packing of a heightmap's samples. docs/heightmaps.md specifies the result."""

import zlib
from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Array

BLOCK = 1 << 16  # samples; undo is slow with larger pieces


def pack(samples: Array) -> Iterator[tuple[str, bytes]]:
    """Named pieces of a uint16 or float32 array."""
    size = samples.itemsize
    numbers = samples.reshape(-1).view(f"u{size}")
    for block, start in enumerate(range(0, len(numbers), BLOCK)):
        steps = np.diff(numbers[start : start + BLOCK], prepend=numbers.dtype.type(0))
        steps += numbers.dtype.type(128)  # so that a small step either way fills one byte only
        planes = steps.astype(f"<u{size}").view(np.uint8).reshape(-1, size).T
        for byte, plane in enumerate(planes):
            # The lowest byte is close to noise, and not worth the time to compress.
            packer = zlib.compressobj(min(byte, 1), strategy=zlib.Z_RLE)
            yield f"{block}/{byte}", packer.compress(plane.tobytes()) + packer.flush()


def unpack(piece: Callable[[str], bytes], rows: int, columns: int, dtype: str) -> Array:
    """The samples again. Damage raises ValueError or zlib.error."""
    samples = np.empty((rows, columns), dtype)
    size = samples.itemsize
    numbers = samples.reshape(-1).view(f"u{size}")
    for block, start in enumerate(range(0, len(numbers), BLOCK)):
        target = numbers[start : start + BLOCK]
        planes = np.empty((len(target), size), np.uint8)
        for byte in range(size):
            planes[:, byte] = np.frombuffer(zlib.decompress(piece(f"{block}/{byte}")), np.uint8)
        steps = planes.view(f"<u{size}")[:, 0] - numbers.dtype.type(128)
        np.cumsum(steps, dtype=numbers.dtype, out=target)
    return samples
