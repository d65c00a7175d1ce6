"""The steps of which a ready scene is made. Each does what one of the operators does.

Lengths are in metres, places are relative to the root, and angles are in degrees. A step's
`values` are properties of what it makes, under the names that the manual gives them.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.caves.cave_settings import CaveSettings
from ...core.earthworks.tracing import trace_rivers
from ...core.props.plants import oak, spruce
from ...core.steps import Steps
from ..layers.cave_systems import generate_system
from ..layers.linking import link_objects
from ..layers.reliefs import add_erosion
from ..links.kinds import KINDS, Recipe
from ..links.new_objects import kept_on_success, new_curve, new_marker
from ..material_editing import apply_look
from ..properties.links import KarstLink
from ..properties.relief_settings import KarstErosion
from ..properties.scatter_settings import KarstScatterSet
from ..roots import settings_of
from ..runtime.terrain import terrain_of
from ..scatter_editing.set_list import add_set
from ..scatter_editing.starter import STARTERS, starter_values
from ..shading.layer_list import layer_named

Values = Mapping[str, Any]
Point = tuple[float, float, float]

_BURIED = 6.0  # metres under the ground, where a traced river's curve is not drawn over its water
_LIGHT_MODELS = {"SPRUCES": partial(spruce, light=True), "OAKS": partial(oak, light=True)}


class SceneStep(Protocol):
    @property
    def name(self) -> str:
        """The name of what the step makes, which the status bar shows too."""

    def make(self, root: bpy.types.Object) -> Steps:
        """Yield the share that is done. If it is closed early, it must leave nothing changed."""


def in_units(group: Any, values: Values, unit: float) -> dict[str, Any]:
    """Convert those of a property group's values that are lengths or angles for Blender."""
    factors = {"LENGTH": 1 / unit, "ROTATION": math.pi / 180}
    converted = dict(values)
    for name, value in values.items():
        prop = group.bl_rna.properties[name]
        if prop.type == "FLOAT":
            # Rounded as the property will be, or reading it back would make the layer again.
            scaled = np.multiply(value, factors.get(prop.unit, 1))
            converted[name] = scaled.astype(np.float32).tolist()
    return converted


def set_values(group: Any, values: Values, unit: float) -> None:
    for name, value in in_units(group, values, unit).items():
        setattr(group, name, value)


@dataclass(frozen=True)
class Erode:
    name: str
    values: Values

    def make(self, root: bpy.types.Object) -> Steps:
        settings = settings_of(root)
        given = in_units(KarstErosion, self.values, settings.unit)
        handle = yield from add_erosion(root, given, None)
        settings.edit_layers[settings.active_edit_layer].name = handle.name = self.name


@dataclass(frozen=True)
class ApplyLook:
    """A ready look, with changes to the terrain's own `values` and to some material `layers`."""

    look: str
    values: Values = field(default_factory=dict)
    layers: Mapping[str, Values] = field(default_factory=dict)
    name = "Materials"

    def make(self, root: bpy.types.Object) -> Steps:
        apply_look(root, self.look, self._adjust)
        yield 1.0

    def _adjust(self, settings: Any) -> None:
        set_values(settings, self.values, settings.unit)
        for name, values in self.layers.items():
            layer = layer_named(settings.id_data, name)
            for key, value in values.items():
                owner = layer if key in layer.bl_rna.properties else layer.rules
                set_values(owner, {key: value}, settings.unit)


@dataclass(frozen=True)
class TraceRivers:
    name: str
    count: int
    values: Values

    def make(self, root: bpy.types.Object) -> Steps:
        lines = trace_rivers(terrain_of(root).field, self.count)
        yield 0.0
        down = np.array((0, 0, _BURIED / settings_of(root).unit, 0))
        curve = new_curve(self.name, [line - down for line in lines], through_points=False)
        yield from _link(root, curve, "RIVER", self.values)


@dataclass(frozen=True)
class DrawCurve:
    """A river or a tunnel through `points`, each of which may have a radius as a fourth number."""

    name: str
    kind: str
    points: Sequence[tuple[float, ...]]
    values: Values

    def make(self, root: bpy.types.Object) -> Steps:
        line: Floats = np.array([(*point, 1)[:4] for point in self.points], float)
        line[:, :3] /= settings_of(root).unit
        curve = new_curve(self.name, [line], through_points=True)
        yield from _link(root, curve, self.kind, self.values)
        curve.hide_set(True)  # in a cave it lies in the open, and would be drawn across the view


@dataclass(frozen=True)
class GrowCaves:
    """A cave system, whose entrance is on the ground over `location`."""

    name: str
    location: Point
    length: float
    passage_size: float

    def make(self, root: bpy.types.Object) -> Steps:
        settings = settings_of(root)
        *entrance, length, size = (
            metres / settings.unit for metres in (*self.location, self.length, self.passage_size)
        )
        wanted = CaveSettings(tuple(entrance), length, size=size, levels=1)
        network, _ = yield from generate_system(root, wanted, formations=0.625)
        settings.edit_layers[settings.active_edit_layer].name = network.name = self.name
        network.hide_set(True)


@dataclass(frozen=True)
class Flood:
    """Water that is meant to reach the terrain's rim, up to the height of `location`."""

    name: str
    location: Point

    def make(self, root: bpy.types.Object) -> Steps:
        marker = new_marker(self.name, root, np.divide(self.location, settings_of(root).unit))
        yield from _link(root, marker, "LAKE", {"is_sea": True})


@dataclass(frozen=True)
class Scatter:
    """One kind of the starter set. Its trees are light ones, so that a view can show woods."""

    name: str
    kind: str
    values: Values = field(default_factory=dict)

    def make(self, root: bpy.types.Object) -> Steps:
        starter = STARTERS[self.kind]
        if make := _LIGHT_MODELS.get(self.kind):
            starter = starter._replace(name=f"Light {starter.name}", make=make)
        own = in_units(KarstScatterSet, self.values, settings_of(root).unit)
        add_set(root, self.name, **starter_values(root, starter) | own)
        yield 1.0


def _link(root: bpy.types.Object, obj: bpy.types.Object, kind: str, values: Values) -> Steps:
    """Link a new object that is in the root's space. What `values` leaves out has its default."""
    properties: Any = KarstLink.bl_rna.properties
    defaults = {
        name: math.degrees(value) if properties[name].unit == "ROTATION" else value
        for name, value in KINDS[kind].settings()._asdict().items()
        if name != "root_scale"
    }
    given = in_units(KarstLink, {**defaults, **values}, settings_of(root).unit)
    if "width" in given:
        given["radius"] = given.pop("width") / 2
    with kept_on_success(obj, root):
        yield from link_objects(root, [obj], Recipe(kind, KINDS[kind].settings(**given)))
