"""Bringing every layer's bricks in step with what the layers are, after any change to the stack.

The field applies all heights before any rock, so there are two stages, each from the bottom of the
stack up. The first makes the linked shapes and the reliefs, and replays height strokes. The second
moves the other strokes along with their hosts, and replays them. A hidden layer is left alone until
it shows again. A shape may read the rock under it, as a road does the floor of a dug cave. So both
stages run again if the second has changed that rock.
"""

from collections.abc import Collection, Generator, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Ints
from ..edits.brick import Brick
from ..edits.change import Change
from ..edits.channels import HEIGHTS, STAGES
from ..edits.layer import LayerInfo
from ..edits.stack import moved
from ..errors import KarstError
from ..field.field import Field
from ..generators.making import MadeParts, bricks_in, make_parts
from ..generators.shape import Shape, Surroundings
from ..reliefs.recipe import ReliefRecipe
from .brush_layers import Cause, digest_under, update_stage
from .changes import ChangeLog, StrokeIndex
from .following import Stack
from .moving import moved_original
from .region import cells_of

Steps = Generator[float, None, None]

UNBUILT = "unbuilt"  # the digest of brush work that was added while hidden
_MOST_REPEATS = 3  # A dig that follows the ground, under a river that follows it, may never settle.


@dataclass
class Makings:
    """What a terrain's layers are made from, beside their strokes. None of it is saved."""

    source: str = ""  # a digest of the landscape
    shapes: dict[int, Shape] = field(default_factory=dict)  # of the linked layers, by id
    parts: dict[int, MadeParts] = field(default_factory=dict)  # as each shape was last made
    reliefs: dict[int, ReliefRecipe] = field(default_factory=dict)  # of erosion and height stamps
    wants_previews: bool = False  # a slow relief is first made roughly
    problems: dict[int, str] = field(default_factory=dict)  # why a layer was left as it last was
    _indices: dict[int, StrokeIndex] = field(default_factory=dict)

    def index_of(self, layer: LayerInfo) -> StrokeIndex:
        index = self._indices.get(layer.id) or StrokeIndex()
        index = self._indices[layer.id] = index.updated(layer.strokes)
        return index


def below(field: Field, layer_id: int) -> Field:
    """Return the field that a linked layer is made on: that of the layers under it."""
    edits = field.edits
    return field.without(lambda key, _: edits.positions[key] >= edits.positions[layer_id])


