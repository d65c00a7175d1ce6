"""The stack of edit layers, and the record of what changed in it."""

import copy
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from ..arrays import Floats
from ..box import Box
from ..lattice import Rect, touches
from ..nodeset import NodeSet
from .bitmap import EditBitmap
from .brick import Brick, BrickKey, cell_of
from .change import Change, Place, place_of
from .channels import HEIGHTS, LIFT, Channel
from .layer import EditLayer, LayerInfo
from .magnified import MagnifiedBrick
from .relief import Relief, shown_relief
from .resample import reached_by, resample
from .resampling_queue import ResamplingQueue

_REGION = 128  # samples along a side of the squares by which layers are looked up
_MOST_LOOKUPS = 4096

_chance = random.Random()  # its own, since a script may seed the shared one


class Edits:
    """Everything that the user did to the landscape, as a stack of layers with the oldest first.

    Every change goes through here, so that three things stay true: the bitmap flags each base
    chunk that a volumetric edit reaches, `take_changes` names all the ground that must be shown
    again, and `roll_back` can return to the last `commit`. To read the result, use a `Field`.
    """

    def __init__(self, voxel_size: float) -> None:
        self.voxel_size = voxel_size
        self.layers: dict[int, EditLayer] = {}  # by id, in the stack's order
        self.infos: tuple[LayerInfo, ...] = ()
        self.positions: dict[int, int] = {}  # of each id in the stack
        self._shared: set[int] = set()  # layers that a fork also has, to copy before a change
        self._lookups: dict[Rect, list[int]] = {}  # the shown layers over rectangles of regions
        self._bitmap = EditBitmap()
        self._dirty: list[Change] = []
        self._resampling = ResamplingQueue()
        self._replaced: dict[Place, Brick | None] = {}  # as they were at the last commit
        self._committed: tuple[LayerInfo, ...] = ()

    @property
    def bitmap(self) -> NodeSet:
        """The LOD 0 nodes that volumetric edits reach."""
        self._resample_outdated()
        return self._bitmap.nodes()

    def show_within(self, world: Rect) -> None:
        """Resample only the edits in `world`. Those beyond it wait until something reads them."""
        self._resample_deferred(world)
        self._resampling.include(world)

    def shown_over(self, rect: Rect) -> list[EditLayer]:
        """List the layers that are not muted and may have a brick over `rect`, oldest first."""
        self._resample_outdated()
        self._resample_deferred(rect)
        regions = _regions_of(rect)
        ids = self._lookups.get(regions)
        if ids is None:
            if len(self._lookups) > _MOST_LOOKUPS:
                self._lookups = {}
            ids = self._lookups[regions] = [
                key
                for key, layer in self.layers.items()
                if layer.extent and touches(layer.extent, regions) and not layer.info.muted
            ]
        return [self.layers[key] for key in ids]

    def fork(self) -> "Edits":
        """Return a stack that starts as this one is now. A change to one leaves the other alone."""
        self._resample_outdated()
        other = copy.copy(self)
        other.layers, other._bitmap = self.layers.copy(), self._bitmap.copy()
        self._shared, other._shared = set(self.layers), set(self.layers)
        other._lookups, other._dirty = self._lookups.copy(), []
        other._replaced, other._committed = {}, self.infos
        other._resampling = self._resampling.copy()
        return other

    def brush_layer(self) -> EditLayer:
        """Return the top layer if brushes can write to it, and else a new one above it."""
        top = next(reversed(self.layers.values()), None)
        if top and not top.info.link and not top.info.muted and top.scale == 1:
            return top
        return self.add_layer()

    def add_layer(self, link: str = "") -> EditLayer:
        """Put an empty layer on top."""
        info = LayerInfo(new_layer_id(), self.voxel_size, link)
        self.arrange((*self.infos, info))
        return self.layers[info.id]

    def update(self, layer_id: int, **changes: Any) -> None:
        """Change some of one layer's `LayerInfo`."""
        info, at = replace(self.layers[layer_id].info, **changes), self.positions[layer_id]
        infos = (*self.infos[:at], info, *self.infos[at + 1 :])
        if changes.keys() & {"voxel_size", "muted", "strength", "relief"}:
            self.arrange(infos)
        else:  # the field stays as it is, so a stroke's end need not look at every layer
            self._writable(layer_id).info, self.infos = info, infos

    def set_bricks(self, layer_id: int, bricks: Iterable[Brick]) -> None:
        """Make `bricks` all that a layer holds. Those equal to its own change nothing."""
        wanted = {place_of(layer_id, brick): brick for brick in bricks}
        for old in list(self.layers[layer_id].bricks()):
            if (place := place_of(layer_id, old)) not in wanted:
                self.put(place, None)
        for place, brick in wanted.items():
            if not brick.equals(self.get(place)):
                self.put(place, brick)

    def take_over(self, fork: "Edits") -> None:
        """Make the changes that were made to a `fork`. This stack must not have changed since."""
        self.arrange(fork.infos)
        for place in fork.changed_places():
            if place[0] in self.layers:
                self.put(place, fork.get(place))

    def remove_layer(self, layer: EditLayer) -> None:
        self.arrange(info for info in self.infos if info.id != layer.info.id)

    def arrange(self, infos: Iterable[LayerInfo]) -> None:
        """Make `infos` the stack. A layer keeps its bricks while its id and voxel size stay."""
        wanted = {info.id: info for info in infos}
        if tuple(wanted.values()) == self.infos:
            return
        shown_before = [info.id for info in self.infos if not info.muted]
        for old in self.infos:
            new = wanted.get(old.id)
            if new is None or new.voxel_size != old.voxel_size:
                self._show_relief(old.id, None)
                self._drop_layer(old.id)
            elif new is not old:
                self._writable(old.id).info = new
                if new.muted != old.muted:
                    self._mark_layer(old.id, flags=-1 if new.muted else 1)
                elif new.colour != old.colour and not new.muted:
                    self._mark_layer(old.id)
                elif new.strength != old.strength and not new.muted:
                    self._mark_layer(old.id, channels=HEIGHTS)
        for key in moved([key for key in wanted if key in self.layers], self.positions):
            if not wanted[key].muted:
                self._mark_layer(key)
        self.layers = {
            key: self.layers.get(key) or EditLayer(info, self.voxel_size)
            for key, info in wanted.items()
        }
        for key, info in wanted.items():
            self._show_relief(key, info.relief)
        self.infos = tuple(wanted.values())
        if shown_before != [info.id for info in self.infos if not info.muted]:
            self._lookups = {}
        self.positions = {key: position for position, key in enumerate(wanted)}

    def write(self, layer: EditLayer, channel: Channel, box: Box, values: Floats) -> None:
        """Set a channel over `box` of the layer's own lattice. Equal values change nothing."""
        layer_id = layer.info.id
        for key, brick, differing in self.layers[layer_id].grid(channel).rewritten(box, values):
            self.put((layer_id, channel, key), brick, differing)

    def get(self, place: Place) -> Brick | None:
        layer = self.layers.get(place[0])
        return layer.grid(place[1]).get(place[2]) if layer else None

    def put(self, place: Place, brick: Brick | None, differing: Box | None = None) -> None:
        """Replace one brick. `differing` holds the samples that change, if that is known."""
        layer_id, channel, key = place
        layer = self._writable(layer_id)
        old = self.get(place)
        self._replaced.setdefault(place, old)
        if old and brick and not differing and channel.is_flat:
            differing = brick.difference(old)  # a flat brick spans many chunks
        boxes = [differing] if differing else [b.box for b in (old, brick) if b]
        if layer.scale == 1:
            self._show(layer, channel, key, brick, boxes)
            return
        reached = [reached_by(box, layer.scale, channel.is_flat) for box in boxes]
        if layer.magnifies(channel):
            self._show(layer, channel, key, brick and MagnifiedBrick(brick, layer.scale), reached)
        else:
            changes = [Change(layer_id, channel, box) for box in reached]
            self._dirty += self._resampling.add(changes, self.layers)
        layer.own[channel].put(key, brick)

    @property
    def dirty(self) -> bool:
        """Whether the field has changed since the last `take_changes`."""
        return bool(self._dirty or self._resampling.due)

    def take_changes(self) -> list[Change]:
        """Return changes that hold every sample that has changed since the last call."""
        self._resample_outdated()
        dirty, self._dirty = self._dirty, []
        return dirty

    @property
    def uncommitted(self) -> bool:
        return bool(self._replaced) or not (
            self.infos is self._committed or self.infos == self._committed
        )

    def was_added(self, layer_id: int) -> bool:
        """Say whether a layer is new since the last commit."""
        return len(self.infos) > len(self._committed) and all(
            info.id != layer_id for info in self._committed
        )

    def changed_places(self) -> list[Place]:
        """List the places whose bricks are not those of the last commit."""
        return [place for place, old in self._replaced.items() if old is not self.get(place)]

    def commit(self) -> list[Place]:
        """Keep the changes, and say which bricks a store must write or delete."""
        places = self.changed_places()
        self._replaced, self._committed = {}, self.infos
        return places

    def roll_back(self) -> None:
        """Return exactly to the last commit."""
        self.arrange(self._committed)
        for place, old in list(self._replaced.items()):
            if place[0] in self.layers:
                self.put(place, old)
        self._replaced = {}

    def _drop_layer(self, layer_id: int) -> None:
        """Take a layer away with all that it shows, which needs no resampling."""
        layer = self.layers[layer_id]
        for brick in layer.bricks():
            self._replaced.setdefault(place_of(layer_id, brick), brick)
        if not layer.info.muted:
            self._mark_layer(layer_id, flags=-1)
        self._resampling.drop_layer(layer_id)
        del self.layers[layer_id]

    def _writable(self, layer_id: int) -> EditLayer:
        if layer_id in self._shared:
            self._shared.remove(layer_id)
            if layer_id in self.layers:
                self.layers[layer_id] = self.layers[layer_id].copy()
        return self.layers[layer_id]

    def _show(
        self,
        layer: EditLayer,
        channel: Channel,
        key: BrickKey,
        brick: Brick | None,
        changed: list[Box],
    ) -> None:
        """Put a brick on the terrain's lattice, where `changed` holds the samples that differ."""
        grid = layer.shown[channel]
        if not layer.info.muted:
            old = grid.get(key)
            if not (old and brick and old.box.rect == brick.box.rect):
                self._bitmap.count(brick, 1)
                self._bitmap.count(old, -1)
            self._dirty += [Change(layer.info.id, channel, box) for box in changed]
        grid.put(key, brick)
        if brick:
            x0, y0, x1, y1 = _regions_of(brick.box.rect)
            a0, b0, a1, b1 = layer.extent or (x0, y0, x1, y1)
            extent = min(x0, a0), min(y0, b0), max(x1, a1), max(y1, b1)
            if extent != layer.extent:
                layer.extent, self._lookups = extent, {}

    def _show_relief(self, layer_id: int, relief: Relief | None) -> None:
        """Give a layer another relief or none, and note the ground under the old and the new."""
        old = self.layers[layer_id].relief
        if (old and old.relief.digest) == (relief and relief.digest):
            return
        layer = self._writable(layer_id)
        layer.relief = shown_relief(relief, self.voxel_size) if relief else None
        layer.extent = _regions_of(layer.relief.rect) if layer.relief else None
        self._lookups = {}
        for shown in () if layer.info.muted else filter(None, (old, layer.relief)):
            self._dirty.append(Change(layer_id, LIFT, Box.over(shown.rect)))

    def _mark_layer(self, layer_id: int, flags: int = 0, channels: Sequence[Channel] = ()) -> None:
        """Note that all of a layer's ground changes, and add `flags` to its chunks' counts."""
        self._dirty += [
            change for change in self._resampling.deferred if change.layer_id == layer_id
        ]
        if relief := self.layers[layer_id].relief:
            self._dirty.append(Change(layer_id, LIFT, Box.over(relief.rect)))
        for channel, grid in self.layers[layer_id].shown.items():
            for brick in grid if channel in channels or not channels else ():
                self._dirty.append(Change(layer_id, channel, brick.box))
                if flags:
                    self._bitmap.count(brick, flags)

    def _resample_deferred(self, rect: Rect) -> None:
        """Bring the bricks over `rect` up to date. Their changes were reported when made."""
        if self._resampling.is_deferred_over(rect):
            self._resample_outdated()
            self._resampling.call_up(rect, self.layers)
            reported = len(self._dirty)
            self._resample_outdated()
            del self._dirty[reported:]

    def _resample_outdated(self) -> None:
        while self._resampling.due:
            layer_id, channel, key = self._resampling.due.pop()
            layer, cell = self._writable(layer_id), cell_of(channel, key)
            values = resample(layer.own[channel], layer.scale, cell)
            for _, brick, differing in layer.shown[channel].rewritten(cell, values):
                if brick:
                    brick.pack()  # a finer lattice multiplies the bricks, so keep them small
                self._show(layer, channel, key, brick, [differing])


def new_layer_id() -> int:
    """Return an id that no layer has had, so that no stroke takes a new layer for a deleted one."""
    return _chance.randrange(1 << 20, 1 << 52)


def moved(order: list[int], before: dict[int, int]) -> list[int]:
    """Pick few of the ids in `order`, so that all the others are still in their order `before`."""
    places = [before[key] for key in order]
    highest, lowest = accumulate(places, max), [*accumulate(places[::-1], min)][::-1]
    return min(
        (
            [key for key, place, bound in zip(order, places, bounds, strict=True) if place != bound]
            for bounds in (highest, lowest)
        ),
        key=len,
    )


def _regions_of(rect: Rect) -> Rect:
    return rect[0] // _REGION, rect[1] // _REGION, rect[2] // _REGION, rect[3] // _REGION
