"""Tunnels, stamps, debris, surface objects and the materials' weights."""

import math
import tracemalloc
from functools import partial
from typing import Any

import bpy

from terrain_addon.core.materials.rule import Rule
from terrain_addon.core.materials.weights import layer_weights
from terrain_addon.core.meshing.mesher import mesh_chunks
from terrain_addon.scene.runtime.terrain import terrain_of

from . import harness
from .harness import karst

context: Any = bpy.context


def _terrain() -> Any:
    harness.empty_scene()
    karst.add_terrain(source="FLAT", size=4096.0)
    return context.object


def _curve(length: float, heading: float, kind: str = "NURBS") -> Any:
    """Add a winding curve under the ground, with a control point every 25 m."""
    data: Any = bpy.data.curves.new("Path", "CURVE")
    spline = data.splines.new(kind)
    points = spline.bezier_points if kind == "BEZIER" else spline.points
    points.add(round(length / 25))
    for index, point in enumerate(points):
        point.co[:3] = 25 * index - length / 2, 6 * math.sin(index), -30
        if kind == "BEZIER":
            point.handle_left_type = point.handle_right_type = "AUTO"
        else:
            point.weight = 1
    data.dimensions, spline.order_u, spline.use_endpoint_u = "3D", 4, True
    obj = bpy.data.objects.new("Path", data)
    obj.rotation_euler.z = heading
    context.scene.collection.objects.link(obj)
    obj.select_set(True)
    return obj


def _carve() -> None:
    karst.tunnel_from_curve(radius=4.0, profile="ARCH", roughness=0.4)


def _tunnel(length: float, heading: float) -> tuple[float, float]:
    """Return the seconds to carve a tunnel, and the peak of Python's memory in another run."""
    _terrain(), _curve(length, heading)
    tracemalloc.start()
    _carve()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    _terrain(), _curve(length, heading)
    return harness.seconds(_carve), peak


def _tunnels() -> None:
    short, along, diagonal = _tunnel(250, 0), _tunnel(1000, 0), _tunnel(1000, math.pi / 4)
    work = "1 km tunnel on the diagonal, radius 4"
    harness.at_most("1 km tunnel along X, radius 4", along[0], "250 m of it", short[0], 5)
    harness.at_most(work, diagonal[0], "The same along X", along[0], 2)
    harness.at_most(
        f"{work}: peak memory", diagonal[1], "The same along X", along[1], 2, harness.megabytes
    )


def _drag(kind: str) -> None:
    """Time a step of a drag in the middle of a tunnel, where the view's chunks are finest."""
    _terrain()
    spline = _curve(1000, math.pi / 4, kind).data.splines[0]
    whole = harness.seconds(_carve)
    point = (spline.bezier_points if kind == "BEZIER" else spline.points)[20]

    def drag() -> None:
        point.co.z += 0.5

    work = f"Drag one point of that tunnel, {kind.lower()} spline"
    harness.faster(work, harness.median(drag, 7), "Carving all of it", whole, 4)


def _stamps() -> None:
    for radius, segments in ((8, 32), (32, 32), (32, 320)):
        _terrain()
        bpy.ops.mesh.primitive_uv_sphere_add(
            radius=radius, segments=segments, ring_count=segments // 2
        )
        work = f"Stamp a sphere of radius {radius}, {len(context.object.data.polygons):,} faces"
        harness.figure(work, harness.seconds(karst.stamp_mesh))
    harness.sculpt([(0, 0, -9)], brush="ADD", radius=4.0)
    harness.figure("Remove debris from that pit", harness.seconds(karst.remove_debris))


def _ground() -> None:
    harness.empty_scene()
    karst.add_terrain(source="NOISE", size=4096.0)
    root = context.object
    harness.sculpt([(8, 8, 0), (24, 24, -6)], brush="DIG", radius=4.0)
    model = terrain_of(root).model
    spec, surface = model.chunks[0, 0, 0].spec, model.chunks[0, 0, 0].surface
    weigh = harness.median(partial(layer_weights, model.field, surface, Rule()), 50)
    mesh = harness.median(partial(mesh_chunks, model.field, [spec]), 50)
    harness.at_most("Material weights of a dug chunk", weigh, "Meshing it", mesh, 1)
    harness.figure(
        "Surface object of 256 m", harness.seconds(partial(karst.add_surface, size=(256, 256)))
    )


def run() -> None:
    _tunnels()
    _drag("BEZIER")
    _drag("POLY")
    _stamps()
    _ground()
