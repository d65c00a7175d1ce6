"""What the panels of the Karst tab share."""

import textwrap
from typing import Any

import bpy

from ..scene.properties.session import session_of
from ..scene.roots import find_root, is_read_only


class KarstPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Karst"


class TerrainPanel(KarstPanel):
    """This panel shows in its `stages`, while there is a terrain. Subclasses define `draw_for`."""

    stages: tuple[str, ...] = ("LAND",)
    needs_editable = True

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return session_of(context).stage in cls.stages and find_root(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        layout, root = self.layout, find_root(context)
        assert layout and root
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.enabled = not (self.needs_editable and is_read_only(root))
        self.draw_for(context, layout, root)

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        raise NotImplementedError


def section(layout: Any, key: str, title: str) -> Any:
    """Draw a header that folds, and return the layout under it, or None while it is folded."""
    header, body = layout.panel(f"karst_{key}", default_closed=True)
    header.label(text=title)
    return body


def paragraph(context: bpy.types.Context, layout: Any, text: str) -> None:
    """Draw text that wraps to the sidebar's width."""
    assert context.region and context.preferences
    width = context.region.width / (context.preferences.system.ui_scale or 1)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(16, int((width - 70) / 6.2))):
        column.label(text=line)


def alert(context: bpy.types.Context, layout: Any, text: str) -> None:
    """Draw a paragraph in red."""
    column = layout.column()
    column.alert = True
    paragraph(context, column, text)


def draw_properties(layout: Any, owner: Any, *names: str) -> None:
    for name in names:
        layout.prop(owner, name)
