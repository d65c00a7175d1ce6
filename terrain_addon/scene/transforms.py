"""Where objects stand. Use this module in place of `matrix_world`.

Blender computes `matrix_world` only for the objects that the view layer evaluates. For one that is
disabled in viewports or excluded it is stale, and after a file is opened it is the identity.
"""

from typing import Any

import bpy
from mathutils import Matrix

from ..core.errors import KarstError
from .lookup import is_among
from .state import state

CHANNELS = (
    *("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"),
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
)
"""The properties from which Blender makes an object's `matrix_basis`."""


def world_matrix(obj: bpy.types.Object) -> Matrix:
    """Return a new matrix from the object's space to the world's, whether or not the object shows.

    Constraints and the like need an evaluated scene, so for an object that has them this must not
    be called from `depsgraph_update_pre`.
    """
    if obj.is_evaluated:
        return obj.matrix_world.copy()
    ancestor: bpy.types.Object | None = obj
    while ancestor and _follows_its_channels(ancestor):
        ancestor = ancestor.parent
    if not ancestor:
        return unconstrained_matrix(obj)
    if _is_enabled(obj):
        return obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world.copy()
    _update_view_layer()  # a change that waits there drops the remembered matrices
    if obj.session_uid not in state.probed_matrices:
        state.probed_matrices[obj.session_uid] = _evaluate_apart(obj)
    return Matrix(state.probed_matrices[obj.session_uid])


def forget_matrices(*_: object) -> None:
    state.probed_matrices.clear()


def root_matrix(root: bpy.types.Object) -> Matrix:
    """Return a root's world matrix, which can be inverted. Raises KarstError if it cannot."""
    matrix = world_matrix(root)
    if not is_invertible(matrix):
        raise KarstError("The terrain is scaled to nothing")
    return matrix


def scale_of(root: bpy.types.Object) -> tuple[float, float, float]:
    """Return how long a unit along each of a root's axes is in the world."""
    x, y, z = map(abs, root_matrix(root).to_scale().to_tuple())
    return x, y, z


def is_invertible(matrix: Matrix) -> bool:
    """Tell whether a matrix leaves things some volume. One that holds a NaN does not."""
    return abs(matrix.determinant()) > 1e-18


def rows_of(matrix: Any) -> tuple[tuple[float, ...], ...]:
    """Return a matrix as tuples, which can be the key of a cache."""
    return tuple(row[:] for row in matrix)


def matrix_in_root(obj: bpy.types.Object, root: bpy.types.Object) -> Matrix:
    """Return the matrix from an object's space to a root's.

    For an object under the root it keeps its bits when the root moves, so nothing is carved again.
    """
    if obj == root:
        return Matrix.Identity(4)
    if _follows_its_channels(obj):
        return parent_space_in_root(obj, root) @ obj.matrix_basis
    return root_matrix(root).inverted() @ world_matrix(obj)


def parent_space_in_root(obj: bpy.types.Object, root: bpy.types.Object) -> Matrix:
    """Return the matrix from the space in which an object's location is given to a root's."""
    if not obj.parent:
        return root_matrix(root).inverted()
    return matrix_in_root(obj.parent, root) @ obj.matrix_parent_inverse


def unconstrained_matrix(obj: bpy.types.Object) -> Matrix:
    """Return the world matrix without constraints, which is what Object > Apply works with."""
    return unconstrained_parent_space(obj) @ obj.matrix_basis


def unconstrained_parent_space(obj: bpy.types.Object) -> Matrix:
    """Return the matrix from the space of an object's location to the world, unconstrained."""
    if not obj.parent:
        return Matrix.Identity(4)
    return unconstrained_matrix(obj.parent) @ obj.matrix_parent_inverse


def unparent_in_place(obj: bpy.types.Object) -> None:
    """Clear an object's parent without moving it. Its own constraints go on acting as before."""
    if obj.parent:
        placed = world_matrix(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis
        obj.parent = None
        obj.matrix_world = placed


def _follows_its_channels(obj: bpy.types.Object) -> bool:
    """Tell whether the object's place follows from its own numbers and its parent's place."""
    on_path = obj.parent and obj.parent.type == "CURVE"
    if obj.constraints or obj.rigid_body or on_path or obj.parent_type != "OBJECT":
        return False
    return not obj.animation_data or _is_enabled(obj)  # or its numbers are another frame's


def _is_enabled(obj: bpy.types.Object) -> bool:
    """Tell whether the view layer evaluates the object, which it does under a closed eye too."""

    def holds(branch: bpy.types.LayerCollection) -> bool:
        if branch.collection.hide_viewport:
            return False
        here = not branch.exclude and is_among(obj, branch.collection.objects)
        return here or any(map(holds, branch.children))

    layer = bpy.context.view_layer
    return obj.visible_get() or bool(
        layer and not obj.hide_viewport and holds(layer.layer_collection)
    )


def _evaluate_apart(obj: bpy.types.Object) -> Matrix:
    """Evaluate a disabled object in a scratch scene, as the target of an Empty's constraint."""
    scene: Any = bpy.data.scenes.new(".Karst Probe")
    probe: Any = bpy.data.objects.new(".Karst Probe", None)
    state.is_probing = True
    try:
        if current := bpy.context.scene:
            scene.frame_current = current.frame_current
        probe.constraints.new("COPY_TRANSFORMS").target = obj
        scene.collection.objects.link(probe)
        layer = scene.view_layers[0]
        layer.update()
        return obj.evaluated_get(layer.depsgraph).matrix_world.copy()
    finally:
        bpy.data.batch_remove([probe, scene])
        _update_view_layer()  # or the removal would pass for a change by the user
        state.is_probing = False


def _update_view_layer() -> None:
    if bpy.context.view_layer:
        bpy.context.view_layer.update()
