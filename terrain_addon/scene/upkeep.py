"""Keeping terrains whole through undo, loading, saving and whatever else changes the scene."""

from typing import Any

import bpy

from . import guard
from .guard import reported_once
from .roots import roots_among
from .terrain import forget_terrains, loaded_terrain, terrain_of

epoch = 0
"""Goes up whenever the scenes may have other terrains than before."""


def catch_up() -> None:
    """Do what the handlers could not."""


def _after_undo(*_: Any) -> None:
    global epoch
    epoch += 1
    for root in roots_among(bpy.data.objects):
        if loaded_terrain(root):
            with reported_once():
                terrain_of(root).show()


def _after_load(*_: Any) -> None:
    global epoch
    epoch += 1
    forget_terrains()
    guard.forget()


def _before_save(*_: Any) -> None:
    for root in roots_among(bpy.data.objects):
        if loaded_terrain(root):
            with reported_once():
                terrain_of(root).save_view()


def _after_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    global epoch
    if depsgraph.id_type_updated("COLLECTION") or depsgraph.id_type_updated("SCENE"):
        epoch += 1


handlers = (
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("load_post", _after_load),
    ("save_pre", _before_save),
    ("depsgraph_update_post", _after_update),
)


def unregister() -> None:
    _after_load()
