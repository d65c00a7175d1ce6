"""The demo's level, step by step. Of Karst, it uses only the public operators and settings."""

import math
from pathlib import Path
from typing import Any

import bpy as typed_bpy
import numpy as np
from mathutils import Vector

import demo_sites as sites

bpy: Any = typed_bpy  # the stubs know nothing of an add-on's operators
ops = bpy.ops.karst

FAR_ABOVE = (0, 0, 1e6)
HALL_LENGTH = 60.0
MARGIN = 60.0  # metres of ground around the walk that go to Godot


def stroke(points: list[Vector]) -> list[dict[str, Any]]:
    return [{"name": "", "location": point} for point in points]


def make_land(heightmap: Path | None, options: dict[str, float]) -> Any:
    """Start an empty file with a heightmap as it is, or with eroded noise. Return the root."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if heightmap:
        ops.import_heightmap(filepath=str(heightmap.resolve()), **options)
        root = bpy.context.object
    else:
        size, voxel_size = options.get("size", 2048.0), options.get("voxel_size", 1.0)
        ops.add_terrain(preset="MOUNTAINS", seed=1, size=size, voxel_size=voxel_size)
        root = bpy.context.object
        ops.update_view(location=FAR_ABOVE)
        root.karst.noise_height = 760.0
        ops.erode_landscape(sediment=0.7)
        ops.update_view(location=(0, 0, 1500))  # near enough for the meshes to show the valleys
    root.karst.facet_size = 6  # pixels; coarser than the default, for quicker renders
    return root


def add_water(root: Any) -> tuple[list[Vector], list[Vector]]:
    """Dam the best valley and run a river into it. Return the lake's middle line and the dam."""

    ops.trace_rivers(count=1, width=max(4.0, root.karst.voxel_size))  # only to see where water runs
    traced = bpy.context.object
    valley = sites.find_valley(traced)
    ops.remove_edit_layer(name=traced.name)
    bpy.data.objects.remove(traced)

    ops.update_view(location=valley[-4])  # the sites are found on the meshes that are shown
    dam = sites.find_dam(valley)
    level = dam[0].z - 3
    ops.add_edit_layer(name="Moraine")
    ops.sculpt(brush="RAMP", radius=40.0, stroke=stroke(dam))
    ops.sculpt(brush="LOWER", radius=40.0, stroke=stroke([valley[-4]]))

    inlet = max((i for i, point in enumerate(valley[:-4]) if point.z > level), default=0) + 2
    ops.draw_river(points=stroke(valley[inlet::-2]), width=12.0)
    ops.add_lake(location=(valley[-4].x, valley[-4].y, level))
    flooded = valley[min(inlet, len(valley) - 6) :]
    return [Vector((point.x, point.y, level)) for point in flooded], dam


def add_cave(root: Any, mouth: Vector, inward: Vector) -> Vector:
    """Open a hall in a crag, and grow a cave system from its back. Return a chamber's floor."""
    along, crag = Vector((inward.y, -inward.x, 0)), mouth + 36 * inward
    ops.add_edit_layer(name="Crag")
    top = [crag + side * along + 36 * sites.UP for side in (-8, 8)]
    ops.sculpt(brush="LEVEL", radius=36.0, strength=0.8, falloff="PLATEAU", stroke=stroke(top))
    ops.add_cliffs(location=mouth + 15 * inward, size=100.0, undercut=2.5, scree=0.0)
    # On soft beds the cliffs take the ground before the mouth away, so put a causeway back.
    causeway = [mouth + far * inward - 6 * sites.UP for far in (-12, 8)]
    ops.sculpt(brush="ADD", radius=6.0, stroke=stroke(causeway))

    back = mouth + HALL_LENGTH * inward
    curve = bpy.data.curves.new("Hall", "CURVE")
    points = curve.splines.new("POLY").points
    points.add(2)
    for point, share, radius in zip(points, (0, 0.65, 1), (0.9, 1, 0.4), strict=True):
        point.co, point.radius = mouth.lerp(back, share).to_4d(), radius
    hall = bpy.data.objects.new("Hall", curve)
    bpy.context.collection.objects.link(hall)
    bpy.ops.object.select_all(action="DESELECT")
    hall.select_set(True)
    ops.tunnel_from_curve(profile="TUBE", anchor="FLOOR", width=26.0, roughness=0.6)
    link = root.karst.links[-1]
    link.formations, link.ledges = 0.9, 1.0

    ops.generate_caves(location=back, length=300.0, passage_size=12.0, loops=0, formations=0.8)
    return sites.find_chamber(bpy.context.object)


def add_road(start: Vector, mouth: Vector) -> None:
    ops.find_route(start=start, goal=mouth, width=5.0, bank_angle=math.radians(45), tunnel_depth=0)
    ops.remove_debris(location=mouth, size=96.0)  # which the road's cut has left without a roof


def dress(root: Any, clearing: list[Vector]) -> None:
    """Give the ground its materials, and scatter a forest, stones and dripstones."""
    ops.update_view(location=FAR_ABOVE)  # each change below refills the meshes, so keep them coarse
    ops.apply_look(look="ALPINE")
    ops.add_material_layer(name="Flowstone")
    layers = root.karst.material_layers
    flowstone = layers["Flowstone"].rules
    flowstone.place, flowstone.use_noise, flowstone.noise_size = "CAVE", True, 8.0
    layers["Grass"].rules.slope_max = root.karst.rock_slope = math.radians(42)
    layers["Rock"].strata, layers["Flowstone"].bump = 0.2, 0.35
    layers["Scree"].rules.use_curvature = False
    for kind in ("SPRUCES", "BOULDERS", "FORMATIONS"):
        ops.add_starter_scatter(kind=kind)

    forest, dripstones = root.karst.scatter_sets["Spruces"], root.karst.scatter_sets["Formations"]
    forest.slope_max, forest.clump_size = math.radians(42), 90.0
    dripstones.scale_max = 2.2
    ops.add_edit_layer(name="Clearing")
    root.karst.active_scatter_set = 0
    ops.sculpt(brush="SCATTER", invert=True, radius=24.0, stroke=stroke(clearing))


def check_walk(start: Vector, goal: Vector) -> None:
    """Raise a RuntimeError unless a player gets there. Godot's player will begin at the start."""
    ops.mark_walk(role="START", location=start + sites.UP)
    ops.mark_walk(role="GOAL", location=goal + sites.UP)
    ops.check_walk()


def save(path: Path, camera: Any) -> None:
    bpy.context.scene.camera = camera
    ops.update_view(location=camera.location)
    ops.check_seams()
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def export_to_godot(root: Any, project: Path, walk: list[Vector]) -> None:
    """Write a Godot project whose main scene has a player, and the ground around the walk."""
    plan = np.array(walk)[:, :2]
    region = {"region_min": plan.min(axis=0) - MARGIN, "region_max": plan.max(axis=0) + MARGIN}
    ops.export(
        directory=str(project),
        engine="GODOT",
        player=True,
        tile_size=128.0,
        use_region=True,
        **region,
    )
    (project / "project.godot").write_text(
        f'config_version=5\n\n[application]\nrun/main_scene="res://{root.name}.tscn"\n'
    )
