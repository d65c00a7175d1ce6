"""The timer that makes each terrain follow its viewer, and mends what the user did to it."""

import time
from contextlib import suppress

import bpy

from .. import upkeep
from ..applied_transform import undo_applied_transform
from ..chunks.object_index import ChunkInUse
from ..notices import reported_once, timers_may_work
from ..rendering import camera_plan
from ..roots import roots_in, settings_of
from ..runtime.terrain import loaded_terrain, terrain_of
from ..state import state
from ..transforms import world_matrix
from .viewer import eyes_of, sights_of

_IDLE, _BUSY = 1 / 30, 0.001  # seconds between ticks


def tick() -> float:
    """Do one time budget's work for each terrain in view, and return the seconds until the next."""
    manager = bpy.context.window_manager
    if not manager or not timers_may_work():
        return _IDLE
    camera_plan.return_to_viewport()
    windows = {root: w for w in reversed(manager.windows[:]) for root in roots_in(w.scene)}
    for root, window in windows.items():
        with reported_once(), suppress(ChunkInUse):
            _follow(root, window)
    return _BUSY if any(state.of(root).is_busy for root in windows) else _IDLE


def follow_again(root: bpy.types.Object) -> None:
    """Make the next tick plan for the viewer, though it has not moved."""
    state.of(root).followed = None


def rest(root: bpy.types.Object) -> None:
    """Keep the plan as it is until a view moves on from where it now stands."""
    state.of(root).followed = sights_of(root), world_matrix(root)


def _follow(root: bpy.types.Object, window: bpy.types.Window) -> None:
    """Work only if something has changed or is unfinished, so that an error is not repeated."""
    known = state.of(root)
    was_busy, known.is_busy = known.is_busy, False
    camera_plan.keep_interface_locked(window.scene, root)
    loaded, matrix = loaded_terrain(root), world_matrix(root)
    # An opened file's meshes are judged only once its layers have given the water that they follow.
    is_opening = state.layers.pending and not (loaded and (loaded.pool.look or loaded.static))
    if is_opening or not root.visible_get(view_layer=window.view_layer):
        known.checked = None
        return
    sights = () if loaded and (loaded.frozen or loaded.is_draft) else sights_of(root)
    moved = bool(sights) and (sights, matrix) != known.followed
    unchecked = (state.object_epoch, matrix) != known.checked
    known.followed, known.checked = (sights, matrix), (state.object_epoch, matrix)
    if not (moved or unchecked or was_busy):
        return
    terrain = terrain_of(root)
    if unchecked and not terrain.static:
        undo_applied_transform(root)  # a tick can come between Apply and the update that follows
        upkeep.select_root_for_chunk(window.view_layer)
        terrain.pool.mend(root, audit=known.needs_audit)
        known.needs_audit = False
    budget = settings_of(root).time_budget / 1000
    start = time.perf_counter()
    put_off = moved and not terrain.try_look(eyes_of(terrain, sights), budget)
    if was_busy or unchecked or not terrain.at_rest:
        known.is_busy = terrain.advance(budget, time.perf_counter() - start)
    if put_off:
        known.followed, known.is_busy = None, True
