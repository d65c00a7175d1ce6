"""A heightmap in the .blend. It is written once, so copies of a terrain can share it.

A Text describes it and points to a mesh whose attributes hold the samples. Undo shares a mesh's
attributes between its steps without reading them, and a mesh that only a Text points to is never
evaluated, so a large heightmap costs a stroke nothing. docs/heightmaps.md specifies the format.
"""

import math
import zlib
from typing import Any
from weakref import WeakValueDictionary

import bpy
import numpy as np

from ...core.arrays import Array
from ...core.errors import KarstError
from ...core.heightmaps.heightmap import Heightmap
from ...core.heightmaps.raster import check_dimensions
from ...core.sources.image import HeightImage
from .byte_arrays import new_token

FORMAT = 1
_ATTRIBUTES = 64  # many, since each vertex also costs a position

_loaded: WeakValueDictionary[str, Array] = WeakValueDictionary()
"""This holds the samples by revision, for as long as a terrain uses them."""


def store_heightmap(heightmap: Heightmap, name: str) -> bpy.types.Text:
    """Store a heightmap from the file or mesh `name`. While it lives, it is not read back."""
    text: Any = bpy.data.texts.new(".Karst Heightmap")
    text.use_fake_user = False
    text.write("This data-block holds a Karst terrain's heightmap. Do not delete it.\n")
    text["format"], text["revision"], text["source"] = FORMAT, new_token(), name
    text["rows"], text["columns"] = heightmap.samples.shape
    text["type"], text["aspect"] = heightmap.samples.dtype.name, heightmap.aspect
    text["black"], text["white"] = heightmap.black, heightmap.white
    data = heightmap.samples.reshape(-1).view(np.uint8)
    text["checksum"] = f"{zlib.crc32(data.data):08x}"
    text["samples"] = mesh = bpy.data.meshes.new(".Karst Heightmap")
    mesh.vertices.add(math.ceil(len(data) / 4 / _ATTRIBUTES))
    length = 4 * len(mesh.vertices)
    for number in range(_ATTRIBUTES):
        piece = data[number * length : (number + 1) * length]
        attribute: Any = mesh.attributes.new(str(number), "INT", "POINT")
        attribute.data.foreach_set("value", np.pad(piece, (0, length - len(piece))).view("<i4"))
    _loaded[text["revision"]] = heightmap.samples
    return text  # type: ignore[no-any-return]


def remove_heightmap(text: bpy.types.Text) -> None:
    mesh = text.get("samples")
    bpy.data.texts.remove(text)
    if isinstance(mesh, bpy.types.Mesh) and not mesh.users:
        bpy.data.meshes.remove(mesh)


def stored_image(settings: Any) -> HeightImage:
    """Return the ground that a root's stored heightmap and its settings give."""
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
    except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise KarstError(
            f"This terrain's stored heightmap is damaged ({error}). Use Replace Heightmap"
        ) from error
    extent = (settings.size, settings.size * aspect)
    heights = (settings.height_min, settings.height_max)
    return HeightImage(samples, *extent, *heights, black, white, settings.detail, settings.seed)


def _samples(text: Any) -> Array:
    samples = _loaded.get(text["revision"])
    if samples is None:
        if text["format"] != FORMAT or text["type"] not in ("uint16", "float32"):
            raise ValueError("no known format")
        rows, columns, mesh = text["rows"], text["columns"], text["samples"]
        check_dimensions(columns, rows)
        pieces = np.empty((_ATTRIBUTES, len(mesh.vertices)), "<i4")
        for number, piece in enumerate(pieces):
            mesh.attributes[str(number)].data.foreach_get("value", piece)
        samples = pieces.reshape(-1).view(text["type"])[: rows * columns].reshape(rows, columns)
        if f"{zlib.crc32(samples.data):08x}" != text["checksum"]:
            raise ValueError("its checksum differs")
        _loaded[text["revision"]] = samples
    return samples