class Rebuild:
    """One change to the stack, worked out on a fork, so that it can be dropped at any step.

    Run `steps`, and then give `edits` to the terrain's `Edits.take_over`. `makings` is not
    forked: its parts and problems outlast a dropped rebuild, which does no harm to the next one.
    """

    def __init__(
        self,
        field: Field,
        makings: Makings,
        wanted: Iterable[LayerInfo] | None = None,
        new_inputs: Collection[int] = (),
        changes: Iterable[Change] = (),
        copied_from: Mapping[int, LayerInfo] | None = None,
        finishing: Collection[int] = (),
    ) -> None:
        """Plan a change: to the stack `wanted`, or from `changes` that the field already has.

        `new_inputs` names the layers whose `Shape` in `makings` is new since the last rebuild, or
        whose strokes are. `copied_from` has, for each new copy of a layer, the layer it began as.
        `finishing` names the layers whose preview is to give way to the full relief.
        """
        self._field, self._makings = field.snapshot(), makings
        self.edits = self._field.edits
        self._before = {info.id: info for info in field.edits.infos}
        self._layers_before = dict(field.edits.layers)
        self._log = ChangeLog(self.edits)
        self._log.add(changes, self.edits.positions)
        self._new_inputs, self._copied_from = set(new_inputs), copied_from or {}
        self._finishing = finishing
        self._changed: set[int] = set()  # layers that came, went, moved or were made again
        self._on_new_ground: set[int] = set()  # layers under which anything may be different
        self._moved_originals: dict[int, list[Brick]] = {}
        self._failed: set[int] = set()
        self._near_changes: tuple[int, set[int]] = 0, set()  # as of so many changes
        self._replayed_rock: list[Change] = []  # what the second stage has changed
        if wanted is not None:
            self._arrange([self._as_hidden(info) if info.muted else info for info in wanted])

    def steps(self) -> Steps:
        """Do the work, and yield the share that is done."""
        yield from self._both_stages()
        rock = self._replayed_rock
        for _ in range(_MOST_REPEATS if rock else 0):
            again = Rebuild(self._field, self._makings, changes=rock)
            shown = (info for info in self.edits.infos if not info.muted)
            if not any(map(again._shape_may_be_stale, shown)):
                break
            again._failed = self._failed
            yield from (1.0 for _ in again._both_stages())
            self.edits.take_over(again.edits)
            rock = again._replayed_rock

    def _both_stages(self) -> Steps:
        tasks = [
            (info, stage)
            for stage in STAGES
            for info in self.edits.infos
            if not (info.muted or (self._is_generated(info) and stage == "ROCK"))
        ]
        weights = [self._expected_work(info, stage) for info, stage in tasks]
        done, total = 0, sum(weights)
        for (info, stage), weight in zip(tasks, weights, strict=True):
            if not info.link or self._shape_may_be_stale(info):
                for part in self._remake(info, stage):
                    yield (done + weight * part) / total
            done += weight

    def _is_generated(self, info: LayerInfo) -> bool:
        """Say whether a layer is a shape or a relief, and so has no strokes."""
        return bool(info.link or info.relief) or info.id in self._makings.reliefs

    def _expected_work(self, info: LayerInfo, stage: str) -> int:
        """Guess a stage's share of the progress bar, which is all that these numbers affect."""
        if info.id in self._makings.reliefs:
            return 1_000_000 if info.id in self._finishing else 100_000
        work = 100 if info.link else 1 + len(info.strokes) * (4 if stage == "ROCK" else 1)
        return work * (1000 if info.id in self._changed or info.id in self._new_inputs else 1)

    def _as_hidden(self, info: LayerInfo) -> LayerInfo:
        """Keep hidden brush work as it was built, with a note of what lay under it then."""
        old = self._before.get(info.id)
        if self._is_generated(info):
            return info
        if not old or old.original is not info.original or old.strokes is not info.strokes:
            return replace(info, digest=UNBUILT)
        if old is info:
            return info
        digests = (digest_under(self._field, old, stage) for stage in STAGES)
        # The note has both stages' digests, and `_replay` looks for its own within it.
        digest = old.digest if old.muted else " ".join(digests)
        return replace(
            info, pose=old.pose, digest=digest if old.strength == info.strength else UNBUILT
        )

    def _arrange(self, wanted: list[LayerInfo]) -> None:
        edits, were = self.edits, self.edits.positions
        edits.arrange(wanted)
        kept = [key for key in edits.layers if key in were]
        self._on_new_ground = set(moved(kept, were))
        gone = were.keys() - edits.layers.keys()
        # A layer that went or moved is missed by all that lay above its old place. So its changes
        # are logged at the nearest unmoved layer under that place, where -1 is under them all.
        positions, highest = dict(edits.positions), -1
        for key in were:
            if key in gone or key in self._on_new_ground:
                positions[key] = min(highest, positions.get(key, highest))
            else:
                highest = positions[key]
        self._log.add(edits.take_changes(), positions)
        self._changed |= gone | self._on_new_ground
        for info in wanted:
            if (old := self._before.get(info.id)) is not info:
                self._changed.add(info.id)
                if old and old.strength != info.strength:
                    self._on_new_ground.add(info.id)
        for key in gone:
            self._makings.parts.pop(key, None)

    def _remake(self, planned: LayerInfo, stage: str) -> Steps:
        """Bring one stage of a layer up to date. One that cannot be made stays as it was."""
        layer_id = planned.id
        info, makings = self.edits.layers[layer_id].info, self._makings
        try:
            if self._is_generated(info) and not info.link:  # a relief
                yield from self._make_relief(info)
            elif layer_id not in self._failed:
                yield from self._make_shape(info) if info.link else self._replay(info, stage)
        except KarstError as error:
            self._failed.add(layer_id)
            makings.problems[layer_id] = str(error)
            makings.shapes.pop(layer_id, None)
            makings.reliefs.pop(layer_id, None)
            old = self._layers_before.get(layer_id)
            if old and old.info.voxel_size == info.voxel_size:  # the first stage may be done
                self.edits.set_bricks(layer_id, list(old.bricks()))
            self.edits.update(
                layer_id, pose=(old.info if old else info).pose, strokes=planned.strokes
            )
        changes = self.edits.take_changes()
        self._log.add(changes, self.edits.positions)
        if stage == "ROCK":
            self._replayed_rock += [change for change in changes if change.channel.volumetric]

    def _make_relief(self, info: LayerInfo) -> Steps:
        makings, is_finishing = self._makings, info.id in self._finishing
        may_be_stale = info.id in self._changed or info.id in self._new_inputs or is_finishing
        may_be_stale |= info.source != makings.source or bool(self._log.below(info, HEIGHTS))
        if not (may_be_stale and (recipe := makings.reliefs.get(info.id))):
            return
        ground = below(self._field, info.id)
        digest, relief = recipe.digest_on(ground, makings.source), info.relief
        if digest != info.digest or is_finishing:
            preview = makings.wants_previews and digest != info.digest
            relief = yield from recipe.make(ground, relief, preview=preview)
        makings.problems.pop(info.id, None)
        if (relief, digest, makings.source) != (info.relief, info.digest, info.source):
            self.edits.update(info.id, relief=relief, digest=digest, source=makings.source)

    def _replay(self, info: LayerInfo, stage: str) -> Steps:
        old, makings = self._before.get(info.id), self._makings
        is_whole = not old or (old.pose, old.original) != (info.pose, info.original)
        is_whole |= info.digest == UNBUILT
        was_hidden = bool(old and old.muted and not is_whole)
        has_new_source = info.source != makings.source and bool(info.strokes)
        is_upset = info.id in self._on_new_ground
        if was_hidden:
            is_upset |= digest_under(self._field, info, stage) not in info.digest
        if is_whole or (
            info.strokes and self._strokes_may_be_stale(info, has_new_source or is_upset)
        ):
            if info.id not in self._moved_originals:
                self._moved_originals[info.id] = yield from moved_original(info)
            is_unplaced = was_hidden or info.id in self._new_inputs
            hosts = makings.index_of(info).hosts if is_unplaced else self._changed
            cause = Cause(is_whole, is_upset, has_new_source, hosts)
            stack = Stack(self._field, makings.shapes, {**self._copied_from, **self._before})
            yield from update_stage(
                info, stage, self._moved_originals[info.id], cause, stack, self._log
            )
            makings.problems.pop(info.id, None)
        if stage == "ROCK" and (info.digest or has_new_source):
            self.edits.update(info.id, digest="", source=makings.source)

    def _strokes_may_be_stale(self, info: LayerInfo, for_certain: bool) -> bool:
        if for_certain or info.id in self._changed or info.id in self._new_inputs:
            return True
        if not (self._changed or self._log):
            return False
        index = self._makings.index_of(info)
        return not index.hosts.isdisjoint(self._changed) or index.is_touched(info, self._log)

    def _shape_may_be_stale(self, info: LayerInfo) -> bool:
        """Say whether a linked layer may be out of date, without looking at its surroundings."""
        if info.id not in self._makings.shapes:
            return False
        if (
            info.id in self._changed
            or info.id in self._new_inputs
            or info.source != self._makings.source
        ):
            return True
        if self._near_changes[0] != len(self._log):
            keys, bounds = self._shown_shapes
            changed = self._log.anywhere(self.edits.voxel_size)
            near = keys[changed.holds_any_of(cells_of(bounds, distinct=False))]
            self._near_changes = len(self._log), set(near.tolist())
        if info.id not in self._near_changes[1]:
            return False
        under = self._log.under(self.edits.positions[info.id], self.edits.voxel_size)
        return under.touches(cells_of([self._makings.shapes[info.id].bounds]))

    @cached_property
    def _shown_shapes(self) -> tuple[Ints, Ints]:
        """The ids of the shown linked layers from the bottom up, and their (n, 6) bounds."""
        shapes = self._makings.shapes
        keys = [info.id for info in self.edits.infos if info.id in shapes and not info.muted]
        bounds = np.array([shapes[key].bounds for key in keys], np.int64).reshape(-1, 6)
        return np.array(keys, np.int64), bounds

    def _make_shape(self, info: LayerInfo) -> Steps:
        edits, makings, shape = self.edits, self._makings, self._makings.shapes[info.id]
        (keys, bounds), own = self._shown_shapes, edits.positions[info.id]
        touching = (bounds[:, :3] <= shape.bounds[3:]) & (shape.bounds[:3] <= bounds[:, 3:])
        near = (key for key in keys[touching.all(axis=1)].tolist() if key in makings.shapes)
        surroundings = Surroundings(
            below(self._field, info.id),
            [makings.shapes[key] for key in near if edits.positions[key] < own],
        )
        digest = shape.digest_in(surroundings)
        if digest != info.digest:
            parts = yield from make_parts(shape, surroundings, makings.parts.get(info.id, {}))
            makings.parts[info.id] = parts
            self._changed.add(info.id)
            if info.voxel_size != edits.voxel_size:
                edits.update(info.id, voxel_size=edits.voxel_size)
            edits.set_bricks(info.id, bricks_in(parts))
        makings.problems.pop(info.id, None)
        if (digest, makings.source) != (info.digest, info.source):
            edits.update(info.id, digest=digest, source=makings.source)
