"""`window_manager.karst`: settings of the sidebar, the overlays and the fly camera, not saved."""

import math

import bpy

from ..units import follow_unit_scale
from . import declare

STAGES = (
    ("LAND", "Land", "Shape the landscape, erode it, and lay roads and water"),
    ("CAVES", "Caves", "Dig, generate caves, and carve tunnels and meshes"),
    ("DRESS", "Dress", "Choose materials, paint, and scatter plants and stones"),
    ("CHECK", "Check", "Find where a player can go, and see each chunk's level of detail"),
    ("EXPORT", "Export", "Export to an engine, and prepare renders"),
)


class KarstSession(bpy.types.PropertyGroup):
    signal = "overlay_changed"

    stage = declare.choice(
        "Stage", "The part of the work whose panels show", items=STAGES, signal=None
    )
    show_overlay = declare.switch("Overlay", "Draw the active terrain's plan over the 3D view")
    show_labels = declare.switch(
        "Labels", "Each chunk's LOD and mode, where there is room", default=True
    )
    show_outlines = declare.switch("Outlines", "Each chunk's border", default=True)
    show_rings = declare.switch(
        "Rings", "The edge of each ring of detail, and of each pin", default=True
    )
    show_thin = declare.switch(
        "Thin Places", "Thin rock and narrow gaps, which keep their chunks at LOD 0", default=True
    )
    show_legend = declare.switch("Legend", "What the colors and labels mean", default=True)
    show_inspector = declare.switch("Inspector", "Explain the chunk under the mouse")
    show_grain = declare.switch(
        "Grain", "Show grain, strata and hollows in Solid mode", default=True
    )
    show_contours = declare.switch("Contours", "Show lines of equal height in Solid mode")
    show_slope = declare.switch("Slope", "Tint steep ground in Solid mode")
    contour_interval = declare.length(
        "Interval",
        "The height between two contours. Every fifth is bold",
        default=10.0,
        min=1e-3,
    )
    steepest_slope = declare.angle(
        "Steepest",
        "Steeper ground is red, and ground that is nearly as steep is amber",
        default=math.radians(44),
        min=0,
        max=math.pi / 2,
    )
    show_cave_map = declare.switch("Cave Map", "Show a plan and a side view of the caves")
    unit = declare.UNIT
    fly_speed = declare.number(
        "Speed",
        "How fast the view flies. The mouse wheel changes it in flight",
        default=30.0,
        min=1e-6,
        step=100,
        precision=1,
        unit="VELOCITY",
        signal=None,
    )


def session_of(context: bpy.types.Context) -> KarstSession:
    session: KarstSession = context.window_manager.karst  # type: ignore[union-attr]
    follow_unit_scale(session)
    return session


attached = {
    "WindowManager.karst": declare.pointer(
        KarstSession, "Karst", "The overlay's and the fly camera's settings"
    )
}
