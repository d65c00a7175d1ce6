"""`root.karst.links` and `root.karst.surfaces`. The numbers of enum items are saved."""

import math
from typing import Any

import bpy

from ...core.generators.cliffs import CliffSettings
from ...core.generators.tunnel import TunnelSettings
from . import declare
from .earthwork_settings import EARTHWORKS, EarthworkSettings
from .material_settings import NamedMaterial

WIDTH = declare.length(
    "Width",
    "From wall to wall, at a point whose own radius is 1",
    default=6.0,
    min=2e-6,
    soft_max=128.0,
)
HEIGHT = declare.like(
    WIDTH, name="Height", description="From floor to roof, at a point whose own radius is 1"
)
_KEY = declare.text(
    "Key", "Identifies this entry, and is shared by its twin in a duplicated terrain", hidden=True
)


def _set_width(link: Any, width: float) -> None:
    """Change the width alone. Without a height of its own, a tunnel would grow taller too."""
    link.own_height, link.radius = link.height, width / 2


def _height(link: Any) -> float:
    settings = TunnelSettings(profile=link.profile, radius=link.radius)
    return float(link.own_height or settings.profile_height)


def _set_height(link: Any, height: float) -> None:
    link.own_height = height


class KarstLink(NamedMaterial, EarthworkSettings, bpy.types.PropertyGroup):
    """A curve or a mesh that shapes the terrain. Its edit layer has `key` for a link."""

    signal = "layer_changed"

    key = _KEY
    object = declare.pointer(bpy.types.Object, "Object", "The curve or the mesh")
    kind = declare.choice(
        "Kind",
        "How the object is read",
        items=(
            ("TUNNEL", "Tunnel", "As a path", 0),
            ("STAMP", "Stamp", "As a solid", 1),
            ("CLIFFS", "Cliffs", "As a region to weather", 20),
            *EARTHWORKS,
        ),
    )
    mute = declare.switch("Mute", "Leave this shape out for now")
    operation = declare.choice(
        "Operation",
        "What the shape does to the rock",
        items=(("CARVE", "Carve", "Take rock away", 0), ("ADD", "Add", "Put rock there", 1)),
    )
    profile = declare.choice(
        "Profile",
        "The tunnel's cross-section. Floors stay level from side to side",
        items=(
            ("ROUND", "Round", "A tube", 0),
            ("ARCH", "Arched", "A flat floor, straight walls and a round roof", 1),
            ("FLAT", "Flat Floor", "A tube with a flat floor", 2),
            None,
            ("NATURAL", "Natural", "A cave passage whose type changes along the way", 3),
            ("TUBE", "Natural Tube", "Round, as rock dissolves under the water table", 4),
            ("CANYON", "Canyon", "Tall, narrow and winding, as a stream cuts it", 5),
            ("KEYHOLE", "Keyhole", "A tube with a canyon cut into its floor", 6),
            ("BEDDING", "Bedding Plane", "Wide and low, under one flat bed", 7),
            ("CHAMBER", "Chamber", "A domed roof over fallen blocks", 8),
        ),
    )
    radius = declare.length(
        "Radius",
        "Half the tunnel's width, at a point whose own radius is 1",
        default=3.0,
        min=1e-6,
        soft_max=64.0,
    )
    width = declare.like(WIDTH, get=lambda link: 2 * link.radius, set=_set_width, signal=None)
    height = declare.like(HEIGHT, get=_height, set=_set_height, signal=None)
    own_height = declare.number(
        "Own Height",
        "The height that was set, or 0 while it follows the profile and the radius",
        min=0.0,
        hidden=True,
        signal="layer_changed",
    )
    anchor = declare.choice(
        "Anchor",
        "The part of the tunnel that lies on the curve, and stays when its size changes",
        items=(
            ("CENTER", "Center", "The curve runs through the middle of the tunnel", 0),
            ("FLOOR", "Floor", "The curve runs along the floor", 1),
        ),
    )
    root_scale = declare.vector(
        "Root's Scale",
        "The terrain's scale when the object was linked, at which its lengths are true",
        default=(1.0, 1.0, 1.0),
        min=1e-9,
        hidden=True,
    )
    join = declare.switch(
        "Join Neighbors",
        "Leave no rib where this stamp meets an earlier one with the same operation",
    )
    roughness = declare.share(
        "Roughness", "How much the walls and the roof bulge. A flat floor stays flat"
    )
    grain = declare.length(
        "Bump Size",
        "The width of the largest bumps of a rough tunnel",
        default=5.0,
        min=1e-6,
        soft_max=50.0,
    )
    seed = declare.integer("Seed", "Each seed gives other bumps")
    frame = declare.integer(
        "Frame", "The frame at which an animated object gives its shape", hidden=True
    )
    seen_sizes = declare.vector(
        "Seen Sizes",
        "A curve's scale and the sum of its radii, when it was last read",
        size=2,
        hidden=True,
    )
    playable = declare.switch(
        "Playable", "Keep a way along every passage that a player 2 m tall can walk", default=True
    )
    ledges = declare.share(
        "Ledges", "How deeply the soft beds of the strata are worn back", default=0.625
    )
    formations = declare.share(
        "Formations",
        "How much of the cave has stalactites, columns, flowstone and rimstone",
        default=0.5,
    )
    undercut = declare.length(
        "Undercut",
        "How far a soft bed is usually worn back. Alcoves and arches go twice as deep",
        default=CliffSettings().undercut,
        min=0.0,
        soft_max=7.0,
    )
    steeper_than = declare.angle(
        "Steeper Than",
        "The slope from which ground weathers into cliffs",
        default=CliffSettings().steeper_than,
        min=math.radians(10),
        max=math.radians(80),
    )
    scree = declare.share(
        "Scree",
        "How much fallen rock lies at the foot of the cliffs",
        default=CliffSettings().scree,
    )
    display = declare.text(
        "Earlier Display", "How the object was shown before it was linked, as JSON", hidden=True
    )


class KarstSurface(bpy.types.PropertyGroup):
    """A mesh object that holds one region of the terrain at full resolution."""

    signal = "layer_changed"

    key = _KEY
    object = declare.pointer(bpy.types.Object, "Object", "The surface object")
    center = declare.vector(
        "Center",
        "The middle of the region, from the terrain's root",
        size=2,
        step=100,
        subtype="XYZ_LENGTH",
    )
    size = declare.vector(
        "Size",
        "The region's extent from west to east and from south to north",
        size=2,
        default=(128.0, 128.0),
        min=1e-6,
        step=100,
        subtype="XYZ_LENGTH",
    )


class AttachedSettings:
    """Mixed into `root.karst`."""

    links = declare.items(KarstLink, "Tunnels and Stamps", "The objects that shape the terrain")
    surfaces = declare.items(KarstSurface, "Surface Objects", "The objects that copy a region")
