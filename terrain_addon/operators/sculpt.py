"""Sculpt: one stroke of a brush, from a script, the redo panel or the mouse."""

import time
from typing import Any

import bpy
import numpy as np

from ..core.errors import KarstError
from ..core.revising.sculpting import Sculpting
from ..core.sculpt.brushes import BRUSHES
from ..core.sculpt.dab import BrushOptions
from ..core.sculpt.stroke import Point
from ..scene.brush_settings import StrokeOptions, options_of
from ..scene.layers.strokes import begin_stroke, keep_stroke, why_idle
from ..scene.properties import declare
from ..scene.roots import active_root
from ..scene.runtime.terrain import Terrain, terrain_of
from ..scene.scatter_editing.set_list import index_of
from ..scene.transforms import world_matrix
from ..scene.units import scale_defaults
from .base import KarstOperator
from .brush_layout import draw_stroke_options
from .mouse_stroke import MouseStroke

_PATIENCE = 0.3  # seconds of work before progress shows


class KarstStrokePoint(bpy.types.PropertyGroup):
    location = declare.vector("Location", "In world space", subtype="TRANSLATION")


class KarstStrokeTouch(bpy.types.PropertyGroup):
    """A touch is kept apart from its point, since a script must give all of an item's values."""

    size = declare.number("Size", "The share of the radius here", default=1, min=0, max=1)
    pressure = declare.number("Pressure", "The share of the strength here", default=1, min=0, max=1)
    is_start = declare.switch("Start", "The brush is lifted on its way here")
    dwell = declare.number("Dwell", "The share of one more soft dab to make here", min=0, max=1)


class KARST_OT_sculpt(StrokeOptions, MouseStroke, KarstOperator):
    """Sweep a brush through the terrain"""

    bl_label = "Sculpt Terrain"
    bl_options = {"REGISTER", "UNDO"}

    brush = declare.choice(
        "Brush",
        "What the stroke does",
        items=[(name, brush.label, brush.description) for name, brush in BRUSHES.items()],
        once=True,
    )
    invert = declare.switch("Invert", "Do the opposite, erase paint, or remove scatter", once=True)
    normal = declare.vector(
        "Normal",
        "Of the plane that Flatten works toward, in world space. Zero means level",
        subtype="XYZ",
        once=True,
    )
    stroke = declare.items(
        KarstStrokePoint, "Stroke", "The path of the brush", once=True, hidden=True
    )
    touches = declare.items(
        KarstStrokeTouch,
        "Touches",
        "How the brush met each point of the stroke. It may be left empty",
        once=True,
        hidden=True,
    )

    def run(self, context: bpy.types.Context) -> None:
        scale_defaults(self.properties)
        terrain = terrain_of(active_root(context))
        with terrain.editing():
            points = self.local_points(terrain, self.stroke, self.touches)
            stroke = begin_stroke(terrain, self.core_options(terrain))
            stroke.extend(points)
            stroke.finish()
            _complete(context, stroke)
            self.keep(terrain, stroke)

    def keep(self, terrain: Terrain, stroke: Sculpting) -> None:
        """Keep a finished stroke in its layer, or say that it changed nothing."""
        if not stroke.has_changed_anything:
            self.report({"WARNING"}, why_idle(terrain, stroke))
        keep_stroke(terrain, stroke)

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for name in ("brush", "radius", "strength"):
            layout.prop(self, name)
        draw_stroke_options(layout, self, self.brush)
        layout.prop(self, "invert")

    def core_options(self, terrain: Terrain) -> BrushOptions:
        if self.brush == "SCATTER":
            index_of(terrain.root, "")  # refuses a terrain without an active set
        normal = BrushOptions.normal
        if any(self.normal):
            normal = tuple(np.array(self.normal) @ np.array(world_matrix(terrain.root))[:3, :3])
        return options_of(self, self.brush, terrain.root, invert=self.invert, normal=normal)

    @staticmethod
    def local_points(terrain: Terrain, items: Any, touches: Any) -> list[Point]:
        locations = terrain.to_local([tuple(item.location) for item in items]).tolist()
        if len(touches) != len(locations):
            if touches:
                raise KarstError("A stroke needs one touch for each point, or none")
            return [Point(location) for location in locations]
        return [
            Point(location, touch.size, touch.pressure, touch.is_start, touch.dwell)
            for location, touch in zip(locations, touches, strict=True)
        ]


def _complete(context: bpy.types.Context, stroke: Sculpting) -> None:
    soon, steps = time.perf_counter() + _PATIENCE, stroke.work()
    if any(time.perf_counter() > soon for _ in steps) and (manager := context.window_manager):
        manager.progress_begin(0, 1)
        try:
            for share in steps:
                manager.progress_update(share)
        finally:
            manager.progress_end()
