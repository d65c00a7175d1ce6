"""Changing the brush's radius or strength from the keyboard.

Blender's `wm.radial_control` does not serve: it takes a pixel for a unit of length, and draws a
flat disc in place of the cursor that shows the brush's true size on the rock.
"""

from contextlib import ExitStack
from typing import Any

import bpy

from ..core.lengths import metres
from ..core.sculpt.brushes import BRUSHES
from ..scene.brush_settings import active_brush, tool_settings
from ..scene.notices import set_status
from ..scene.properties import declare
from ..scene.roots import find_root, settings_of
from ..scene.state import state
from ..scene.transforms import world_matrix
from .brush_keys import is_for_other_keymap

_DOUBLING = 150  # pixels of mouse travel that double the radius
_FULL = 400  # pixels from no strength to full


class KARST_OT_adjust_brush(bpy.types.Operator):
    """Set the brush's radius or strength by moving the mouse sideways"""

    bl_label = "Adjust Brush"
    bl_options = {"INTERNAL"}

    setting = declare.choice(
        "Setting",
        "What to change",
        items=[("radius", "Radius", "The brush's size"), ("strength", "Strength", "Its effect")],
        once=True,
    )
    factor = declare.number(
        "Factor",
        "Multiply the setting by this at once. Zero follows the mouse instead",
        min=0,
        once=True,
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_brush(context) is not None

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        if is_for_other_keymap(context, event):
            return {"PASS_THROUGH"}
        self._brush = active_brush(context) or "DIG"
        self._before = self._value = getattr(tool_settings(context, self._brush), self.setting)
        if self.factor:
            self._set(context, self._before * self.factor)
            return {"FINISHED"}
        self._x = event.mouse_x
        state.pinned_cursor = event.mouse_x, event.mouse_y
        self._describe(context)
        assert context.window_manager
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        if event.type == "MOUSEMOVE":
            fine = event.shift and self.setting == "radius"
            travel, self._x = (event.mouse_x - self._x) / (8 if fine else 1), event.mouse_x
            if self.setting == "radius":
                self._set(context, self._value * 2 ** (travel / _DOUBLING))
            else:
                self._set(context, self._value + travel / _FULL)
            self._describe(context)
        elif event.value == "PRESS" and event.type in ("ESC", "RIGHTMOUSE"):
            setattr(tool_settings(context, self._brush), self.setting, self._before)
            self.cancel(context)
            return {"CANCELLED"}
        elif event.value == "PRESS" and event.type in ("LEFTMOUSE", "RET", "NUMPAD_ENTER", "SPACE"):
            self.cancel(context)
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        _unpin()
        if context.area:
            context.area.tag_redraw()

    def _set(self, context: bpy.types.Context, value: float) -> None:
        if self.setting == "radius" and (root := find_root(context)):
            voxel = settings_of(root).voxel_size * world_matrix(root).median_scale
            least, most = BRUSHES[self._brush].radii
            value = min(max(value, least * voxel), most * voxel)
        settings = tool_settings(context, self._brush)
        setattr(settings, self.setting, value)
        self._value = getattr(settings, self.setting)
        if context.area:
            context.area.tag_redraw()

    def _describe(self, context: bpy.types.Context) -> None:
        value = (
            f"Radius {metres(self._value):.3g} m"
            if self.setting == "radius"
            else f"Strength {self._value:.0%}"
        )
        if context.workspace:
            context.workspace.status_text_set(f"{value}    Click: confirm    Esc: cancel")


def _unpin() -> None:
    if state.pinned_cursor:
        state.pinned_cursor = None
        set_status(None)


def register(undo: ExitStack) -> None:
    undo.callback(_unpin)
