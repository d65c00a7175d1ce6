"""The Geometry Nodes that put a set's models on the points of its object."""

from collections.abc import Sequence
from typing import Any

import bpy

from ..shading.graph import Graph

ROTATION, SCALE, MODEL = "karst_rotation", "karst_scale", "karst_model"
"""The attributes of the points, beside `position` and `id`."""

Models = Sequence[tuple[bpy.types.Object, list[bpy.types.Object]]]
"""Each model's leader and parts."""


def new_tree() -> Any:
    tree: Any = bpy.data.node_groups.new(".Karst Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    return tree


def set_models(tree: Any, models: Models) -> None:
    """Build the nodes, unless they already show these models.

    They read the objects, so a change to a model's mesh, rotation or scale shows at once.
    """
    shown = [
        (node.label, node.inputs["Object"].default_value)
        for node in tree.nodes
        if node.type == "OBJECT_INFO"
    ]
    wanted = [
        (f"{index} {'part' if role else 'leader'}", obj)
        for index, (leader, parts) in enumerate(models)
        for role, obj in enumerate([leader] if parts == [leader] else [leader, *parts])
    ]
    if shown == wanted:
        return
    tree.nodes.clear()
    if not models:
        return
    graph = Graph(tree)
    every = _joined(graph, [_model(graph, index, *model) for index, model in enumerate(models)])

    def attribute(name: str, kind: str) -> Any:
        node = graph.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)
        return node.outputs["Attribute"]

    inputs: dict[int | str, Any] = {
        "Points": graph.node("NodeGroupInput").outputs[0],
        "Instance": every,
        "Pick Instance": True,
        "Instance Index": attribute(MODEL, "INT"),
        "Rotation": attribute(ROTATION, "QUATERNION"),
        "Scale": attribute(SCALE, "FLOAT"),
    }
    placed = graph.node("GeometryNodeInstanceOnPoints", inputs)
    graph.node("NodeGroupOutput", {0: placed.outputs[0]})


def _model(
    graph: Graph, index: int, leader: bpy.types.Object, parts: list[bpy.types.Object]
) -> Any:
    """Return a socket with the model as one instance, whose leader stands at the origin."""

    def info(obj: bpy.types.Object, role: str) -> Any:
        inputs: dict[int | str, Any] = {"Object": obj, "As Instance": True}
        return graph.node("GeometryNodeObjectInfo", inputs, label=f"{index} {role}").outputs

    first = info(leader, "leader")
    inputs: dict[int | str, Any]
    if parts == [leader]:  # The nodes run again at each dab, so the usual model gets the fewest.
        inputs = {name: first[name] for name in ("Geometry", "Rotation", "Scale")}
        return graph.node("GeometryNodeTransform", inputs).outputs[0]
    back = graph.scaled(first["Location"], -1)
    posed = []
    for part in parts:
        outputs = info(part, "part")
        inputs = {0: outputs["Geometry"], "Transform": outputs["Transform"]}
        posed.append(graph.node("GeometryNodeSetInstanceTransform", inputs).outputs[0])
    inputs = {0: _joined(graph, posed), "Translation": back, "Local Space": False}
    whole = graph.node("GeometryNodeTranslateInstances", inputs).outputs[0]
    if len(parts) == 1:  # each level of nesting costs the viewport as much again
        return whole
    return graph.node("GeometryNodeGeometryToInstance", {0: whole}).outputs[0]


def _joined(graph: Graph, sockets: list[Any]) -> Any:
    """Join geometries in their order. The newest link of a Join Geometry node is its first."""
    if len(sockets) == 1:
        return sockets[0]
    node = graph.node("GeometryNodeJoinGeometry", {0: sockets[-1]})
    for socket in sockets[-2::-1]:
        graph.tree.links.new(socket, node.inputs[0])
    return node.outputs[0]
