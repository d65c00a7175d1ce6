"""Bringing one terrain's bricks and surface objects in step with the scene."""

import math
import time
from collections.abc import Hashable, Sequence

import bpy

from ...core.edits.layer import LayerInfo
from ...core.edits.stack import Edits
from ...core.revising.rebuild import Rebuild
from ..chunks.look import look_of
from ..chunks.object_index import ChunkInUse
from ..links.family import is_present
from ..links.kinds import recipe_of
from ..links.surfaces import refresh_surface
from ..roots import settings_of
from ..runtime.inputs import source_key
from ..runtime.terrain import Terrain, terrain_of
from ..state import quietly
from ..transforms import CHANNELS
from .byproducts import refresh_byproducts
from .reading import noting_problem, report_problem, source_digest, wanted_stack
from .scatter_obstacles import note_obstacles
from .watch import Job, Settled, Watch, watch_of

_SLOW = 0.2  # seconds of work, from which a job's result is kept for undo
_MOST_RESULTS = 8


def refresh(root: bpy.types.Object, deadline: float) -> bool:
    """Work until done, which gives True, or until `time.monotonic()` passes `deadline`."""
    terrain, watch = terrain_of(root), watch_of(root)
    if terrain.field.edits.uncommitted:  # a stroke is under way
        return False
    is_new_ground = watch.ground is not terrain.field
    if is_new_ground:
        watch.ground, watch.makings.source = terrain.field, source_digest(root)
        watch.has_news = watch.needs_scan = True
        watch.needs_rebuild, watch.can_put_back = True, False
        watch.makings.wants_previews = not bpy.app.background
    watch.has_news |= not watch.job and bool(_previews(terrain, watch))
    if watch.has_news or (watch.job and watch.job.signature[0] != _revision(root)):
        watch.has_news = False
        _plan(terrain, watch)
    if job := watch.job:
        for share in job.steps:
            job.progress = share
            if time.monotonic() > deadline:
                return False
        if time.monotonic() - job.started > _SLOW:
            watch.results[job.signature] = job.rebuild.edits
            if len(watch.results) > _MOST_RESULTS:
                watch.results.popitem(last=False)
        take_over(terrain, job.rebuild.edits)
    if _previews(terrain, watch):  # the view shows them before the work goes on
        return deadline == math.inf and refresh(root, deadline)
    refresh_byproducts(terrain, watch)
    _refresh_surfaces(root, watch)
    return True


def _previews(terrain: Terrain, watch: Watch) -> dict[int, str]:
    """Return the digests of the shown previews that are yet to be finished, by their layers."""
    layers = terrain.field.edits.layers
    infos = (layers[key].info for key in watch.makings.reliefs if key in layers)
    return {
        info.id: relief.digest
        for info in infos
        if (relief := info.relief) and relief.is_preview and not info.muted
        if relief.digest not in watch.kept_previews
    }


def _revision(root: bpy.types.Object) -> str:
    return str(settings_of(root).store["revision"])


def _plan(terrain: Terrain, watch: Watch) -> None:
    """Start the job that the scene asks for, unless that very one is running or was done lately.

    Blender makes the undo step of a move before its job ends. So undo often returns to a store
    that is a job behind, and that job's result is then still at hand.
    """
    wanted, copied_from = wanted_stack(terrain, watch)
    field, running, watch.job = terrain.field, watch.job, None
    previews = {}
    if tuple(wanted) == field.edits.infos and not (watch.unverified or watch.needs_rebuild):
        _settle(terrain.root, watch)
        if not (previews := _previews(terrain, watch)):
            return
    signature = _revision(terrain.root), (_inputs(terrain, watch, wanted), tuple(previews))
    if running and running.signature == signature:
        watch.job = running
    elif signature in watch.results:
        take_over(terrain, watch.results[signature])
    else:
        rebuild = Rebuild(field, watch.makings, wanted, watch.unverified, (), copied_from, previews)
        watch.job = Job(signature, rebuild, rebuild.steps(), time.monotonic())
        watch.job.previews = tuple(previews.values())


