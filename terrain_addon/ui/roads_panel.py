"""Roads, rivers, lakes and pads. Their settings are drawn with their layers."""

from typing import Any

import bpy
import numpy as np

from ..core.earthworks.earthwork import GradeLine
from ..core.lengths import metres
from ..scene.layers.byproducts import byproducts_of, spill_message
from ..scene.layers.watch import watch_of
from ..scene.roots import settings_of
from ..scene.transforms import scale_of
from .panel_base import TerrainPanel, alert


class KARST_PT_roads(TerrainPanel):
    bl_label = "Roads and Water"
    stages = ("LAND",)

    def draw_for(self, context: Any, layout: Any, root: bpy.types.Object) -> None:
        column = layout.column(align=True)
        for kind, finder in (("road", "find_route"), ("river", "trace_rivers")):
            row = column.row(align=True)
            row.operator(f"karst.draw_{kind}")
            row.operator(f"karst.{kind}_from_curve", text="", icon="OUTLINER_DATA_CURVE")
            row.operator(f"karst.{finder}")
        row = column.row(align=True)
        row.operator("karst.add_lake", text="Lake").is_sea = False
        row.operator("karst.add_lake", text="Sea").is_sea = True
        row.operator("karst.pad_from_object", text="Pad")

        found, active = byproducts_of(root), context.view_layer.objects.active
        key = watch_of(root).keys.get(active.session_uid, "") if active else ""
        if (course := found.courses.get(key)) and course.grade_line:
            _draw_figures(layout.column(align=True), root, course.grade_line)
        warnings = found.dry | {k: spill_message(root, spill) for k, spill in found.spills.items()}
        for link in settings_of(root).links if warnings else ():
            if link.key in warnings and link.object:
                alert(context, layout, f"{link.object.name}: {warnings[link.key]}.")


def _draw_figures(layout: Any, root: bpy.types.Object, line: GradeLine) -> None:
    steps = np.diff(line.ends, axis=1)[:, 0] * scale_of(root) * settings_of(root).voxel_size
    lengths = np.linalg.norm(steps, axis=1)
    layout.label(text=f"{metres(lengths.sum()):,.0f} m, up to {line.grades.max():.1%}")
    stretches = {
        "in tunnels": line.is_tunnel,
        "for bridges": line.is_bridge,
        "too steep": line.is_too_steep,
    }
    for words, mask in stretches.items():
        if mask.any():
            layout.alert = mask is line.is_too_steep
            layout.label(text=f"{metres(lengths[mask].sum()):,.0f} m {words}")
