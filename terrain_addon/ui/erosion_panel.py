"""Erosion layers and height stamps: adding them, and the settings of the one at hand."""

from typing import Any

import bpy

from ..scene.layers.entries import active_entry
from ..scene.layers.relief_recipes import RELIEF_ICONS
from ..scene.layers.tracking import problem_of
from ..scene.layers.watch import watch_of
from ..scene.properties.relief_settings import EROSION_SLIDERS
from ..scene.roots import settings_of
from ..scene.runtime.terrain import loaded_terrain
from .panel_base import TerrainPanel, alert, draw_properties


class KARST_PT_erosion(TerrainPanel):
    bl_label = "Erosion and Height Stamps"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, context: Any, layout: Any, root: bpy.types.Object) -> None:
        column = layout.column(align=True)
        icon = RELIEF_ICONS["EROSION"]
        column.operator("karst.erode_landscape", text="Erode Landscape", icon=icon)
        column.operator("karst.erode_landscape", text="Erode Region", icon=icon).area = "REGION"
        column.operator("karst.add_height_stamp", icon=RELIEF_ICONS["HEIGHT_STAMP"])
        entry = _entry_at_hand(root)
        if not entry:
            return
        row = layout.row()
        row.label(text=entry.name, icon=RELIEF_ICONS[entry.kind])
        row.prop(entry, "mute", text="", emboss=False, icon="HIDE_ON" if entry.mute else "HIDE_OFF")
        _draw_state(layout, root, entry)
        column = layout.column()
        column.enabled = not entry.lock
        column.prop(entry, "strength")
        if entry.kind == "EROSION":
            _draw_erosion_settings(column, entry.erosion)
        else:
            column.prop(entry.patch, "mode")
        if entry.kind != "EROSION" or entry.erosion.use_region:
            column.prop(entry.patch, "outline")
            column.prop(entry.patch, "edge")


def _entry_at_hand(root: bpy.types.Object) -> Any:
    """Return the relief whose handle is active, else the active one, else the highest."""
    layer = bpy.context.view_layer
    entries = [e for e in reversed(settings_of(root).edit_layers) if e.kind in RELIEF_ICONS]
    selected = [e for e in entries if layer and e.object and e.object == layer.objects.active]
    return next(iter(selected or [e for e in entries if e == active_entry(root)] or entries), None)


def _draw_state(layout: Any, root: bpy.types.Object, entry: Any) -> None:
    terrain = loaded_terrain(root)
    infos = [i for i in terrain.field.edits.infos if i.entry == entry.key] if terrain else []
    if problem := problem_of(root, entry):
        alert(bpy.context, layout, f"{problem}.")
    elif job := watch_of(root).job:
        layout.progress(factor=job.progress, text=f"Updating: {job.progress:.0%}")
    elif any(info.relief and info.relief.is_preview and not info.muted for info in infos):
        layout.operator("karst.finish_erosion", text="Finish the Preview", icon="PLAY")


def _draw_erosion_settings(layout: Any, erosion: Any) -> None:
    layout.prop(erosion, "preset")
    layout.prop(erosion, "seed")
    draw_properties(layout.column(align=True), erosion, *EROSION_SLIDERS)
    layout.prop(erosion, "resolution")
    layout.prop(erosion, "use_sea")
    if erosion.use_sea:
        layout.prop(erosion, "sea_level")
    layout.prop(erosion, "use_region")
