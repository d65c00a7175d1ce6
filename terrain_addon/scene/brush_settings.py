"""A brush's properties. The tools keep theirs on the window manager, where undo leaves them be."""

import math
from functools import cache
from typing import Any

import bpy

from ..core.errors import KarstError
from ..core.materials.rule import LAYER_NAMES
from ..core.sculpt.brushes import BRUSHES
from ..core.sculpt.dab import BrushOptions
from .properties import declare
from .roots import find_root, settings_of
from .shading.layer_list import layers_of
from .transforms import scale_of
from .units import follow_unit_scale

TOOL_PREFIX = "karst.brush_"


def layer_items(owner: Any, context: bpy.types.Context | None) -> list[tuple[str, str, str, int]]:
    """Return enum items for the material layers, named as the active terrain names them."""
    root = find_root(context or bpy.context)
    named = ((layer.channel, layer.name) for layer in layers_of(root)) if root else None
    return _items_for(tuple(named or enumerate(LAYER_NAMES)))


def channel_of(identifier: str) -> int:
    """Return the channel of one of the `layer_items`."""
    channels = {item[0]: item[3] for item in layer_items(None, None)}
    if identifier not in channels:
        raise KarstError("The terrain has no such material layer: choose another")
    return channels[identifier]


@cache  # Blender keeps no copy of the strings
def _items_for(layers: tuple[tuple[int, str], ...]) -> list[tuple[str, str, str, int]]:
    """The first four are GRASS, ROCK, SOIL and SNOW by any name. Others go by name, in capitals."""
    keys = dict(enumerate(name.upper() for name in LAYER_NAMES))
    for channel, name in sorted(layers)[len(keys) :]:
        key = name.upper()
        keys[channel] = key if key and key not in keys.values() else f"LAYER_{channel}"
    return [(keys[c], name or keys[c], f"The layer in channel {c}", c) for c, name in layers]


class StrokeOptions:
    """A tool and the Sculpt operator both have these options, named as in the core.

    Each holds `once`, since a script's call must not inherit from the call before.
    """

    radius = declare.length(
        "Radius",
        "Half the brush's width",
        default=BrushOptions.radius,
        min=0,
        soft_min=0.1,
        soft_max=512,
        once=True,
    )
    strength = declare.share(
        "Strength",
        "How much a stroke does. Dig and Add use this share of their radius",
        default=BrushOptions.strength,
        once=True,
    )
    shape = declare.choice(
        "Shape",
        "The brush's shape",
        items=[
            ("SPHERE", "Sphere", "Round tunnels and boulders", "MESH_UVSPHERE", 0),
            ("BOX", "Box", "Rooms and blocks", "MESH_CUBE", 1),
            ("CYLINDER", "Cylinder", "Upright: level floors, shafts, pillars", "MESH_CYLINDER", 2),
        ],
        once=True,
    )
    height = declare.number(
        "Height",
        "The shape's height, as a multiple of its width",
        default=BrushOptions.height,
        min=0.1,
        max=10,
        once=True,
    )
    angle = declare.angle(
        "Angle",
        "The box's turn about the terrain's Z axis",
        soft_min=-math.pi,
        soft_max=math.pi,
        once=True,
    )
    falloff = declare.choice(
        "Falloff",
        "How the effect fades toward the rim",
        items=[
            ("SMOOTH", "Smooth", "Blends in without an edge", "SMOOTHCURVE", 0),
            ("ROUND", "Round", "A dome", "SPHERECURVE", 1),
            ("LINEAR", "Linear", "A cone", "LINCURVE", 2),
            ("SHARP", "Sharp", "A peak", "SHARPCURVE", 3),
            ("PLATEAU", "Plateau", "Full until near the rim", "NOCURVE", 4),
        ],
        once=True,
    )
    spacing = declare.share(
        "Spacing",
        "The distance between dabs, as a share of the radius",
        default=BrushOptions.spacing,
        min=0.05,
        max=4,
        soft_max=1,
        once=True,
    )
    sides = declare.choice(
        "Mode",
        "What Flatten may do",
        items=[
            ("BOTH", "Both", "Cut and fill"),
            ("CUT", "Cut", "Only remove rock above the plane"),
            ("FILL", "Fill", "Only add rock below the plane"),
        ],
        once=True,
    )
    grain = declare.share(
        "Grain",
        "The size of Roughen's lumps, as a share of the radius",
        default=BrushOptions.grain,
        min=0.05,
        max=2,
        once=True,
    )
    layer = declare.choice(
        "Layer",
        "The material to paint",
        items=layer_items,
        default=BrushOptions.material,
        once=True,
    )


