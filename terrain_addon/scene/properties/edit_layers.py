"""`root.karst.edit_layers`. The numbers of enum items are saved."""

import bpy

from . import declare
from .relief_settings import KarstErosion, KarstGroundPatch


class KarstEditLayer(bpy.types.PropertyGroup):
    """An entry of the list. Its bricks and strokes are in the stored layers that name its key."""

    signal = "layer_changed"

    name = declare.text("Name", "The layer's name", signal="layer_renamed")
    key = declare.text("Key", "Identifies the entry, and its link", hidden=True)
    kind = declare.choice(
        "Kind",
        "What the entry holds",
        items=(
            ("BRUSH", "Brush Work", "Strokes, and work that was applied or copied", 0),
            ("SHAPE", "Linked Shape", "What an object makes, for as long as it is linked", 1),
            ("GROUP", "Group", "The entries just below it that name it as their group", 2),
            ("EROSION", "Erosion", "The ground below, as water would leave it", 3),
            ("HEIGHT_STAMP", "Height Stamp", "A heightmap that is pressed into the ground", 4),
        ),
        hidden=True,
    )
    object = declare.pointer(
        bpy.types.Object, "Object", "The layer's handle, or the linked curve or mesh"
    )
    mute = declare.switch("Hide", "Leave this layer out for now")
    solo = declare.switch("Solo", "Show only the layers that have this")
    lock = declare.switch(
        "Lock",
        "Keep strokes, moves, merging and deleting away from this layer",
        signal="layer_locked",
    )
    strength = declare.share(
        "Strength",
        "How much of this layer's change to the ground's height is kept",
        default=1.0,
        min=-10.0,
        max=10.0,
        soft_min=0.0,
        soft_max=1.0,
    )
    erosion = declare.pointer(KarstErosion, "Erosion", "The settings of an erosion layer")
    patch = declare.pointer(
        KarstGroundPatch,
        "Patch",
        "How a height stamp, or the region of an erosion layer, meets the ground",
    )
    group = declare.text("Group", "The key of its group", hidden=True)
    is_open = declare.switch("Open", "List this group's layers", default=True, signal=None)
    color = declare.integer("Color", "Which of the list's colors it has", hidden=True)
    copy_of = declare.text("Copy Of", "The key of the entry that it began as", hidden=True)


class EditLayerSettings:
    """Mixed into `root.karst`."""

    edit_layers = declare.items(
        KarstEditLayer, "Edit Layers", "Brush work, linked shapes and groups, oldest first"
    )
    active_edit_layer = declare.integer("Active Layer", "The layer that strokes go into", min=0)
