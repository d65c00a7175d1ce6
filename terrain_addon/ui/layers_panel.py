"""The list of edit layers, with the newest on top."""

from typing import Any

import bpy

from ..core.debug.schemes import LAYER_COLOURS
from ..core.edits.channels import HEIGHTS
from ..scene.layers.entries import (
    active_entry,
    entry_with,
    index_of,
    link_with,
    members_of,
    unused_name,
)
from ..scene.layers.entry_picking import activate
from ..scene.layers.linking import link_to
from ..scene.layers.relief_recipes import RELIEF_ICONS
from ..scene.layers.tracking import problem_of
from ..scene.layers.watch import watch_of
from ..scene.links.kinds import KINDS
from ..scene.properties import declare
from ..scene.roots import find_root, settings_of
from ..scene.runtime.changes import changing
from ..scene.runtime.terrain import loaded_terrain
from .panel_base import alert, draw_properties, section


def _active_row(manager: bpy.types.WindowManager) -> int:
    root = find_root(bpy.context)
    entry = root and active_entry(root)
    return index_of(root, entry.key) if root and entry else 0


def _choose_row(manager: bpy.types.WindowManager, row: int) -> None:
    """A click selects the layer's object too, which a script that sets the index would not want."""
    root = find_root(bpy.context)
    if root and 0 <= row < len(entries := settings_of(root).edit_layers):
        activate(bpy.context, root, entries[row].object, entries[row].key)


class KARST_UL_edit_layers(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, entry: Any, icon: Any, owner: Any, name: Any
    ) -> None:
        root, row = data.id_data, layout.row(align=True)
        if entry.group:
            row.separator(factor=1.5)
        if entry.kind == "GROUP":
            arrow = "DOWNARROW_HLT" if entry.is_open else "RIGHTARROW"
            row.prop(entry, "is_open", text="", emboss=False, icon=arrow)
        label = row.row(align=True)
        label.active = not entry.mute
        label.prop(entry, "name", text="", emboss=False, icon=_icon_of(root, entry))
        for switch, on, off in _SWITCHES:
            row.prop(
                entry, switch, text="", emboss=False, icon=on if getattr(entry, switch) else off
            )

    def filter_items(self, context: Any, data: Any, name: Any) -> Any:
        entries, text = data.edit_layers, self.filter_name.lower()
        closed = {entry.key for entry in entries if not entry.is_open}
        deleted = watch_of(data.id_data).deleted
        shown = [
            entry.key not in deleted
            and (text in entry.name.lower() if text else entry.group not in closed)
            for entry in entries
        ]
        return [self.bitflag_filter_item * flag for flag in shown], list(range(len(shown)))[::-1]


_SWITCHES = (
    ("solo", "SOLO_ON", "SOLO_OFF"),
    ("lock", "LOCKED", "UNLOCKED"),
    ("mute", "HIDE_ON", "HIDE_OFF"),
)


def _icon_of(root: bpy.types.Object, entry: Any) -> str:
    if problem_of(root, entry):
        return "ERROR"
    if entry.kind == "GROUP":
        return "FILE_FOLDER"
    if _is_coloured(None):
        return f"COLLECTION_COLOR_0{entry.color % len(LAYER_COLOURS) + 1}"
    link = entry.kind == "SHAPE" and link_with(root, entry.key)
    return KINDS[link.kind].icon if link else RELIEF_ICONS.get(entry.kind, "BRUSH_DATA")


class KARST_MT_edit_layers(bpy.types.Menu):
    bl_label = "Edit Layer"
    bl_description = "Duplicate, merge and group layers, or make one of a box of work"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        root = find_root(context)
        assert root
        if entry := active_entry(root):
            layout.operator("karst.duplicate_edit_layer", text="Duplicate", icon="DUPLICATE")
            text = "Merge Group" if entry.kind == "GROUP" else "Merge Down"
            layout.operator("karst.merge_edit_layer", text=text, icon="TRIA_DOWN_BAR")
            layout.separator()
            groups = {"New Group": unused_name(root, "Group")}
            for each in settings_of(root).edit_layers:
                if each.kind == "GROUP" and each.key != entry.group:
                    groups[f"Move to {each.name}"] = each.name
            for text, name in ({**groups, "Leave Group": ""} if entry.group else groups).items():
                layout.operator(
                    "karst.group_edit_layer", text=text, icon="FILE_FOLDER"
                ).group = name
            layout.separator()
        layout.operator("karst.copy_to_layer", icon="COPYDOWN")
        cut = layout.operator("karst.copy_to_layer", text="Cut Box to Layer", icon="MOD_BOOLEAN")
        cut.cut, cut.name = True, "Cut"
        layout.separator()
        layout.prop(context.window_manager, "karst_color_by_layer")