SHARED = tuple(StrokeOptions.__annotations__)


class ToolOptions(StrokeOptions):
    """A tool adds these options, which say how the mouse and the pen make a path."""

    # Closer dabs let the surface keep up with the hand.
    spacing = declare.like(StrokeOptions.spacing, default=0.25)
    unit = declare.UNIT
    pressure_size = declare.switch(
        "Pressure Sets Radius", "A lighter touch of the pen makes a smaller brush"
    )
    pressure_strength = declare.switch(
        "Pressure Sets Strength", "A lighter touch of the pen does less", default=True
    )
    lock = declare.choice(
        "Plane Lock",
        "Keep the stroke in a plane through its first point",
        items=[
            ("NONE", "None", "Follow the surface"),
            ("HORIZONTAL", "Horizontal", "Stay level, for floors and tunnels"),
            ("UPRIGHT", "Upright", "A vertical plane facing you, for shafts, pillars and arches"),
            ("VIEW", "View", "Parallel to the screen"),
            ("SURFACE", "Surface", "The plane of the surface where the stroke begins"),
        ],
    )
    depth = declare.length(
        "Depth", "Sink the brush into the rock, or lift it out with a negative value"
    )
    stand = declare.switch(
        "Stand on Point", "Put the shape's bottom on the point, not its centre, to carry a floor on"
    )
    bore_speed = declare.number(
        "Bore Speed",
        "How fast Dig goes forward while the mouse is held still. Zero turns that off",
        default=4.0,
        min=0,
        soft_max=50,
        unit="VELOCITY",
    )
    plane = declare.choice(
        "Plane",
        "What Flatten works toward, through the stroke's first point",
        items=[
            ("HORIZONTAL", "Horizontal", "A level floor"),
            ("SURFACE", "Surface", "The slope where the stroke begins"),
            ("VIEW", "View", "Facing you"),
        ],
    )


class KarstToolSettings(ToolOptions, bpy.types.PropertyGroup):
    pass


class KarstHeightToolSettings(ToolOptions, bpy.types.PropertyGroup):
    radius = declare.like(StrokeOptions.radius, default=32.0)


class KarstBrushes(bpy.types.PropertyGroup):
    hard = declare.pointer(KarstToolSettings, "Hard", "Dig, Add and Restore")
    soft = declare.pointer(KarstToolSettings, "Soft", "Soft brushes and paint")
    wide = declare.pointer(KarstHeightToolSettings, "Wide", "Height brushes")


def tool_settings(context: bpy.types.Context, brush: str) -> ToolOptions:
    """Return the settings that a brush's tool shares with others of its kind."""
    brushes: KarstBrushes = context.window_manager.karst_brushes  # type: ignore[union-attr]
    shaping = brushes.soft if BRUSHES[brush].spread == "DABS" else brushes.hard
    settings: ToolOptions = brushes.wide if BRUSHES[brush].on_heights else shaping
    follow_unit_scale(settings)
    return settings


def active_brush(context: bpy.types.Context) -> str | None:
    workspace = context.workspace
    tool = (
        workspace and context.mode == "OBJECT" and workspace.tools.from_space_view3d_mode("OBJECT")
    )
    name = tool.idname.removeprefix(TOOL_PREFIX).upper() if tool else ""
    return name if name in BRUSHES else None


def options_of(owner: Any, brush: str, root: bpy.types.Object, **more: Any) -> BrushOptions:
    """Return the core's options for a stroke, from an `owner` that has the `StrokeOptions`."""
    values = {name: getattr(owner, name) for name in SHARED if name != "layer"}
    if brush == "PAINT":
        values["material"] = channel_of(owner.layer)
    settings = settings_of(root)
    if brush == "SCATTER" and settings.active_scatter_set < len(settings.scatter_sets):
        group = settings.scatter_sets[settings.active_scatter_set]
        values |= {"scatter_slot": group.slot, "scatter_in_caves": group.place != "OUTDOORS"}
    return BrushOptions(brush, **values, **more, scale=scale_of(root))


attached = {
    "WindowManager.karst_brushes": declare.pointer(
        KarstBrushes, "Karst Brushes", "The settings of Karst's tools"
    )
}
