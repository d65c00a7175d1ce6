"""The settings that steer renders, the viewer that detail follows, and the aids to debugging."""

import bpy

from . import declare


class RenderSettings:
    """These settings of `root.karst` decide what a render shows."""

    render_plan = declare.choice(
        "Build For",
        "Which plan a render shows",
        items=(
            ("CAMERA", "Camera", "Build each frame for the render camera. Keeps Lock Interface on"),
            ("VIEWPORT", "Viewport", "Render the plan that the viewport shows"),
        ),
    )
    facet_size = declare.number(
        "Facet Size",
        "The widest that a cell of rough ground may look in a render, down to one voxel. "
        "Half the size takes up to four times the triangles",
        subtype="PIXEL",
        default=4.0,
        min=0.5,
        soft_min=1.0,
        soft_max=32.0,
        max=1000.0,
        step=100,
        precision=1,
    )


class ViewerSettings:
    """These settings of `root.karst` decide what the detail follows."""

    follow = declare.choice(
        "Follow",
        "What the rings of detail are centered on",
        items=(
            ("VIEWPORT", "Viewport", "Every open 3D view"),
            ("CAMERA", "Camera", "The scene's camera, or the viewport if there is none"),
            ("OBJECT", "Object", "An object, or the viewport if there is none"),
        ),
    )
    follow_object = declare.pointer(bpy.types.Object, "Object", "The object that detail follows")


class DebugSettings:
    """These settings of `root.karst` make the policy's decisions visible."""

    signal = "setting_changed"

    debug_colors = declare.switch(
        "Debug Colors", "Color the chunks by the policy's decisions, in place of the material"
    )
    color_by = declare.choice(
        "Color By",
        "What the debug colors show",
        items=(
            ("MODE", "Mode", "Green heightmaps, blue marching cubes, orange transition faces", 0),
            ("LOD", "LOD", "A color for each level of detail", 1),
            ("EDITS", "Edit Density", "How many voxels of each chunk were edited", 2),
            ("LAYER", "Edit Layer", "The layer that made each surface, as in the list", 3),
        ),
    )
    show_parts = declare.choice(
        "Show",
        "Which triangles of each chunk the viewport shows",
        items=(
            ("BOTH", "Both", "The whole surface", 0),
            ("MAIN", "Main", "The main meshes, without the geometry that joins them", 1),
            ("SEAMS", "Seams", "Only the transition cells and the heightmaps' border fans", 2),
        ),
    )
    debug_in_renders = declare.switch(
        "In Renders",
        "Keep the debug colors and the hidden parts in renders and in saved meshes",
        signal=None,
    )
