"""Keeping what can be worked out again out of saved files, and bringing it back.

Scatter's points are always left out, and the chunks' meshes if Save Meshes is off. The objects stay
in the file, empty. A baked terrain keeps both, since it must render where Karst is not installed.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bpy

from ..core.earthworks.earthwork import Earthwork
from ..core.errors import KarstError
from .chunks.chunk_objects import chunk_objects, mesh_of
from .chunks.object_index import ChunkInUse
from .layers.tracking import catch_up
from .layers.watch import watch_of
from .notices import render_job_runs, reported_once
from .roots import all_roots, is_read_only, settings_of
from .runtime.terrain import loaded_terrain, terrain_of
from .scatter.scatter_objects import fill, scatter_objects
from .state import state


def strip_derived() -> None:
    """Empty the objects before a save. A terrain that Karst cannot read keeps its last meshes."""
    for root in all_roots():
        if not (settings_of(root).scatter_sets or _leaves_out_meshes(root)):
            continue
        with reported_once(), suppress(ChunkInUse):
            terrain = terrain_of(root)
            terrain.scatter.forget_settings()
            if terrain.policy.shot:
                terrain.scatter.show(root)
                continue
            for obj in scatter_objects(root):
                if not obj.library:
                    fill(obj)
            if _leaves_out_meshes(root):
                terrain.save_view()
                terrain.pool.empty(root)
                state.of(root).meshes_stripped = True


def write_notes() -> None:
    """Note what opening the file need not work out again."""
    for root in filter(loaded_terrain, all_roots()):
        shapes = (s for s in watch_of(root).makings.shapes.values() if isinstance(s, Earthwork))
        with reported_once():
            terrain_of(root).write_note({s.digest: s.course for s in shapes if s.course})


def restore_derived() -> None:
    for root in all_roots():
        if state.of(root).meshes_stripped:
            state.of(root).meshes_stripped = False
            with reported_once():
                terrain_of(root).show()
    _show_scatter()


def restore_after_opening() -> None:
    """Show an opened file whole. In a window, the timer brings the scatter."""
    settings = list(map(settings_of, all_roots()))
    is_scripted = bpy.app.background and not state.only_exports
    shows_scatter = is_scripted and any(each.scatter_sets for each in settings)
    if shows_scatter or not all(each.save_meshes for each in settings):
        catch_up()  # for the water that materials follow, and scatter's obstacles
    fill_left_out_meshes()
    if shows_scatter:
        _show_scatter()


def fill_left_out_meshes() -> None:
    """Mesh the terrains that came empty from a file, whether opened or appended.

    This does not wait for the timer, which leaves out hidden terrains and could lose to a render.
    """
    if state.filled_epoch == state.object_epoch or state.layers.paused or render_job_runs():
        return
    state.filled_epoch = state.object_epoch
    for root in all_roots():
        if settings_of(root).save_meshes or state.of(root).meshes_stripped:
            continue
        objects = chunk_objects(root)
        if objects and not any(mesh_of(obj).vertices for obj in objects):
            with reported_once():
                _fill_empty(root)


def _fill_empty(root: bpy.types.Object) -> None:
    terrain = terrain_of(root)
    if terrain.static:  # Blender lets nobody write to another file's meshes.
        raise KarstError(
            f"'{root.name}' shows no ground, since its file was saved without meshes. "
            "Turn on Save Meshes there, or link the terrain's root alone"
        )
    terrain.show_chunks()


@contextmanager
def keeping_meshes() -> Iterator[None]:
    """Save the meshes whatever the setting, for a scratch copy whose readers have no use for them.

    Each reader would otherwise mesh the terrain as it opens the copy.
    """
    state.keeps_meshes = True
    try:
        yield
    finally:
        state.keeps_meshes = False


def _leaves_out_meshes(root: bpy.types.Object) -> bool:
    return not (settings_of(root).save_meshes or state.keeps_meshes or is_read_only(root))


def _show_scatter() -> None:
    for root in all_roots():
        if settings_of(root).scatter_sets:
            with reported_once():
                terrain_of(root).scatter.show(root)
