"""A terrain at run time: the model behind a root, kept in step with the .blend."""

import json
import time
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.display.model import Model
from ...core.earthworks.earthwork import Course
from ...core.edits.stack import Edits
from ...core.errors import KarstError
from ...core.field.field import Field
from ...core.lattice import Node
from ...core.policy.measurements import Measurements
from ...core.policy.plan import Plan
from ...core.policy.rules import MAX_ZOOM, Eye, Eyes
from ...core.policy.settings import MAX_EDIT_LOD, Settings
from ..chunks.chunk_objects import chunk_objects
from ..chunks.pool import Pool
from ..chunks.saved_note import SavedNote, ground_digest, read_note, write_note
from ..properties.strata_settings import strata_of
from ..roots import check_editable, is_read_only, settings_of
from ..scatter.display import ScatterDisplay
from ..state import state
from ..storage.store import StoreSync, writable_store
from ..transforms import root_matrix, rows_of
from .inputs import build_source, policy_of, source_key

# Work cannot be interrupted, so none starts after these shares of a tick's budget.
_START_MESHING_BY, _START_SWAP_BY, _START_MEASURING_BY = 0.75, 0.5, 0.4
_SCATTER_SHARE = 0.25  # of the budget, while chunks need it too


def terrain_of(root: bpy.types.Object) -> "Terrain":
    """Return the root's terrain, with its field and plan up to date. This writes no Blender data.

    Call this again in each operator, event and tick: undo frees the `root` that it holds.
    Raises KarstError if the settings or the stored data cannot be used.
    """
    terrain = loaded_terrain(root) or Terrain()
    terrain.sync(root)
    state.of(root).terrain = terrain
    return terrain


def loaded_terrain(root: bpy.types.Object) -> "Terrain | None":
    """Return the terrain as last used, at no cost, for drawing code. Do not use its `root`."""
    terrain: Terrain | None = state.of(root).terrain
    return terrain


def forget_terrains(keep: Sequence[bpy.types.Object] = ()) -> None:
    for uid in state.roots.keys() - {root.session_uid for root in keep}:
        state.roots[uid].terrain = None


