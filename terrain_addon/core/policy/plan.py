"""The policy is a pure function from the eyes, the ground and the settings to a plan."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from ..lattice import Lattice, Node, parent
from ..nodeset import NodeSet
from . import rules
from .measurements import Measurements
from .rules import Eye, Eyes
from .screen_error import Masks, ScreenErrorRule, coarsest_cell_lod, is_worth_splitting
from .settings import MAX_EDIT_LOD, Settings

Mode = Literal["MC", "HM"]

LAST_MC_RING = 1
MAX_THINNING = 2


class ChunkStyle(NamedTuple):
    """A style is how a chunk is meshed: its mode, and the LOD of its cells."""

    mode: Mode
    cell_lod: int


@dataclass(frozen=True, eq=False)
class Plan:
    """A plan says which nodes are split, and by which rule. An empty one shows the roots alone."""

    lattice: Lattice
    settings: Settings = field(default_factory=Settings)
    eyes: Eyes = ()
    bitmap: NodeSet = field(default_factory=NodeSet)
    near: frozenset[Node] = frozenset()  # split by the rings
    hysteresis_nodes: frozenset[Node] = frozenset()  # those of `near` that only hysteresis keeps
    pinned: frozenset[Node] = frozenset()  # split by a pin, or for a shot
    edited: NodeSet = field(default_factory=NodeSet)  # holding an edit, split or not
    error_masks: Masks = field(default_factory=dict)  # split for the landscape's error on screen
    error_edits: frozenset[Node] = frozenset()  # split for their edits' error on screen
    thin: NodeSet = field(default_factory=NodeSet)  # split only for thin rock or a narrow gap
    split: NodeSet = field(default_factory=NodeSet)  # by any rule
    passes: int = 0  # that the neighbour rule took

    def chunks(self) -> Iterator[Node]:
        pending = self.lattice.roots()
        while pending:
            node = pending.pop()
            if node in self.split:
                pending += self.lattice.children(node)
            else:
                yield node

    def ring(self, node: Node) -> int:
        """Return the LOD that the rings alone give this node's ground, or its own if coarser."""
        return self._lod_under(node, self.near)

    def style(self, node: Node) -> ChunkStyle:
        """Apply the mode rule: edited ground and the two inner rings are marching cubes.

        A heightmap chunk that was split for the sake of ground beside it needs finer samples along
        that border alone. So its cells stay as coarse as its ring, the pins and the error on screen
        allow, within MAX_THINNING LODs of its own.
        """
        ring = self.ring(node)
        if ring <= LAST_MC_RING or node in self.edited:
            return ChunkStyle("MC", node[0])
        pinned = self._lod_under(node, self.pinned) if self.pinned else ring
        return ChunkStyle("HM", min(ring, pinned, coarsest_cell_lod(node, self.error_masks)))

    def split_for_edit(self, node: Node) -> bool:
        """Tell whether a node holds an edit, and is coarser than any edit may be."""
        fixed = self.settings.edit_lod
        return node[0] > (MAX_EDIT_LOD if fixed is None else fixed) and node in self.edited

    def split_for_error(self, node: Node) -> bool:
        """Tell whether the error on screen splits a node, to refine all of it or only a part."""
        return (
            node in self.error_masks
            or node in self.error_edits
            or (
                is_worth_splitting(node, self.error_masks)
                and node[0] > 0
                and node not in self.edited  # marching cubes cannot keep coarser cells
                and not rules.coarse_pin_rule(node, self.settings.pins)
            )
        )

    def _lod_under(self, node: Node, split: Set[Node]) -> int:
        while node[0] < self.lattice.top_lod and (above := parent(node)) not in split:
            node = above
        return node[0]


