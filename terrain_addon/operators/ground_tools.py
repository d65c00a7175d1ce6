"""Remove Debris, Drop to Ground and Add Surface Object."""

from typing import Any

import bpy
import numpy as np

from ..scene.create import select_only
from ..scene.layers.boxes import box_at, remove_debris
from ..scene.layers.tracking import paused
from ..scene.links.drop import drop_to_ground
from ..scene.links.surfaces import add_surface
from ..scene.properties import declare
from ..scene.properties.links import KarstSurface
from ..scene.roots import active_root
from ..scene.runtime.terrain import Terrain, terrain_of
from ..scene.transforms import scale_of
from .base import KarstOperator
from .shapes import root_for_selection

LOCATION = declare.point(
    "Location", "The middle of the region, in world space. If left out, the 3D cursor"
)


def middle_of(operator: KarstOperator, context: Any, terrain: Terrain) -> list[float]:
    """Return an operator's location in the root's space."""
    return list(terrain.to_local([operator.location_or_cursor(context)[:]])[0].tolist())


class KARST_OT_remove_debris(KarstOperator):
    """Remove each piece of floating rock that lies wholly within a cube around the 3D cursor"""

    bl_label = "Remove Debris"
    bl_options = {"REGISTER", "UNDO"}

    location = LOCATION
    size = declare.length("Size", "The side of the cube", default=128.0, soft_min=1.0, step=100)

    def run(self, context: bpy.types.Context) -> None:
        terrain = terrain_of(active_root(context))
        box = box_at(terrain, middle_of(self, context, terrain), [self.size] * 3)
        count = remove_debris(terrain, box)
        found = f"Removed {count:,} piece{'s' * (count > 1)}" if count else "Found no piece"
        self.report({"INFO"}, f"{found} of floating rock")


class KARST_OT_drop_to_ground(KarstOperator):
    """Stand the selected objects on the ground or cave floor under them. Buried ones rise"""

    bl_label = "Drop to Ground"
    bl_options = {"REGISTER", "UNDO"}

    anchor = declare.choice(
        "Rest On",
        "What meets the ground",
        items=(
            ("BOTTOM", "Bottom", "The level of the object's lowest point, its children included"),
            ("ORIGIN", "Origin", "The object's origin, as for a tree with roots"),
        ),
    )
    align = declare.share(
        "Align to Slope",
        "How far to tilt each object toward the ground's normal. 0 keeps its rotation",
    )
    stay = declare.switch(
        "Stay on Ground", "Rise and fall with the ground when it changes, and move with the terrain"
    )

    def run(self, context: Any) -> None:
        root, objects = root_for_selection(context), list(context.view_layer.objects.selected)
        _, outside = drop_to_ground(
            root, objects, by_origin=self.anchor == "ORIGIN", align=self.align, stay=self.stay
        )
        if outside:
            self.report({"WARNING"}, f"Left {outside} where they are, outside the terrain")


class KARST_OT_add_surface(KarstOperator):
    """Add a welded mesh of the ground around the 3D cursor, for scatter, Shrinkwrap and physics"""

    bl_label = "Add Surface Object"
    bl_options = {"REGISTER", "UNDO"}

    location = LOCATION
    size = KarstSurface.size

    def run(self, context: Any) -> None:
        root = active_root(context)
        size = np.divide(self.size, scale_of(root)[:2]).tolist()
        with paused():
            obj = add_surface(root, middle_of(self, context, terrain_of(root))[:2], size)
        if context.mode == "OBJECT":
            select_only(context.view_layer, obj)


def _menu_item(menu: Any, context: bpy.types.Context) -> None:
    menu.layout.operator("karst.drop_to_ground", text="Drop to Karst Ground")


menus = (("VIEW3D_MT_snap", _menu_item),)
