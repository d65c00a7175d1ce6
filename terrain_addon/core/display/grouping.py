"""Grouping decides which chunks share an object."""

from collections.abc import Mapping, Set

from ..lattice import CELLS, EVERYWHERE, Node, Span, ancestor, parent, quarters, widen
from ..policy.rules import HYSTERESIS
from .model import Model

_MOST_NEAR = 128  # A plan with more near nodes than this is grouped by triangles alone.
_MOST_UNDER_BRUSH = 32  # Only so many nodes are kept open for the brush, to bound the objects.
_SMALL_GROUP = 28_000  # A group may always have this many triangles.
_GROUPS = 112  # In a large world, a group may have all the triangles divided by this.
_SHOT_GROUPS = 48  # A render's groups are fewer, so that they fit in the viewport's objects.


class Grouping:
    """A group is all the chunks under one node of the quadtree, and it is named by that node.

    A node is opened into smaller groups while the rings split it, while it is under the brush, or
    while it holds too many triangles. So the chunks that change often have an object each, which is
    cheap to fill again, and distant ones share.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self.members: dict[Node, set[Node]] = {}
        self._home: dict[Node, tuple[Node, int]] = {}  # each chunk's group and its triangles
        self._triangles: dict[Node, int] = {}
        self._total = 0
        self._opened: set[Node] = set()
        self._near: frozenset[Node] = frozenset()
        self._under_brush: set[Node] = set()
        self._last_edited_groups: set[Node] = set()
        self._to_review: set[Node] = set()  # nodes that may have to be opened or closed
        self._changed: dict[Node, Span] = {}

    def take_in_changes(self) -> bool:
        """Put the chunks that the model changed in groups, and return whether there were any."""
        plan = self._model.plan
        near = plan.near if len(plan.near) <= _MOST_NEAR and not plan.settings.shot else frozenset()
        if near is not self._near:
            self._to_review |= near ^ self._near
            self._near = near
        spans = self._model.take_changed()
        self._assign(spans.keys(), spans)
        if edited := self._model.take_edited():
            self._follow_brush(edited)
        return bool(spans)

    def _follow_brush(self, chunks: set[Node]) -> None:
        """Give edited chunks their own groups, once two edits running have hit one shared group.

        A single distant dab is not worth the regrouping, but a second shows that a stroke is under
        way.
        """
        groups = {self._home[node][0] for node in chunks if node in self._home} - chunks
        if groups & self._last_edited_groups:
            top = self._model.field.lattice.top_lod
            above = {ancestor(n, lod) for n in chunks for lod in range(n[0] + 1, top + 1)}
            above -= self._near
            if len(above) <= _MOST_UNDER_BRUSH:
                both = above | self._under_brush
                kept = both if len(both) <= _MOST_UNDER_BRUSH else above
                self._to_review |= kept ^ self._under_brush
                self._under_brush = kept
        self._last_edited_groups = groups

    def regroup_one(self) -> bool:
        """Open or close one node, and return False if none needs it.

        Closing comes first, to free objects. A node closes only well under the limit at which it
        opens, so that it does not go back and forth.
        """
        groups = _SHOT_GROUPS if self._model.plan.settings.shot else _GROUPS
        limit = max(_SMALL_GROUP, self._total // groups)
        for node in sorted(self._to_review, key=lambda node: node not in self._opened):
            self._to_review.remove(node)
            parts = [part for part in quarters(node) if part in self.members]
            if node in self._opened:
                small = sum(self._triangles[part] for part in parts) <= limit * 3 // 4
                if (
                    small
                    and not self._must_be_open(node)
                    and self._opened.isdisjoint(quarters(node))
                ):
                    self._opened.remove(node)
                    self._assign(set().union(*(self.members[part] for part in parts)), {})
                    return True
            elif node not in self.members.get(node, (node,)) and (
                self._must_be_open(node) or self._triangles[node] > limit
            ):
                self._opened.add(node)
                self._assign(set(self.members[node]), {})
                return True
        return False

    @property
    def settled(self) -> bool:
        return not self._to_review

    def take_changed(self) -> dict[Node, Span]:
        """Return the groups that came, went or changed since the last call.

        Each has the span of z in which it changed, which is EVERYWHERE unless it is a lone chunk.
        """
        changed, self._changed = self._changed, {}
        return changed

    def _must_be_open(self, node: Node) -> bool:
        return node in self._near or node in self._under_brush

    def _assign(self, nodes: Set[Node], spans: Mapping[Node, Span]) -> None:
        """Take these nodes out of their groups, and put those that are still chunks in new ones."""
        chunks, groups = self._model.chunks, set()
        alone = {node for node in spans if node in self.members}
        for node in nodes:
            if node in self._home:
                group, count = self._home.pop(node)
                self.members[group].remove(node)
                self._add_triangles(group, -count)
                groups.add(group)
                if not self.members[group]:
                    del self.members[group], self._triangles[group]
        for node in nodes:
            if node not in self._model.layout.split:
                self._opened.discard(node)
            if node in chunks:
                group, count = self._home[node] = self._group_for(node), chunks[node].triangle_count
                self.members.setdefault(group, set()).add(node)
                self._add_triangles(group, count)
                groups.add(group)
        for group in groups:
            widen(self._changed, group, spans[group] if group in alone else EVERYWHERE)
        self._to_review.update(groups, map(parent, groups))

    def _group_for(self, chunk: Node) -> Node:
        """Return the coarsest node above a chunk that is not opened, or else the chunk itself."""
        for lod in range(self._model.field.lattice.top_lod, chunk[0], -1):
            node = ancestor(chunk, lod)
            if node not in self._opened:
                if node in self.members or not self._must_be_open(node):
                    return node
                self._opened.add(node)  # it has no group yet, so opening it costs nothing
        return chunk

    def _add_triangles(self, group: Node, triangles: int) -> None:
        self._triangles[group] = self._triangles.get(group, 0) + triangles
        self._total += triangles


def groups_to_expect(model: Model) -> int:
    """Estimate the most groups that the rings make from any view, so that objects can be ready."""
    lattice, settings = model.field.lattice, model.plan.settings
    across = (1 + HYSTERESIS) * settings.ring_size + 1  # nodes that one ring splits, along a side
    split = 0.0
    for lod in range(1, lattice.top_lod + 1):
        x, y = (2 * -(-half // (CELLS << lod)) for half in (lattice.half_x, lattice.half_y))
        split += min(x, across) * min(y, across)
    return len(lattice.roots()) + 3 * round(min(split, _MOST_NEAR))
