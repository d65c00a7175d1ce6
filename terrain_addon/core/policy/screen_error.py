"""The rule of error on screen makes ground finer until it looks as the true ground would.

For the landscape, its answer is a mask for each node that it splits. Bit `4 * row + column` is set
where that patch of the node needs cells finer than the node's own. A heightmap chunk may have cells
up to two LODs coarser than itself, so only those patches get the finer cells.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats
from ..lattice import CELLS, EVERYWHERE, Node, ancestor, parent
from ..nodeset import NodeSet
from . import rules
from .measurements import Measurements
from .relief import ALL_PATCHES, ERROR, HIGH, LOW, PATCH_CELLS, PATCHES
from .rules import Eyes
from .settings import MAX_EDIT_LOD, Settings


def focal_pixels(lens: float, width: int) -> float:
    """Return a 3D view's focal length in pixels. Blender gives its longer side a 72 mm frame."""
    return lens * width / 72


FOCAL_PIXELS = focal_pixels(50, 1920)  # of the default view at 1080p
MAX_ERROR_SPLITS = 2000  # about 10 million triangles
EDIT_ERROR = 0.5  # Edited ground is off by up to this share of a cell, as at the rim of a pit.

Masks = Mapping[Node, int]

_QUARTER = 0b0011_0011  # the patches of a node's south-west quarter
_ROW, _COLUMN = np.divmod(np.arange(PATCHES**2), PATCHES)
_UNDER = {
    bits: sum(_QUARTER << 2 * patch for patch in (0, 1, 4, 5) if bits >> patch & 1)
    for bits in range(_QUARTER + 1)
}
"""This maps a quarter of a parent's mask to the child's patches that lie under its set bits."""