def _inputs(terrain: Terrain, watch: Watch, wanted: Sequence[LayerInfo]) -> Hashable:
    shapes = watch.makings.shapes
    layers = tuple(
        (i.entry, i.muted, i.strength, i.pose, i.id in shapes and shapes[i.id].digest)
        for i in wanted
    )
    recipes = tuple(watch.makings.reliefs.get(info.id) for info in wanted)
    return watch.makings.source, terrain.field.lattice, layers, recipes


def take_over(terrain: Terrain, result: Edits) -> None:
    """Show and store the result of a rebuild. Every change to the stack but a stroke ends here."""
    root, watch = terrain.root, watch_of(terrain.root)
    watch.job = None
    is_same = result.infos == terrain.field.edits.infos and not result.changed_places()
    if not (is_same and terrain.at_rest):  # A newly linked shape is checked, and found as it was.
        try:
            _show_and_store(terrain, watch, result)
        except ChunkInUse:
            watch.has_news = True  # The change is planned again, or the ground would never follow.
            raise
    for layer_id in watch.makings.shapes.keys() - {info.id for info in result.infos if info.link}:
        del watch.makings.shapes[layer_id]
    for layer_id in watch.makings.reliefs.keys() - result.layers.keys():
        del watch.makings.reliefs[layer_id]
    problems, watch.makings.problems = watch.makings.problems, {}
    entries = {entry.key: entry for entry in settings_of(root).edit_layers} if problems else {}
    for layer_id, problem in problems.items():
        if (layer := result.layers.get(layer_id)) and (entry := entries.get(layer.info.entry)):
            report_problem(watch, entry.key, entry.object, problem)
    _settle(root, watch)


def _show_and_store(terrain: Terrain, watch: Watch, result: Edits) -> None:
    with terrain.editing() as field:
        field.edits.take_over(result)
        # Materials and scatter follow water and obstacles, and would else be made twice. A preview
        # does not wait for them, unless it is the first thing shown.
        if not (terrain.pool.look and _previews(terrain, watch)):
            refresh_byproducts(terrain, watch)
            note_obstacles(terrain.root)


def _settle(root: bpy.types.Object, watch: Watch) -> None:
    """Note that the ground agrees with the scene, as the state to which Esc returns."""
    if watch.unsettled or watch.needs_arranging:
        settings = settings_of(root)
        links = {link.key: link for link in settings.links} if watch.unsettled else {}
        for entry in settings.edit_layers:
            old, obj, link = watch.settled.get(entry.key), entry.object, links.get(entry.key)
            if obj and (entry.key in watch.unsettled or not old):
                channels = {name: getattr(obj, name)[:] for name in CHANNELS}
                old = Settled(False, False, 1.0, channels, link and recipe_of(link).settings)
            if old:
                switches = entry.mute, entry.solo, entry.strength
                watch.settled[entry.key] = Settled(*switches, old.channels, old.settings)
    watch.unsettled, watch.unverified = set(), set()
    watch.needs_arranging = watch.needs_rebuild = False
    watch.can_put_back = True


def put_back(root: bpy.types.Object) -> None:
    """Cancel the job, by returning the entries and their objects to what the ground shows."""
    watch, settings = watch_of(root), settings_of(root)
    links = {link.key: link for link in settings.links}
    with quietly():
        for entry in settings.edit_layers:
            if was := watch.settled.get(entry.key):
                entry.mute, entry.solo, entry.strength = was[:3]
                for name, values in was.channels.items() if entry.key in watch.unsettled else ():
                    setattr(entry.object, name, values)
                if link := links.get(entry.key):
                    link.mute = was.mute
                    for name, value in was.settings._asdict().items() if was.settings else ():
                        setattr(link, name, value)
    watch.kept_previews.update(watch.job.previews if watch.job else ())
    watch.job = None
    watch.note()


def _refresh_surfaces(root: bpy.types.Object, watch: Watch) -> None:
    settings = settings_of(root)
    for surface in settings.surfaces:
        if is_present(obj := surface.object):
            look = look_of(root)
            ground = _revision(root), source_key(settings), look.rule, look.palette, look.has_strata
            seen = ground, obj.session_uid, obj.mode, surface.center[:], surface.size[:]
            if seen != watch.surfaces_seen.get(surface.key):
                watch.surfaces_seen[surface.key] = seen
                watch.problems.pop(surface.key, None)
                with noting_problem(watch, surface.key, obj):
                    refresh_surface(root, surface)
