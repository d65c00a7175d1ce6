"""The policy reads the field only through these measurements, which are cached.

Each depends on the field alone, so a plan is the same whatever the cache holds.
"""

import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager

import numpy as np

from ..arrays import Array, Floats
from ..box import Box
from ..field.field import Field
from ..lattice import CELLS, MAX_HEIGHT, Node, Span, nodes_touching, square
from .relief import ALL_PATCHES, PATCH_CELLS, PATCHES, measure_patches
from .settings import MAX_EDIT_LOD
from .thin_places import ThinPlaces, find_thin_places

_PATCHES_AT_ONCE = 56  # about two milliseconds' work


class OutOfTime(Exception):
    """A time limit passed before all was measured. What was measured is kept for the next try."""


class Measurements:
    """Nothing is measured until a rule asks for it, and then it is kept until the field changes."""

    def __init__(self, field: Field) -> None:
        self.field = field
        # These are the nodes whose measurements were dropped. The owner clears both.
        self.changed: set[Node] = set()  # for their volumetric edits
        self.changed_reliefs: set[Node] = set()
        self.count = 0  # patches and edited chunks measured so far
        self._reliefs: dict[Node, Floats] = {}
        self._known: dict[Node, int] = {}  # a bit for each patch of a relief that is up to date
        self._spans: dict[Node, Span | None] = {}
        self._thin: dict[Node, ThinPlaces] = {}
        self._coarsest_lods: dict[Node, int] = {}  # all that the rule needs of the thin places
        self._deadline, self._has_started = math.inf, False

    def as_arrays(self, nodes: Set[Node]) -> dict[str, Array]:
        """Return what is slow to measure, for a file. Reliefs are given for these nodes alone."""
        kept = sorted(nodes & self._reliefs.keys())
        return {
            "patches": np.array([(*node, self._known[node]) for node in kept], np.int32),
            "reliefs": np.array([self._reliefs[node] for node in kept], np.float32),
            "thin": np.array([(*node, lod) for node, lod in self._coarsest_lods.items()], np.int32),
        }

    @classmethod
    def from_arrays(cls, field: Field, arrays: Mapping[str, Array]) -> "Measurements":
        """Start with what `as_arrays` gave for the same field."""
        ground = cls(field)
        ground._known = {(lod, x, y): bits for lod, x, y, bits in arrays["patches"].tolist()}
        ground._reliefs = dict(zip(ground._known, arrays["reliefs"].copy(), strict=True))
        ground._coarsest_lods = {(lod, x, y): most for lod, x, y, most in arrays["thin"].tolist()}
        return ground

    def forget(self, boxes: Iterable[Box]) -> None:
        """Drop what depends on these boxes of the field, and note those nodes as changed."""
        for box in boxes:
            for lod in range(min(MAX_EDIT_LOD, self.field.lattice.top_lod) + 1):
                for node in nodes_touching(box.reach, lod):
                    self._spans.pop(node, None)
                    self._thin.pop(node, None)
                    self._coarsest_lods.pop(node, None)
                    self.changed.add(node)
            if box.z0 == -MAX_HEIGHT:  # only a height edit reaches through whole columns
                self._forget_relief(box)

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        """Within this block, measuring raises OutOfTime once the seconds have passed."""
        self._deadline, self._has_started = time.perf_counter() + seconds, False
        try:
            yield
        finally:
            self._deadline = math.inf

    def relief(self, nodes: Sequence[Node], wanted: Sequence[int] = ()) -> Floats:
        """Return [node, patch, column] as `relief.py` has it. Patches go in rows from the south.

        `wanted` may have a mask for each node. Only the patches whose bits are set are then valid.
        """
        lacking = []
        for node, mask in zip(nodes, wanted or [ALL_PATCHES] * len(nodes), strict=True):
            if node not in self._reliefs:
                self._reliefs[node], self._known[node] = np.zeros((PATCHES**2, 4), np.float32), 0
            if missing := mask & ~self._known[node]:
                lacking += [(node, patch) for patch in range(PATCHES**2) if missing >> patch & 1]
        for start in range(0, len(lacking), _PATCHES_AT_ONCE):
            some = lacking[start : start + _PATCHES_AT_ONCE]
            self._start_on(len(some))
            places = np.array([(node[0], *_corner(node, patch)) for node, patch in some], np.int32)
            for (node, patch), row in zip(some, measure_patches(self.field, places), strict=True):
                self._reliefs[node][patch] = row
                self._known[node] |= 1 << patch
        return np.array([self._reliefs[node] for node in nodes])

    def edited_span(self, node: Node) -> Span | None:
        """Return the heights of a node's volumetric edits. Its LOD is at most MAX_EDIT_LOD."""
        if node not in self._spans:
            spans = self.field.edited_spans(Box.over(square(node)).reach)
            self._spans[node] = (min(spans)[0], max(z1 for _, z1 in spans)) if spans else None
        return self._spans[node]

    def thin_places(self, nodes: Sequence[Node]) -> list[ThinPlaces]:
        """Return the thin places of each of these edited base chunks."""
        if lacking := [node for node in nodes if node not in self._thin]:
            self._start_on(len(lacking))
            self._thin.update(zip(lacking, find_thin_places(self.field, lacking), strict=True))
        return [self._thin[node] for node in nodes]

    def is_too_thin_for(self, lod: int, nodes: Sequence[Node]) -> bool:
        """Tell whether a LOD would lose a thin place of any of these edited base chunks.

        One such place settles it, so the chunks that are measured already are asked first.
        """
        known = self._coarsest_lods
        if any(known.get(node, lod) < lod for node in nodes):
            return True
        lacking = [node for node in nodes if node not in known]
        for node, places in zip(lacking, self.thin_places(lacking), strict=True):
            known[node] = places.coarsest_lod
        return any(known[node] < lod for node in lacking)

    def _forget_relief(self, box: Box) -> None:
        for lod in range(1, self.field.lattice.top_lod + 1):
            side = PATCH_CELLS << lod
            for j in range((box.y0 - 1) // side, (box.y1 - 1) // side + 1):
                for i in range((box.x0 - 1) // side, (box.x1 - 1) // side + 1):
                    if (node := (lod, i // PATCHES, j // PATCHES)) in self._reliefs:
                        self._known[node] &= ~(1 << j % PATCHES * PATCHES + i % PATCHES)
                        self.changed_reliefs.add(node)

    def _start_on(self, amount: int) -> None:
        """Raise OutOfTime past the limit, but never at first, so that each try gets further."""
        if self._has_started and time.perf_counter() > self._deadline:
            raise OutOfTime
        self._has_started = True
        self.count += amount


def _corner(node: Node, patch: int) -> tuple[int, int]:
    lod, x, y = node
    row, column = divmod(patch, PATCHES)
    return x * CELLS + column * PATCH_CELLS << lod, y * CELLS + row * PATCH_CELLS << lod
