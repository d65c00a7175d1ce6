"""Copy Viewpoint and Go To Viewpoint."""

import bpy

from ..scene.properties import declare
from ..scene.roots import active_root
from ..scene.runtime.terrain import terrain_of
from ..scene.viewing.freeze import is_frozen
from ..scene.viewing.viewpoints import go_to, viewpoint_line
from ..scene.viewing.views import movable_space, view_space
from .base import KarstOperator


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
        given = self.properties.is_property_set("line")
        line = self.line if given else context.window_manager.clipboard
        terrain = terrain_of(active_root(context))
        if not go_to(terrain, movable_space(context), line):
            self.report({"WARNING"}, "Same view, but the terrain's edits or bake give another plan")
        elif is_frozen(terrain):
            self.report({"INFO"}, "Restored the view and the plan, which is now frozen")
        else:
            self.report({"INFO"}, "Restored the view and the plan")
