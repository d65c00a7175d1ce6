"""The settings for what a heightmap file cannot say about itself."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import KarstError
from ..core.heightmaps.exr import exr_channels
from ..core.heightmaps.raster import ReadOptions
from ..files.heightmap_formats import SUFFIXES
from ..files.paths import absolute_path
from ..scene.properties import declare


def _choice(name: str, description: str, *items: tuple[str, str, str]) -> str:
    automatic = "AUTO", "Automatic", "Tell it from the file, and ask if that is not possible"
    return declare.choice(name, description, items=[automatic, *items], once=True)


def _channels(operator: Any, context: bpy.types.Context, text: str) -> list[str]:
    """Return the suggestions for the Channel field."""
    try:
        return exr_channels(absolute_path(operator.filepath))
    except (KarstError, OSError):
        return [*"RGBA"]


class ReadSettings:
    """The import operator inherits these properties, one for each field of `ReadOptions`.

    Each holds `once`, since a choice that suited one file would garble the next.
    """

    encoding = _choice(
        "Encoding",
        "How the colours of an image stand for heights",
        ("GREY", "Brightness", "The mean of red, green and blue"),
        ("TERRARIUM", "Terrarium", "Metres packed as in Mapzen's and AWS's terrain tiles"),
        ("TERRAIN_RGB", "Terrain-RGB", "Metres packed as in Mapbox's and MapTiler's tiles"),
        ("GSI", "GSI", "Centimetres packed as in the elevation tiles of Japan's GSI"),
    )
    channel = declare.text(
        "Channel",
        "The name or number of the channel with the heights. Empty is automatic",
        search=_channels,
        once=True,
    )
    raw_width = declare.integer(
        "Raw Width",
        "The samples in a row of a RAW file. Zero is for a square file",
        min=0,
        subtype="PIXEL",
        once=True,
    )
    raw_type = _choice(
        "Raw Type",
        "What each sample of a RAW file is",
        ("UINT8", "8-bit", "Grey levels from 0 to 255"),
        ("UINT16", "16-bit", "Grey levels from 0 to 65,535"),
        ("INT16", "16-bit Signed", "Elevations in whole metres"),
        ("FLOAT32", "32-bit Float", "Grey levels from 0 to 1, or elevations"),
    )
    byte_order = _choice(
        "Byte Order",
        "The order of the bytes in each sample of a RAW file",
        ("LITTLE", "Little-Endian", "Low byte first, called Windows or PC in some programs"),
        ("BIG", "Big-Endian", "High byte first, called Mac in some programs"),
    )
    elevation_unit = _choice(
        "Elevations In",
        "The unit of the file's elevations. If the file names none, Automatic is metres",
        ("METRES", "Metres", "The elevations are in metres"),
        ("FEET", "Feet", "The elevations are in feet"),
    )
    map_unit = _choice(
        "Map Unit",
        "The unit of a projected GeoTIFF's coordinates, and of elevations that name none",
        ("METRES", "Metres", "The map is in metres"),
        ("FEET", "Feet", "The map is in feet"),
    )
    zeros = _choice(
        "Zeros",
        "What an elevation of exactly zero stands for",
        ("GROUND", "Ground", "Zero is a height, such as that of the sea"),
        ("VOID", "Voids", "Zero marks missing data, which is filled in"),
    )
    flip = declare.switch(
        "First Row Is South",
        "Mirror the ground from north to south, as Unity's RAW files need",
        once=True,
    )

    def read_options(self, size_is_given: bool) -> ReadOptions:
        names = [field.name for field in fields(ReadOptions) if field.name != "size_is_given"]
        return ReadOptions(**{n: getattr(self, n) for n in names}, size_is_given=size_is_given)

    def draw_read_settings(self, layout: Any, path: Path, has_elevations: bool) -> None:
        known = SUFFIXES.get(path.suffix.lower())  # A zip could hold any format.
        formats = [known] if known else SUFFIXES.values()
        names = [*dict.fromkeys(name for entry in formats for name in entry.settings)]
        names += ["elevation_unit", "zeros"] if has_elevations else []
        for name in (*names, "flip"):
            layout.prop(self, name, placeholder="Automatic")
