"""Cameras and very small renders."""

from contextlib import contextmanager

import bpy
import numpy as np
from mathutils import Vector


def add_camera(eye, target, **lens):
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.location = eye
    camera.rotation_euler = (Vector(eye) - Vector(target)).to_track_quat("Z", "Y").to_euler()
    for name, value in {"clip_end": 100_000, **lens}.items():
        setattr(camera.data, name, value)
    bpy.context.scene.collection.objects.link(camera)
    bpy.context.scene.camera = camera
    return camera


def fly(places):
    """Key the camera's place at each frame, and make the scene that long."""
    scene = bpy.context.scene
    for frame, place in places.items():
        scene.camera.location = place
        scene.camera.keyframe_insert("location", frame=frame)
    scene.frame_end = max(places)


def quick_render(engine="CYCLES", width=48):
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = engine, 1, False
    scene.eevee.taa_render_samples, scene.cycles.max_bounces = 1, 0
    scene.render.resolution_x, scene.render.resolution_y = width, width * 2 // 3
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 4, (0.8, 0, 0)
    scene.collection.objects.link(sun)


def read_picture(path):
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
    bpy.data.images.remove(image)
    return pixels[..., :3]


def picture(folder):
    bpy.context.scene.render.filepath = str(folder / "still.png")
    bpy.ops.render.render(write_still=True)
    return read_picture(folder / "still.png")


@contextmanager
def watching(look, event="render_post"):
    """Yields a list that gets `look()` at each such event of a render, after Karst's own work."""
    seen, handlers = [], getattr(bpy.app.handlers, event)

    def note(_, depsgraph):
        if depsgraph is None or depsgraph.mode == "RENDER":
            seen.append(look())

    handlers.append(note)
    try:
        yield seen
    finally:
        handlers.remove(note)
