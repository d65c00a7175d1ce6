"""Add Scene: a terrain with erosion, materials, water and scatter, from a recipe."""

from collections.abc import Generator
from contextlib import closing
from typing import Any

import bpy

from ..scene.properties import declare
from ..scene.starting.ready_scenes import READY_SCENES
from ..scene.starting.scene_building import finish_scene, refine_scene, show_scene, start_scene
from .progress import LongOperator

SCENE_ITEMS = [(key, scene.label, scene.description) for key, scene in READY_SCENES.items()]


class KARST_OT_add_scene(LongOperator):
    """Add a finished landscape at the 3D cursor, made of layers that can all be changed"""

    bl_label = "Add Terrain Scene"
    bl_options = {"UNDO"}

    scene = declare.choice("Scene", "The landscape to make", items=SCENE_ITEMS)
    light = declare.switch(
        "Sun, Sky and Camera",
        "Add a sun, and make a new world and a new camera the active ones. "
        "Your own stay in the file",
        once=True,
    )

    _moves_view = False
    _step_name = ""

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        self._moves_view = True
        return self.begin(context)

    def steps(self, context: Any) -> Generator[float, None, None]:
        recipe = READY_SCENES[self.scene]
        root = start_scene(context, recipe, light=self.light)
        if self._moves_view:
            show_scene(context, root, recipe, light=self.light)
        with closing(finish_scene(root, recipe)) as steps:
            for self._step_name, share in steps:
                yield share
        if not self._moves_view:  # a view refines the chunks by itself, between events
            refine_scene(root, recipe)

    def modal(self, context: Any, event: bpy.types.Event) -> set[Any]:
        # What was made before Esc stays, so it needs its undo step too.
        result = super().modal(context, event)
        return {"FINISHED"} if result == {"CANCELLED"} else result

    def status(self, share: float) -> str:
        return f"{READY_SCENES[self.scene].label}, {self._step_name}: {share:.0%}"

    def report_escape(self) -> None:
        self.report({"INFO"}, f"Stopped before {self._step_name}. Undo removes the terrain")