class Terrain:
    """A terrain ties one root's model to the store that saves it and the pool that shows it."""

    root: bpy.types.Object
    static: bool
    model: Model
    policy: Settings  # the root's own, for which the plan's may stand in
    pool: Pool
    scatter: ScatterDisplay
    _store_sync: StoreSync

    def __init__(self) -> None:
        self.plain = False  # leave out the aids to debugging, as a render must
        self.frozen = False  # the plan does not follow the view
        self.is_draft = False  # a ready scene is being built on it, so its coarse plan stays
        self.marked_faults: Floats | None = None  # what Check Seams found, in the root's space
        self.last_update = 0.0  # seconds that the last change of the meshes took
        self.last_rebuilt = 0  # chunks that were meshed in it
        self._scatter_overran = False
        self._reached: Plan | None = None
        self._key: Hashable = None
        self.note: SavedNote | None = None  # of an opened file, until its meshes are taken over

    @property
    def field(self) -> Field:
        return self.model.field

    @property
    def at_rest(self) -> bool:
        """Tell whether `advance` has nothing to do, unless the scene was changed from outside."""
        return self._reached is self.model.plan and not self.model.outdated and self.scatter.at_rest

    def sync(self, root: bpy.types.Object) -> None:
        """Take in whatever changed in the settings and the store, by the user or by undo."""
        self.root, settings = root, settings_of(root)
        # A linked terrain that came with its chunks shows them as they were saved.
        self.static = is_read_only(root) and any(
            obj.library or obj.override_library for obj in chunk_objects(root)
        )
        key = source_key(settings)
        if key == self._key:
            self._store_sync.pull(settings.store)
        else:
            self._start_anew()
            self._key = key
        policy = policy_of(root, self.field.lattice)
        if policy != self.policy:
            self.model.aim(self.model.plan.eyes, policy)
            self.policy = policy
        elif self.field.edits.dirty:
            self.model.aim(self.model.plan.eyes)

    def _start_anew(self) -> None:
        settings = settings_of(self.root)
        lattice, source = build_source(settings)
        old = self.model.plan if self._key else None
        same_voxels = old and old.lattice.voxel_size == lattice.voxel_size
        store_sync = self._store_sync if same_voxels else StoreSync(Edits(lattice.voxel_size))
        store_sync.edits.show_within(lattice.rect)
        store_sync.pull(settings.store)
        policy = policy_of(self.root, lattice)
        if old:
            scale = old.lattice.voxel_size / lattice.voxel_size
            eyes = tuple(Eye(x * scale, y * scale, z * scale, zoom) for x, y, z, zoom in old.eyes)
            hysteresis_nodes = old.hysteresis_nodes if same_voxels else frozenset()
        else:
            eyes, hysteresis_nodes = _saved_view(settings.store)
        field = Field(lattice, source, store_sync.edits, strata_of(settings))
        first = replace(policy, screen_error=0) if state.of(self.root).starts_rough else policy
        if state.only_exports:  # These rules measure nothing.
            first = replace(policy, screen_error=0, edit_lod=MAX_EDIT_LOD)
        state.of(self.root).starts_rough = False
        note = self.note = None if old else read_note(self.root, source_key(settings))
        ground = Measurements.from_arrays(field, note.measurements) if note else None
        model = Model(field, first, eyes, hysteresis_nodes, ground)
        self._store_sync = store_sync
        self.model = model
        self.pool = Pool(model)
        self.policy = policy
        self.scatter = ScatterDisplay(model)

    def save_view(self) -> None:
        """Note the plan's view in the store, so that the file opens with the same plan."""
        plan = self.model.plan
        view = json.dumps({"eyes": plan.eyes, "held": sorted(plan.hysteresis_nodes)})
        if not is_read_only(self.root) and settings_of(self.root).store.get("view") != view:
            writable_store(self.root)["view"] = view

    def write_note(self, courses: Mapping[str, Course]) -> None:
        """Note in the store what the meshes show, so that they can be kept after opening."""
        if self.pool.look and not is_read_only(self.root):  # else the note is still the file's
            note = self.pool.note(ground_digest(self.root, self._key), courses)
            write_note(self.root, None if self.field.edits.uncommitted else note)

    def valid_note(self) -> SavedNote | None:
        """Return an opened file's note, unless the ground has changed since."""
        is_unchanged = self.note and self.note.ground == ground_digest(self.root, self._key)
        return self.note if is_unchanged and not self.field.edits.uncommitted else None

    def to_local(self, points: Sequence[Sequence[float]] | Floats) -> Floats:
        """Return world-space points in the root's space, as (n, 3) float64."""
        world = np.array(points, float).reshape(-1, 3)
        if not np.isfinite(world).all():
            raise KarstError("A position must be a finite number on each axis")
        turn, shift = _inverse(rows_of(root_matrix(self.root)))
        local: Floats = world @ turn + shift
        return local

    def look_from(self, locations: Sequence[Sequence[float]]) -> None:
        """Plan for eyes in world space, with the default lens. Follow with `show` or `advance`."""
        eyes = self.scatter.eyes = self.eyes_at(locations)
        if not self.static:
            self.model.aim(eyes, self.policy)

    def eyes_at(self, locations: Sequence[Sequence[float]], zooms: Sequence[float] = ()) -> Eyes:
        """Turn world-space positions, and their `Eye.zoom` if known, into the policy's eyes."""
        voxels = (self.to_local(locations) / self.field.lattice.voxel_size).tolist()
        pairs = zip(voxels, zooms or [1.0] * len(voxels), strict=True)
        return tuple(Eye(x, y, z, min(zoom, MAX_ZOOM)) for (x, y, z), zoom in pairs)

    def try_look(self, eyes: Eyes, budget: float) -> bool:
        """Plan for moving eyes within a tick's budget, or return False to be called again later."""
        self.scatter.eyes = eyes
        return self.static or self.model.try_aim(eyes, self.policy, budget * _START_MEASURING_BY)

    def show(self, *, audit: bool = False) -> None:
        """Bring all the meshes up to date. With `audit`, first look for the user's changes."""
        if state.only_exports:
            return
        is_opening = bool(self.note) and not (self.static or bpy.app.background)
        self.show_chunks(audit=audit)
        if not is_opening:  # In a window, the timer brings an opened file's scatter.
            self.scatter.show(self.root)

    def show_chunks(self, *, audit: bool = False) -> None:
        if self.static:
            return
        start, filled, rebuilt = time.perf_counter(), self.pool.filled, self.model.rebuilt
        if audit:
            self.pool.mend(self.root, audit=True)
        self.pool.index.check(self.root)
        note, self.note = self.valid_note(), None
        if note and not self.pool.look:
            self.pool.keep_saved(self.root, note, plain=self.plain)
        self.model.settle()
        self.pool.flush(self.root, plain=self.plain)
        self._reached = self.model.plan
        if self.pool.filled != filled:
            self.last_update = time.perf_counter() - start
            self.last_rebuilt = self.model.rebuilt - rebuilt

    def advance(self, budget: float, spent: float = 0.0) -> bool:
        """Follow the plan for about `budget` seconds, less those `spent`. True if more remains.

        A step's chunks may be meshed over several calls, but they are swapped in as one.
        """
        # Scatter sits a tick out after overrunning one, so that chunks never go without.
        if self._scatter_overran or spent > budget * _START_SWAP_BY:
            self._scatter_overran = False
            self._advance_chunks(budget, spent)
            return True
        start = time.perf_counter()
        chunks_wait = self._reached is not self.model.plan and not self.static
        seconds = budget * (_SCATTER_SHARE if chunks_wait else _START_SWAP_BY)
        more = self.scatter.show(self.root, seconds)
        if self.scatter.entries:
            spent += time.perf_counter() - start
            self._scatter_overran = chunks_wait and spent > budget * _START_SWAP_BY
        return self._advance_chunks(budget, spent) or more

    def _advance_chunks(self, budget: float, spent: float) -> bool:
        if self.static:
            return False
        model, pool = self.model, self.pool
        start, rebuilt = time.perf_counter() - spent, model.rebuilt
        while not self.note and model.prepare_first():  # a file's old meshes show meanwhile
            if time.perf_counter() - start > budget:
                return True
        if model.outdated:
            self.show_chunks()
            return True
        pool.index.check(self.root)
        while spent <= budget * _START_MESHING_BY:
            # Regrouping comes first, or in a long flight the objects ahead would grow without end.
            stepping = pool.batching.settled and not model.layout.settled
            if not (stepping and model.prepare()):
                if spent > budget * _START_SWAP_BY:
                    break
                if stepping:
                    model.step()
                elif pool.batching.settled:
                    self.show_chunks()
                    while model.catch_up_on_saved():
                        if time.perf_counter() - start > budget * _START_SWAP_BY:
                            return True
                    return False
                pool.flush(self.root, plain=self.plain, gradually=True)
            spent = time.perf_counter() - start
            if model.rebuilt != rebuilt:
                self.last_update, self.last_rebuilt = spent, model.rebuilt - rebuilt
        return True

    def check_editable(self) -> None:
        check_editable(self.root)

    def commit(self, *, always: bool = False) -> None:
        """Write the field's changes to the .blend. The caller's operator makes the undo step."""
        if always or self.field.edits.uncommitted:
            self.check_editable()
            self._store_sync.push(writable_store(self.root))

    def cancel(self) -> None:
        """Return exactly to the last commit."""
        self.field.edits.roll_back()
        self.show()

    @contextmanager
    def editing(self) -> Iterator[Field]:
        """Change the field, then show and store the result. On any error, nothing changes."""
        self.check_editable()
        try:
            yield self.field
            self.show()
        except BaseException:
            self.field.edits.roll_back()
            raise
        self.commit()


@lru_cache(maxsize=8)
def _inverse(rows: tuple[tuple[float, ...], ...]) -> tuple[Floats, Floats]:
    """Invert a root's matrix in float64, as the (3, 3) factor of a row vector and the shift."""
    matrix = np.linalg.inv(rows)
    return matrix[:3, :3].T, matrix[:3, 3]


def _saved_view(store: bpy.types.Text) -> tuple[Eyes, frozenset[Node]]:
    """Return the saved view. It is only a convenience, so a damaged one gives the centre."""
    try:
        view = json.loads(store["view"])
        eyes = tuple(Eye(*map(float, eye)) for eye in view["eyes"])
        return eyes, frozenset((int(lod), int(x), int(y)) for lod, x, y in view["held"])
    except (KeyError, OverflowError, TypeError, ValueError):
        return (Eye(0.0, 0.0),), frozenset()
