"""Import Heightmap: a file browser or a dropped file, then a dialog that shows what was read."""

import json
import textwrap
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import KarstError
from ..core.heightmaps.fit import Fit, Scale, describe, fit
from ..core.heightmaps.heightmap import Heightmap
from ..core.heightmaps.raster import ReadOptions
from ..core.lattice import Lattice
from ..files.heightmap_formats import SUFFIXES
from ..files.heightmap_reading import name_of, other_tiles, read_heightmap
from ..files.paths import absolute_path
from ..scene.heightmap_terrain import add_heightmap_terrain, current_scale, replace_heightmap
from ..scene.properties import declare
from ..scene.properties.source_settings import (
    SourceSettings,
)
from ..scene.roots import active_root
from ..scene.units import metres_per_unit
from ..scene.viewing.framing import frame_terrain
from .base import KarstOperator
from .read_settings import ReadSettings

_SCALE = [field.name for field in fields(Scale)]
# A dropped zip is an extension, a text a script and a photo a reference, so Blender keeps those.
_NOT_DROPPED = (".txt", ".csv", ".jpg", ".jpeg", ".webp")


class _ChosenFiles:
    """The properties that the file browser, a drop or a script fills in."""

    filepath = declare.text(
        "File Path", "The heightmap file", subtype="FILE_PATH", once=True, hidden=True
    )
    directory = declare.text(
        "Folder", "The folder of the tiles", subtype="DIR_PATH", once=True, hidden=True
    )
    files = declare.items(
        bpy.types.OperatorFileListElement,
        "Files",
        "The tiles to join into one terrain, in place of File Path",
        once=True,
        hidden=True,
    )
    replace = declare.switch(
        "Replace",
        "Change the active terrain's ground and keep its edits, and add no terrain",
        once=True,
        hidden=True,
    )

    def chosen_paths(self) -> list[Path]:
        paths = [absolute_path(self.directory) / file.name for file in self.files if file.name]
        return paths or ([absolute_path(self.filepath)] if self.filepath else [])


