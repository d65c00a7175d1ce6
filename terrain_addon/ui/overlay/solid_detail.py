"""What Solid mode cannot show with vertex colours: grain, strata, hollows, contours and slope.

The chunks are drawn once more, with a shader that only darkens or tints what Blender has drawn.
"""

import math
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import bpy
import numpy as np

from ...core.materials.hollows import hollowness
from ...core.materials.patterns import MEAN_SHADE, STRATA_TEXELS, strata_texels
from ...core.materials.rule import ROCK, Rule
from ...core.sources.strata import Strata
from ...core.sources.thin_beds import repeats_in_period
from ...scene.chunks.chunk_objects import DIGEST, chunk_objects, mesh_of
from ...scene.chunks.mesh_data import read_normals, read_positions, read_triangles
from ...scene.chunks.pool import Pool
from ...scene.properties.session import session_of
from ...scene.roots import roots_in, settings_of
from ...scene.runtime.terrain import loaded_terrain
from ...scene.shading.layer_list import layer_in
from ...scene.transforms import world_matrix
from ...scene.viewing.picking import clip_planes
from . import pens
from .ground_lines import placed
from .pens import gpu, vertex_buffer

_NEARER = 0.002  # of the distance, so that the second drawing passes the depth test

_VERTEX = """
void main() {
    place = pos;
    facing = normal;
    ground = hollow_and_bedding;
    gl_Position = matrix * vec4(pos, 1.0);
}
"""
# `options` are the metres in a unit, the grain's strength, the contours' interval and the cosine of
# the steepest slope. The last three are 0 when they are off.
_FRAGMENT = """
vec4 chances(vec4 key) {
    key = fract(key * 0.1379);
    key *= key + 41.7;
    return fract(key * (key + key));
}
float noise(vec3 at) {
    vec3 cell = mod(floor(at), 128.0), t = smoothstep(0.0, 1.0, fract(at));
    vec4 key = dot(cell, vec3(1.0, 37.0, 113.0)) + vec4(0.0, 1.0, 37.0, 38.0);
    vec4 level = mix(chances(key), chances(key + 113.0), t.z);
    return mix(mix(level.x, level.y, t.x), mix(level.z, level.w, t.x), t.y) - 0.5;
}
/* Three sizes of grain, from a few pixels up. It is strongest under a metre, which gives scale. */
float grain(vec3 metres, float pixel) {
    float first = max(log2(pixel * 1.8) / 1.5, -5.0), sum = 0.0;
    vec3 turned = metres * 0.67 + metres.yzx * 0.67 - metres.zxy * 0.33;
    for (int octave = 0; octave < 3; octave++) {
        float size = exp2(1.5 * (floor(first) + float(octave + 1)));
        float fade = octave == 0 ? 1.0 - fract(first) : octave == 2 ? fract(first) : 1.0;
        sum += noise(turned / size) * fade / (1.0 + 0.45 * log2(1.0 + size));
    }
    return sum;
}
/* The shades of the thick beds and of the thin ones. */
vec2 shades(float level) {
    float width = float(textureSize(strata, 0).x), at = fract(level) * (width - 1.0);
    vec2 below = texelFetch(strata, ivec2(at, 0), 0).rg;
    vec2 above = texelFetch(strata, ivec2(at + 1.0, 0), 0).rg;
    return mix(below, above, smoothstep(0.3, 0.7, fract(at)));
}
vec2 beds(float level) {
    float blur = 0.33 * fwidth(level);
    vec2 mean = (shades(level - blur) + shades(level) + shades(level + blur)) / 3.0;
    return mix(mean, vec2(1.0), smoothstep(0.001, 0.005, blur));
}
float contour(float count, float pixels) {
    float each = max(fwidth(count), 1e-6);
    float away = abs(fract(count + 0.499) - 0.5) / each;
    float line = 1.0 - smoothstep(pixels - 0.7, pixels + 0.7, away);
    return line * (1.0 - smoothstep(0.1, 0.3, each));
}
void main() {
    vec3 metres = place * options.x;
    float up = normalize(facing).z;
    float speckle = grain(metres, sqrt(length(dFdx(metres)) * length(dFdy(metres))) + 1e-6);
    float bed = beds(ground.y).x * mix(1.0, beds(ground.y * banding.y).y, 0.7);
    float light = 0.74 * (1.0 + 0.6 * speckle);
    light *= mix(1.0, 0.82 * bed, 0.8 * banding.x * (1.0 - smoothstep(0.65, 0.9, abs(up))));
    light *= 1.0 - 0.5 * ground.x / (0.12 + abs(ground.x));
    light = mix(1.0, clamp(light, 0.15, 1.0), options.y);
    vec4 tint = vec4(0.0);
    if (options.w > 0.0) {
        float steep = 1.0 - smoothstep(-1.0, 1.0, (up - options.w) / max(fwidth(up), 1e-6));
        float nearly = 1.0 - smoothstep(0.0, 0.12, up - options.w);
        tint = mix(vec4(0.32, 0.2, 0.0, 0.4) * nearly, vec4(0.35, 0.015, 0.01, 0.5), steep);
    }
    if (options.z > 0.0) {
        float count = place.z / options.z;
        light *= 1.0 - 0.75 * max(0.8 * contour(count, 0.5), contour(count / 5.0, 1.0));
    }
    if (dot(section, vec4(place, 1.0)) < 0.0) discard;
    colour = vec4(tint.rgb * light, 1.0 - light * (1.0 - tint.a));
}
"""
_SHADER = pens.ShaderSource(
    inputs="VEC3 pos, VEC3 normal, VEC2 hollow_and_bedding",
    passed="VEC3 place, VEC3 facing, VEC2 ground",
    uniforms="MAT4 matrix, VEC4 options, VEC4 section, VEC2 banding",
    vertex=_VERTEX,
    fragment=_FRAGMENT,
    sampler="strata",
)

