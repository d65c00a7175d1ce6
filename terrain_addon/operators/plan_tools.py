"""Steering and checking the plan: Freeze Plan, pins, viewpoints, Update View and Check Seams."""

from contextlib import suppress

import bpy
import numpy as np
from mathutils import Vector

from ..core.errors import KarstError
from ..core.lattice import CELLS
from ..core.lengths import metres
from ..core.policy.pin_limits import pin_around
from ..scene.chunks.chunk_objects import chunk_objects
from ..scene.properties import declare
from ..scene.properties.policy_settings import KarstPin
from ..scene.roots import active_root, settings_of
from ..scene.runtime.pins import add_pin, remove_pin
from ..scene.runtime.terrain import terrain_of
from ..scene.transforms import scale_of, world_matrix
from ..scene.viewing.freeze import is_frozen, set_frozen
from ..scene.viewing.seam_check import scene_faults, show_faults
from ..scene.viewing.viewpoints import go_to, viewpoint_line
from ..scene.viewing.views import movable_space, view_space
from .base import KarstOperator
from .ground_tools import middle_of


class KARST_OT_freeze_plan(KarstOperator):
    """Keep the chunks as they are while the view moves, or let them follow it again"""

    bl_label = "Freeze Plan"

    frozen = declare.switch(
        "Frozen", "Whether the plan ignores the view. Left out, this toggles", once=True
    )

    def run(self, context: bpy.types.Context) -> None:
        terrain = terrain_of(active_root(context))
        set_frozen(terrain, self.frozen if self.given("frozen") else not is_frozen(terrain))


class KARST_OT_add_pin(KarstOperator):
    """Hold a square of the terrain around the 3D cursor at one LOD"""

    bl_label = "Add Pin"
    bl_options = {"REGISTER", "UNDO"}

    location = declare.point(
        "Location", "The square's center in world space. Left out, it is the 3D cursor"
    )
    size = declare.length(
        "Size",
        "The square's side. Left out, it is 128 voxels",
        default=4.0 * CELLS,
        min=0,
        once=True,
    )
    lod = KarstPin.lod

    def run(self, context: bpy.types.Context) -> None:
        terrain = terrain_of(active_root(context))
        terrain.check_editable()
        lattice, scale = terrain.field.lattice, scale_of(terrain.root)[:2]
        if not self.given("size"):
            self.size *= lattice.voxel_size * max(scale)
        centre = middle_of(self, context, terrain)[:2]
        size = np.divide(self.size, scale).tolist()
        if not pin_around(lattice, "Pin", centre, size, self.lod):
            raise KarstError("The pin would lie outside the terrain: put the 3D cursor on it")
        add_pin(terrain.root, centre, size, self.lod)


class KARST_OT_remove_pin(KarstOperator):
    """Remove the selected pin"""

    bl_label = "Remove Pin"
    bl_options = {"UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        settings = settings_of(root)
        terrain_of(root).check_editable()
        if settings.active_pin >= len(settings.pins):
            raise KarstError("No pin is selected")
        remove_pin(root, settings.active_pin)


class KARST_OT_copy_viewpoint(KarstOperator):
    """Put the view's position and direction and the terrain's plan on the clipboard"""

    bl_label = "Copy Viewpoint"

    def run(self, context: bpy.types.Context) -> None:
        assert context.window_manager
        line = viewpoint_line(terrain_of(active_root(context)), view_space(context))
        context.window_manager.clipboard = line
        # Without a window there is no clipboard.
        self.report({"INFO"}, line if bpy.app.background else "Copied the viewpoint")


class KARST_OT_go_to_viewpoint(KarstOperator):
    """Restore the view and the plan from a viewpoint on the clipboard"""

    bl_label = "Go To Viewpoint"

    line = declare.text(
        "Line", "A line from Copy Viewpoint. Left out, it is the clipboard's", once=True
    )

    def run(self, context: bpy.types.Context) -> None:
        assert context.window_manager
        line = self.line if self.given("line") else context.window_manager.clipboard
        terrain = terrain_of(active_root(context))
        if not go_to(terrain, movable_space(context), line):
            self.report({"WARNING"}, "Same view, but the terrain's edits or bake give another plan")
        elif is_frozen(terrain):
            self.report({"INFO"}, "Restored the view and the plan, which is now frozen")
        else:
            self.report({"INFO"}, "Restored the view and the plan")


class KARST_OT_update_view(KarstOperator):
    """Build the terrain completely for a view position"""

    bl_label = "Update View"
    bl_options = {"INTERNAL"}

    location = declare.vector(
        "Location", "The eye's position in world space", subtype="TRANSLATION"
    )

    def run(self, context: bpy.types.Context) -> None:
        terrain = terrain_of(active_root(context))
        if terrain.static:
            self.report({"WARNING"}, "A linked terrain shows the meshes that its own file saved")
        terrain.look_from([tuple(self.location)])
        terrain.show(audit=True)


class KARST_OT_check_seams(KarstOperator):
    """Check that the terrain's meshes form one closed surface, and go to the first fault"""

    bl_label = "Check Seams"

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        terrain = terrain_of(root)
        if not terrain.pool.filled and not chunk_objects(root):  # just duplicated or appended
            terrain.show()
        faults, triangles = scene_faults(root)
        terrain.marked_faults = None
        if not triangles:
            raise KarstError("The terrain has no meshes in the scene")
        if faults.first is not None:
            with suppress(KarstError):  # with no view to move, the message still says where
                show_faults(terrain, faults, movable_space(context))
            x, y, z = map(metres, (world_matrix(root) @ Vector(faults.first.tolist()))[:])
            raise KarstError(f"Found {faults}. The first is at ({x:.2f}, {y:.2f}, {z:.2f})")
        self.report({"INFO"}, f"No seams in {triangles:,} triangles")
