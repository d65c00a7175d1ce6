"""The model is a whole terrain without Blender: its field, its plan and its chunks' meshes."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import reduce
from math import prod

import numpy as np

from ..box import Box
from ..field.field import Field
from ..lattice import CELLS, EVERYWHERE, MAX_HEIGHT, UNIT, Node, Span, widen
from ..memory import keep_freed_memory
from ..meshing.check import Faults, find_faults
from ..meshing.marching import EarlierSurface
from ..meshing.mesher import mesh_chunks
from ..meshing.spec import ChunkSpec
from ..meshing.surface import Surface, join
from ..policy.layout import Layout, Step
from ..policy.measurements import Measurements, OutOfTime
from ..policy.plan import Plan, make_plan
from ..policy.rules import Eyes, are_within, dead_zone
from ..policy.settings import Settings
from .chunk import Chunk, SavedChunk, mesh_together
from .chunk_weights import ChunkWeights

_DEAD_ZONES_BEHIND = 4  # half of ring 0's radius, so the eye stays over the finest ground


class Model:
    """A model keeps `chunks` one closed surface over the current field, while it follows a plan.

    `aim` makes a plan. `settle` then goes all the way there, or `prepare` and `step` go in pieces
    small enough for a timer. After changing the field's edits, call `settle` before anything is
    shown.
    """

    def __init__(
        self,
        field: Field,
        settings: Settings | None = None,
        eyes: Sequence[Sequence[float]] = (),
        hysteresis_nodes: frozenset[Node] | None = None,
        ground: Measurements | None = None,
    ) -> None:
        keep_freed_memory()
        self.field = field
        self.ground = ground or Measurements(field)
        self.layout = Layout(field.lattice)
        self.chunks: dict[Node, Chunk] = {}
        self.weights = ChunkWeights(field, self.chunks)
        self.rebuilt = 0  # chunks meshed so far
        self.log: deque[tuple[Step, Plan]] = deque(maxlen=16)  # the latest changes of LOD or mode
        self._suspect = set(self.layout.styles)  # may have come, gone or got another spec
        self._stale: dict[Node, Span] = {}  # and between which z their field changed
        self._ready: dict[ChunkSpec, Surface] = {}  # meshed, and not yet in `chunks`
        self._first: list[ChunkSpec] | None = None  # what the first `settle` still lacks
        self._saved: list[ChunkSpec] = []  # what `catch_up_on_saved` has yet to look at
        self._changed: dict[Node, Span] = {}  # see `take_changed`
        self._awaited: Eyes = ()  # those whose ground `try_aim` is still measuring
        self._edited: set[Node] = set()  # see `take_edited`
        # The plan has taken these changes in, and the meshes not yet. Paint alone has False.
        self._dirty: dict[Box, bool] = {}
        self._reshaped: set[Box] = set()  # see `take_reshaped`
        self.edits_for_scatter: list[Box] | None = None  # collected only while this is a list
        field.edits.take_changes()  # Nothing has been measured or meshed that they could outdate.
        self.aim(eyes, settings or Settings(), hysteresis_nodes)

    @property
    def plan(self) -> Plan:
        return self.layout.plan

    def aim(
        self,
        eyes: Sequence[Sequence[float]],
        settings: Settings | None = None,
        hysteresis_nodes: frozenset[Node] | None = None,
    ) -> None:
        """Make the plan for a view, as `make_plan` does. `step` and `settle` follow it."""
        changes = self.field.edits.take_changes()
        reshaped = _merged({change.reach for change in changes if not change.channel.is_paint})
        painted = _merged({change.reach for change in changes if change.channel.is_paint})
        self._dirty = dict.fromkeys(painted, False) | self._dirty | dict.fromkeys(reshaped, True)
        self._reshaped |= reshaped
        if self.edits_for_scatter is not None:
            self.edits_for_scatter += reshaped | painted
        self.ground.forget(reshaped)
        old, bitmap = self.plan, self.field.edits.bitmap
        settings = settings or old.settings
        plan = make_plan(old.lattice, eyes, bitmap, settings, old, hysteresis_nodes, self.ground)
        self.ground.changed.clear()
        self.ground.changed_reliefs.clear()
        if plan.eyes != old.eyes:
            self._awaited = ()
        self.layout.follow(plan)

    def try_aim(self, eyes: Eyes, settings: Settings, seconds: float) -> bool:
        """Do as `aim` for a view in motion, or return False to be called again later.

        After a jump, measuring the new ground is spread over calls of about `seconds` each. While
        the chunks are behind the plan, a new one waits until the eyes have gone a few dead zones,
        which leaves the time to meshing.
        """
        plan = self.plan
        behind = not self.layout.settled and settings == plan.settings
        if behind and are_within(eyes, plan.eyes, _DEAD_ZONES_BEHIND * dead_zone(settings)):
            return False
        # Stay with the eyes of the first try, or a fast view would always find more to measure.
        awaited = self._awaited or eyes
        try:
            with self.ground.time_limit(seconds):
                self.aim(awaited, settings)
        except OutOfTime:
            self._awaited = awaited
            return False
        self._awaited = ()
        return awaited == eyes

    @property
    def outdated(self) -> bool:
        """The chunks are outdated, and must not be shown, until `settle` takes in a change."""
        return bool(self._suspect or self._dirty) or self.field.edits.dirty

    def prepare(self) -> bool:
        """Mesh a few chunks ahead of the next step. Return False if it has all that it needs."""
        with self.layout.previewing() as affected:
            specs, earlier = self._needed(affected)
        waiting = sorted((spec for spec in specs if spec not in self._ready), key=_batch_order)
        return self._mesh_few(waiting, earlier)

    def prepare_first(self) -> bool:
        """Do as `prepare` for the first `settle`, which needs every chunk."""
        if self.chunks:
            return False
        if self._first is None:
            self._catch_up()
            self._first = sorted(self._needed(self._suspect)[0], key=_batch_order)
        return self._mesh_few(self._first, {})

    def take_saved(self, triangles_of: Callable[[ChunkSpec], int | None]) -> None:
        """Before the first `settle`, take in the chunks that a file's meshes show, unmeshed."""
        self._catch_up()
        for spec in sorted(self._needed(self._suspect)[0], key=_batch_order):
            if (count := triangles_of(spec)) is not None:
                self.chunks[spec.node] = SavedChunk(self.field, spec, count)
                self._changed[spec.node] = EVERYWHERE
                self._saved.append(spec)

    def catch_up_on_saved(self) -> bool:
        """Mesh and weigh a few saved chunks, or return False if none is left.

        This is for idle time. Otherwise the first flight would stall at each object it refills.
        """
        if not (self._saved and self.weights.rule):
            return False
        few = [spec.node for spec in _take_few(self._saved) if spec.node in self.chunks]
        self.weights.of(few, self.weights.rule)
        return True

    def step(self) -> None:
        """Go toward the plan by one split, merge or change of style, or a few in one place."""
        for _ in range(self.layout.next_together()):
            self._take_step()
        self._rebuild()

    def settle(self) -> None:
        """Take in the field's changes, and go all the way to the plan."""
        self._catch_up()
        self._rebuild()
        self.weights.patch()

    def take_edited(self) -> set[Node]:
        """Return the chunks that edits have touched since the last call."""
        edited, self._edited = self._edited, set()
        return edited

    def take_reshaped(self) -> set[Box]:
        """Return boxes around the samples of the field that have changed since the last call."""
        if self.field.edits.dirty:
            self.aim(self.plan.eyes)
        reshaped, self._reshaped = self._reshaped, set()
        return reshaped

    @property
    def has_untaken_changes(self) -> bool:
        """Whether `take_changed` has news, so that the shown meshes are not the chunks'."""
        return bool(self._changed)

    def take_changed(self) -> dict[Node, Span]:
        """Return the chunks that came, went or were meshed again since the last call.

        Each has the span in which its samples changed, or EVERYWHERE if more than that did.
        """
        changed, self._changed = self._changed, {}
        return changed

    def surface(self) -> Surface:
        """Return all the chunks as one surface, which is not welded."""
        mesh_together(self.field, self.chunks.values())
        return join([chunk.surface for chunk in self.chunks.values()])

    def faults(self) -> Faults:
        whole, lattice = self.surface(), self.field.lattice
        positions = whole.positions(lattice.voxel_size)
        return find_faults(positions, whole.normals, whole.triangles, rim_of(self.field))

    def _catch_up(self) -> None:
        """Take the layout to the plan and note which chunks the edits reach, but mesh nothing."""
        self.aim(self.plan.eyes)
        while not self.layout.settled:
            self._take_step()
        while self._dirty:
            box, is_reshaped = self._dirty.popitem()
            span, reach = (box.z0, box.z1 - 1), self.weights.reach_of(box)
            self._ready.clear()
            for node in self.layout.chunks_touching(box.reach):
                self._edited.add(node)
                if is_reshaped:
                    widen(self._stale, node, span)
            # Paint, and the rules of materials, change chunks whose surface stays as it is.
            nodes = [n for n in self.layout.chunks_touching(reach.reach) if n in self.chunks]
            for node in nodes:
                widen(self._changed, node, span)
            self.weights.outdate(nodes, reach, has_edits=bool(self.plan.edited.among(nodes)))
        self._suspect.update(self._stale)

    def _take_step(self) -> None:
        step, affected = self.layout.step()
        old, new = self.chunks.get(step.node), self.layout.styles.get(step.node)
        if step.action != "restyle" or (old and new and old.spec.mode != new.mode):
            self.log.append((step, self.plan))
        self._suspect |= affected

    def _needed(self, nodes: set[Node]) -> tuple[list[ChunkSpec], dict[Node, EarlierSurface]]:
        """Return the specs of those nodes that must be meshed, and their reusable surfaces."""
        specs, earlier = [], {}
        for node in sorted(node for node in nodes if node in self.layout.styles):
            spec, old, stale = self.layout.spec(node), self.chunks.get(node), self._stale.get(node)
            if old and old.spec == spec and not stale:
                continue
            specs.append(spec)
            if not (old and old.is_meshed):
                continue
            if spec.mode == "MC":
                if stale and old.spec == spec:
                    earlier[node] = EarlierSurface(old.surface, *stale)
            elif not stale and (old.spec.mode, old.spec.cell_lod) == ("HM", spec.cell_lod):
                earlier[node] = EarlierSurface(old.surface, 0, 0)
        return specs, earlier

    def _mesh(self, specs: list[ChunkSpec], earlier: dict[Node, EarlierSurface]) -> None:
        surfaces = mesh_chunks(self.field, specs, earlier)
        self._ready.update((spec, surfaces[spec.node]) for spec in specs)

    def _mesh_few(self, waiting: list[ChunkSpec], earlier: dict[Node, EarlierSurface]) -> bool:
        """Mesh a few of the `waiting` chunks ahead, or return False if there are none."""
        if not waiting:
            return False
        few = _take_few(waiting)
        self._mesh(few, earlier)
        self.weights.prepare({spec: self._ready[spec] for spec in few})
        return True

    def _rebuild(self) -> None:
        """Make `chunks` match the layout and the field, all at once, so that no crack shows."""
        specs, earlier = self._needed(self._suspect)
        self._mesh([spec for spec in specs if spec not in self._ready], earlier)
        gone = [n for n in self._suspect if n in self.chunks and n not in self.layout.styles]
        for node in gone:
            del self.chunks[node]
            self._changed[node] = EVERYWHERE
        for spec in specs:
            self.chunks[spec.node] = Chunk(spec, self._ready[spec])
            same_cells = spec.mode == "MC" and spec.node in earlier
            widen(self._changed, spec.node, self._stale[spec.node] if same_cells else EVERYWHERE)
        self.weights.swap(gone, specs)
        self._suspect.clear()
        self._stale.clear()
        self._ready.clear()
        self.rebuilt += len(specs)