_batches: WeakKeyDictionary[Pool, dict[str, Any]] = WeakKeyDictionary()  # by the mesh's digest


def draw(context: Any) -> None:
    """Draw over each terrain, if this view shows the layers' colours in Solid mode."""
    space, session = context.space_data, session_of(context)
    shading, planes = space.shading, clip_planes(space, context.region_data)
    if not (session.show_grain or session.show_contours or session.show_slope):
        _batches.clear()
        return
    if shading.type != "SOLID" or shading.show_xray or not space.overlay.show_overlays:
        return
    if context.window_manager.is_interface_locked or len({tuple(p) for p in planes}) > 1:
        return
    for root in roots_in(context.scene):
        terrain = loaded_terrain(root)
        look = terrain and terrain.pool.look
        if terrain and look and not look.scheme and root.visible_get(viewport=space):
            options = (
                look.rule.unit,
                float(session.show_grain and shading.color_type == "VERTEX"),
                session.show_contours * session.contour_interval,
                session.show_slope * max(math.cos(session.steepest_slope), 1e-6),
            )
            if any(options[1:]):
                batches = _shown_batches(root, terrain.pool, look.rule, space)
                _draw_batches(context, root, batches, look.rule.geology.strata, options)


def forget() -> None:
    _batches.clear()
    _strata_texture.cache_clear()


def _draw_batches(
    context: Any, root: Any, batches: list[Any], strata: Strata, options: tuple[float, ...]
) -> None:
    shader, matrix, space = pens.shader(_SHADER), world_matrix(root), context.space_data
    planes = clip_planes(space, context.region_data)
    section = np.array(planes[0]) @ np.array(matrix) if len(planes) else np.zeros(4)
    with placed(context.region_data, matrix, _NEARER):
        gpu.state.blend_set("ALPHA_PREMULT")
        gpu.state.depth_mask_set(False)
        if space.shading.show_backface_culling:
            gpu.state.face_culling_set("FRONT" if matrix.is_negative else "BACK")
        shader.bind()
        view = gpu.matrix.get_projection_matrix() @ gpu.matrix.get_model_view_matrix()
        shader.uniform_float("matrix", view)
        shader.uniform_float("options", options)
        shader.uniform_float("section", section.tolist())
        thin = repeats_in_period(strata, settings_of(root).voxel_size)
        shader.uniform_float("banding", (_banding_of(root), thin))
        shader.uniform_sampler("strata", _strata_texture(strata))
        for batch in batches:
            batch.draw(shader)
        gpu.state.face_culling_set("NONE")


def _banding_of(root: bpy.types.Object) -> float:
    """Return how clearly the beds show: as the rock's Strata asks, or fully if it has none."""
    return float(layer_in(root, ROCK).strata or 1.0)


def _shown_batches(root: bpy.types.Object, pool: Pool, rule: Rule, space: Any) -> list[Any]:
    """Return a batch for each visible chunk object. Only meshes that were filled anew are read."""
    earlier, current, shown = _batches.get(pool, {}), {}, []
    for obj in chunk_objects(root):
        mesh = mesh_of(obj)
        if (digest := mesh.get(DIGEST)) and obj.mode == "OBJECT" and mesh.polygons:
            current[digest] = earlier.get(digest) or _batch_of(mesh, rule)
            if obj.visible_get(viewport=space):
                shown.append(current[digest])
    _batches[pool] = current
    return shown


def _batch_of(mesh: bpy.types.Mesh, rule: Rule) -> Any:
    positions, normals, triangles = read_positions(mesh), read_normals(mesh), read_triangles(mesh)
    strata = rule.geology.strata
    bedding = strata.bedding(*positions.T) / strata.period
    ground = np.column_stack((hollowness(positions, normals, triangles), bedding))
    vertices = vertex_buffer(pos=positions, normal=normals, hollow_and_bedding=ground)
    corners = gpu.types.GPUIndexBuf(type="TRIS", seq=triangles)
    return gpu.types.GPUBatch(type="TRIS", buf=vertices, elem=corners)


@cache
def _strata_texture(strata: Strata) -> Any:
    shades = strata_texels(strata)[0, :, ::3].ravel() * np.float32(1 / (255 * MEAN_SHADE))
    data = gpu.types.Buffer("FLOAT", len(shades), shades)
    return gpu.types.GPUTexture((STRATA_TEXELS, 1), format="RG16F", data=data)
