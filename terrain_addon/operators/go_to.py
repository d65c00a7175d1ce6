"""Getting about: taking the view to the ground, to an edit layer or to a cave's entrance."""

from typing import Any

import bpy
import numpy as np

from ..core.errors import KarstError
from ..core.steps import Steps
from ..core.walking.entrances import find_entrances
from ..core.walking.sight import place_of_work
from ..scene.layers.entries import entry_named, members_of
from ..scene.properties import declare
from ..scene.properties.walk_settings import player_of
from ..scene.roots import active_root
from ..scene.runtime.terrain import terrain_of
from ..scene.state import state
from ..scene.transforms import root_matrix
from ..scene.viewing.views import movable_space, read_view
from ..scene.walking.visits import present_back, visit
from .base import KarstOperator
from .ground_clicks import GroundClickOperator
from .progress import LongOperator

_GROUND_DISTANCE, _ENTRANCE_DISTANCE = 15.0, 8.0  # player's heights


class KARST_OT_go_to_ground(GroundClickOperator):
    """Click the ground to take the view close to it, and orbit that point"""

    bl_label = "Go To Ground"

    location = declare.point("Location", "The point to go to")

    def run(self, context: bpy.types.Context) -> None:
        root, space = active_root(context), movable_space(context)
        height = player_of(root).height
        target = np.array(self.location) + (0, 0, height / 4)
        distance = np.linalg.norm(read_view(space).eye - target) / 2
        visit(
            space,
            root,
            target,
            present_back(space, np.clip(distance, height, _GROUND_DISTANCE * height)),
        )


class KARST_OT_go_to_layer(KarstOperator):
    """Take the view to the work of the active edit layer, and inside if that is a cave"""

    bl_label = "Go To Layer"

    name = declare.text("Name", "The edit layer. Left out, it is the active one", once=True)

    def run(self, context: bpy.types.Context) -> None:
        root, space = active_root(context), movable_space(context)
        entry, field = entry_named(root, self.name), terrain_of(root).field
        keys = {member.key for member in members_of(root, entry)}
        layers = [layer for layer in field.edits.layers.values() if layer.info.entry in keys]
        bricks = [brick for layer in layers for grid in layer.shown.values() for brick in grid]
        if not bricks:
            raise KarstError(f"The layer '{entry.name}' has changed no ground")
        point, spread = place_of_work(field, bricks)
        size, matrix = field.lattice.voxel_size, root_matrix(root)
        target = np.array(matrix)[:3] @ np.append(point * size, 1)
        back = present_back(space, spread * size * matrix.median_scale)
        visit(space, root, target + (0, 0, player_of(root).height / 4), back)


class KARST_OT_go_to_entrance(LongOperator):
    """Take the view to a cave's entrance. Each click goes on to the next one"""

    bl_label = "Go To Entrance"

    index = declare.integer(
        "Index",
        "Which entrance, from 0 for the largest cave's. Left out, it is the next one",
        min=0,
        once=True,
    )

    def steps(self, context: Any) -> Steps:
        root, space = active_root(context), movable_space(context)
        field, player, known = terrain_of(root).field, player_of(root), state.of(root)
        size, matrix = field.lattice.voxel_size, np.array(root_matrix(root))
        in_voxels = player.in_voxels(size * root_matrix(root).median_scale)
        entrances = yield from find_entrances(field.snapshot(), in_voxels)
        if not entrances:
            raise KarstError("The terrain has no cave with an entrance")
        index = self.index if self.given("index") else known.next_entrance
        index %= len(entrances)
        known.next_entrance = index + 1
        point, outward = entrances[index]
        target = matrix[:3] @ np.append(point * size, 1) + (0, 0, player.height / 2)
        back = matrix[:3, :3] @ (outward + (0, 0, 0.25))
        visit(
            space, root, target, back * (_ENTRANCE_DISTANCE * player.height / np.linalg.norm(back))
        )
        self.report({"INFO"}, f"Entrance {index + 1} of {len(entrances)}")


def _navigation_menu(menu: Any, context: bpy.types.Context) -> None:
    for operator in (KARST_OT_go_to_ground, KARST_OT_go_to_layer, KARST_OT_go_to_entrance):
        menu.layout.operator(operator.bl_idname, text=f"Karst {operator.bl_label}")


menus = (("VIEW3D_MT_view_navigation", _navigation_menu),)
