"""Geometry Nodes that make a stand-in's modifiers yield curves with radii.

Blender turns a Curve object into a mesh for most modifiers, which loses its radii and, with a
bevel, its path. So the stand-in's modifiers get the path as loose edges that carry their radius.
"""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ..chunks.mesh_data import set_attribute
from ..scatter.instancer import new_tree
from ..shading.graph import Graph

_WIDENING = "karst_widening"  # the radius less one, so that edges without it have radius 1


def feed_path(stand_in: Any, index: int, paths: list[Floats], made: list[Any]) -> None:
    """Give the modifiers from `index` on these paths. New data-blocks are added to `made`."""
    wire = bpy.data.objects.new("Karst Path", _wire(paths))
    made += [wire, wire.data]
    graph, given = _new_modifier(stand_in, made)
    # The bevel's vertices stay, since modifiers such as Array measure the mesh's bounds.
    bounds = graph.node("GeometryNodeDeleteGeometry", {0: given}, domain="EDGE", mode="EDGE_FACE")
    path = graph.node("GeometryNodeObjectInfo", {0: wire}).outputs["Geometry"]
    _output(graph, _part(graph, bounds.outputs[0], "Mesh"), path)
    stand_in.modifiers.move(len(stand_in.modifiers) - 1, index)


def gather_lines(stand_in: Any, made: list[Any]) -> None:
    """End the stack in real curves: those that it made, instanced or not, and its loose edges."""
    graph, given = _new_modifier(stand_in, made)
    on_face = graph.math("SIGN", graph.node("GeometryNodeInputMeshEdgeNeighbors").outputs[0])
    lines = graph.node("GeometryNodeDeleteGeometry", {0: given, 1: on_face}, domain="EDGE")
    real = graph.node("GeometryNodeRealizeInstances", {0: lines.outputs[0]}).outputs[0]
    edges = graph.node("GeometryNodeMeshToCurve", {0: _part(graph, real, "Mesh")})
    widening = graph.node("GeometryNodeInputNamedAttribute", {0: _WIDENING}).outputs[0]
    radius = graph.math("ADD", widening, 1.0)
    sized = graph.node("GeometryNodeSetCurveRadius", {0: edges.outputs[0], "Radius": radius})
    _output(graph, _part(graph, real, "Curve"), sized.outputs[0])


def _wire(paths: list[Floats]) -> bpy.types.Mesh:
    points: list[list[float]] = []
    edges: list[tuple[int, int]] = []
    for path in paths:
        closed = len(path) > 3 and bool((path[0] == path[-1]).all())
        first, count = len(points), len(path) - closed
        edges += [(first + i, first + (i + 1) % count) for i in range(len(path) - 1)]
        points += path[:count].tolist()
    mesh = bpy.data.meshes.new("Karst Path")
    mesh.from_pydata([point[:3] for point in points], edges, [])
    widening = np.array([point[3] - 1 for point in points], np.float32)
    if points:
        set_attribute(mesh, _WIDENING, "FLOAT", "POINT", widening)
    return mesh


def _new_modifier(stand_in: Any, made: list[Any]) -> tuple[Graph, Any]:
    """Add an empty modifier at the end. Return its graph, and the geometry that it is given."""
    made.append(tree := new_tree())
    modifier = stand_in.modifiers.new("Karst Path", "NODES")
    modifier.node_group, graph = tree, Graph(tree)
    return graph, graph.node("NodeGroupInput").outputs[0]


def _part(graph: Graph, geometry: Any, kind: str) -> Any:
    return graph.node("GeometryNodeSeparateComponents", {0: geometry}).outputs[kind]


def _output(graph: Graph, *parts: Any) -> None:
    join = graph.node("GeometryNodeJoinGeometry")
    for part in parts:
        graph.tree.links.new(part, join.inputs[0])
    graph.node("NodeGroupOutput", {0: join.outputs[0]})