class ScreenErrorRule(NamedTuple):
    """The rule for one view. It leaves alone the `near` nodes, which the rings split anyway."""

    ground: Measurements
    eyes: Eyes
    settings: Settings
    near: frozenset[Node]

    def masks(self) -> Masks:
        """Return the landscape's masks. Past MAX_ERROR_SPLITS, the finest LODs are left out."""
        masks: dict[Node, int] = {}

        def choose(nodes: list[Node]) -> list[Node]:
            found = self._masks_of(nodes, masks)
            if len(masks) + len(found) <= MAX_ERROR_SPLITS:
                masks.update(found)
            return [node for node in nodes if node in masks or node in self.near]

        rules.split_downward(self.ground.field.lattice, self.settings.pins, choose)
        return masks

    def edit_splits(self, edited: NodeSet) -> frozenset[Node]:
        """Return the edited nodes that are near enough for the error of their edits to show."""

        def choose(nodes: list[Node]) -> list[Node]:
            return [*self._coarse_edits(nodes, edited), *self.near.intersection(nodes)]

        splits = rules.split_downward(self.ground.field.lattice, self.settings.pins, choose)
        return frozenset(node for node in splits if node[0] <= MAX_EDIT_LOD) - self.near

    def masks_hold(self, masks: Masks, changed: Iterable[Node]) -> bool:
        """Tell whether `masks()` would give the same again, from the nodes that changed alone."""
        nodes = self._splittable(changed)
        return self._masks_of(nodes, masks) == {n: masks[n] for n in nodes if n in masks}

    def edit_splits_from(
        self, before: frozenset[Node], edited: NodeSet, changed: Set[Node]
    ) -> frozenset[Node]:
        """Return `edit_splits()` from its last answer, for the same view without pins.

        A node's error shows wherever a child's does, so each node can be judged alone.
        """
        nodes = [node for node in self._splittable(changed) if node[0] <= MAX_EDIT_LOD]
        flipped = before.intersection(nodes) ^ set(self._coarse_edits(nodes, edited))
        return before ^ flipped if flipped else before

    def _splittable(self, nodes: Iterable[Node]) -> list[Node]:
        lattice, pins = self.ground.field.lattice, self.settings.pins
        return [
            node
            for node in nodes
            if 0 < node[0] <= lattice.top_lod
            and node not in self.near
            and lattice.holds(node)
            and not rules.coarse_pin_rule(node, pins)
        ]

    def _masks_of(self, nodes: list[Node], above: Masks) -> dict[Node, int]:
        """Return those masks of some nodes that are not zero, given the masks of their parents."""
        top = self.ground.field.lattice.top_lod
        # A patch needs no finer cells where even the coarser ones of the parent would do.
        suspect = {}
        for node in nodes:
            lod, x, y = node
            if mask := above.get(up := (lod + 1, x >> 1, y >> 1)):
                suspect[node] = _UNDER[_quarter(mask, x, y)]
            elif node not in self.near and (lod == top or up in self.near):
                suspect[node] = ALL_PATCHES
        nodes, wanted = list(filter(suspect.get, suspect)), list(filter(None, suspect.values()))
        if not nodes:
            return {}
        relief = self.ground.relief(nodes, wanted)
        lods, xs, ys = np.array(nodes, np.int32).T[:, :, None]
        side = (PATCH_CELLS << lods).astype(np.float32)
        west, south = (xs * PATCHES + _COLUMN) * side, (ys * PATCHES + _ROW) * side
        low, high = (west, south, relief[..., LOW]), (west + side, south + side, relief[..., HIGH])
        coarse = self._shows(relief[..., ERROR], low, high)
        masks = (coarse @ (1 << np.arange(PATCHES**2)) & wanted).tolist()
        return {node: mask for node, mask in zip(nodes, masks, strict=True) if mask}

    def _coarse_edits(self, nodes: list[Node], edited: NodeSet) -> list[Node]:
        nodes = list(edited.among(nodes) - self.near)
        if not nodes:
            return []
        spans = [n[0] <= MAX_EDIT_LOD and self.ground.edited_span(n) or EVERYWHERE for n in nodes]
        (lod, x, y), (z0, z1) = np.array(nodes).T, np.array(spans).T
        side = CELLS << lod
        low, high = (x * side, y * side, z0), ((x + 1) * side, (y + 1) * side, z1)
        coarse = self._shows(EDIT_ERROR * (1 << lod), low, high)
        return [node for node, split in zip(nodes, coarse.tolist(), strict=True) if split]

    def _shows(self, error: Floats, low: Sequence[Floats], high: Sequence[Floats]) -> Bools:
        """Tell where an error in voxels, somewhere in a box, can look larger than is allowed."""
        shows = np.zeros(error.shape, bool)
        for eye in self.eyes:
            # The true eye may be anywhere in the dead zone.
            distance = rules.box_distance(eye[:3], low, high) - rules.dead_zone(self.settings)
            pixel = np.maximum(distance, 0) / (FOCAL_PIXELS * eye.zoom)
            shows |= error > self.settings.screen_error * pixel
        return shows


def _quarter(mask: int, x: int, y: int) -> int:
    """Return the four bits of a mask over the child at x and y, moved to the south-west."""
    return mask >> (y & 1) * 2 * PATCHES + (x & 1) * 2 & _QUARTER


def _parent_bits(node: Node, masks: Masks) -> int:
    return _quarter(masks.get(parent(node), 0), node[1], node[2])


def coarsest_cell_lod(node: Node, masks: Masks) -> int:
    """Return the coarsest cells that the masks allow a chunk, up to two LODs above its own."""
    lod, x, y = node
    if _parent_bits(node, masks):
        return lod
    patch = y % PATCHES * PATCHES + x % PATCHES
    return lod + 1 if masks.get(ancestor(node, lod + 2), 0) >> patch & 1 else lod + 2


def is_worth_splitting(node: Node, masks: Masks) -> bool:
    """Tell whether part of a node needs its own cells, while the rest could keep coarser ones."""
    return _parent_bits(node, masks) not in (0, _QUARTER)
