"""The timer that makes each terrain follow its viewer."""

from dataclasses import dataclass, field

import bpy

from . import upkeep
from .guard import reported_once
from .roots import is_read_only, roots_among, settings_of
from .terrain import loaded_terrain, terrain_of
from .viewer import eye_of

_IDLE, _BUSY = 1 / 30, 0.001  # seconds between ticks


@dataclass
class _State:
    """Names and numbers only: undo frees every reference into Blender."""

    roots: dict[int, list[str]] = field(default_factory=dict)  # by scene
    seen: dict[int, object] = field(default_factory=dict)  # each root's last eye and place
    busy: set[int] = field(default_factory=set)
    epoch: int = -1


_state = _State()


def tick() -> float:
    """Do one time budget's work for each terrain in view. Returns the seconds until the next."""
    manager = bpy.context.window_manager
    if not manager or bpy.app.is_job_running("RENDER") or manager.is_interface_locked:
        return _IDLE
    with reported_once():
        upkeep.catch_up()
    if _state.epoch != upkeep.epoch:
        _state.roots.clear()
        _state.epoch = upkeep.epoch
    done = set()
    for window in manager.windows:
        for root in _roots_in(window.scene):
            if root.session_uid not in done:
                done.add(root.session_uid)
                with reported_once():
                    _follow(root, window)
    _state.busy &= done
    return _BUSY if _state.busy else _IDLE


def follow_again(root: bpy.types.Object) -> None:
    """Make the next tick plan for the viewer, though it has not moved."""
    _state.seen.pop(root.session_uid, None)


def _roots_in(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    names = _state.roots.get(scene.session_uid)
    roots = [bpy.data.objects.get((name, None)) for name in names or ()]  # type: ignore[call-overload]
    if names is None or None in roots:
        roots = [root for root in roots_among(scene.objects) if not is_read_only(root)]
        _state.roots[scene.session_uid] = [root.name for root in roots]
    return roots


def _follow(root: bpy.types.Object, window: bpy.types.Window) -> None:
    uid, terrain = root.session_uid, loaded_terrain(root)
    if (terrain and terrain.holds) or not root.visible_get(view_layer=window.view_layer):
        _state.seen.pop(uid, None)
        _state.busy.discard(uid)
        return
    eye = eye_of(root, window)
    seen = eye and (tuple(eye), root.matrix_world.copy())
    moved = seen is not None and seen != _state.seen.get(uid)
    if not moved and uid not in _state.busy:
        return
    _state.seen[uid] = seen
    was_busy = uid in _state.busy
    _state.busy.discard(uid)
    terrain = terrain_of(root)
    before = terrain.model.plan
    if eye and moved:
        terrain.look_from([tuple(eye)])
    has_work = was_busy or terrain.model.plan is not before or terrain.model.outdated
    if has_work or not terrain.model.layout.settled:
        if terrain.advance(settings_of(root).time_budget / 1000):
            _state.busy.add(uid)


def register() -> None:
    bpy.app.timers.register(tick, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    vars(_state).update(vars(_State()))
