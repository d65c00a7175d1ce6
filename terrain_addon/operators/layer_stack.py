"""The operators of the list of edit layers."""

from typing import Any

import bpy

from ..core.errors import KarstError
from ..core.steps import Steps
from ..scene.create import select_only
from ..scene.layers import operations
from ..scene.layers.boxes import box_at, copy_to_layer
from ..scene.layers.duplicates import duplicate_entry
from ..scene.layers.entries import entry_named
from ..scene.layers.entry_picking import activate, entry_at
from ..scene.layers.refresh import put_back
from ..scene.layers.tracking import notice_change, paused, running_jobs
from ..scene.layers.watch import watch_of
from ..scene.properties import declare
from ..scene.roots import active_root, check_editable, is_root, settings_of
from ..scene.runtime.terrain import terrain_of
from .base import KarstOperator
from .ground_clicks import GroundClickOperator
from .ground_tools import LOCATION, middle_of
from .progress import LongOperator


class _StackOperator(LongOperator):
    """A change that may replay many strokes, so it shows its progress and Esc cancels it."""

    bl_options = {"UNDO"}

    name = declare.text("Layer", "The name of the layer. If empty, the active one", once=True)


class KARST_OT_add_edit_layer(KarstOperator):
    """Add an empty layer on top, for the next strokes"""

    bl_label = "Add Edit Layer"
    bl_options = {"UNDO"}

    name = declare.text("Name", "The layer's name", default="Layer", once=True)

    def run(self, context: bpy.types.Context) -> None:
        operations.add_layer(active_root(context), self.name or "Layer")


class KARST_OT_remove_edit_layer(_StackOperator):
    """Delete the layer, or the group with its layers. A linked object is kept"""

    bl_label = "Delete Edit Layer"

    def steps(self, context: Any) -> Steps:
        root = active_root(context)
        yield from operations.remove_layer(root, entry_named(root, self.name))
        if not context.view_layer.objects.active:  # it was the handle
            select_only(context.view_layer, root)


class KARST_OT_move_edit_layer(_StackOperator):
    """Move the layer up or down the list. Higher layers act on what lower ones made"""

    bl_label = "Move Edit Layer"

    index = declare.integer("Index", "Its new place, from 0 for the oldest", once=True)

    def steps(self, context: Any) -> Steps:
        root = active_root(context)
        yield from operations.move_layer(root, entry_named(root, self.name), self.index)


class KARST_OT_duplicate_edit_layer(KarstOperator):
    """Copy the layer with the work that was made on it, and select the copy's handle"""

    bl_label = "Duplicate Edit Layer"
    bl_options = {"UNDO"}

    name = _StackOperator.name

    def execute(self, context: Any) -> set[Any]:
        with self.reporting():
            root = active_root(context)
            check_editable(root)
            entry = entry_named(root, self.name)
            if not entry.object or entry.key in watch_of(root).deleted:
                raise KarstError(f"The object of '{entry.name}' was deleted")
            with paused():
                activate(context, root, duplicate_entry(root, entry.key))
            return {"FINISHED"}
        return {"CANCELLED"}


class KARST_OT_merge_edit_layer(_StackOperator):
    """Merge the layer into the one below it, or the group into one layer. Shapes are applied"""

    bl_label = "Merge Edit Layer"

    def steps(self, context: Any) -> Steps:
        root = active_root(context)
        yield from operations.merge_layer(root, entry_named(root, self.name))
        if not context.view_layer.objects.active:
            select_only(context.view_layer, root)


class KARST_OT_group_edit_layer(_StackOperator):
    """Put the layer, and those whose objects are selected with it, in a group or in none"""

    bl_label = "Group Edit Layers"

    group = declare.text(
        "Group",
        "The group's name. It is made if need be, and an empty name means none",
        default="Group",
        once=True,
    )

    def steps(self, context: Any) -> Steps:
        root, name = active_root(context), self.name
        entry, selected = entry_named(root, name), set(context.view_layer.objects.selected)
        entries = settings_of(root).edit_layers
        chosen = [e for e in entries if e == entry or (not name and e.object in selected)]
        yield from operations.group_layers(root, chosen, self.group)


class KARST_OT_copy_to_layer(LongOperator):
    """Copy or cut the work in a box around the 3D cursor into a new layer, to move or reuse it"""

    bl_label = "Copy Box to Layer"
    bl_options = {"REGISTER", "UNDO"}

    location = LOCATION
    size = declare.vector(
        "Size",
        "The box's sides, along the terrain's axes",
        default=(48, 48, 32),
        soft_min=1,
        step=100,
        subtype="XYZ_LENGTH",
    )
    cut = declare.switch("Cut", "Take the brush work out of its old layers", once=True)
    name = declare.text("Name", "The new layer's name", default="Copy", once=True)
    terrain = declare.text(
        "Into Terrain",
        "The root of another terrain to put the layer in. If empty, the same one",
        search=lambda self, context, text: [o.name for o in context.scene.objects if is_root(o)],
        once=True,
    )

    def steps(self, context: Any) -> Steps:
        source = active_root(context)
        target = context.scene.objects.get(self.terrain) if self.terrain else source
        if not (target and is_root(target)):
            raise KarstError(f"The scene has no terrain '{self.terrain}'")
        terrain, name = terrain_of(source), self.name or "Copy"
        box = box_at(terrain, middle_of(self, context, terrain), self.size[:])
        activate(
            context, target, (yield from copy_to_layer(source, target, box, name, cut=self.cut))
        )


class KARST_OT_pick_edit_layer(GroundClickOperator):
    """Click on the terrain to choose the layer that made the rock there"""

    bl_label = "Pick Edit Layer"
    bl_options = {"UNDO"}
    prompt = "Click on the terrain to pick its layer. Esc cancels"

    location = declare.point("Location", "A point on the surface, in world space")

    def run(self, context: bpy.types.Context) -> None:
        terrain = terrain_of(active_root(context))
        entry = entry_at(terrain, terrain.to_local([self.location[:]])[0])
        activate(context, terrain.root, entry.object, entry.key)
        self.report({"INFO"}, f"'{entry.name}' made this")


class KARST_OT_wait_for_layers(bpy.types.Operator):
    """Let Esc take back a change whose layers are still being updated"""

    bl_label = "Cancel Layer Update"
    bl_options = {"INTERNAL", "UNDO"}

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: bpy.types.Event) -> set[Any]:
        roots = [root for root, _ in running_jobs() if watch_of(root).can_put_back]
        if roots and event.type != "ESC":
            return {"PASS_THROUGH"}
        self.cancel(context)
        for root in roots:
            put_back(root)
            notice_change()
        return {"FINISHED"} if roots else {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
