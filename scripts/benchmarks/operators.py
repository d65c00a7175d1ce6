"""Each operator that works without a window, once, on a default terrain of 4 km."""

import tempfile
from functools import partial
from typing import Any

import bpy
import numpy as np

from terrain_addon.scene.roots import settings_of
from terrain_addon.scene.viewing.viewpoints import viewpoint_line
from terrain_addon.scene.viewing.views import view_space

from .harness import figure, karst, seconds
from .worlds import active, noise

ops: Any = bpy.ops
context: Any = bpy.context

# These wait for the mouse or the keys, or do nothing without a view.
_INTERACTIVE = {"adjust_brush", "choose_heightmap", "fly", "inspect", "move_section", "section"}
_timed: set[str] = set()


def once(name: str, note: str = "", **options: Any) -> None:
    _timed.add(name)
    figure(f"`{name}`{note}", seconds(partial(getattr(karst, name), **options)))


def write_image(path: str, side: int) -> None:
    wave = np.sin(np.arange(side) / 40) / 4
    grey = (wave + wave[:, None] + 0.5).astype(np.float32)
    image: Any = bpy.data.images.new("Waves", side, side, float_buffer=True, is_data=True)
    image.pixels.foreach_set(grey.repeat(4))
    image.save(filepath=path)


def shapes() -> None:
    ops.curve.primitive_bezier_circle_add(radius=16)
    once("tunnel_from_curve", ", 100 m")
    once("apply_shape")
    ops.mesh.primitive_ico_sphere_add(subdivisions=4, radius=10, location=(40, 0, 0))
    once("stamp_mesh", ", 20 m across")
    once("remove_shape")
    once("drop_to_ground")
    once("remove_debris", ", 128 m")
    once("add_surface", ", 128 m")


def run() -> None:
    noise(256)
    once("add_terrain", seed=7)
    bpy.data.objects.remove(bpy.data.objects["Terrain"])
    root = active().root
    once("update_view", ", 500 m away", location=(500, 0, 0))
    once("copy_viewpoint")
    line = viewpoint_line(active(), view_space(context))
    karst.update_view(location=(0, 0, 0))
    once("go_to_viewpoint", ", 500 m away", line=line)
    karst.update_view(location=(0, 0, 0))
    once("sculpt", ", 50 m", stroke=[{"name": "", "location": (x, 0, 0)} for x in (0, 50)])
    once("check_seams")
    once("add_pin", ", 200 m", location=(900, 250, 0), size=200, lod=0)
    once("remove_pin")
    once("freeze_plan", frozen=False)
    once("dismiss_notices")
    figure("Changing the seed", seconds(partial(setattr, settings_of(root), "seed", 8)))
    figure("Debug colours", seconds(partial(setattr, settings_of(root), "debug_colors", True)))
    settings_of(root).debug_colors = False
    shapes()
    ops.object.camera_add(location=(0, -300, 200), rotation=(1.2, 0, 0))
    context.scene.camera = context.object
    once("bake_shot", ", 1080p", frame_start=1, frame_end=24)
    once("free_bake")
    with tempfile.TemporaryDirectory() as folder:
        once("export", ", the view", directory=folder, layout="VIEW")
        write_image(f"{folder}/rock_albedo.png", 1025)
        once("load_textures", layer="ROCK", directory=folder)
        once("use_layered_material")
        once("convert_to_mesh")
        once("import_heightmap", ", 1,025²", filepath=f"{folder}/rock_albedo.png")
    ops.mesh.primitive_grid_add(x_subdivisions=256, y_subdivisions=256, size=512)
    once("terrain_from_mesh", ", 257²")
    assert set(dir(karst)) - _timed == _INTERACTIVE
