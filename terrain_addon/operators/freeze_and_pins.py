"""Freeze Plan, and adding and removing pins."""

import bpy
import numpy as np

from ..core.errors import KarstError
from ..core.lattice import CELLS
from ..core.policy.pin_limits import pin_around
from ..scene.properties import declare
from ..scene.properties.policy_settings import KarstPin
from ..scene.roots import active_root, settings_of
from ..scene.runtime.pins import add_pin, remove_pin
from ..scene.runtime.terrain import terrain_of
from ..scene.transforms import scale_of
from ..scene.viewing.freeze import is_frozen, set_frozen
from .base import KarstOperator


class KARST_OT_freeze_plan(KarstOperator):
    """Keep the chunks as they are while the view moves, or let them follow it again"""

    bl_label = "Freeze Plan"

    frozen = declare.switch(
        "Frozen", "Whether the plan ignores the view. Left out, this toggles", once=True
    )

    def run(self, context: bpy.types.Context) -> None:
        terrain = terrain_of(active_root(context))
        given = self.properties.is_property_set("frozen")
        set_frozen(terrain, self.frozen if given else not is_frozen(terrain))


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
        assert context.scene
        terrain = terrain_of(active_root(context))
        terrain.check_editable()
        lattice, scale = terrain.field.lattice, scale_of(terrain.root)[:2]
        if not self.properties.is_property_set("location"):
            self.location = context.scene.cursor.location
        if not self.properties.is_property_set("size"):
            self.size *= lattice.voxel_size * max(scale)
        centre = terrain.to_local([self.location[:]])[0, :2].tolist()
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
