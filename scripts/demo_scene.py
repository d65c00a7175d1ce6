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
HORIZON, ZENITH = (0.6, 0.72, 0.9, 1), (0.1, 0.28, 0.75, 1)


def build(heightmap: Path | None, options: dict[str, float]) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if heightmap:
        bpy.ops.karst.import_heightmap(filepath=str(heightmap.resolve()), **options)
    else:
        sizes = {name: options[name] for name in ("size", "voxel_size") if name in options}
        bpy.ops.karst.add_terrain(source="NOISE", preset="TOWERS", **sizes)
    root = bpy.context.view_layer.objects.active
    bounds = np.array([chunk["bounds"] for chunk in json.loads(root.karst.plan)])
    low, high = bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0)

    width, voxel = float(max(high - low)), root.karst.voxel_size
    unit = float(np.clip(width / 3000, 0.35 * voxel, voxel))  # a small world gets a small cave
    site, outward = find_hillside(low, high, depth=70 * unit)
    bpy.ops.karst.update_view(location=site)
    # The cave's own space: X along the slope, Y into the hill.
    turn = Matrix.Rotation(math.atan2(outward.x, -outward.y), 4, "Z")
    mouth = Vector((site.x, site.y, ground_height(site.x, site.y)))
    cave = Matrix.Translation(mouth) @ turn @ Matrix.Scale(unit, 4)
    dig_cave(cave)
    camera = add_camera(cave, 4 * width)
    add_light(cave)
    add_sky()
    add_haze(camera.location, 2 * width)
    bpy.context.view_layer.objects.active = root
    bpy.ops.karst.update_view(location=camera.location)
    bpy.ops.karst.check_seams()


def write(folder: Path, width: int, samples: int) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    scene, blend, picture = bpy.context.scene, folder / "demo.blend", folder / "demo.png"
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", samples, 4
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 16
    scene.view_settings.look = "AgX - Medium High Contrast"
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


def find_hillside(low: Any, high: Any, depth: float) -> tuple[Vector, Vector]:
    """A steep, high place with `depth` of hill behind it, and the level direction that it faces."""
    xs, ys = np.linspace(0.7 * low + 0.3 * high, 0.3 * low + 0.7 * high, SURVEY_POINTS).T
    heights = np.array([[ground_height(x, y) for x in xs] for y in ys])
    north, east = np.gradient(heights, ys, xs)
    merit = np.hypot(east, north) * np.sqrt(heights - np.nanmin(heights))
    sites = []
    for j, i in zip(*np.unravel_index(np.argsort(-merit, axis=None), merit.shape), strict=True):
        downhill = Vector((-east[j, i], -north[j, i], 0))
        outward = downhill.normalized() if downhill.length else Vector((0, -1, 0))
        site = Vector((xs[i], ys[j], heights[j, i]))
        behind = site - outward * depth
        cover = np.nan_to_num(ground_height(behind.x, behind.y) - site.z)
        sites.append((cover, site, outward))
        if cover > 0.6 * depth:
            break
    return max(sites, key=lambda entry: entry[0])[1:]


def dig_cave(cave: Matrix) -> None:
    def sculpt(brush: str, radius: float, *path: tuple[float, float, float], **more: float) -> None:
        stroke = [{"name": "", "location": cave @ Vector(point)} for point in path]
        bpy.ops.karst.sculpt(brush=brush, radius=radius * cave.median_scale, stroke=stroke, **more)

    passage = ((-4, -16, 8), (0, 4, 4), (-8, 28, 0), (-24, 50, -4))
    sculpt("DIG", 14, *passage)
    sculpt("DIG", 10, (20, -16, 1), (17, 6, 0), (4, 28, -3))
    sculpt("DIG", 8, (-20, -14, -1), (-15, 6, -1), (-12, 26, -3))
    sculpt("DIG", 22, (-26, 58, -2), (-44, 70, -4))
    sculpt("ADD", 3, (9, 8, -14), (10, 9, 0), (8, 8, 14))
    sculpt("ROUGHEN", 34, *passage[:3], grain=0.3)


def add_camera(cave: Matrix, reach: float) -> Any:
    """Off to one side of the mouth, so that the view runs on along the slope."""
    eye, target = cave @ Vector((120, -150, 40)), cave @ Vector((-52, -40, -8))
    for share in np.linspace(0, 0.6, 13):  # rise until no ground is in the way
        point = eye.lerp(cave.translation, share)
        lacking = ground_height(point.x, point.y) + 15 * cave.median_scale - point.z
        eye.z += np.fmax(lacking, 0) / (1 - share)
    camera = add_object(bpy.data.cameras.new("Camera"), eye, target)
    camera.data.lens, camera.data.clip_end = 30, reach
    bpy.context.scene.camera = camera
    return camera


def add_light(cave: Matrix) -> None:
    sun, lamp = bpy.data.lights.new("Sun", "SUN"), bpy.data.lights.new("Lamp", "POINT")
    sun.energy, sun.color = 6.0, (1.0, 0.86, 0.68)
    lamp.energy, lamp.color = 60_000 * cave.median_scale**2, (1.0, 0.5, 0.18)
    add_object(sun, cave @ Vector((-60, -70, 48)), cave.translation)
    add_object(lamp, cave @ Vector((-24, 56, -10)), cave.translation)


def add_haze(centre: Vector, reach: float) -> None:
    """A box of air that only the camera sees. It scatters nothing, so it costs next to nothing."""
    bpy.ops.mesh.primitive_cube_add(location=centre, scale=(reach, reach, reach / 30))
    air, material = bpy.context.object, bpy.data.materials.new("Haze")
    air.name, air.display_type, air.hide_select = "Haze", "BOUNDS", True
    air.visible_shadow = air.visible_diffuse = air.visible_glossy = False
    air.data.materials.append(material)
    nodes, links = nodes_of(material)
    nodes.remove(nodes["Principled BSDF"])
    volume = nodes.new("ShaderNodeVolumePrincipled")
    volume.inputs["Color"].default_value = (0, 0, 0, 1)
    volume.inputs["Emission Color"].default_value = HORIZON
    for name in ("Density", "Emission Strength"):
        volume.inputs[name].default_value = 1 / reach
    links.new(volume.outputs[0], nodes["Material Output"].inputs["Volume"])


def add_sky() -> None:
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    nodes, links = nodes_of(world)
    kinds = ("ShaderNodeTexCoord", "ShaderNodeSeparateXYZ", "ShaderNodeValToRGB")
    direction, axes, ramp = map(nodes.new, kinds)
    low, high = ramp.color_ramp.elements
    low.color, high.color, high.position = HORIZON, ZENITH, 0.25
    links.new(direction.outputs["Generated"], axes.inputs[0])
    links.new(axes.outputs["Z"], ramp.inputs[0])
    links.new(ramp.outputs[0], nodes["Background"].inputs["Color"])


def nodes_of(owner: Any) -> tuple[Any, Any]:
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree.nodes, owner.node_tree.links


def add_object(data: Any, location: Vector, target: Vector) -> Any:
    obj = bpy.data.objects.new(data.name, data)
    obj.location = location
    obj.rotation_euler = (location - target).to_track_quat("Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(obj)
    return obj
