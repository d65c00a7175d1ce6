"""Where the eyes are that a terrain's LOD follows.

Every open 3D view is an eye of the same plan, so views have nothing to fight over.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.field.raycast import raycast
from ...core.policy.rules import Eyes
from ...core.policy.screen_error import FOCAL_PIXELS, focal_pixels
from ..roots import settings_of
from ..runtime.terrain import Terrain
from ..transforms import world_matrix


class Sight(NamedTuple):
    """A sight is an eye in world space, or the line through an orthographic view's middle."""

    position: tuple[float, ...]
    direction: tuple[float, ...] | None = None
    behind: float = 0.0  # how far before `position` the line starts
    zoom: float = 1.0  # how much larger things look than in the default view at 1080p


def sights_of(root: bpy.types.Object) -> tuple[Sight, ...]:
    """Return what the root follows. The result is cheap, and equal while nothing moves."""
    settings, manager = settings_of(root), bpy.context.window_manager
    windows = [w for w in manager.windows if _shows(w, root)] if manager else []
    if not windows:
        return ()
    scene = windows[0].scene
    target = {"CAMERA": scene.camera, "OBJECT": settings.follow_object}.get(settings.follow)
    if target and target.name in scene.objects:  # the setting keeps a deleted object alive
        flat = isinstance(target.data, bpy.types.Camera) and target.data.type == "ORTHO"
        return (_along(world_matrix(target), flat),)
    return tuple(dict.fromkeys(sight for window in windows for sight in _views_in(window)))


def eyes_of(terrain: Terrain, sights: tuple[Sight, ...]) -> Eyes:
    """Return the policy's eyes for these sights. An orthographic one counts at the ground."""
    locations = [_ground_on(terrain, s) if s.direction else s.position for s in sights]
    return terrain.eyes_at(locations, [sight.zoom for sight in sights])


def _shows(window: bpy.types.Window, root: bpy.types.Object) -> bool:
    return root.visible_get(view_layer=window.view_layer)


def _views_in(window: bpy.types.Window) -> Iterator[Sight]:
    """Yield a window's views with the largest first, so that its ground is built first."""
    panes: list[Any] = [
        (region, area.spaces.active)
        for area in window.screen.areas
        if area.type == "VIEW_3D"
        for region in area.regions
        if region.type == "WINDOW" and region.data
    ]
    for region, space in sorted(panes, key=lambda pane: -pane[0].width * pane[0].height):
        view = region.data
        sight = _along(view.view_matrix.inverted_safe(), not view.is_perspective)
        if view.view_perspective == "ORTHO":  # which shows as much behind its pivot as before it
            sight = sight._replace(position=view.view_location[:], behind=space.clip_end / 2)
        elif view.view_perspective == "PERSP":
            focal = focal_pixels(space.lens, max(region.width, region.height, 1))
            sight = sight._replace(zoom=focal / FOCAL_PIXELS)
        yield sight


def _along(matrix: Matrix, flat: bool) -> Sight:
    forward = matrix.to_quaternion() @ Vector((0, 0, -1))
    return Sight(matrix.translation[:], forward[:] if flat else None)


def _ground_on(terrain: Terrain, sight: Sight) -> tuple[float, ...]:
    """Return where a sight's line first meets the ground or, if it misses, its own position."""
    position, direction = np.array(sight.position), np.array(sight.direction)
    start, ahead = terrain.to_local([position - direction * sight.behind, position + direction])
    hit = raycast(terrain.field, start, ahead - start)
    return (
        (world_matrix(terrain.root) @ Vector(hit.position.tolist()))[:] if hit else sight.position
    )
