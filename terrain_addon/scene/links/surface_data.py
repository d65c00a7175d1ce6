"""Carrying the user's weights, UVs and attributes over when a surface object is meshed again.

Each new vertex, edge, face and corner takes the values of the nearest old one. Where the ground
has not changed, that is the very same element, so its values stay exact.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from mathutils.kdtree import KDTree

from ...core.arrays import Array, Floats, Ints
from ..chunks.look import OWN_ATTRIBUTES
from ..chunks.mesh_data import read_corners, read_positions
from ..notices import notify
from .family import place_beside

_OWN_ATTRIBUTES = {"position", "custom_normal", *OWN_ATTRIBUTES}
_DTYPES = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}


@contextmanager
def keeping_user_data(obj: Any) -> Iterator[None]:
    """Let the object's mesh be filled anew, and give the new geometry what the old one carried."""
    mesh = obj.data
    attributes = [a for a in mesh.attributes if not a.is_internal and a.name not in _OWN_ATTRIBUTES]
    if mesh.shape_keys or any(a.data_type == "STRING" for a in attributes):
        _keep_a_copy(obj)
    if not (mesh.polygons and (attributes or obj.vertex_groups)):
        yield
        return
    saved = [
        (a.name, a.data_type, a.domain, *_read(a))
        for a in attributes
        if a.data and a.data_type != "STRING"
    ]
    groups = [group.name for group in obj.vertex_groups]
    weights = [[(g.group, g.weight) for g in v.groups] for v in mesh.vertices] if groups else []
    old = {domain: _places(mesh, domain) for domain in {"POINT", *(entry[2] for entry in saved)}}
    active_uv = [uv.name for uv in mesh.uv_layers if uv.active_render]
    yield
    nearest = cache(lambda domain: _nearest(old[domain], _places(mesh, domain)))
    for name, kind, domain, key, values in saved:
        attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
        attribute.data.foreach_set(key, values[nearest(domain)].ravel())
    for name in active_uv:
        mesh.uv_layers.active = mesh.uv_layers[name]
        mesh.uv_layers[name].active_render = True
    targets = [obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name) for name in groups]
    for vertex, source in enumerate(nearest("POINT").tolist() if groups else ()):
        for group, weight in weights[source]:
            targets[group].add([vertex], weight, "REPLACE")


def _keep_a_copy(obj: Any) -> None:
    """Keep the mesh as a hidden object, for the data that other geometry cannot take on."""
    copy = obj.copy()
    copy.data, copy.name, copy.hide_viewport = obj.data.copy(), f"Edited {obj.name}", True
    place_beside(copy, obj)
    obj.shape_key_clear()
    notify(
        f"The ground under '{obj.name}' has changed, so its shape keys and text attributes were "
        f"kept on the hidden object '{copy.name}'"
    )


def _read(attribute: Any) -> tuple[str, Array]:
    """Return the name of an attribute's value, and its values as (elements, components)."""
    properties = attribute.data[0].bl_rna.properties
    prop = next(properties[key] for key in ("value", "vector", "color") if key in properties)
    values = np.empty((len(attribute.data), max(prop.array_length, 1)), _DTYPES[prop.type])
    attribute.data.foreach_get(prop.identifier, values.ravel())
    return prop.identifier, values


def _places(mesh: Any, domain: str) -> Floats:
    """Return (n, 3) float32 points, one for each element. A corner's lies just inside its face."""
    points = read_positions(mesh)
    if domain == "POINT":
        return points
    if domain == "EDGE":
        ends = np.empty((len(mesh.edges), 2), np.int32)
        mesh.edges.foreach_get("vertices", ends.ravel())
        middles: Floats = points[ends].mean(axis=1)
        return middles
    sizes = np.empty(len(mesh.polygons), np.int32)
    mesh.polygons.foreach_get("loop_total", sizes)
    corners = points[read_corners(mesh)].astype(float)
    centres = np.add.reduceat(corners, np.cumsum(sizes) - sizes) / sizes[:, None]
    places = centres if domain == "FACE" else (3 * corners + centres.repeat(sizes, axis=0)) / 4
    return np.asarray(places, np.float32)


def _nearest(old: Floats, new: Floats) -> Ints:
    """Return the index of the nearest `old` point to each `new` one. Both are (n, 3) float32."""
    old_keys, new_keys = (np.ascontiguousarray(p).view("V12").ravel() for p in (old, new))
    order = np.argsort(old_keys)
    found: Ints = order[np.searchsorted(old_keys[order], new_keys).clip(max=len(old) - 1)]
    changed = np.flatnonzero(old_keys[found] != new_keys)
    if len(changed):
        # The tree is filled in Python, so it gets only the old points around the change.
        low, high = new[changed, :2].min(axis=0), new[changed, :2].max(axis=0)
        outside = np.maximum(low - old[:, :2], old[:, :2] - high).clip(min=0).max(axis=1)
        candidates = np.flatnonzero(outside <= outside.min() + (high - low).max() / 4)
        tree = KDTree(len(candidates))
        for index, point in zip(candidates.tolist(), old[candidates].tolist(), strict=True):
            tree.insert(point, index)
        tree.balance()
        found[changed] = [tree.find(point)[1] for point in new[changed].tolist()]
    return found
