"""A whole terrain without Blender: its field, its plan and the meshes of its chunks."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .field.field import Field
from .lattice import UNIT, Node
from .materials.rule import Rule
from .materials.weights import layer_weights
from .meshing.check import Faults, find_faults
from .meshing.mesher import mesh_chunks
from .meshing.spec import ChunkSpec
from .meshing.surface import Surface, join
from .policy.layout import Layout, Step
from .policy.plan import Plan, make_plan
from .policy.rules import Eyes
from .policy.settings import Settings


class Chunk(NamedTuple):
    spec: ChunkSpec
    surface: Surface


class Model:
    """Keeps `chunks` one closed surface over the current field, while it follows a plan.

    After changing the field's edits, call `settle` before anything is shown.
    """

    def __init__(self, field: Field, settings: Settings | None = None) -> None:
        self.field = field
        self.layout = Layout(field.lattice)
        self.chunks: dict[Node, Chunk] = {}
        self.rebuilt = 0  # chunks meshed so far
        self.log: deque[tuple[Step, Plan]] = deque(maxlen=16)  # the latest steps
        self._suspect = set(self.layout.styles)  # may have come, gone or got another spec
        self._stale: set[Node] = set()  # those of them whose field has changed
        self._changed: set[Node] = set()
        self._weights: dict[Node, tuple[Rule, Floats]] = {}
        self.aim((), settings or Settings())

    @property
    def plan(self) -> Plan:
        return self.layout.plan

    def aim(
        self, eyes: Eyes, settings: Settings | None = None, held: frozenset[Node] | None = None
    ) -> None:
        """Make the plan for a view, as `make_plan` does. `step` and `settle` follow it."""
        old, bitmap = self.plan, self.field.edits.bitmap
        self.layout.follow(
            make_plan(old.lattice, eyes, bitmap, settings or old.settings, old, held)
        )

    @property
    def outdated(self) -> bool:
        """Whether `chunks` must not be shown before a `settle`."""
        return bool(self._suspect) or self.field.edits.dirty

    def step(self) -> None:
        """Go one split, merge or change of style toward the plan."""
        self._take_step()
        self._rebuild()

    def settle(self) -> set[Node]:
        """Take in the field's changes and reach the plan. Returns the chunks that edits touched."""
        dirty = self.field.edits.take_dirty()
        self.aim(self.plan.eyes)
        while not self.layout.settled:
            self._take_step()
        touched = {node for rect in set(dirty) for node in self.layout.chunks_touching(rect)}
        self._stale |= touched
        self._suspect |= touched
        self._rebuild()
        return touched

    def take_changed(self) -> set[Node]:
        """The chunks that came, went or were meshed again since the last call."""
        changed, self._changed = self._changed, set()
        return changed

    def surface(self, nodes: Iterable[Node] | None = None) -> Surface:
        """Some chunks, or all, as one surface that is not welded."""
        return join([self.chunks[n].surface for n in (self.chunks if nodes is None else nodes)])

    def weights(self, node: Node, rule: Rule) -> Floats:
        """`layer_weights` of a chunk, kept until it is rebuilt. Never write to them."""
        known = self._weights.get(node)
        if not known or known[0] != rule:
            spec, surface = self.chunks[node]
            weights = layer_weights(self.field, surface, rule, unedited=spec.mode == "HM")
            known = self._weights[node] = rule, weights
        return known[1]

    def faults(self) -> Faults:
        whole, lattice = self.surface(), self.field.lattice
        positions = whole.positions(lattice.voxel_size)
        return find_faults(positions, whole.normals, whole.triangles, rim_of(self.field))

    def _take_step(self) -> None:
        step, affected = self.layout.step()
        self.log.append((step, self.plan))
        self._suspect |= affected

    def _rebuild(self) -> None:
        specs, grids, gone = [], {}, []
        for node in sorted(self._suspect):
            old = self.chunks.get(node)
            if node not in self.layout.styles:
                gone += [node] if old else []
                continue
            spec = self.layout.spec(node)
            if old and node not in self._stale:
                if old.spec == spec:
                    continue
                if old.spec.mode == "HM" and old.spec.detail == spec.detail:
                    grids[node] = old.surface
            specs.append(spec)
        surfaces = mesh_chunks(self.field, specs, grids)
        for node in gone:
            del self.chunks[node]
        self.chunks.update((spec.node, Chunk(spec, surfaces[spec.node])) for spec in specs)
        self._changed.update(gone, surfaces)
        for node in (*gone, *surfaces):
            self._weights.pop(node, None)
        self._suspect.clear()
        self._stale.clear()
        self.rebuilt += len(specs)


def rim_of(field: Field) -> tuple[float, float, float, float]:
    """The world's bounds in metres, rounded exactly as the vertices on them are."""
    scale = np.float32(field.lattice.voxel_size / UNIT)
    x0, y0, x1, y1 = (float(np.float32(side * UNIT) * scale) for side in field.lattice.rect)
    return x0, y0, x1, y1
