"""Cutting the view open, to work underground from outside."""

from typing import Any

import bpy
import numpy as np

from ..core.sculpt.guide import UP
from ..scene.brush_settings import active_brush, tool_settings
from ..scene.properties import declare
from ..scene.viewing import section_plane as section
from .base import KarstOperator
from .brush_keys import is_for_other_keymap
from .ground_clicks import point_on_ground


class KARST_OT_section(KarstOperator):
    bl_label = "Section"

    kind = declare.choice(
        "Kind",
        "Where the view is cut",
        items=[
            ("TOP", "Top", "Hide all above the height of the view's centre"),
            ("SIDE", "Side", "Hide all between you and the view's centre"),
            ("OFF", "Off", "Show the whole terrain"),
            ("MOUSE", "Mouse", "Cut at the rock under the mouse, or end the cut"),
        ],
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.space_data and context.space_data.type == "VIEW_3D")

    @classmethod
    def description(cls, context: bpy.types.Context | None, properties: Any) -> str:
        return str(properties.bl_rna.properties["kind"].enum_items[properties.kind].description)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        if self.kind == "MOUSE" and is_for_other_keymap(context, event):
            return {"PASS_THROUGH"}
        self._mouse = event.mouse_x, event.mouse_y
        return self.execute(context)

    def run(self, context: Any) -> None:
        view, kind = section.view_of(context), self.kind
        context.area.tag_redraw()
        if kind == "OFF" or (kind == "MOUSE" and section.section_of(view) is not None):
            section.clear(context)
            return
        point, back = np.array(view.view_location), np.array(view.view_matrix)[2, :3]
        if kind == "MOUSE" and hasattr(self, "_mouse") and context.region_data:
            clicked = point_on_ground(context, *self._mouse)
            point = point if clicked is None else clicked
        level = np.hypot(*back[:2])
        if kind == "TOP" or level < (0.8 if kind == "MOUSE" else 1e-3):
            section.cut(context, point, UP)
        else:
            section.cut(context, point, back * (1, 1, 0) / level)


class KARST_OT_move_section(KarstOperator):
    """Move the section by a share of the brush's radius"""

    bl_label = "Move Section"
    bl_options = {"INTERNAL"}

    share = declare.number("Share", "Of the radius; a positive one hides less")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return section.section_of(context.region_data) is not None

    def run(self, context: Any) -> None:
        plane = section.section_of(context.region_data)
        assert plane is not None
        plane[3] += self.share * tool_settings(context, active_brush(context) or "DIG").radius
        section.move(context.region_data, plane)
        context.area.tag_redraw()
