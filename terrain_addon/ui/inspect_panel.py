"""The aids for seeing the policy, the live figures and the log of switches."""

from itertools import islice
from typing import Any

import bpy
from mathutils import Vector

from ..core.debug.report import census
from ..core.lengths import metres
from ..core.policy.reasons import switch
from ..scene.properties.session import session_of
from ..scene.roots import is_read_only, settings_of
from ..scene.runtime.terrain import Terrain, loaded_terrain
from ..scene.transforms import world_matrix
from .panel_base import TerrainPanel, paragraph

_LOG_LINES = 6


class KARST_PT_inspect(TerrainPanel):
    bl_label = "Inspect"
    stages = ("CHECK",)
    needs_editable = False

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        settings, session = settings_of(root), session_of(context)
        space: Any = context.space_data
        layout.use_property_split = False
        if session.show_overlay:
            grid = layout.grid_flow(columns=2, row_major=True, even_columns=True, align=True)
            for name in ("labels", "outlines", "rings", "thin", "legend"):
                grid.prop(session, f"show_{name}")
        row = layout.row(align=True)
        row.prop(space.overlay, "show_wireframes", text="Wireframe", toggle=True)
        row.prop(space.overlay, "show_face_orientation", text="Back Faces", toggle=True)
        if not space.overlay.show_overlays:
            paragraph(context, layout, "This view's overlays are off, which hides these.")

        meshes = layout.column()
        meshes.enabled = not is_read_only(root)
        meshes.prop(settings, "debug_colors")
        if settings.debug_colors:
            meshes.prop(settings, "color_by", text="")
        meshes.row().prop(settings, "show_parts", expand=True)
        layout.operator("karst.check_seams", icon="CHECKMARK")


class _LivePanel(TerrainPanel):
    """This panel shows what a running terrain is doing. Subclasses define `draw_live`."""

    bl_parent_id = "KARST_PT_inspect"
    bl_options = {"DEFAULT_CLOSED"}
    stages = ("CHECK",)
    needs_editable = False

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        terrain = loaded_terrain(root)
        if terrain and terrain.model.chunks:
            self.draw_live(context, layout, root, terrain)
        else:
            paragraph(context, layout, "No chunks were built since the file was opened.")

    def draw_live(self, context: Any, layout: Any, root: Any, terrain: Terrain) -> None:
        raise NotImplementedError


class KARST_PT_figures(_LivePanel):
    bl_label = "Figures"

    def draw_live(self, context: Any, layout: Any, root: Any, terrain: Terrain) -> None:
        model = terrain.model
        chunks, triangles = census(model)
        lods = sorted({lod for lod, _ in chunks})
        _table(
            layout,
            ("LOD", "MC", "HM"),
            *((str(lod), f"{chunks[lod, 'MC']:,}", f"{chunks[lod, 'HM']:,}") for lod in lods),
        )
        _table(
            layout,
            ("Chunks", f"{chunks.total():,}"),
            ("Triangles", f"{triangles:,}"),
            ("Last update", f"{terrain.last_update * 1000:,.1f} ms"),
            ("Rebuilt in it", f"{terrain.last_rebuilt:,}"),
            ("Rebuilt in all", f"{model.rebuilt:,}"),
            ("Neighbor passes", str(model.plan.passes)),
        )


class KARST_PT_switches(_LivePanel):
    bl_label = "Latest Switches"

    def draw_live(self, context: Any, layout: Any, root: Any, terrain: Terrain) -> None:
        for step, plan in islice(reversed(terrain.model.log), _LOG_LINES):
            x0, y0, x1, y1 = plan.lattice.bounds(step.node)
            middle = Vector((x0 + x1, y0 + y1, 0)) * (plan.lattice.voxel_size / 2)
            x, y, _ = map(metres, (world_matrix(root) @ middle)[:])
            paragraph(context, layout, f"({x:.0f}, {y:.0f}) {switch(plan, step)}")


def _table(layout: Any, *rows: tuple[str, ...]) -> None:
    table = layout.row()
    table.scale_y = 0.8
    for index, cells in enumerate(zip(*rows, strict=True)):
        column = table.column(align=True)
        for cell in cells:
            row = column.row()
            row.alignment = "RIGHT" if index else "LEFT"
            row.label(text=cell)
