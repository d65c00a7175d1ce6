"""What a Blender user does without Karst."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from terrain_addon.core.arrays import Floats
from terrain_addon.core.field.field import Field
from terrain_addon.core.meshing.mesher import mesh_region
from terrain_addon.scene.chunks.mesh_data import fill_mesh, read_positions

from .harness import update_scene

data: Any = bpy.data
ops: Any = bpy.ops
context: Any = bpy.context


def new_object(name: str) -> Any:
    obj = data.objects.new(name, data.meshes.new(name))
    context.scene.collection.objects.link(obj)
    return obj


def evaluated_positions(obj: Any) -> Floats:
    return read_positions(obj.evaluated_get(context.evaluated_depsgraph_get()).data)


def boolean_ground(field: Field, *, lean: bool) -> None:
    """The field's ground as a closed block. A Boolean modifier cuts one hole in it.

    The usual way to close it is Solidify, applied. The `lean` way has half the faces.
    """
    surface = mesh_region(field, *field.lattice.rect)
    positions, faces = surface.positions(field.lattice.voxel_size), surface.triangles
    edges = np.stack((faces, np.roll(faces, -1, axis=1)), axis=-1).reshape(-1, 2)
    ends = positions[edges][:, :, :2]
    outermost = np.abs(ends[:, 0]) == ends.max(axis=(0, 1))
    rim = edges[((ends[:, 0] == ends[:, 1]) & outermost).any(axis=1)]
    ground = new_object("Ground")
    if lean:  # a cone from the rim to one point far below
        cone = np.column_stack((rim[:, 1], rim[:, 0], np.full(len(rim), len(positions))))
        faces = np.concatenate((faces, cone), dtype=np.int32)
        positions = np.concatenate((positions, [(0, 0, -5000)]), dtype=np.float32)
    fill_mesh(ground.data, positions, positions, faces)
    ground.data.attributes.remove(ground.data.attributes["custom_normal"])
    if not lean:
        ground.modifiers.new("Block", "SOLIDIFY").thickness = 6
        context.view_layer.objects.active = ground
        ops.object.modifier_apply(modifier="Block")
    ops.mesh.primitive_ico_sphere_add(subdivisions=3, radius=4)
    cutter = context.object
    modifier = ground.modifiers.new("Hole", "BOOLEAN")
    modifier.object, modifier.solver = cutter, "MANIFOLD"
    update_scene()


def move_hole(point: Sequence[float]) -> None:
    data.objects["Icosphere"].location = point


def vertices_on_hole() -> int:
    offsets = evaluated_positions(data.objects["Ground"]) - data.objects["Icosphere"].location
    return int((np.abs(np.linalg.norm(offsets, axis=1) - 4) < 0.01).sum())


class Nodes:
    """A Geometry Nodes tree that is written as nested calls."""

    def __init__(self) -> None:
        self.tree = data.node_groups.new("Peer", "GeometryNodeTree")
        self.tree.interface.new_socket("Mesh", in_out="OUTPUT", socket_type="NodeSocketGeometry")

    def __call__(self, kind: str, inputs: dict[Any, Any], **options: Any) -> Any:
        node = self.tree.nodes.new(kind)
        for name, value in options.items():
            setattr(node, name, value)
        for name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[name])
            else:
                node.inputs[name].default_value = value
        return node.outputs

    def height(self, relief: float) -> Any:
        """2D noise of about as many octaves as Karst's landscapes, from 0 to `relief` metres."""
        position = self("GeometryNodeInputPosition", {})[0]
        settings = {"Vector": position, "Scale": 0.001, "Detail": 7}
        noise = self("ShaderNodeTexNoise", settings, noise_dimensions="2D")[0]
        return self("ShaderNodeMath", {0: noise, 1: relief}, operation="MULTIPLY")[0]

    def show(self, geometry: Any) -> Any:
        self("NodeGroupOutput", {0: geometry})
        obj = new_object("Peer")
        obj.modifiers.new("Peer", "NODES").node_group = self.tree
        return obj


def noise_grid(size: int) -> Any:
    nodes = Nodes()
    sizes = {"Size X": size, "Size Y": size, "Vertices X": size + 1, "Vertices Y": size + 1}
    offset = nodes("ShaderNodeCombineXYZ", {"Z": nodes.height(300)})[0]
    grid = nodes("GeometryNodeMeshGrid", sizes)[0]
    return nodes.show(nodes("GeometryNodeSetPosition", {"Geometry": grid, "Offset": offset})[0])


def noise_volume(size: int, relief: int) -> Any:
    """Ground whose volume is exactly as tall as `relief`."""
    nodes = Nodes()
    z = nodes("ShaderNodeSeparateXYZ", {0: nodes("GeometryNodeInputPosition", {})[0]})[2]
    density = nodes("ShaderNodeMath", {0: nodes.height(relief), 1: z}, operation="SUBTRACT")[0]
    cube = {
        "Density": density,
        "Min": (-size / 2, -size / 2, 0),
        "Max": (size / 2, size / 2, relief),
        "Resolution X": size + 1,
        "Resolution Y": size + 1,
        "Resolution Z": relief + 1,
    }
    volume = nodes("GeometryNodeVolumeCube", cube)[0]
    return nodes.show(nodes("GeometryNodeVolumeToMesh", {"Volume": volume, "Threshold": 0.1})[0])
