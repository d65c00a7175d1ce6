"""The objects that show chunks, and what users may do to them."""

from typing import Any

import bpy
from mathutils import Matrix

from .guard import notify
from .mesh_data import checksum, read_corners, read_positions
from .roots import CHUNK_MARK

STAMP = "karst_stamp"
"""On a pooled mesh: a token for what it shows, and the checksum of that, as "token:checksum"."""


def chunk_objects(root: bpy.types.Object) -> list[bpy.types.Object]:
    """The root's pooled objects. Spare ones have empty meshes."""
    return [obj for obj in bpy.data.objects if obj.parent == root and CHUNK_MARK in obj]


def mesh_of(obj: bpy.types.Object) -> bpy.types.Mesh:
    assert isinstance(obj.data, bpy.types.Mesh)
    return obj.data


def new_chunk_objects(root: bpy.types.Object, count: int) -> list[bpy.types.Object]:
    objects = []
    for _ in range(count):
        obj = bpy.data.objects.new("Karst Chunk", bpy.data.meshes.new("Karst Chunk"))
        obj[CHUNK_MARK] = root.session_uid
        obj.parent = root
        obj.lock_location = obj.lock_rotation = obj.lock_scale = (True, True, True)
        objects.append(obj)
    follow_root(root, objects)
    return objects


def presence(root: bpy.types.Object) -> tuple[Any, ...]:
    """Where and whether an object shows. Chunks have their root's."""
    collections = frozenset(c.session_uid for c in root.users_collection)
    return collections, root.hide_viewport, root.hide_render, root.hide_get()


def follow_root(root: bpy.types.Object, objects: list[bpy.types.Object]) -> None:
    """Put chunk objects in their root's collections, and hide them with it."""
    wanted = set(root.users_collection)
    for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
        if not collection.library and not collection.override_library:
            inside = set(collection.objects)
            for obj in objects:
                if collection in wanted and obj not in inside:
                    collection.objects.link(obj)
                elif collection not in wanted and obj in inside:
                    collection.objects.unlink(obj)
    hidden = root.hide_get()
    for obj in objects:
        for flag in ("hide_viewport", "hide_render"):
            if getattr(obj, flag) != getattr(root, flag):
                setattr(obj, flag, getattr(root, flag))
    for obj in [obj for obj in objects if obj.hide_get() != hidden]:
        obj.hide_set(hidden)


def is_displaced(obj: bpy.types.Object) -> bool:
    return not (obj.matrix_basis.is_identity and obj.matrix_parent_inverse.is_identity)


def put_back(obj: bpy.types.Object) -> None:
    obj.matrix_basis = obj.matrix_parent_inverse = Matrix.Identity(4)


def was_changed(mesh: bpy.types.Mesh) -> bool:
    """Whether the geometry is no longer what Karst wrote."""
    written = str(mesh.get(STAMP, ":0")).rpartition(":")[2]
    return written != str(checksum(read_positions(mesh), read_corners(mesh)))


def release(obj: bpy.types.Object) -> None:
    """Make a pooled object an ordinary one, where it stands."""
    del obj[CHUNK_MARK]
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (False, False, False)
    if obj.parent:
        placed = obj.parent.matrix_world @ obj.matrix_parent_inverse @ obj.matrix_basis
        obj.parent = None
        obj.matrix_world = placed


def rescue(obj: bpy.types.Object) -> None:
    """Keep the user's changes to a chunk's mesh, which the terrain is about to replace."""
    release(obj)
    obj.name = "Edited Karst Chunk"
    obj.hide_render = True
    if obj.visible_get():
        obj.hide_set(True)
    notify(
        f"Chunks are rebuilt from the terrain, so your changes to one were kept as the hidden "
        f"object '{obj.name}'. For mesh editing, use Convert to Mesh"
    )
