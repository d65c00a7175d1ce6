"""A toolbar tool for each brush, with its keys and their hints."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy

from ..core.sculpt.brushes import BRUSHES
from ..operators.brush_keys import BLENDER_KEYS, INDUSTRY_KEYS, brush_keys
from ..scene.brush_settings import TOOL_PREFIX, active_brush
from ..scene.runtime import live_stroke
from ..scene.state import state
from .brush_cursor import draw_cursor
from .brush_panel import draw_tool_settings

_GROUPS = (
    ("DIG", "ADD"),
    ("SMOOTH", "FLATTEN", "ROUGHEN", "GROW", "ERODE"),
    ("RAISE", "LOWER", "LEVEL", "SOFTEN", "WASH", "RAMP"),
    ("CLIFF", "FORMATIONS"),
    ("PAINT",),
    ("SCATTER",),
    ("RESTORE",),
)
_ICONS = Path(__file__).parent / "icons"
_STEP = 1.15


def _key(operator: str, key: str, held: dict[str, bool], **properties: Any) -> tuple[Any, ...]:
    return operator, {"type": key, "value": "PRESS", **held}, {"properties": [*properties.items()]}


def _tool(name: str) -> type:
    keymap = (
        *(
            _key("karst.sculpt", "LEFTMOUSE", held, brush=name)
            for held in ({}, {"ctrl": True}, {"shift": True})
        ),
        *(
            item
            for keys in (BLENDER_KEYS, INDUSTRY_KEYS)
            for item in (
                _key("karst.adjust_brush", keys.size, {}, setting="radius"),
                _key("karst.adjust_brush", keys.size, {"shift": True}, setting="strength"),
                _key("karst.section", keys.section, {}, kind="MOUSE"),
            )
        ),
        _key("karst.adjust_brush", "LEFT_BRACKET", {"repeat": True}, factor=1 / _STEP),
        _key("karst.adjust_brush", "RIGHT_BRACKET", {"repeat": True}, factor=_STEP),
        _key("karst.move_section", "PAGE_UP", {"repeat": True}, share=0.25),
        _key("karst.move_section", "PAGE_DOWN", {"repeat": True}, share=-0.25),
    )
    members = {
        "bl_space_type": "VIEW_3D",
        "bl_context_mode": "OBJECT",
        "bl_idname": TOOL_PREFIX + name.lower(),
        "bl_label": f"{BRUSHES[name].label} Terrain",
        "bl_description": BRUSHES[name].description,
        "bl_icon": str(_ICONS / name.lower()),
        "bl_cursor": "PAINT_CROSS",
        "bl_keymap": keymap,
        "draw_settings": staticmethod(
            lambda context, layout, _: draw_tool_settings(context, layout, name)
        ),
        "draw_cursor": staticmethod(draw_cursor),
    }
    return type(f"Karst{name.title()}Tool", (bpy.types.WorkSpaceTool,), members)


def _draw_hints(header: Any, context: bpy.types.Context) -> None:
    name = active_brush(context)
    if not name or live_stroke.current() or state.pinned_cursor:
        return
    brush = BRUSHES[name]
    opposite = BRUSHES[brush.opposite].label if brush.opposite else ""
    hints = (
        (
            "EVENT_CTRL",
            {"PAINT": "Erase", "SCATTER": "Remove", "ROUGHEN": "Invert"}.get(name, opposite),
        ),
        ("EVENT_SHIFT", brush.smoother and BRUSHES[brush.smoother].label),
        (f"EVENT_{brush_keys(context).size}", "Radius"),
        (f"EVENT_{brush_keys(context).section}", "Section"),
    )
    for icon, text in hints:
        if text:
            header.layout.label(text=f"  {text}" if icon == "EVENT_CTRL" else text, icon=icon)


def register(undo: ExitStack) -> None:
    for group in _GROUPS:
        for index, name in enumerate(group):
            tool: Any = _tool(name)
            after = {TOOL_PREFIX + group[index - 1].lower()} if index else None
            is_first, starts_group = name == _GROUPS[0][0], not index and len(group) > 1
            bpy.utils.register_tool(tool, after=after, separator=is_first, group=starts_group)
            undo.callback(_remove_tool, tool)
    undo.callback(_put_down)
    bpy.types.STATUSBAR_HT_header.prepend(_draw_hints)
    undo.callback(bpy.types.STATUSBAR_HT_header.remove, _draw_hints)


def _remove_tool(tool: Any) -> None:
    manager: Any = bpy.context.window_manager
    name, user = tool._bl_tool.keymap[0], manager.keyconfigs.user
    bpy.utils.unregister_tool(tool)
    # Blender removes the keymap that it made, but not its working copy.
    if user and isinstance(name, str) and name in user.keymaps:
        user.keymaps.remove(user.keymaps[name])


def _put_down() -> None:
    """Choose another tool, or Blender would go on drawing the brush's cursor."""
    manager = bpy.context.window_manager
    for window in manager.windows if manager and not bpy.app.background else ():
        with bpy.context.temp_override(window=window):
            if active_brush(bpy.context):
                bpy.ops.wm.tool_set_by_id(name="builtin.select_box", space_type="VIEW_3D")
