"""The section's panel, and the face that it cuts through the rock."""

from typing import Any

import bpy
import numpy as np

from ..core.sculpt.section import SIDE, face_of, grid_around
from ..scene.properties import declare
from ..scene.roots import find_root
from ..scene.runtime.terrain import loaded_terrain
from ..scene.state import state
from ..scene.transforms import is_invertible, world_matrix
from ..scene.viewing import section_plane as section
from ..scene.viewing.picking import clip_planes
from .overlay import pens
from .panel_base import TerrainPanel, paragraph

_REACH = 0.9  # of the face from the view's centre, over the view's distance
_TRIANGLES = [0, 1, 2, 0, 2, 3]
_VERTEX = "void main() { uv = corner; gl_Position = matrix * vec4(pos, 1.0); }"
_FRAGMENT = """
float row(ivec2 cell, float part) {
    return mix(texelFetch(field, cell, 0).r, texelFetch(field, cell + ivec2(1, 0), 0).r, part);
}
void main() {
    vec2 at = uv * vec2(textureSize(field, 0) - 1);
    ivec2 cell = min(ivec2(at), textureSize(field, 0) - 2);
    vec2 part = at - vec2(cell);
    float value = mix(row(cell, part.x), row(cell + ivec2(0, 1), part.x), part.y);
    float edge = 1.0 - smoothstep(1.0, 2.5, -value / max(fwidth(value), 1e-5));
    if (value >= 0.0) discard;
    vec2 inward = min(uv, 1.0 - uv);
    colour = mix(vec4(0.035, 0.028, 0.025, 0.86), vec4(0.95, 0.55, 0.2, 1.0), edge);
    colour.a *= smoothstep(0.0, 0.05, min(inward.x, inward.y));
}
"""
_SHADER = pens.ShaderSource(
    "VEC3 pos, VEC2 corner", "VEC2 uv", "MAT4 matrix", _VERTEX, _FRAGMENT, "field"
)


def draw(context: Any) -> None:
    view, root = context.region_data, find_root(context)
    plane = section.section_of(view)
    if plane is None or not (root and clip_planes(context.space_data, view)):
        return
    terrain = loaded_terrain(root)
    if not (terrain and root.visible_get() and is_invertible(world_matrix(root))):
        return
    size = terrain.field.lattice.voxel_size
    to_world = np.array(world_matrix(root)) * (size, size, size, 1)
    # Centre the face on where the line of sight meets it, unless that is far off.
    centre, back = np.array(view.view_location), np.array(view.view_matrix)[2, :3]
    along = -(plane[:3] @ centre + plane[3]) / (plane[:3] @ back or 1e-9)
    along = np.clip(along, -view.view_distance, 0.8 * view.view_distance)
    centre = np.linalg.solve(to_world, np.append(centre + along * back, 1))[:3]
    reach = _REACH * (view.view_distance - along) / (size * world_matrix(root).median_scale)
    plane = plane @ to_world
    window = grid_around(plane, centre, reach)
    key = terrain.model.field, terrain.model.rebuilt, plane.tobytes(), window
    if key not in state.section_faces:
        face = face_of(terrain.field, plane, window)
        data = pens.gpu.types.Buffer("FLOAT", SIDE * SIDE, face.values.ravel())
        texture = pens.gpu.types.GPUTexture((SIDE, SIDE), format="R16F", data=data)
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
        batch = pens.batch_of("TRIS", pos=face.corners[_TRIANGLES], corner=square[_TRIANGLES])
        for old in list(state.section_faces)[:-3]:
            del state.section_faces[old]
        state.section_faces[key] = texture, batch
    texture, batch = state.section_faces[key]
    shader = pens.shader(_SHADER)
    shader.uniform_float("matrix", (np.array(view.perspective_matrix) @ to_world).T.ravel())
    shader.uniform_sampler("field", texture)
    pens.gpu.state.blend_set("ALPHA")
    pens.gpu.state.depth_test_set("LESS_EQUAL")
    batch.draw(shader)


def _view() -> Any:
    return section.view_of(bpy.context)


def _get_offset(_: Any) -> float:
    plane = section.section_of(_view())
    return 0.0 if plane is None else float(plane[3])


def _set_offset(_: Any, offset: float) -> None:
    if (plane := section.section_of(_view())) is not None:
        section.move(_view(), np.append(plane[:3], offset))


class KARST_PT_section(TerrainPanel):
    bl_label = "Section"
    stages = ("CAVES",)
    needs_editable = False

    def draw_for(self, context: Any, layout: Any, root: bpy.types.Object) -> None:
        plane = section.section_of(_view())
        current = "OFF" if plane is None else "TOP" if plane[2] else "SIDE"
        row = layout.row(align=True)
        for kind in ("OFF", "TOP", "SIDE"):
            row.operator("karst.section", text=kind.title(), depress=kind == current).kind = kind
        if plane is not None:
            text = "Height" if current == "TOP" else "Position"
            layout.prop(context.window_manager, "karst_section", text=text)
            if not clip_planes(context.space_data, _view()):
                paragraph(context, layout, "The section shows in Solid and Wireframe shading.")


attached = {
    "WindowManager.karst_section": declare.length(
        "Section",
        "Where this view's section cuts, from the world's origin",
        step=25,
        get=_get_offset,
        set=_set_offset,
    )
}
