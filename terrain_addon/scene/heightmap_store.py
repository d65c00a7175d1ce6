"""A heightmap in the .blend: a Text that is written once, so copies of a terrain can share it."""

import math
import zlib
from typing import Any
from weakref import WeakValueDictionary

import bpy

from ..core.arrays import Array
from ..core.errors import KarstError
from ..core.field.image import HeightImage
from ..core.heightmaps.heightmap import Heightmap
from ..core.heightmaps.packing import pack, unpack
from ..core.heightmaps.raster import check_dimensions
from .store import bytes_of, new_token, put_bytes

FORMAT = 1

_unpacked: WeakValueDictionary[str, Array] = WeakValueDictionary()
"""Samples by revision, for as long as a terrain stands on them."""


def store_heightmap(heightmap: Heightmap, name: str) -> bpy.types.Text:
    """`name` says where it came from. Keep `heightmap` until a terrain has been built on this."""
    text: Any = bpy.data.texts.new(".Karst Heightmap")
    text.use_fake_user = False
    text.write("This data-block holds a Karst terrain's heightmap. Do not delete it.\n")
    text["format"], text["revision"], text["source"] = FORMAT, new_token(), name
    text["rows"], text["columns"] = heightmap.samples.shape
    text["type"], text["aspect"] = heightmap.samples.dtype.name, heightmap.aspect
    text["black"], text["white"] = heightmap.black, heightmap.white
    text["pieces"] = {}
    pieces = text["pieces"]
    for key, data in pack(heightmap.samples):
        put_bytes(pieces, key, data)
    _unpacked[text["revision"]] = heightmap.samples
    return text  # type: ignore[no-any-return]


def stored_image(settings: Any) -> HeightImage:
    """The ground that a root's heightmap and settings give."""
    text = settings.heightmap
    if not text:
        raise KarstError("This terrain has no heightmap: load one with Replace Heightmap")
    if isinstance(version := text.get("format"), int) and version > FORMAT:
        raise KarstError("This heightmap was saved by a newer Karst. Update Karst to work on it")
    try:
        samples = _samples(text)
        aspect, black, white = (float(text[key]) for key in ("aspect", "black", "white"))
        if not (aspect > 0 and math.isfinite(white - black)):
            raise ValueError("no scale")
    except (KeyError, TypeError, ValueError, zlib.error) as error:
        raise KarstError(
            f"This terrain's stored heightmap is damaged ({error}). Use Replace Heightmap"
        ) from error
    extent, heights = (
        (settings.size, settings.size * aspect),
        (settings.height_min, settings.height_max),
    )
    return HeightImage(samples, *extent, *heights, black, white, settings.detail, settings.seed)


def _samples(text: Any) -> Array:
    samples = _unpacked.get(text["revision"])
    if samples is None:
        if text["format"] != FORMAT or text["type"] not in ("uint16", "float32"):
            raise ValueError("no known format")
        rows, columns, pieces = text["rows"], text["columns"], text["pieces"]
        check_dimensions(columns, rows)
        samples = unpack(lambda key: bytes_of(pieces[key]), rows, columns, text["type"])
        _unpacked[text["revision"]] = samples
    return samples
