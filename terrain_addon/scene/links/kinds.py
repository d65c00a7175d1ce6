"""The table of the kinds of linked shape.

A new kind is a `Shape` in `core/generators` and a row here. Its saved number, and any setting that
no other kind has, go in `properties/links.py`.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import bpy_prop_array

from ...core.arrays import Floats
from ...core.caves.cave import Cave
from ...core.caves.passage_types import NATURAL_PROFILES
from ...core.earthworks.lake import LakeSettings
from ...core.earthworks.pad import PadSettings
from ...core.earthworks.river import RiverSettings
from ...core.earthworks.road import RoadSettings
from ...core.errors import KarstError
from ...core.generators.cliffs import Cliffs, CliffSettings
from ...core.generators.shape import Shape
from ...core.generators.stamp import Stamp, StampSettings
from ...core.generators.tunnel import Tunnel, TunnelSettings
from ...core.lattice import Lattice
from ..transforms import matrix_in_root
from . import earthwork_shapes as earthworks
from .geometry import SOLID_TYPES, placed, read_paths, read_solid
from .nearest import nearest_on
from .networks import read_network


class ShapeKind(NamedTuple):
    """All that the operators, the panel and the upkeep need to know of one kind of shape."""

    label: str
    icon: str
    object_types: set[str]
    needs: str  # the message for a selection without such an object
    settings: Any  # a NamedTuple class, whose fields are properties of the link and the operator
    shown: Callable[[Any], Iterable[str]]  # from a link to the settings that the panel draws
    shape: Callable[[Any, Floats, Any, Lattice], Shape]
    """This reads an object, given its (4, 4) matrix in the root's space, its settings and the
    lattice. It raises KarstError for an object that cannot be such a shape."""
    has_water: bool = False  # its link has an object that shows the water
    stays_visible: bool = False  # the object is not made a wire that no render shows
    always_acts: bool = False  # it is worth having even where it leaves the ground as it is


def _tunnel(obj: Any, matrix: Floats, settings: TunnelSettings, lattice: Lattice) -> Shape:
    lines, edges = read_network(obj) if obj.type == "MESH" else (read_paths(obj), None)
    lines = [np.hstack((placed(line, matrix), line[:, 3:])) for line in lines]
    if settings.profile in NATURAL_PROFILES:
        return Cave(lattice, lines, settings, edges)
    return Tunnel(lattice, [line[:, :4] for line in lines], settings, edges)


def _shown_for_tunnel(link: Any) -> list[str]:
    anchor = [] if link.object.type == "MESH" else ["anchor"]
    bumps = ["grain", "seed"] if link.roughness else []
    if link.profile in NATURAL_PROFILES:
        bumps = ["ledges", "formations", "seed", "playable"]
    return ["operation", "profile", "width", "height", *anchor, "roughness", *bumps, "material"]


def _stamp(obj: Any, matrix: Floats, settings: StampSettings, lattice: Lattice) -> Shape:
    points, triangles = read_solid(obj)
    return Stamp(lattice, placed(points, matrix), triangles, settings, nearest_on)


def _cliffs(obj: Any, matrix: Floats, settings: CliffSettings, lattice: Lattice) -> Shape:
    if obj.type != "EMPTY":
        raise KarstError("A region of cliffs must be marked by an empty")
    sized = matrix * (*[obj.empty_display_size] * 3, 1)
    return Cliffs(lattice, sized, obj.empty_display_type != "CUBE", settings)


KINDS = {
    "TUNNEL": ShapeKind(
        label="Tunnel",
        icon="OUTLINER_DATA_CURVE",
        object_types={"CURVE", "CURVES", "MESH"},
        needs="Select a curve, or a mesh of edges without faces, for the tunnel to follow",
        settings=TunnelSettings,
        shown=_shown_for_tunnel,
        shape=_tunnel,
    ),
    "CLIFFS": ShapeKind(
        label="Cliffs",
        icon="RNDCURVE",
        object_types={"EMPTY"},
        needs="Select an empty that marks the region",
        settings=CliffSettings,
        shown=lambda link: CliffSettings._fields,
        shape=_cliffs,
    ),
    "STAMP": ShapeKind(
        label="Stamp",
        icon="OUTLINER_DATA_MESH",
        object_types=SOLID_TYPES,
        needs="Select a mesh to stamp",
        settings=StampSettings,
        shown=lambda link: ["operation", "join", "material"],
        shape=_stamp,
    ),
    "ROAD": ShapeKind(
        label="Road",
        icon="TRACKING",
        object_types=earthworks.CURVE_TYPES,
        needs="Select a curve for the road to follow",
        settings=RoadSettings,
        shown=earthworks.shown_for_road,
        shape=earthworks.read_road,
        always_acts=True,
    ),
    "RIVER": ShapeKind(
        label="River",
        icon="MOD_WAVE",
        object_types=earthworks.CURVE_TYPES,
        needs="Select a curve for the river to follow",
        settings=RiverSettings,
        shown=earthworks.shown_for_river,
        shape=earthworks.read_river,
        has_water=True,
        always_acts=True,
    ),
    "LAKE": ShapeKind(
        label="Lake",
        icon="MOD_FLUIDSIM",
        object_types={"EMPTY"},
        needs="Select an Empty on the water's surface",
        settings=LakeSettings,
        shown=lambda link: ["is_sea"],
        shape=earthworks.read_lake,
        has_water=True,
        always_acts=True,
    ),
    "PAD": ShapeKind(
        label="Pad",
        icon="HOME",
        object_types=SOLID_TYPES,
        needs="Select the building to level the ground under",
        settings=PadSettings,
        shown=earthworks.shown_for_pad,
        shape=earthworks.read_pad,
        stays_visible=True,
        always_acts=True,
    ),
}


class Recipe(NamedTuple):
    """A link's kind, and that kind's settings as plain values."""

    kind: str
    settings: Any


def recipe_of(owner: Any) -> Recipe:
    """Copy a link's or an operator's settings into plain values, with defaults for the rest."""
    settings = KINDS[owner.kind].settings
    values = {name: getattr(owner, name) for name in settings._fields if hasattr(owner, name)}
    plain = {name: v[:] if isinstance(v, bpy_prop_array) else v for name, v in values.items()}
    return Recipe(owner.kind, settings(**plain))


def read_shape(
    root: bpy.types.Object, lattice: Lattice, obj: bpy.types.Object, recipe: Recipe
) -> Shape:
    """Read an object as plain values. Its faults raise KarstError here or when it is made."""
    matrix = np.array(matrix_in_root(obj, root), float)
    return KINDS[recipe.kind].shape(obj, matrix, recipe.settings, lattice)