def draw_layers(context: Any, layout: Any, root: bpy.types.Object) -> None:
    """Draw the list, its buttons and the settings of the layer at hand."""
    settings, entry, manager = settings_of(root), active_entry(root), context.window_manager
    layout.template_list(
        "KARST_UL_edit_layers",
        "",
        settings,
        "edit_layers",
        manager,
        "karst_layer",
        rows=3,
        maxrows=3,
    )
    buttons = layout.row(align=True)
    buttons.operator("karst.add_edit_layer", text="", icon="ADD")
    if entry:
        buttons.operator("karst.remove_edit_layer", text="", icon="REMOVE")
        size = len(members_of(root, entry))
        lowest = manager.karst_layer - size + 1
        for step, icon in ((1, "TRIA_UP"), (-1, "TRIA_DOWN")):
            button = buttons.row(align=True)
            button.enabled = 0 <= lowest + step <= len(settings.edit_layers) - size
            button.operator("karst.move_edit_layer", text="", icon=icon).index = lowest + step
        buttons.operator("karst.pick_edit_layer", text="", icon="EYEDROPPER")
    buttons.menu(KARST_MT_edit_layers.__name__, text="More")
    if entry:
        _draw_entry(context, layout, root, entry)


def _draw_entry(context: Any, layout: Any, root: bpy.types.Object, entry: Any) -> None:
    """Draw the highlighted entry's settings, and a way to those of a shape selected in the view."""
    active, link = context.view_layer.objects.active, link_with(root, entry.key)
    if (selected := link_to(root, active)) and selected != link and entry_with(root, selected.key):
        text = f"Show {active.name} Settings"
        button = layout.operator("wm.context_set_int", text=text, icon=KINDS[selected.kind].icon)
        button.data_path, button.value = "window_manager.karst_layer", index_of(root, selected.key)
    draw_problem(context, layout, root, entry)
    is_shape = link and link.object and link.key not in watch_of(root).deleted
    has_strength = entry.kind in RELIEF_ICONS or _has_heights(root, entry.key)
    body = (is_shape or has_strength) and section(layout, "layer", f"{entry.name} Settings")
    if not body:
        return
    column = body.column()
    column.enabled = not entry.lock
    column.use_property_split, column.use_property_decorate = True, False
    if has_strength:
        column.prop(entry, "strength")
    if link and is_shape:
        draw_properties(column, link, *KINDS[link.kind].shown(link))
        column.operator("karst.apply_shape", icon="CHECKMARK").object = link.object.name


def _has_heights(root: bpy.types.Object, key: str) -> bool:
    terrain = loaded_terrain(root)
    layers = terrain.field.edits.layers.values() if terrain else ()
    return any(each.info.entry == key and any(map(each.own.get, HEIGHTS)) for each in layers)


def draw_problem(context: Any, layout: Any, root: bpy.types.Object, entry: Any) -> None:
    if problem := problem_of(root, entry):
        alert(context, layout, f"{problem}.")


def _is_coloured(manager: bpy.types.WindowManager | None) -> bool:
    root = find_root(bpy.context)
    return bool(root and settings_of(root).debug_colors and settings_of(root).color_by == "LAYER")


def _colour(manager: bpy.types.WindowManager, is_on: bool) -> None:
    if root := find_root(bpy.context):
        with changing(root) as settings:
            settings.debug_colors, settings.color_by = is_on, "LAYER" if is_on else "MODE"


attached = {
    "WindowManager.karst_layer": declare.integer(
        "Layer", "Work in this layer, and select its object", get=_active_row, set=_choose_row
    ),
    "WindowManager.karst_color_by_layer": declare.switch(
        "Color by Layer",
        "Give the ground the color of the layer that made it",
        get=_is_coloured,
        set=_colour,
    ),
}