class KARST_OT_import_heightmap(_ChosenFiles, ReadSettings, KarstOperator):
    """Make a terrain from a heightmap image, a DEM, a set of tiles or a zip of those"""

    bl_label = "Import Heightmap"
    bl_options = {"REGISTER", "UNDO"}

    size = declare.like(SourceSettings.size, once=True)
    height_min = declare.like(SourceSettings.height_min, once=True)
    height_max = declare.like(SourceSettings.height_max, once=True)
    voxel_size = declare.like(SourceSettings.voxel_size, once=True)
    detail = declare.like(SourceSettings.detail, once=True)
    all_tiles = declare.switch(
        "All Tiles",
        "Join the file with the other tiles of its set that are in the same folder",
        once=True,
    )
    suggested = declare.text(
        "Suggested",
        "The values that were filled in for the user, which still count as left out",
        once=True,
        hidden=True,
    )

    _read: tuple[tuple[list[Path], ReadOptions], Heightmap] | None = None
    _other_tiles: list[Path] | None = None
    _warnings: tuple[str, ...] = ()
    _facts, _problem, _has_elevations = "", "", False

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        manager: Any = context.window_manager
        if not self.chosen_paths():
            operators: Any = bpy.ops
            operators.karst.choose_heightmap("INVOKE_DEFAULT", replace=self.replace)
            return {"CANCELLED"}
        self.check(context)
        return set(manager.invoke_props_dialog(self, width=360, confirm_text="Import"))

    def check(self, context: bpy.types.Context) -> bool:
        """Update the dialog's facts and suggestions. Blender calls this after each change."""
        try:
            self._fit(context)
        except KarstError as error:
            self._problem = f"{error}."
        return True

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        paths = self._paths()
        box = layout.box().column(align=True)
        box.label(text=name_of(paths), icon="ERROR" if self._problem else "IMAGE_DATA")
        for line in textwrap.wrap(self._problem or self._facts, 50):
            box.label(text=line)
        for text in () if self._problem else self._warnings:
            warning = layout.box().column(align=True)
            warning.alert = True
            for line in textwrap.wrap(f"{text}.", 50):
                warning.label(text=line)
        if others := len(self._offered_tiles()):
            offer = layout.box()
            offer.use_property_split = False
            tiles = "tile" if others == 1 else f"{others:,} tiles"
            offer.prop(self, "all_tiles", text=f"Join the other {tiles} of this set")
        column = layout.column()
        for name in (*_SCALE, "detail"):
            column.prop(self, name)
        self.draw_read_settings(layout.column(), paths[0], self._has_elevations)

    def run(self, context: bpy.types.Context) -> None:
        try:
            heightmap, fitted = self._fit(context)
        finally:
            self._read = None  # Blender keeps an operator long after it has run
        detail = self.detail if self.given("detail") else None
        name = name_of(self._paths())
        if self.replace:
            replace_heightmap(active_root(context), heightmap, fitted, name, detail)
        else:
            frame_terrain(context, add_heightmap_terrain(context, heightmap, fitted, name, detail))
        self.report({"INFO"}, f"{name}: {self._facts}")
        for warning in self._warnings:
            self.report({"WARNING"}, f"{name}: {warning}")

    def _paths(self) -> list[Path]:
        return self.chosen_paths() + (self._offered_tiles() if self.all_tiles else [])

    def _offered_tiles(self) -> list[Path]:
        """Return the rest of the set, if one file was chosen. The folder is searched only once."""
        if self._other_tiles is None:
            chosen = self.chosen_paths()
            self._other_tiles = other_tiles(chosen[0]) if len(chosen) == 1 else []
        return self._other_tiles

    def _fit(self, context: bpy.types.Context) -> tuple[Heightmap, Fit]:
        """Read the file if need be, and fill in each value that the user has left alone."""
        paths, unit = self._paths(), metres_per_unit(context.scene)
        if not paths:
            raise KarstError("Choose a heightmap file")
        suggested = json.loads(self.suggested or "{}")
        given = {
            name: getattr(self, name)
            for name in _SCALE
            if self.given(name) and getattr(self, name) != suggested.get(name)
        }
        current = current_scale(active_root(context)) if self.replace else None
        options = self.read_options("size" in given and ".hgt" in paths[0].name.lower())
        if not self._read or self._read[0] != (paths, options):
            self._read = (paths, options), read_heightmap(paths, options)
        heightmap = self._read[1]
        fitted = fit(heightmap, Scale(**given).times(unit), current)
        lengths = asdict(fitted.scale.times(1 / unit))
        left_out = {name: v for name, v in lengths.items() if name not in given}
        for name, value in left_out.items():
            setattr(self, name, value)
        self.suggested = json.dumps({name: getattr(self, name) for name in left_out})
        Lattice.of_size(fitted.image.size_x, fitted.image.size_y, fitted.voxel_size)
        self._facts, self._problem = ", ".join(describe(heightmap, fitted)), ""
        self._has_elevations, self._warnings = heightmap.elevations is not None, heightmap.warnings
        return heightmap, fitted


class KARST_OT_choose_heightmap(_ChosenFiles, KarstOperator):
    """Choose a heightmap image, a DEM, a set of tiles or a zip of those"""

    bl_label = "Choose Heightmap"
    bl_options = {"INTERNAL"}

    filter_glob = declare.text(
        "Filter",
        "The files that the browser lists",
        default=";".join(f"*{suffix}" for suffix in (*SUFFIXES, ".zip")),
        hidden=True,
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        return self.browse(context)

    def run(self, context: bpy.types.Context) -> None:
        paths = self.chosen_paths()
        if not (paths and paths[0].is_file()):
            raise KarstError("Choose a heightmap file")
        operators: Any = bpy.ops
        operators.karst.import_heightmap(
            "INVOKE_DEFAULT",
            True,
            filepath=str(paths[0]),
            directory=self.directory,
            files=[{"name": file.name} for file in self.files],
            replace=self.replace,
        )


class KARST_FH_heightmap(bpy.types.FileHandler):
    bl_label = "Karst Heightmap"
    bl_import_operator = "karst.import_heightmap"
    bl_file_extensions = ";".join(suffix for suffix in SUFFIXES if suffix not in _NOT_DROPPED)

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return bool(context.area and context.area.type == "VIEW_3D")


def _import_menu(menu: Any, context: bpy.types.Context) -> None:
    menu.layout.operator(
        "karst.choose_heightmap", text="Heightmap as Karst Terrain (.png/.tif/...)"
    )


menus = (("TOPBAR_MT_file_import", _import_menu),)
