"""The brushes and their settings, in the sidebar and the tool header."""

from typing import Any

import bpy

from ..core.errors import KarstError
from ..core.sculpt.brushes import BRUSHES, Brush
from ..core.sculpt.stroke import tip_for
from ..operators.brush_layout import draw_own_option, draw_stroke_options
from ..scene.brush_settings import TOOL_PREFIX, active_brush, options_of, tool_settings
from ..scene.properties.session import session_of
from ..scene.runtime.terrain import loaded_terrain
from .panel_base import TerrainPanel, paragraph


def draw_tool_settings(context: Any, layout: Any, name: str) -> None:
    settings = tool_settings(context, name)
    _draw_size(layout, settings)
    if context.region.type != "TOOL_HEADER":
        _draw_rest(layout, settings, name)
        return
    layout.prop(settings, "shape", expand=True, icon_only=True)
    draw_own_option(layout, settings, name)
    layout.prop(settings, "lock", text="Lock")
    layout.popover(KARST_PT_brush_options.__name__)


def _draw_size(layout: Any, settings: Any) -> None:
    for name, pen in (("radius", "pressure_size"), ("strength", "pressure_strength")):
        row = layout.row(align=True)
        row.prop(settings, name)
        row.prop(settings, pen, text="", icon="STYLUS_PRESSURE")


def _draw_rest(layout: Any, settings: Any, name: str) -> None:
    if name == "FLATTEN":
        layout.prop(settings, "plane")
    draw_stroke_options(layout, settings, name)
    layout.separator()
    layout.prop(settings, "lock")
    layout.prop(settings, "depth")
    if BRUSHES[name].spread == "SWEEP":
        layout.prop(settings, "bore_speed")
        layout.prop(settings, "stand")


class KARST_PT_brush_options(bpy.types.Panel):
    bl_label = "Options"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        if name := active_brush(context):
            _draw_rest(layout, tool_settings(context, name), name)


class KARST_PT_brushes(TerrainPanel):
    bl_label = "Brushes"
    stages = ("LAND", "CAVES", "DRESS")

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        active, stage = active_brush(context), session_of(context).stage
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        grid.enabled = context.mode == "OBJECT"
        for name, brush in sorted(BRUSHES.items(), key=lambda row: len(row[1].stages)):
            if stage in _stages_of(brush):
                button = grid.operator(
                    "wm.tool_set_by_id", text=brush.label, depress=name == active
                )
                button.name = TOOL_PREFIX + name.lower()
        if not active or stage not in _stages_of(BRUSHES[active]):
            return
        settings, column = tool_settings(context, active), layout.column(align=True)
        column.use_property_split = False
        _draw_size(column, settings)
        row = column.row(align=True)
        if own := BRUSHES[active].own_setting:
            row.prop(settings, own, text=None if own == "grain" else "")
        row.popover(KARST_PT_brush_options.__name__)
        if terrain := loaded_terrain(root):
            try:
                tip_for(terrain.field, options_of(settings, active, root))
            except KarstError as error:
                paragraph(context, layout.box(), f"{error}.")


def _stages_of(brush: Brush) -> set[str]:
    """Name the stages of the work that offer a brush, by what it changes."""
    if brush.writes == ("PAINT",):
        return {"DRESS"}
    return {"LAND" if part == "HEIGHTS" else "CAVES" for part in brush.stages}
