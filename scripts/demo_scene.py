"""The demo's scene. Of Karst, it uses only the public operators and settings."""

import json
import math
from pathlib import Path
from typing import Any

import bpy as typed_bpy
import numpy as np
from mathutils import Matrix, Vector

bpy: Any = typed_bpy  # the stubs know nothing of an add-on's operators

UP = Vector((0, 0, 1))
SURVEY_POINTS = 40  # along each side
HORIZON, ZENITH = (0.62, 0.72, 0.85, 1), (0.13, 0.3, 0.7, 1)


def build(heightmap: Path | None, options: dict[str, float]) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if heightmap:
        bpy.ops.karst.import_heightmap(filepath=str(heightmap.resolve()), **options)
    else:
        sizes = {name: options[name] for name in ("size", "voxel_size") if name in options}
        bpy.ops.karst.add_terrain(source="NOISE", **sizes)
    root = bpy.context.view_layer.objects.active
    bounds = np.array([chunk["bounds"] for chunk in json.loads(root.karst.plan)])
    low, high = bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0)

    site, outward = find_hillside(low, high)
    bpy.ops.karst.update_view(location=site)
    # The cave's own space: X along the slope, Y into the hill, and a voxel to the unit.
    turn = Matrix.Rotation(math.atan2(outward.x, -outward.y), 4, "Z")
    mouth = Vector((site.x, site.y, ground_height(site.x, site.y)))
    cave = Matrix.Translation(mouth) @ turn @ Matrix.Scale(root.karst.voxel_size, 4)
    dig_cave(cave)
    camera = add_camera(cave, reach=2 * float(max(high - low)))
    add_light(cave)
    bpy.ops.karst.update_view(location=camera.location)
    bpy.ops.karst.check_seams()


def write(folder: Path, width: int, samples: int) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    scene, blend, picture = bpy.context.scene, folder / "demo.blend", folder / "demo.png"
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", samples, 4
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 16
    scene.render.filepath = f"//{picture.name}"
    bpy.ops.karst.export(directory=str(folder), format="GLB", layout="VIEW")
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    bpy.ops.render.render(write_still=True)
    return [blend, max(folder.glob("*.glb"), key=lambda path: path.stat().st_mtime), picture]


def ground_height(x: float, y: float) -> float:
    """Of the meshes that are shown. NaN beyond the terrain."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    hit, location, *_ = bpy.context.scene.ray_cast(depsgraph, (x, y, 20_000), -UP)
    return location.z if hit else math.nan


def find_hillside(low: Any, high: Any) -> tuple[Vector, Vector]:
    """A steep, high place in the middle of the terrain, and the level direction that it faces."""
    xs, ys = np.linspace(0.7 * low + 0.3 * high, 0.3 * low + 0.7 * high, SURVEY_POINTS).T
    heights = np.array([[ground_height(x, y) for x in xs] for y in ys])
    north, east = np.gradient(heights, ys, xs)
    merit = np.hypot(east, north) * np.sqrt(heights - np.nanmin(heights))
    j, i = np.unravel_index(np.nanargmax(merit), merit.shape)
    downhill = Vector((-east[j, i], -north[j, i], 0))
    outward = downhill.normalized() if downhill.length else Vector((0, -1, 0))
    return Vector((xs[i], ys[j], heights[j, i])), outward


def dig_cave(cave: Matrix) -> None:
    def sculpt(brush: str, radius: float, *path: tuple[float, float, float]) -> None:
        stroke = [{"name": "", "location": cave @ Vector(point)} for point in path]
        bpy.ops.karst.sculpt(brush=brush, radius=radius * cave.median_scale, stroke=stroke)

    sculpt("DIG", 10, (-3, -12, 5), (0, 2, 2), (-4, 20, -1), (-14, 38, -5))
    sculpt("DIG", 7, (9, -10, 1), (8, 6, -1), (2, 22, -3))
    sculpt("DIG", 15, (-16, 44, -6), (-30, 52, -8))


def add_camera(cave: Matrix, reach: float) -> Any:
    """Off to one side of the mouth, so that the view runs on along the slope."""
    eye = cave @ Vector((62, -78, 10))
    eye.z = np.fmax(eye.z, ground_height(eye.x, eye.y) + 12 * cave.median_scale)
    camera = add_object("Camera", bpy.data.cameras.new("Camera"), eye, cave @ Vector((-26, -16, 0)))
    camera.data.lens, camera.data.clip_end = 28, reach
    bpy.context.scene.camera = camera
    return camera


def add_light(cave: Matrix) -> None:
    sun = add_object(
        "Sun", bpy.data.lights.new("Sun", "SUN"), cave @ Vector((-50, -70, 42)), cave.translation
    )
    sun.data.energy, sun.data.color = 5.0, (1.0, 0.88, 0.72)
    lamp = add_object(
        "Lamp", bpy.data.lights.new("Lamp", "POINT"), cave @ Vector((-4, 20, -2)), cave.translation
    )
    lamp.data.energy, lamp.data.color = 25_000 * cave.median_scale**2, (1.0, 0.45, 0.15)

    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        world.use_nodes = True
    nodes, links = world.node_tree.nodes, world.node_tree.links
    kinds = ("ShaderNodeTexCoord", "ShaderNodeSeparateXYZ", "ShaderNodeValToRGB")
    direction, axes, ramp = map(nodes.new, kinds)
    low, high = ramp.color_ramp.elements
    low.color, high.color, high.position = HORIZON, ZENITH, 0.4
    links.new(direction.outputs["Generated"], axes.inputs[0])
    links.new(axes.outputs["Z"], ramp.inputs[0])
    links.new(ramp.outputs[0], nodes["Background"].inputs["Color"])


def add_object(name: str, data: Any, location: Vector, target: Vector) -> Any:
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    obj.rotation_euler = (location - target).to_track_quat("Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(obj)
    return obj
