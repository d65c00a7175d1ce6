"""Update View: the whole of what the timer does a step at a time."""

import bpy

from ..scene.properties import declare
from ..scene.roots import active_root
from ..scene.runtime.terrain import terrain_of
from .base import KarstOperator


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