def _merged(boxes: set[Box]) -> set[Box]:
    """Return the hull of boxes that nearly fill it, as those of one dab's bricks do.

    Whole columns, which stand for a height edit, are not merged with other boxes.
    """
    if len(boxes) < 2 or len({box.z0 == -MAX_HEIGHT for box in boxes}) > 1:
        return boxes
    hull = reduce(Box.hull, boxes)
    is_full = prod(hull.shape) <= 1.2 * sum(prod(box.shape) for box in boxes)
    return {hull} if is_full and max(hull.shape[1:]) <= CELLS else boxes


def _take_few(specs: list[ChunkSpec]) -> list[ChunkSpec]:
    """Take a few milliseconds' worth of meshing off the end of a list in `_batch_order`."""
    last = specs[-1]
    count = 2 if last.mode == "MC" else 4 << last.cell_lod - last.node[0]
    few = [spec for spec in specs[-count:] if _batch_order(spec) == _batch_order(last)]
    del specs[-len(few) :]
    return few


def _batch_order(spec: ChunkSpec) -> tuple[str, int, int]:
    return spec.mode, spec.node[0], spec.cell_lod


def rim_of(field: Field) -> tuple[float, float, float, float]:
    """Return the world's bounds in metres, rounded exactly as the vertices on them are."""
    scale = np.float32(field.lattice.voxel_size / UNIT)
    x0, y0, x1, y1 = (float(np.float32(side * UNIT) * scale) for side in field.lattice.rect)
    return x0, y0, x1, y1
