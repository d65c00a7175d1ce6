"""Add Terrain, for plain ground, and Add Scene, for a finished landscape from a recipe."""

from contextlib import closing
from typing import Any

import bpy

from ..core.steps import Steps
from ..scene.create import new_terrain
from ..scene.properties import declare
from ..scene.properties.source_settings import (
    SOURCES,
    SourceSettings,
)
from ..scene.roots import active_root
from ..scene.starting.ready_scenes import READY_SCENES
from ..scene.starting.scene_building import finish_scene, refine_scene, show_scene, start_scene
from ..scene.viewing.framing import frame_terrain
from .base import KarstOperator
from .progress import LongOperator

GROUND_SETTINGS = "source", "size", "voxel_size", "seed", "preset"


class GroundOptions:
    source = declare.choice("Source", "Where the ground's heights come from", items=SOURCES[:2])
    size = SourceSettings.size
    voxel_size = SourceSettings.voxel_size
    seed = SourceSettings.seed
    preset = SourceSettings.preset


class KARST_OT_add_terrain(GroundOptions, KarstOperator):
    """Add plain ground at the 3D cursor"""

    bl_label = "Add Terrain"
    bl_options = {"REGISTER", "UNDO"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        result = self.execute(context)
        if "FINISHED" in result:  # or the eye would often be under the new ground
            frame_terrain(context, active_root(context))
        return result

    def run(self, context: bpy.types.Context) -> None:
        # A script gets finished meshes. A click gets ground at once, which its view refines.
        is_clicked = self.options.is_invoke or self.options.is_repeat
        has_view = bool(context.region_data) and not bpy.app.background
        with new_terrain(context, rough=is_clicked and has_view) as settings:
            for name in GROUND_SETTINGS:
                setattr(settings, name, getattr(self, name))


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

    def steps(self, context: Any) -> Steps:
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
