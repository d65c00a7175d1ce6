"""Making roads, rivers, lakes and pads."""

from typing import Any

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.earthworks.flooding import flood
from ..core.earthworks.lake import spill_of
from ..core.earthworks.route_finding import find_route
from ..core.earthworks.tracing import trace_rivers
from ..core.errors import KarstError
from ..core.materials.rule import SOIL
from ..core.steps import finished
from ..scene.create import select_only
from ..scene.layers.byproducts import byproducts_of, roads_and_water, spill_message
from ..scene.layers.linking import link_objects, link_to
from ..scene.layers.tracking import catch_up
from ..scene.links.kinds import Recipe, recipe_of
from ..scene.links.networks import root_scale_of
from ..scene.links.new_objects import kept_on_success, new_curve, new_marker
from ..scene.properties import declare
from ..scene.properties.earthwork_settings import EarthworkSettings
from ..scene.roots import active_root
from ..scene.runtime.terrain import terrain_of
from ..scene.shading.layer_list import layer_named, layers_of
from .base import KarstOperator
from .ground_clicks import ClickingOperator
from .ground_tools import middle_of
from .sculpt import KarstStrokePoint
from .shapes import LinkOperator


class _BankOptions:
    bank_angle = EarthworkSettings.bank_angle
    bank_reach = EarthworkSettings.bank_reach
    material = declare.text(
        "Material",
        "The name of the material layer on it. If empty, the rules choose",
        default="Soil",
        search=lambda operator, context, text: [x.name for x in layers_of(active_root(context))],
    )

    def recipe(self: Any, root: bpy.types.Object, obj: Any = None) -> Recipe:
        """Return the settings for a new link."""
        settings = recipe_of(self).settings._replace(
            material_channel=_channel_of(root, self.material), root_scale=root_scale_of(root)
        )
        if "radius" in settings._fields:
            settings = settings._replace(radius=self.width / 2)
        return Recipe(self.kind, settings)


def _channel_of(root: bpy.types.Object, name: str) -> int:
    """Return a material layer's channel. The default name still works once Soil is renamed."""
    if name == "Soil" and all(layer.name != name for layer in layers_of(root)):
        return SOIL
    return int(layer_named(root, name).channel) if name else -1


class _RoadOptions(_BankOptions):
    kind = "ROAD"

    width = declare.length(
        "Width", "The width at a point whose own radius is 1", default=6.0, min=2e-6, soft_max=128.0
    )
    shoulder = EarthworkSettings.shoulder
    camber = EarthworkSettings.camber
    max_grade = EarthworkSettings.max_grade
    tunnel_depth = EarthworkSettings.tunnel_depth
    headroom = EarthworkSettings.headroom
    bridge_height = EarthworkSettings.bridge_height

    def finish(self: Any, obj: Any) -> None:
        """Warn if the road is steeper than its limit anywhere."""
        catch_up()
        root = active_root(bpy.context)
        link = link_to(root, obj)
        course = byproducts_of(root).courses.get(link.key) if link else None
        if course and (line := course.grade_line) and line.is_too_steep.any():
            steepest = f"{line.grades.max():.1%}, and not the {self.max_grade:.1%}"
            self.report({"WARNING"}, f"'{obj.name}' climbs at up to {steepest} of Max Grade")


class _RiverOptions(_BankOptions):
    kind = "RIVER"

    width = declare.like(_RoadOptions.width, default=8.0)
    depth = EarthworkSettings.depth
    tunnel_depth = EarthworkSettings.tunnel_depth


class KARST_OT_road_from_curve(_RoadOptions, LinkOperator):
    """Cut and fill a road along each selected curve. It follows the curve and the ground"""

    bl_label = "Road from Curve"

    follow = EarthworkSettings.follow


class KARST_OT_river_from_curve(_RiverOptions, LinkOperator):
    """Dig a river along each selected curve, from its higher end, and fill it with water"""

    bl_label = "River from Curve"

    def in_order(self, objects: list[Any]) -> list[Any]:
        """Put the longest river lowest in the stack, so that the shorter ones join it."""
        splines = {obj: getattr(obj.data, "splines", ()) for obj in objects}
        return sorted(objects, key=lambda obj: -sum(s.calc_length() for s in splines[obj]))


