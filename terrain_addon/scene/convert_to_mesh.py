"""Turning what a terrain shows into an ordinary mesh."""

import bpy

from ..core.materials.weights import VertexMaterials, joined
from ..core.meshing.surface import distinct_rows, weld
from .chunks.look import look_of, write_weights
from .chunks.mesh_data import fill_mesh
from .create import select_only
from .roots import is_read_only, settings_of
from .runtime.terrain import terrain_of
from .transforms import world_matrix


def convert_to_mesh(context: bpy.types.Context, root: bpy.types.Object) -> bpy.types.Object:
    """Weld the shown chunks into a new active object. The terrain is kept, and hidden."""
    assert context.view_layer and context.collection
    model, look = terrain_of(root).model, look_of(root, plain=True)
    model.settle()
    whole = model.surface()
    weights, shade = joined(model.weights.of(list(model.chunks), look.rule))
    surface = weld(whole)
    mesh = bpy.data.meshes.new(f"{root.name} Mesh")
    positions = surface.positions(model.field.lattice.voxel_size)
    fill_mesh(mesh, positions, surface.normals, surface.triangles)
    # The field's normals would not follow the edits that this mesh is made for.
    mesh.attributes.remove(mesh.attributes["custom_normal"])
    kept = distinct_rows(whole.points)[0]
    write_weights(mesh, positions, VertexMaterials(weights[kept], shade[kept]), look)
    mesh.materials.append(settings_of(root).material)

    obj = bpy.data.objects.new(mesh.name, mesh)
    obj.matrix_world = world_matrix(root)
    context.collection.objects.link(obj)
    if not is_read_only(root):
        root.hide_render = True
    if root.visible_get():
        root.hide_set(True)
    select_only(context.view_layer, obj)
    return obj
