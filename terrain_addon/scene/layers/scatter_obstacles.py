"""Telling scatter where the roads, the water and the ways through caves are."""

import bpy

from ...core.generators.tunnel import Tunnel
from ...core.scatter.obstacles import Obstacles
from ..links.kinds import read_shape, recipe_of
from ..roots import settings_of
from ..runtime.terrain import loaded_terrain, terrain_of
from ..shading.layer_list import has_water_rules
from ..state import state
from .byproducts import refresh_byproducts, roads_and_water
from .reading import noting_problem
from .watch import watch_of


def refresh_obstacles(root: bpy.types.Object) -> None:
    """Note the obstacles of a terrain whose layers are up to date, and show what they change."""
    if note_obstacles(root):
        terrain_of(root).scatter.show(root)


def note_obstacles(root: bpy.types.Object) -> bool:
    """Note a terrain's obstacles, and tell whether they have changed."""
    known, shapes = state.of(root), watch_of(root).makings.shapes
    if not ((shapes or known.obstacles.areas) and (terrain := loaded_terrain(root))):
        return False
    layers = terrain.field.edits.layers
    passages = [
        shape
        for key, shape in shapes.items()
        if isinstance(shape, Tunnel)
        and shape.is_hollow
        and key in layers
        and not layers[key].info.muted
    ]
    found, old = roads_and_water(root), known.obstacles
    if (found.digest, passages) != (old.earthworks.digest, old.passages):
        known.obstacles = Obstacles(found, passages)
    return known.obstacles is not old


def read_linked_obstacles(root: bpy.types.Object) -> None:
    """Find the water and the obstacles of a linked terrain, whose layers are never refreshed."""
    watch = watch_of(root)
    if not (watch.has_news and (settings_of(root).scatter_sets or has_water_rules(root))):
        return
    watch.has_news, terrain = False, terrain_of(root)
    links = {link.key: link for link in settings_of(root).links if link.object}
    for info in terrain.field.edits.infos:
        if (link := links.get(info.link)) and not (info.muted or info.id in watch.makings.shapes):
            with noting_problem(watch, info.entry, link.object):
                shape = read_shape(root, terrain.field.lattice, link.object, recipe_of(link))
                watch.makings.shapes[info.id] = shape
    refresh_byproducts(terrain, watch)
    refresh_obstacles(root)