class KARST_OT_pad_from_object(_BankOptions, LinkOperator):
    """Level the ground under each selected object, at its lowest point, with banks all round"""

    bl_label = "Pad from Object"
    kind = "PAD"

    shoulder = EarthworkSettings.shoulder


def _link_new(context: Any, root: bpy.types.Object, obj: bpy.types.Object, recipe: Recipe) -> None:
    """Link an object that was made in the root's space, and leave it active."""
    with kept_on_success(obj, root):
        finished(link_objects(root, [obj], recipe))
    if context.mode == "OBJECT":
        select_only(context.view_layer, obj)


class _DrawOperator(ClickingOperator):
    prompt = "Click or drag along the ground. Backspace takes a point back, and Enter ends"

    points = declare.items(
        KarstStrokePoint,
        "Points",
        "The places to pass through, in world space",
        once=True,
        hidden=True,
    )

    def has_points(self) -> bool:
        return bool(self.points)

    def take(self, points: list[Floats]) -> None:
        for point in points:
            self.points.add().location = point

    def run(self: Any, context: Any) -> None:
        if len(self.points) < 2:
            raise KarstError("Give two points or more")
        root = active_root(context)
        line = terrain_of(root).to_local([point.location[:] for point in self.points])
        recipe = self.recipe(root)
        obj = new_curve(self.kind.title(), [line], through_points=True)
        _link_new(context, root, obj, recipe)
        self.finish(obj)

    def finish(self, obj: Any) -> None:
        """Do what remains once the curve is linked."""


class KARST_OT_draw_road(_RoadOptions, _DrawOperator):
    """Click or drag on the terrain to lay a road. Its curve can be edited afterward"""

    bl_label = "Draw Road"


class KARST_OT_draw_river(_RiverOptions, _DrawOperator):
    """Click or drag on the terrain to dig a river. Its curve can be edited afterward"""

    bl_label = "Draw River"


class KARST_OT_find_route(_RoadOptions, ClickingOperator):
    """Click two places, and get a road between them that keeps to the grade, with switchbacks"""

    bl_label = "Find Route"
    prompt, clicks = "Click where the road starts, and then where it ends", 2

    start = declare.point("Start", "One end, in world space")
    goal = declare.point("Goal", "The other end, in world space")

    def has_points(self) -> bool:
        return self.given("goal")

    def take(self, points: list[Floats]) -> None:
        self.start, self.goal = points

    def run(self, context: Any) -> None:
        root = active_root(context)
        terrain, recipe = terrain_of(root), self.recipe(root)
        start, goal = terrain.to_local([self.start[:], self.goal[:]])
        controls = finished(
            find_route(terrain.field, start, goal, recipe.settings, roads_and_water(root))
        )
        obj = new_curve("Road", [controls], through_points=False)
        _link_new(context, root, obj, recipe)
        self.finish(obj)


class KARST_OT_trace_rivers(_RiverOptions, KarstOperator):
    """Make rivers where the ground's largest streams would run. They widen on the way down"""

    bl_label = "Trace Rivers"
    bl_options = {"REGISTER", "UNDO"}

    count = declare.integer("Rivers", "How many, with the tributaries", default=5, min=1, max=200)

    def run(self, context: Any) -> None:
        root = active_root(context)
        recipe, lines = self.recipe(root), trace_rivers(terrain_of(root).field, self.count)
        _link_new(context, root, new_curve("Rivers", lines, through_points=False), recipe)


class KARST_OT_add_lake(ClickingOperator):
    """Click on the terrain, in a cave too, to flood all that is connected up to that height"""

    bl_label = "Add Lake"
    prompt, clicks, kind = "Click where the shore is to be", 1, "LAKE"

    location = declare.point(
        "Location", "A point on the water's surface, in world space. If left out, the 3D cursor"
    )
    is_sea = declare.like(EarthworkSettings.is_sea, once=True)

    def has_points(self) -> bool:
        return self.given("location")

    def take(self, points: list[Floats]) -> None:
        self.location = points[0]

    def run(self, context: Any) -> None:
        root = active_root(context)
        terrain = terrain_of(root)
        point = np.array(middle_of(self, context, terrain))
        water = flood(terrain.field, point / terrain.field.lattice.voxel_size)
        marker = new_marker("Sea" if self.is_sea else "Lake", root, point)
        _link_new(context, root, marker, recipe_of(self))
        if not self.is_sea and (spill := spill_of(water)):
            self.report({"WARNING"}, spill_message(root, spill))
