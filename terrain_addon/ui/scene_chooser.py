"""The dialog of Add Terrain, which offers the ready scenes and plain ground by their pictures."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews

from ..operators.add_terrain import GROUND_SETTINGS, SCENE_ITEMS, GroundOptions, KARST_OT_add_scene
from ..operators.base import KarstOperator
from ..scene.properties import declare
from ..scene.starting.daylight import is_unlit

THUMBNAILS = Path(__file__).parent / "thumbnails"
CHOICES = [*SCENE_ITEMS, ("PLAIN", "Plain Ground", "Bare hills, mountains or a flat to build on")]

_WIDTH, _PICTURE_SCALE = 800, 7.5  # the dialog in pixels, and a picture in rows
_pictures: Any = None


class KARST_OT_choose_scene(GroundOptions, KarstOperator):
    """Add a terrain at the 3D cursor: a finished landscape, or plain ground"""

    bl_label = "Add Terrain"
    bl_options = {"INTERNAL"}  # the operator that it calls makes the undo step

    scene = declare.choice("Scene", "What to start from", items=CHOICES)
    light = KARST_OT_add_scene.light

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        self.scale_lengths()
        self.light = is_unlit(context.scene)
        manager = context.window_manager
        return manager.invoke_props_dialog(self, width=_WIDTH, confirm_text="Add")  # type: ignore[no-any-return]

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        row = layout.grid_flow(columns=len(CHOICES), even_columns=True)
        for key, _, _ in CHOICES:
            column = row.column(align=True)
            column.template_icon(_picture_of(key), scale=_PICTURE_SCALE)
            button = column.row()
            button.scale_y = 1.4
            button.prop_enum(self, "scene", key)
        layout.label(text=next(text for key, _, text in CHOICES if key == self.scene))
        # Both kinds of option take one row, so that the dialog keeps its size under the mouse.
        options = layout.row()
        if self.scene != "PLAIN":
            options.prop(self, "light")
            return
        options.prop(self, "source", text="")
        landscape = options.row()
        landscape.active = self.source == "NOISE"
        landscape.prop(self, "preset", text="")
        landscape.prop(self, "seed")
        options.prop(self, "size")
        options.prop(self, "voxel_size")

    def execute(self, context: Any) -> set[Any]:
        operators: Any = bpy.ops
        try:
            if self.scene == "PLAIN":
                ground = {name: getattr(self, name) for name in GROUND_SETTINGS}
                operators.karst.add_terrain("INVOKE_DEFAULT", True, **ground)
            else:
                operators.karst.add_scene(
                    "INVOKE_DEFAULT", True, scene=self.scene, light=self.light
                )
        except RuntimeError as error:  # how an operator refuses
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
            return {"CANCELLED"}
        return {"FINISHED"}


def _picture_of(key: str) -> int:
    if key not in _pictures:
        _pictures.load(key, str(THUMBNAILS / f"{key.lower()}.jpg"), "IMAGE")
    return int(_pictures[key].icon_id)


def _add_menu(menu: Any, context: bpy.types.Context) -> None:
    column = menu.layout.column()
    column.operator_context = "INVOKE_DEFAULT"  # the Add menu would skip the dialog
    column.operator("karst.choose_scene", text="Karst Terrain...", icon="RNDCURVE")


def register(undo: ExitStack) -> None:
    global _pictures
    _pictures = bpy.utils.previews.new()
    undo.callback(bpy.utils.previews.remove, _pictures)


menus = (("VIEW3D_MT_add", _add_menu),)
