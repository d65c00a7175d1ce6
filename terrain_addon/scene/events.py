"""What Karst does at each of Blender's events, in order. No other module adds a handler or timer.

An error in one step is reported once, and the later steps still run.
"""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy

from ..core import lengths
from . import saving, upkeep
from .chunks.chunk_objects import unlink_unrecorded
from .layers import reliefs, tracking
from .lookup import forget_searches
from .notices import redraw, reported_once
from .properties.declare import listeners
from .rendering import camera_plan
from .rendering.outdated_bake import warn_before_saving
from .runtime import debug_aids, live_stroke
from .runtime.changes import apply_change
from .runtime.plan_text import plan_json
from .scatter.scatter_objects import release_models
from .scatter_editing import set_list
from .shading.layer_list import channel_named, layers_of
from .shading.materials import follow_strata, rebuild_material, report_missing_images
from .state import state
from .transforms import forget_matrices
from .units import metres_per_unit
from .viewing import follow
from .walking import head_lamp

Steps = tuple[Callable[..., object], ...]

_BEFORE_UNDO: Steps = (
    live_stroke.abandon,  # first, since it can make chunk objects
    unlink_unrecorded,
    release_models,
    head_lamp.remove_lamp,
)
_AFTER_UNDO: Steps = (
    forget_searches,
    forget_matrices,
    upkeep.relink_unrecorded,
    upkeep.reconcile,  # before a mesh is filled, so that no two roots share one
    upkeep.show_terrains,
    tracking.start_anew,
)
HANDLERS: dict[str, Steps] = {
    "depsgraph_update_pre": (upkeep.before_update, saving.fill_left_out_meshes),
    "depsgraph_update_post": (forget_matrices, upkeep.after_update, tracking.note_update),
    "undo_pre": _BEFORE_UNDO,
    "redo_pre": _BEFORE_UNDO,
    "undo_post": _AFTER_UNDO,
    "redo_post": _AFTER_UNDO,
    "load_pre": (live_stroke.abandon,),
    "load_post": (
        state.reset,
        upkeep.reconcile,
        upkeep.make_debug_materials,
        saving.restore_after_opening,
        report_missing_images,
    ),
    "save_pre": (
        head_lamp.remove_lamp,
        upkeep.save_views,
        tracking.catch_up,
        debug_aids.strip_aids,  # after all that fills meshes
        saving.strip_derived,
        saving.write_notes,
        warn_before_saving,
    ),
    "save_post": (debug_aids.restore_aids, saving.restore_derived),
    "save_post_fail": (debug_aids.restore_aids, saving.restore_derived),
    # A render that is started from the interface calls these on a thread of its own.
    "render_init": (camera_plan.begin_render,),
    "render_pre": (camera_plan.begin_frame,),
    "frame_change_post": (forget_matrices, camera_plan.build_frame),
    "render_complete": (camera_plan.end_render,),
    "render_cancel": (camera_plan.end_render,),
}
_ARGUMENTS = {"depsgraph_update_post": 2, "frame_change_post": 2, "render_init": 1}
"""How many of (scene, depsgraph) the steps of an event take. Those of other events take none."""

TIMERS = (follow.tick, head_lamp.tick, tracking.tick)
"""Each returns the seconds until its next call. Blender calls them only in a window."""


def _setting_changed(group: Any) -> None:
    if apply_change(group):
        follow_strata(group.id_data)
        tracking.notice_change()


def _edit_lod_set(settings: Any) -> None:
    """Setting Edit LOD fixes it, unless Karst itself is storing or restoring the settings."""
    if not state.is_quiet:
        settings.fixed_edit_lod = True


def _material_changed(layer: Any) -> None:
    if not state.is_quiet:
        rebuild_material(layer.id_data)
    _setting_changed(layer)


SIGNALS: dict[str, Callable[[Any], Any]] = {
    "setting_changed": _setting_changed,
    "edit_lod_set": _edit_lod_set,
    "material_changed": _material_changed,
    "scatter_changed": set_list.follow_setting,
    "layer_changed": tracking.follow_setting,
    "relief_changed": reliefs.follow_setting,
    "erosion_preset_chosen": reliefs.follow_preset,
    "layer_renamed": tracking.keep_name_unique,
    "layer_locked": tracking.follow_lock,
    "material_layers_requested": layers_of,
    "material_named": channel_named,
    "overlay_changed": lambda group: redraw(),
    "plan_requested": plan_json,
}
"""What answers the property groups. See properties/declare.py."""


def _handler_for(event: str) -> Callable[..., None]:
    def handle(*arguments: object) -> None:
        for step in () if state.is_probing else HANDLERS[event]:
            with reported_once():
                step(*arguments[: _ARGUMENTS.get(event, 0)])

    return handle


def register(undo: ExitStack) -> None:
    undo.callback(state.reset)
    listeners.update(SIGNALS)
    undo.callback(listeners.clear)
    lengths.unit_source = metres_per_unit
    undo.callback(setattr, lengths, "unit_source", None)
    for event in HANDLERS:
        handlers = getattr(bpy.app.handlers, event)
        handlers.append(bpy.app.handlers.persistent(_handler_for(event)))
        undo.callback(handlers.remove, handlers[-1])
    for timer in TIMERS:
        bpy.app.timers.register(timer, persistent=True)
    undo.callback(_stop)


def _stop() -> None:
    if hasattr(bpy.data, "objects"):  # there is no data yet if registering failed at start-up
        live_stroke.abandon()
        debug_aids.strip_aids()
        head_lamp.remove_lamp()
    for timer in filter(bpy.app.timers.is_registered, TIMERS):
        bpy.app.timers.unregister(timer)
