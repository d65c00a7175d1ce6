"""What is known of one terrain's layers between events, so that a change costs only itself."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy

from ...core.edits.stack import Edits
from ...core.revising.rebuild import Makings, Rebuild
from ...core.steps import Steps
from ..state import state


@dataclass
class Job:
    """A rebuild that goes on between events."""

    signature: tuple[str, Hashable]  # the store's revision, and all else that its result depends on
    rebuild: Rebuild
    steps: Steps
    started: float
    progress: float = 0.0
    previews: tuple[str, ...] = ()  # the digests of the reliefs that it is finishing


class Settled(NamedTuple):
    """An entry and its object as they were when the ground last agreed with them."""

    mute: bool
    solo: bool
    strength: float
    channels: dict[str, Any]  # of the object's transform
    settings: Any  # of its link, or None


@dataclass
class Watch:
    """Entries are known by their keys, and objects and collections by their `session_uid`."""

    makings: Makings = field(default_factory=Makings)
    job: Job | None = None
    results: OrderedDict[Hashable, Edits] = field(default_factory=OrderedDict)  # of recent jobs

    # These say what must be looked at. They last until the ground has caught up.
    has_news: bool = True  # since the job was planned
    needs_scan: bool = True  # objects or collections came or went
    needs_arranging: bool = True  # the list's order or switches may have changed
    unsettled: set[str] = field(default_factory=set)  # entries whose objects may have changed
    unverified: set[int] = field(default_factory=set)  # layers whose `Shape` is new
    needs_rebuild: bool = False  # the landscape or the lattice is new
    has_doubted_water: bool = True  # a water object may not show what it should
    can_put_back: bool = False  # all that changed is in `settled`

    ground: object = None  # the `Field` that was last seen
    keys: dict[int, str] = field(default_factory=dict)  # of the entry of each object
    homes: dict[int, set[int]] = field(default_factory=dict)  # each object's last collections
    deleted: set[str] = field(default_factory=set)  # shapes whose objects the user has deleted
    read_from: dict[str, Hashable] = field(default_factory=dict)  # what each `Shape` was read from
    settled: dict[str, Settled] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # of entries and of surface objects
    surfaces_seen: dict[str, Hashable] = field(default_factory=dict)
    kept_previews: set[str] = field(default_factory=set)  # digests of reliefs that Esc has left
    in_front: set[str] | None = None  # names of the selected wires; None if that must be asked

    def note(self, key: str | None = None, *, reshaped: bool = False) -> None:
        """Note a change to one entry's object, or with no key to the list."""
        self.has_news = True
        if key is None:
            self.needs_arranging = True
        else:
            self.unsettled.add(key)
            if reshaped:
                self.read_from.pop(key, None)

    def doubt_all(self) -> None:
        """Note that anything may have changed, as after an undo."""
        self.has_news = self.needs_scan = True
        self.read_from.clear()
        self.surfaces_seen.clear()
        self.settled.clear()


def watch_of(root: bpy.types.Object) -> Watch:
    known = state.of(root)
    watch: Watch = known.layers or Watch()
    known.layers = watch
    return watch
