"""Adding cave systems and cliffs to the scene, and reading the empties that guide a system."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.caves.cave_settings import CaveSettings, Zone
from ...core.caves.growth import grow_caves
from ...core.caves.passage_types import MIXED, NATURAL_ROUGHNESS, SHARE_NAMES
from ...core.caves.survey import CaveNetwork
from ...core.errors import KarstError
from ...core.generators.cliffs import Cliffs
from ...core.generators.tunnel import TunnelSettings
from ...core.steps import within
from ..links.kinds import Recipe, read_shape
from ..links.networks import add_vertex_radii, root_scale_of
from ..roots import settings_of
from ..runtime.changes import changing
from ..runtime.terrain import terrain_of
from ..shading.materials import follow_strata
from ..transforms import matrix_in_root, root_matrix
from .linking import link_objects
from .tracking import up_to_date

MARKER_ROLE = "karst_cave_marker"
"""The custom property that makes an empty a marker: "REACH", "KEEP_OUT" or "REGION"."""

_GROWING = 0.2  # of the whole work
_WILD_ROUGHNESS = 0.9


def even_scale_of(root: bpy.types.Object) -> float:
    """Return the root's scale, which must be even for a system's grades and walls to be true."""
    scale = root_scale_of(root)
    if max(scale) > min(scale) * 1.02:
        raise KarstError(f"'{root.name}' is scaled unevenly. Give it one scale on all three axes")
    return max(scale)


def marked_zones(root: bpy.types.Object, view_layer: Any) -> dict[str, Any]:
    """Read the visible markers, as the `region`, `reach` and `keep_out` of the settings."""
    zones: dict[str, list[Zone]] = {"REGION": [], "REACH": [], "KEEP_OUT": []}
    for obj in sorted(view_layer.objects, key=lambda obj: obj.name):
        role = str(obj.get(MARKER_ROLE))
        if role in zones and obj.type == "EMPTY" and obj.visible_get(view_layer=view_layer):
            matrix = np.array(matrix_in_root(obj, root), float)
            matrix[:3, :3] *= obj.empty_display_size
            zones[role].append(Zone(obj.name, matrix, obj.empty_display_type != "CUBE"))
    if len(zones["REGION"]) > 1:
        names = " and ".join(f"'{zone.name}'" for zone in zones["REGION"])
        raise KarstError(f"{names} all mark a region for caves. Hide all but one")
    return {
        "region": next(iter(zones["REGION"]), None),
        "reach": tuple(zones["REACH"]),
        "keep_out": tuple(zones["KEEP_OUT"]),
    }


def generate_system(
    root: bpy.types.Object, settings: CaveSettings, formations: float
) -> Generator[float, None, tuple[bpy.types.Object, list[str]]]:
    """Grow a system and link its network. Returns that, and what did not fit into the system.

    This yields its progress, and leaves nothing behind if it fails or is closed early.
    """
    terrain = terrain_of(root)
    terrain.check_editable()
    network = yield from within(grow_caves(terrain.field, settings), 0, _GROWING)
    tunnel = TunnelSettings(
        profile=MIXED,
        radius=float(np.float32(settings.size * even_scale_of(root) / 2)),
        roughness=float(np.float32(NATURAL_ROUGHNESS if settings.playable else _WILD_ROUGHNESS)),
        seed=settings.seed,
        anchor="FLOOR",
        root_scale=root_scale_of(root),
        playable=settings.playable,
        formations=formations,
    )
    obj = _network_object(root, network)
    try:
        yield from within(link_objects(root, [obj], Recipe("TUNNEL", tunnel)), _GROWING, 1)
    except BaseException:
        bpy.data.meshes.remove(obj.data)
        raise
    return obj, network.shortfalls


def _network_object(root: bpy.types.Object, network: CaveNetwork) -> Any:
    """Make a mesh of the network, with its origin at the entrance."""
    mesh: Any = bpy.data.meshes.new("Caves")
    entrance = network.vertices[0]
    mesh.from_pydata((network.vertices - entrance).tolist(), network.edges.tolist(), [])
    add_vertex_radii(mesh)
    mesh.skin_vertices[0].data.foreach_set("radius", network.radii.repeat(2).astype(np.float32))
    for name, shares in zip(SHARE_NAMES, network.shares.T, strict=True):
        mesh.attributes.new(name, "FLOAT", "POINT").data.foreach_set("value", shares.tolist())
    obj = bpy.data.objects.new("Caves", mesh)
    obj.matrix_world = root_matrix(root) @ Matrix.Translation(entrance.tolist())
    root.users_collection[0].objects.link(obj)
    return obj


def add_cliffs(
    root: bpy.types.Object, location: Vector, size: float, recipe: Recipe
) -> Generator[float, None, bpy.types.Object]:
    """Link a new empty box as a region of cliffs, and return it. This yields its progress."""
    terrain_of(root).check_editable()
    empty = bpy.data.objects.new("Cliffs", None)
    empty.empty_display_type = "CUBE"
    turn = root_matrix(root).to_quaternion()
    empty.matrix_world = Matrix.LocRotScale(location, turn, (size / 2, size / 2, size / 4))
    root.users_collection[0].objects.link(empty)
    try:
        field = terrain_of(root).field
        cliffs = read_shape(root, field.lattice, empty, recipe)
        if isinstance(cliffs, Cliffs) and not cliffs.has_steep_ground(field):
            raise KarstError(
                "No ground in this region is steep enough for cliffs. Put the 3D cursor on a steep "
                "slope, or lower Steeper Than"
            )
        yield from link_objects(root, [empty], recipe)
    except BaseException:
        bpy.data.objects.remove(empty)
        raise
    return empty


@contextmanager
def dipping(root: bpy.types.Object, dip: float) -> Iterator[None]:
    """Give the terrain's strata a dip, and put the old one back unless the block succeeds."""
    before = settings_of(root).strata_dip
    try:
        _set_dip(root, dip)
        yield
    except BaseException:
        _set_dip(root, before)
        raise


def _set_dip(root: bpy.types.Object, dip: float) -> None:
    if dip != settings_of(root).strata_dip:
        with up_to_date(), changing(root) as settings:
            settings.strata_dip = dip
        follow_strata(root)