def make_plan(
    lattice: Lattice,
    eyes: Sequence[Sequence[float]],
    bitmap: NodeSet,
    settings: Settings,
    previous: Plan | None = None,
    hysteresis_nodes: frozenset[Node] | None = None,
    ground: Measurements | None = None,
) -> Plan:
    """Return the plan for these inputs. Its cost follows how much differs from `previous`.

    Each of `eyes` has the numbers of an `Eye`. `ground` must have noted all that changed since
    `previous`. Without `ground`, the rules that measure it are left out.

    Hysteresis comes from `previous`, unless `hysteresis_nodes` is given: then the result does not
    depend on `previous` at all. An empty set means no hysteresis, and a plan's own `eyes` and
    `hysteresis_nodes` give that plan again.
    """
    old = previous if previous and previous.lattice == lattice else Plan(lattice, settings)
    same_settings = old is previous and settings == old.settings
    changed = ground.changed | ground.changed_reliefs if ground else set()
    at = tuple(Eye(*eye) for eye in eyes)
    if hysteresis_nodes is None:
        at = rules.dead_zone_rule(at, old.eyes, settings)
    same_view = (
        same_settings and at == old.eyes and hysteresis_nodes in (None, old.hysteresis_nodes)
    )
    # The rules that measure ask nothing about base chunks, or about nodes that the rings split.
    if same_view and bitmap is old.bitmap and not any(node[0] for node in changed - old.near):
        return old

    near, pinned = old.near, old.pinned
    if same_view:
        hysteresis_nodes = old.hysteresis_nodes
    elif settings.shot:
        near, hysteresis_nodes = settings.shot.near, frozenset()
    else:
        if hysteresis_nodes is None:
            hysteresis_nodes = old.near if same_settings else frozenset()
        near, hysteresis_nodes = rules.ring_rule(lattice, at, settings, hysteresis_nodes)
    if not same_settings:
        pinned = rules.fine_pin_rule(lattice, settings.pins)
        if settings.shot:
            pinned |= settings.shot.framed
    edited = rules.edit_rule(lattice, bitmap.differences(old.bitmap), old.edited)

    masks: Masks = {}
    error_edits: frozenset[Node] = frozenset()
    if ground and at and settings.screen_error and not settings.shot:
        rule = ScreenErrorRule(ground, at, settings, near)
        masks = old.error_masks
        if not (same_view and rule.masks_hold(masks, ground.changed_reliefs)):
            masks = rule.masks()
        if settings.edit_lod is None and same_view and not settings.pins:
            doubtful = ground.changed | edited.differences(old.edited)
            error_edits = rule.edit_splits_from(old.error_edits, edited, doubtful)
        elif settings.edit_lod is None:
            error_edits = rule.edit_splits(edited)
    plan = Plan(
        lattice, settings, at, bitmap, near, hysteresis_nodes, pinned, edited, masks, error_edits
    )
    return _with_splits(plan, old, ground, same_settings=same_settings)


def _with_splits(
    plan: Plan, old: Plan, ground: Measurements | None, *, same_settings: bool
) -> Plan:
    """Finish a plan with the thin rule and the neighbour rule, only where it differs from `old`."""
    doubtful = set(plan.edited.differences(old.edited))
    for name in ("near", "pinned", "error_edits"):
        doubtful |= differences(getattr(plan, name), getattr(old, name))
    remasked = mask_differences(plan, old)
    if not same_settings:
        doubtful.update(plan.edited)
        remasked = remasked.union(plan.error_masks)
    doubtful.update(remasked, (child for node in remasked for child in plan.lattice.children(node)))

    def split_anyway(node: Node) -> bool:
        return (
            node in plan.near
            or node in plan.pinned
            or plan.split_for_edit(node)
            or plan.split_for_error(node)
        )

    def is_thin(node: Node) -> bool:
        """The thin rule comes last, so that a dab in view has nothing to measure."""
        if not ground or plan.settings.edit_lod is not None or node not in plan.edited:
            return False
        if not 0 < node[0] <= plan.lattice.top_lod or split_anyway(node):
            return False
        return ground.is_too_thin_for(node[0], rules.edited_chunks_in(node, plan.edited))

    # Going from fine to coarse measures a few chunks at a time, which suits a time limit.
    suspects = sorted(doubtful | ground.changed if ground else doubtful)
    flipped = {node for node in suspects if is_thin(node) != (node in old.thin)}
    thin = old.thin.flip(flipped)
    split, passes = rules.neighbour_rule(
        plan.lattice, lambda node: node in thin or split_anyway(node), doubtful | flipped, old.split
    )
    return replace(plan, thin=thin, split=split, passes=passes)


def differences(a: frozenset[Node], b: frozenset[Node]) -> frozenset[Node]:
    """Return the nodes that are in one set only, at no cost if both are the same object."""
    return frozenset() if a is b else a ^ b


def mask_differences(a: Plan, b: Plan) -> frozenset[Node]:
    """Return the nodes that two plans give different error masks."""
    if a.error_masks is b.error_masks:
        return frozenset()
    return frozenset(node for node, _ in a.error_masks.items() ^ b.error_masks.items())
