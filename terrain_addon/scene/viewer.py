"""Where the eye is that a terrain's LOD follows."""

import bpy
from mathutils import Vector


def eye_of(root: bpy.types.Object, window: bpy.types.Window) -> Vector | None:
    """In world space, from the window's largest 3D view."""
    areas = [area for area in window.screen.areas if area.type == "VIEW_3D"]
    if not areas:
        return None
    space = max(areas, key=lambda area: area.width * area.height).spaces.active
    assert isinstance(space, bpy.types.SpaceView3D) and space.region_3d
    view = space.region_3d
    if view.view_perspective == "ORTHO":
        return view.view_location
    return view.view_matrix.inverted().translation
