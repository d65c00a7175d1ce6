"""The export's options as Blender properties, for the operator, the panel and the command line."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..core.errors import KarstError
from ..files.export.engines import ENGINES
from ..files.export.formats import FORMATS
from ..files.export.options import MOST_LODS, Options, parse_shard


class ExportProperties:
    directory: StringProperty(
        name="Folder",
        description="The folder to export to. It is made if it is missing",
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    layout: EnumProperty(
        name="Layout",
        description="How the terrain is cut into meshes",
        items=(
            ("TILES", "Tiles", "A regular grid of files, each with a chain of LODs"),
            ("VIEW", "As Shown", "One file of the chunks as they are shown now"),
        ),
    )
    engine: EnumProperty(
        name="Engine",
        description="The game engine whose conventions the tiles follow",
        items=[(key, engine.label, engine.description) for key, engine in ENGINES.items()],
    )
    format: EnumProperty(
        name="Format",
        description="The file format, unless an engine fixes it",
        items=[(key, kind.label, kind.description) for key, kind in FORMATS.items()],
    )
    tile_size: FloatProperty(
        name="Tile Size",
        description="The side of a tile, rounded to whole voxels",
        default=Options.tile_size,
        soft_min=16,
        soft_max=4096,
        unit="LENGTH",
    )
    lods: IntProperty(
        name="LODs",
        description="The levels of detail in each tile",
        default=Options.lods,
        soft_min=1,
        soft_max=MOST_LODS,
    )
    simplify: BoolProperty(
        name="Simplify",
        description="Leave out the triangles of LOD 0 that the shape does not need",
        default=Options.simplify,
    )
    error: FloatProperty(
        name="Error",
        description="How far LOD 0 may lie from the terrain. Zero stands for a fifth of a voxel",
        soft_min=0,
        soft_max=10,
        step=1,
        unit="LENGTH",
    )
    collision: BoolProperty(
        name="Collision",
        description="Make LOD 0 of each tile solid in the engine",
        default=Options.collision,
    )
    use_region: BoolProperty(
        name="Region", description="Export only the tiles that overlap a rectangle"
    )
    region_min: FloatVectorProperty(
        name="From",
        description="The region's south-west corner, in world space",
        size=2,
        default=(-128, -128),
        subtype="XYZ",
        unit="LENGTH",
    )
    region_max: FloatVectorProperty(
        name="To",
        description="The region's north-east corner, in world space",
        size=2,
        default=(128, 128),
        subtype="XYZ",
        unit="LENGTH",
    )


NAMES = tuple(ExportProperties.__annotations__)


class KarstExportSettings(ExportProperties, bpy.types.PropertyGroup):
    pass


def saved_settings(root: bpy.types.Object) -> Any:
    """`root.karst_export`: what the panel shows, and what the command line starts from."""
    return root.karst_export  # type: ignore[attr-defined]


def options_of(values: Any, shard: str = "") -> Options:
    (x0, y0), (x1, y1) = values.region_min, values.region_max
    return Options(
        layout=values.layout,
        format=values.format,
        engine=values.engine,
        tile_size=values.tile_size,
        lods=values.lods,
        simplify=values.simplify,
        error=float(f"{values.error:.6g}"),  # the same from a property and from the command line
        collision=values.collision,
        region=(x0, y0, x1, y1) if values.use_region else None,
        shard=parse_shard(shard or "1/1"),
    )


def directory_of(values: Any) -> Path:
    if not values.directory.strip():
        raise KarstError("Choose a folder to export to")
    if values.directory.startswith("//") and not bpy.data.filepath:
        raise KarstError("The folder is relative to the .blend file, which is not saved yet")
    return Path(bpy.path.abspath(values.directory)).expanduser().absolute()


def draw_options(layout: Any, values: Any) -> None:
    layout.use_property_split, layout.use_property_decorate = True, False
    tiles = values.layout == "TILES"
    layout.prop(values, "layout")
    if tiles:
        layout.prop(values, "engine")
    if not tiles or ENGINES[values.engine].format is None:
        layout.prop(values, "format")
    if not tiles:
        return
    names = ["tile_size", "lods", "simplify"] + ["error"] * values.simplify
    names += ["collision"] * (values.engine != "GENERIC")
    names += ["use_region"] + ["region_min", "region_max"] * values.use_region
    for name in names:
        automatic = name == "error" and not values.error
        layout.prop(values, name, text="Error (Auto)" if automatic else None)


classes = (KarstExportSettings,)


def register() -> None:
    bpy.types.Object.karst_export = PointerProperty(  # type: ignore[attr-defined, func-returns-value]
        name="Karst Export", description="A terrain's export settings", type=KarstExportSettings
    )


def unregister() -> None:
    del bpy.types.Object.karst_export  # type: ignore[attr-defined]
