"""The materials' weights of the chunks, kept until their surfaces or the rule change."""

from collections.abc import Mapping, Sequence

from ..box import Box
from ..field.field import Field
from ..lattice import MAX_HEIGHT, Node, square, touches
from ..materials.conditions import Reach
from ..materials.rule import Rule
from ..materials.weights import VertexMaterials
from ..meshing.spec import ChunkSpec
from ..meshing.surface import Surface
from .chunk import Chunk, mesh_together
from .reweighing import OutdatedWeights, reweighed, weighed

_MOST_PATCHED = 9  # chunks; the weights of a larger change wait until they are asked for


class ChunkWeights:
    """Anyone may ask for weights with `of`. The model reports its changes to the other methods."""

    def __init__(self, field: Field, chunks: Mapping[Node, Chunk]) -> None:
        self._field, self._chunks = field, chunks
        self.rule: Rule | None = None  # whose weights were last asked for
        self.reach = Reach()  # of that rule
        self._known: dict[Node, VertexMaterials] = {}
        self._prepared: dict[ChunkSpec, VertexMaterials] = {}  # of surfaces that are not yet shown
        self._outdated: dict[Node, OutdatedWeights] = {}  # until `patch`
        self._unread: set[Node] = set()  # patched for nothing, as when shown in storeys

    def of(self, nodes: Sequence[Node], rule: Rule) -> list[VertexMaterials]:
        """Return the chunks' weights and shade. They are shared, so never write to them."""
        self.follow_rule(rule)
        self._unread.difference_update(nodes)
        lacking = [self._chunks[node] for node in nodes if node not in self._known]
        mesh_together(self._field, lacking)
        found = weighed(self._field, rule, {chunk.spec: chunk.surface for chunk in lacking})
        self._known.update((spec.node, each) for spec, each in found.items())
        return [self._known[node] for node in nodes]

    def follow_rule(self, rule: Rule) -> None:
        """Drop the weights that a new rule changes, and from now on those that edits change."""
        if rule is self.rule or rule == self.rule:
            return
        size = self._field.lattice.voxel_size
        rects = rule.differs_from(self.rule, size) if self.rule else None
        self.rule, self.reach, self._prepared, self._outdated = rule, rule.reach(size), {}, {}
        self._known = {
            node: weights
            for node, weights in self._known.items()
            if rects is not None and not any(touches(square(node), rect) for rect in rects)
        }

    def prepare(self, surfaces: Mapping[ChunkSpec, Surface]) -> None:
        """Weigh surfaces ahead of their swap, since weights can cost as much as meshes."""
        if self.rule:
            self._prepared |= weighed(self._field, self.rule, surfaces)

    def swap(self, gone: Sequence[Node], made: Sequence[ChunkSpec]) -> None:
        """Take in that some chunks went, and that others came or were meshed again."""
        for node in (*gone, *(spec.node for spec in made)):
            self._known.pop(node, None)
        self._known.update((s.node, self._prepared[s]) for s in made if s in self._prepared)
        self._prepared = {}

    def reach_of(self, edit: Box) -> Box:
        """Return the box in which an edit can change weights, since rules read around a point."""
        return edit.grown(self.reach.heights if edit.z0 <= -MAX_HEIGHT else self.reach.rock)

    def outdate(self, nodes: Sequence[Node], reach: Box, *, has_edits: bool) -> None:
        """Set aside the weights of the chunks within an edit's `reach_of`, for `patch`."""
        self._prepared = {}
        # Without rules or volumetric edits, weighing a whole chunk again is quicker.
        is_slow = has_edits or bool(self.rule and self.rule.ruled)
        for node in nodes:
            chunk, weights = self._chunks[node], self._known.pop(node, None)
            columns = reach.grown(1 + (1 << chunk.spec.cell_lod))
            if old := self._outdated.get(node):
                self._outdated[node] = old._replace(columns=old.columns.hull(columns))
            elif weights and node not in self._unread and is_slow:
                self._outdated[node] = OutdatedWeights(chunk.surface, weights, columns)

    def patch(self) -> None:
        """After a small edit has been meshed, weigh again only the vertices near it."""
        outdated = {node: old for node, old in self._outdated.items() if node in self._chunks}
        self._outdated = {}
        if self.rule and len(outdated) <= _MOST_PATCHED:
            now = {node: self._chunks[node].surface for node in outdated}
            found = reweighed(self._field, self.rule, outdated, now)
            self._known.update(found)
            self._unread.update(found)
