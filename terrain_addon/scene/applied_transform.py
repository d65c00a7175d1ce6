"""Keeping a terrain where it stands through Object > Apply.

The field lies in the root's space, so it cannot take on the root's transform as a mesh does.
Apply resets the root and hands its transform to the children: to their own transforms, or to the
meshes of those that are selected too. Its undo step holds that state, and a file may, so it is
told from the data alone. For the meshes' case, the root carries a note of where it last stood.
"""

import json
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ..core.arrays import Floats
from .chunks import chunk_objects as pooled
from .chunks.mesh_data import checksum_of
from .links.family import is_holder
from .links.surfaces import reseat_surfaces
from .notices import notify, reported_once
from .roots import is_read_only, settings_of
from .runtime.terrain import terrain_of
from .state import invalidate_objects, state
from .transforms import (
    CHANNELS,
    is_invertible,
    matrix_in_root,
    rows_of,
    unconstrained_matrix,
    unconstrained_parent_space,
)

_ASKED = 9  # chunks, of which most must agree: the user, or undo, may have changed a few


class _Note(NamedTuple):
    pose: Matrix
    channels: dict[str, list[float]]


def undo_applied_transform(root: bpy.types.Object) -> None:
    """Give the root back a transform that Object > Apply took, and note where it stands."""
    settings = settings_of(root)
    if root.library or (settings.placed == _note_text(root) and _sample_is_in_place(root)):
        return
    note, chunks = _read_note(settings.placed), pooled.chunk_objects(root)
    if chunks and not pooled.in_use(chunks):
        state.of(root).sample_chunk = chunks[0].name
        if pose := _pose_of_ground(root, chunks, note):
            _restore(root, pose, note)
            _gather(root, chunks, pose)
            notify(
                f"A terrain cannot take on its root's transform, so for '{root.name}' the "
                "transform was put back. Nothing has moved"
            )
        elif _was_rewritten(chunks[0]):
            _gather(root, chunks, unconstrained_matrix(root))
    if not is_read_only(root) and settings.placed != (text := _note_text(root)):
        settings.placed = text


def _sample_is_in_place(root: bpy.types.Object) -> bool:
    """Tell whether one chunk is untouched.

    Apply rewrites every child, even when the root is at rest.
    """
    objects: Any = bpy.data.objects
    chunk = objects.get((state.of(root).sample_chunk, None))
    return bool(chunk and chunk.parent == root and chunk.matrix_parent_inverse.is_identity)


def _was_rewritten(chunk: bpy.types.Object) -> bool:
    """Tell whether Apply changed a chunk. Affect Only Parents changes the parent inverse alone."""
    return not chunk.matrix_parent_inverse.is_identity and (
        not chunk.matrix_basis.is_identity or pooled.was_reshaped(chunk)
    )


def _is_close(a: Matrix, b: Matrix) -> bool:
    """Compare to within float32's rounding, which grows with the distance from the origin."""
    first, second = np.array(a), np.array(b)
    return bool((abs(first - second) <= 1e-5 * abs(first).max(axis=0)).all())


def _note_text(root: bpy.types.Object) -> str:
    pose = rows_of(unconstrained_matrix(root))
    return _as_text(pose, tuple(getattr(root, name)[:] for name in CHANNELS))


@lru_cache(maxsize=16)  # this is asked for before every update of the scene
def _as_text(pose: tuple[Any, ...], values: tuple[Any, ...]) -> str:
    return json.dumps({"pose": pose, "channels": dict(zip(CHANNELS, values, strict=True))})


def _read_note(text: str) -> _Note | None:
    try:
        note = json.loads(text)
        return _Note(Matrix(note["pose"]), {name: note["channels"][name] for name in CHANNELS})
    except (KeyError, TypeError, ValueError):
        return None


def _pose_of_ground(
    root: bpy.types.Object, chunks: list[bpy.types.Object], note: _Note | None
) -> Matrix | None:
    """Return where the root stood if it has left its chunks behind, else None."""
    asked = list(islice((obj for obj in chunks if pooled.mesh_of(obj).vertices), _ASKED))
    changed = [obj for obj in asked if pooled.was_reshaped(obj)]
    moved = [obj for obj in asked if obj not in changed and not obj.matrix_basis.is_identity]
    if 2 * (len(changed) + len(moved)) <= len(asked):
        return None
    # The note is out of date for an animated root, or one that was moved without the add-on.
    pose = unconstrained_matrix(moved[0]) if len(moved) > len(changed) else note and note.pose
    if not (pose and is_invertible(pose)) or _is_close(pose, unconstrained_matrix(root)):
        return None
    before = unconstrained_parent_space(root).inverted_safe() @ pose
    return pose if _is_reset(before, root.matrix_basis) else None


def _is_reset(before: Matrix, after: Matrix) -> bool:
    """Tell whether location, rotation and scale are each unchanged or at rest, as after Apply."""
    return all(
        min(abs(now - was).max(), abs(now - rest).max()) <= 1e-4 * max(abs(was).max(), 1)
        for was, now, rest in zip(*map(_parts, (before, after, Matrix.Identity(4))), strict=True)
    )


def _parts(matrix: Matrix) -> tuple[Floats, Floats, Floats]:
    """Return location, rotation and scale. The last two lose their signs, which a mirror hides."""
    location, turn, scale = matrix.decompose()
    return np.array(location), abs(np.array(turn.to_matrix())), abs(np.array(scale))


def _restore(root: Any, pose: Matrix, note: _Note | None) -> None:
    """Put the root back at `pose`, and keep its children where they are."""
    applied = root.matrix_basis.copy()
    for name, values in note.channels.items() if note else ():
        setattr(root, name, values)  # the very numbers, such as an angle past half a turn
    if not _is_close(pose, unconstrained_matrix(root)):
        root.matrix_basis = unconstrained_parent_space(root).inverted_safe() @ pose
    # Apply Scale enlarged the Empty's drawing instead.
    root.empty_display_size *= max(map(abs, applied.to_scale())) / max(map(abs, root.scale))
    back = root.matrix_basis.inverted_safe() @ applied
    for child in root.children:
        child.matrix_parent_inverse = back @ child.matrix_parent_inverse


def _gather(root: bpy.types.Object, chunks: list[bpy.types.Object], pose: Matrix) -> None:
    """Return to the root's space all that must lie in it. The user's objects stay put."""
    for holder in filter(is_holder, root.children):
        offset = matrix_in_root(holder, root)
        if not _is_close(pose, pose @ offset):  # else to the bit: no tunnel is carved again
            for held in holder.children:
                held.matrix_parent_inverse = offset @ held.matrix_parent_inverse
        pooled.put_back(holder)
    for obj in chunks:
        _take_back(obj, pose)
    invalidate_objects()
    with reported_once():
        terrain_of(root).show()
        reseat_surfaces(root)


def _take_back(obj: bpy.types.Object, pose: Matrix) -> None:
    """Put a chunk back, and have its mesh refilled if that took on even a rounding error."""
    was_applied = obj.select_get() or not _is_close(pose, unconstrained_matrix(obj))
    if was_applied and pooled.was_reshaped(obj):
        mesh = pooled.own_mesh(obj)
        mesh.transform(pose.inverted_safe() @ unconstrained_matrix(obj))
        mesh[pooled.DIGEST] = f"applied:{checksum_of(mesh)}"
    pooled.put_back(obj)
