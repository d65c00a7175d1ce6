"""The operators of the Material panel."""

from typing import Any

import bpy

from ..files.paths import absolute_path
from ..files.texture_sets import load_texture_set
from ..scene import material_editing as editing
from ..scene.brush_settings import channel_of, layer_items
from ..scene.properties import declare
from ..scene.roots import active_root, settings_of
from ..scene.runtime.changes import changing
from ..scene.shading.layer_list import layer_in, layers_of
from ..scene.shading.materials import natural_material
from ..scene.shading.ready_looks import READY_LOOKS
from .base import KarstOperator

_NAME = declare.text("Name", "The material layer. With no name, the active one", once=True)


def _or_active(root: bpy.types.Object, name: str) -> str:
    layers = layers_of(root)
    return name or layers[settings_of(root).active_material_layer % len(layers)].name


class KARST_OT_apply_look(KarstOperator):
    """Restyle the first four layers and add ready ones. Paint and the layers that you added stay"""

    bl_label = "Apply Look"
    bl_options = {"REGISTER", "UNDO"}

    look = declare.choice(
        "Look",
        "The kind of country",
        items=[(key, look.label, look.description) for key, look in READY_LOOKS.items()],
    )

    def run(self, context: bpy.types.Context) -> None:
        editing.apply_look(active_root(context), self.look)


class KARST_OT_add_material_layer(KarstOperator):
    """Add a material layer, to paint or to place by rules"""

    bl_label = "Add Material Layer"
    bl_options = {"REGISTER", "UNDO"}

    name = declare.text(
        "Name",
        "The layer's name. That of a ready look's layer brings its pattern and colors",
        default="Layer",
        search=lambda owner, context, text: sorted(
            {x["name"] for look in READY_LOOKS.values() for x in look.layers}
        ),
        once=True,
    )

    def run(self, context: bpy.types.Context) -> None:
        editing.add_layer(active_root(context), self.name)


class KARST_OT_move_material_layer(KarstOperator):
    """Move a material layer in the list. Each one's rules lie over those before it"""

    bl_label = "Move Material Layer"
    bl_options = {"UNDO"}

    name = _NAME
    index = declare.integer("Index", "The layer's new place, from 0")

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        editing.move_layer(root, _or_active(root, self.name), self.index)


class KARST_OT_remove_material_layer(KarstOperator):
    """Remove a material layer and its paint"""

    bl_label = "Remove Material Layer"
    bl_options = {"UNDO"}

    name = _NAME

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        editing.remove_layer(root, _or_active(root, self.name))


class KARST_OT_use_layered_material(KarstOperator):
    """Give the terrain a new material that shows its layers"""

    bl_label = "Use Layered Material"
    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        with changing(root) as settings:
            settings.material = natural_material(root)


class KARST_OT_load_textures(KarstOperator):
    """Give a layer the color, roughness, normal and height images of a PBR set, by their names"""

    bl_label = "Load Textures"
    bl_options = {"UNDO"}

    layer = declare.choice("Layer", "The layer to texture", items=layer_items)
    directory = declare.text("Folder", "The folder of the images", subtype="DIR_PATH")
    files = declare.items(
        bpy.types.OperatorFileListElement,
        "Files",
        "The images to choose from. With none, all those in the folder",
        once=True,
        hidden=True,
    )
    hide_repeats = declare.switch(
        "Hide Repeats",
        "Turn the layer's Hide Repeats on or off. Left out, it stays as it is",
        once=True,
    )
    filter_image = declare.switch(default=True, description="Show images", hidden=True)
    filter_folder = declare.switch(default=True, description="Show folders", hidden=True)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        self.hide_repeats = True
        return self.browse(context)

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        layer = layer_in(root, channel_of(self.layer))
        names = [file.name for file in self.files if file.name]
        found = load_texture_set(absolute_path(self.directory), names)
        if self.given("hide_repeats"):
            found["hide_repeats"] = self.hide_repeats
        with editing.changing_layers(root):
            for name, value in found.items():
                setattr(layer, name, value)
