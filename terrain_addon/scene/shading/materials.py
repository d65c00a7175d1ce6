"""The terrain's Blender material, which is the first of each chunk's."""

from typing import Any

import bpy

from ...core.sources.thin_beds import repeats_in_period
from ..notices import notify
from ..properties.material_settings import Colour
from ..roots import all_roots, settings_of
from ..state import quietly
from . import ground_nodes
from .layer_list import geology_of, images_of, layers_of
from .pictures import is_missing

_MARK = "karst_layers"  # on the node group that Karst writes
_BEDS = "karst_beds"
_LINKED = "karst_linked"  # the channels that it shades. A group that was just written has all.


def new_material(name: str, colour: Colour) -> bpy.types.Material:
    """Make a matt material that has one colour in every shading mode."""
    return paint_material(bpy.data.materials.new(name), colour)


def paint_material(material: Any, colour: tuple[float, ...]) -> bpy.types.Material:
    """Do as `new_material`, to a material that has just been made."""
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.diffuse_color, material.roughness = (*colour, 1.0), 0.9
    shader = _shader_of(material)
    shader.inputs["Base Color"].default_value = material.diffuse_color
    shader.inputs["Roughness"].default_value = material.roughness
    return material  # type: ignore[no-any-return]


def natural_material(root: bpy.types.Object) -> bpy.types.Material:
    """Make a material for the root's layers. Only its node group is ever written again."""
    material: Any = new_material("Karst Ground", (0.2, 0.22, 0.12))
    tree, shader = material.node_tree, _shader_of(material)
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree = group = ground_nodes.new_group()
    node.location = shader.location.x - 260, shader.location.y
    group[_MARK] = True
    _build(group, root)
    for name in ground_nodes.OUTPUTS:
        tree.links.new(node.outputs[name], shader.inputs[name])
    shader.inputs["Specular IOR Level"].default_value = 0.2
    return material  # type: ignore[no-any-return]


def rebuild_material(root: bpy.types.Object) -> None:
    """Write the natural node group again, because a material layer's setting has changed."""
    for layer in layers_of(root):
        for role, image in images_of(layer).items():
            if role != "color" and image.is_editable and not image.colorspace_settings.is_data:
                image.colorspace_settings.is_data = True
    if group := _own_group(root):
        _build(group, root)
    _report_missing(root)


def report_missing_images() -> None:
    """Tell the user of each layer's image whose file is gone. The layer keeps the image."""
    for root in all_roots():
        _report_missing(root)


def _report_missing(root: bpy.types.Object) -> None:
    for layer in layers_of(root):
        if missing := next(filter(is_missing, images_of(layer).values()), None):
            notify(
                f"The material layer {layer.name} cannot find {missing.filepath}. "
                "Use File > External Data > Find Missing Files"
            )


def _build(group: Any, root: bpy.types.Object) -> None:
    strata, settings = geology_of(root).strata, settings_of(root)
    ground_nodes.build(group, layers_of(root), settings.unit, strata, settings.voxel_size)
    group[_BEDS] = _beds_of(root)
    group.pop(_LINKED, None)


def shade_layers(root: bpy.types.Object, channels: set[int]) -> None:
    """Have the natural material shade these layers, and as few others as is safe.

    A layer stays until the group is written again, since other meshes may share the material.
    """
    group = natural_group(settings_of(root).material)
    if group and group.is_editable and not channels <= (linked := set(group.get(_LINKED, ()))):
        ground_nodes.link_layers(group, channels | linked)
        group[_LINKED] = sorted(channels | linked)


def follow_strata(root: bpy.types.Object) -> None:
    """Write the node group again if it shows beds that the terrain no longer has."""
    group = natural_group(settings_of(root).material)
    if group and group.get(_BEDS, "") != _beds_of(root):
        rebuild_material(root)


def _beds_of(root: bpy.types.Object) -> str:
    """Name what the nodes hold of the strata. Their dip comes from the vertices."""
    strata, is_shown = geology_of(root).strata, any(layer.strata for layer in layers_of(root))
    thin = repeats_in_period(strata, settings_of(root).voxel_size)
    return f"{strata.seed} {strata.thickness} {thin:.6g}" if is_shown else ""


def natural_group(material: bpy.types.Material | None) -> Any:
    """Return the node group that shows the layers, or None for a material of the user's own."""
    return next((node.node_tree for node in _group_nodes(material)), None)


def show_weights(space: Any) -> None:
    """Make a 3D view show the layers' colours in Solid mode, if that still has its default."""
    shading = space.shading if space and space.type == "VIEW_3D" else None
    if shading and (shading.type, shading.color_type) == ("SOLID", "MATERIAL"):
        shading.color_type = "VERTEX"


def _shader_of(material: Any) -> Any:
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def _group_nodes(material: Any) -> list[Any]:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return [n for n in nodes if n.type == "GROUP" and n.node_tree and n.node_tree.get(_MARK)]


def _own_group(root: bpy.types.Object) -> Any:
    """Return the root's natural group, first copied if a duplicate terrain shares it."""
    settings = settings_of(root)
    group = natural_group(settings.material)
    if not group or group.library or settings.material.library:
        return None
    others = [settings_of(other).material for other in all_roots() if other != root]
    if group in map(natural_group, others):
        if settings.material in others:
            with quietly():
                settings.material = settings.material.copy()
        group = group.copy()
        for node in _group_nodes(settings.material):
            node.node_tree = group
    return group
