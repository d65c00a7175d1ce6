"""All that Karst remembers between Blender's events. Opening a file starts it anew.

Nothing here may refer to Blender's data, because undo frees that at any time. A data-block is known
by its `session_uid` or its name. A field of type `Any` belongs to the module that its comment
names, which reads it through one typed function.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy

from ..core.policy.plan import Plan
from ..core.scatter.obstacles import NO_OBSTACLES, Obstacles


@dataclass
class RootState:
    """What is remembered of one root. It outlasts a deleted root, whose chunks must be found."""

    terrain: Any = None  # runtime/terrain.py: its `Terrain`, once that has been used
    layers: Any = None  # layers/watch.py: its `Watch`
    byproducts: Any = None  # layers/byproducts.py: its `Byproducts`
    water: Any = None  # layers/byproducts.py: the `Water` that the rules measure from
    starts_rough: bool = False  # its first plan has the rings alone, and the timer refines it
    aids_stripped: bool = False  # the debug colours are off until a save or an export ends
    meshes_stripped: bool = False  # saving.py: the chunk objects are empty until a save ends

    # upkeep.py and applied_transform.py
    presence: tuple[object, ...] | None = None  # what the chunks last copied from the root
    was_linked: bool = False  # it was last seen as a part of another file
    needs_audit: bool = False  # one of its chunks has been in Edit Mode or the like
    sample_chunk: str = ""  # the name of one chunk, which shows whether Apply rewrote them all

    # viewing/follow.py
    followed: object = None  # the sights and the root's matrix that the plan was made for
    checked: object = None  # the object epoch and the root's matrix when the chunks were checked
    is_busy: bool = False  # the meshes have not yet reached the plan

    obstacles: Obstacles = NO_OBSTACLES  # layers/scatter_obstacles.py
    stood_on: object = None  # links/staying.py: the ground that objects were last put on

    # walking/ and operators/go_to.py
    walk_report: Any = None  # walk_report.py: the last `WalkReport`
    roof_over_view: tuple[object, bool] = None, False  # the eye last asked about, and the answer
    next_entrance: int = 0

    # rendering/camera_plan.py
    plan_before_render: Plan | None = None
    built_for_frame: bool = False


@dataclass
class LayerState:
    """What layers/tracking.py remembers about all terrains together."""

    pending: bool = True  # something may have changed since the last refresh
    paused: int = 0
    refreshing: bool = False  # updates of the scene are Karst's own
    shows_progress: bool = False
    has_new_selection: bool = False
    scenes: int = 0  # how many there were, since deleting one is no update of a collection


@dataclass
class RuntimeState:
    roots: defaultdict[int, RootState] = field(default_factory=lambda: defaultdict(RootState))
    layers: LayerState = field(default_factory=LayerState)
    stroke: Any = None  # runtime/live_stroke.py: the `LiveStroke` that is being drawn
    sketch: list[list[float]] = field(default_factory=list)  # the world points being clicked
    pinned_cursor: tuple[int, int] | None = None  # its pixel, while the mouse sets a brush's size
    pilot: Any = None  # operators/fly.py: the `Pilot` of the flight that is under way
    is_quiet: bool = False  # see `quietly`
    is_rendering: bool = False
    only_exports: bool = False  # this is an export's background Blender, which shows nothing
    keeps_meshes: bool = False  # see `saving.keeping_meshes`

    notices: list[str] = field(default_factory=list)  # what the panel shows, oldest first
    reported_errors: set[str] = field(default_factory=set)

    object_epoch: int = 0  # see `invalidate_objects`
    filled_epoch: int = -1  # that epoch, when saving.py last looked for empty terrains
    reconciled_objects: bytes | None = None  # `object_uids` when `upkeep.reconcile` last ended
    unrecorded_chunks: set[int] = field(default_factory=set)  # objects that no undo step holds
    searches: dict[object, tuple[bytes, list[int]]] = field(default_factory=dict)  # lookup.py

    is_probing: bool = False  # transforms.py evaluates a scratch scene, whose events mean nothing
    probed_matrices: dict[int, Any] = field(default_factory=dict)  # its results, by object
    section_faces: dict[object, Any] = field(default_factory=dict)  # ui/section_face.py
    walk_batches: dict[object, Any] = field(default_factory=dict)  # ui/overlay/walk_colours.py
    walking_view: int = 0  # the address of the view that the fly camera has on foot

    def of(self, root: bpy.types.Object) -> RootState:
        return self.roots[root.session_uid]

    def reset(self) -> None:
        vars(self).update(vars(RuntimeState(only_exports=self.only_exports)))


state = RuntimeState()


def invalidate_objects() -> None:
    """Note that undo or the user may have changed the chunk objects, so they are checked again."""
    state.object_epoch += 1


@contextmanager
def quietly() -> Iterator[None]:
    """Change settings without the rebuild that each change would start."""
    before, state.is_quiet = state.is_quiet, True
    try:
        yield
    finally:
        state.is_quiet = before
