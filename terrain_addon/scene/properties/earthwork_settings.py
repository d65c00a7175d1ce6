"""The settings of roads, rivers, lakes and pads. The numbers of enum items are saved."""

import math

import bpy

from ...core.earthworks.river import RiverSettings
from ...core.earthworks.road import RoadSettings
from . import declare

_ROAD = RoadSettings()

EARTHWORKS = (
    ("ROAD", "Road", "As the middle of a road", 10),
    ("RIVER", "River", "As the middle of a river", 11),
    ("LAKE", "Lake", "As a point on a lake's surface", 12),
    ("PAD", "Pad", "As a footprint to level the ground under", 13),
)


class EarthworkSettings:
    """Mixed into a link."""

    signal = "layer_changed"

    shoulder = declare.length(
        "Shoulder",
        "The width of the level strip between the material's edge and the bank",
        min=0.0,
        max=1000.0,
        default=_ROAD.shoulder,
        soft_max=10.0,
    )
    follow = declare.choice(
        "Height",
        "Where the road gets its heights from",
        items=(
            ("LAND", "Follow Land", "Stay as near to the land as the greatest grade allows", 0),
            ("CURVE", "Follow Curve", "Keep the curve's own heights, however steep", 1),
        ),
    )
    max_grade = declare.share(
        "Max Grade",
        "The steepest climb, as rise over run. 0.1 is a grade of 10%",
        default=_ROAD.max_grade,
        min=0.005,
        soft_max=0.3,
        precision=3,
    )
    bank_angle = declare.angle(
        "Bank Angle",
        "How steeply the cut and fill banks lie",
        default=_ROAD.bank_angle,
        min=math.radians(5),
        max=math.radians(85),
    )
    bank_reach = declare.length(
        "Bank Reach",
        "A bank that would not meet the land within this distance is made steeper",
        min=0.0,
        max=1e6,
        default=_ROAD.bank_reach,
        soft_min=2.0,
        soft_max=200.0,
    )
    camber = declare.share(
        "Camber",
        "The fall from the middle to each edge, as rise over run",
        max=0.25,
        soft_max=0.08,
        precision=3,
    )
    tunnel_depth = declare.length(
        "Tunnel Depth",
        "Go through a tunnel where a cut would be deeper than this. 0 never does",
        min=0.0,
        max=1e6,
        default=_ROAD.tunnel_depth,
        soft_max=100.0,
    )
    headroom = declare.length(
        "Headroom",
        "The height of the road's tunnels",
        min=0.0,
        max=1e6,
        default=_ROAD.headroom,
        soft_min=2.0,
        soft_max=20.0,
    )
    bridge_height = declare.length(
        "Bridge Height",
        "Leave a gap for a bridge where a fill would be higher than this. 0 never does",
        min=0.0,
        max=1e6,
        default=_ROAD.bridge_height,
        soft_max=100.0,
    )
    depth = declare.length(
        "Depth",
        "The depth in the middle. Each degree of a point's tilt adds a hundredth",
        min=1e-6,
        max=1e6,
        default=RiverSettings().depth,
        soft_max=20.0,
    )
    is_sea = declare.switch(
        "Sea", "The water is meant to reach the terrain's rim, so no spill is reported"
    )
    water = declare.pointer(
        bpy.types.Object, "Water", "The mesh of a river's or a lake's surface", signal=None
    )
