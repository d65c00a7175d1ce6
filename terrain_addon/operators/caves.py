"""Generate Caves and the markers that guide it, Add Cliffs, and Save Cave Map."""

from typing import Any

import bpy

from ..core.caves.cave import NARROWEST
from ..core.caves.cave_settings import CaveSettings
from ..core.errors import KarstError
from ..core.lengths import metres
from ..core.steps import Steps
from ..files.paths import absolute_path
from ..scene.create import select_only
from ..scene.layers.cave_maps import cave_map_of, save_cave_map
from ..scene.layers.cave_systems import (
    MARKER_ROLE,
    add_cliffs,
    dipping,
    even_scale_of,
    generate_system,
    marked_zones,
)
from ..scene.layers.tracking import catch_up
from ..scene.links.kinds import recipe_of
from ..scene.properties import declare
from ..scene.properties.links import KarstLink
from ..scene.properties.strata_settings import StrataSettings
from ..scene.roots import active_root, settings_of
from ..scene.runtime.terrain import terrain_of
from ..scene.transforms import root_matrix
from .base import KarstOperator
from .progress import LongOperator


class KARST_OT_generate_caves(LongOperator):
    """Grow a connected cave system from an entrance at the 3D cursor"""

    bl_label = "Generate Caves"
    bl_options = {"REGISTER", "UNDO"}

    location = declare.point("Entrance", "A point on the ground, or on a cave's floor")
    style = declare.choice(
        "Style",
        "The pattern of the passages",
        items=(
            ("BRANCHWORK", "Branchwork", "Winding passages that join as streams do"),
            ("MAZE", "Maze", "Canyons that cross along two sets of joints"),
            ("SHAFTS", "Shafts", "Levels that are joined by upright shafts"),
        ),
    )
    length = declare.length(
        "Length", "That of all passages together", default=2000.0, min=1e-6, step=10000
    )
    passage_size = declare.length(
        "Passage Size",
        "The width of an ordinary tube. Canyons are narrower, and chambers far wider",
        default=8.0,
        min=1e-6,
        soft_max=40.0,
    )
    levels = declare.integer(
        "Levels",
        "How many old water tables the passages follow. 0 leaves it to the style",
        min=0,
        max=32,
    )
    chambers = declare.integer("Chambers", "How many in each kilometre", default=3, min=0, max=20)
    loops = declare.number(
        "Loops",
        "How many there are, as a multiple of what the style usually has",
        default=1.0,
        min=0,
        max=10,
    )
    entrances = declare.integer("Further Entrances", "How many more ways in to open", min=0, max=32)
    dip = declare.like(StrataSettings.strata_dip, once=True)
    formations = KarstLink.formations
    playable = declare.like(
        KarstLink.playable,
        description="Give every passage a floor, headroom and a grade that a player can walk",
    )
    seed = declare.integer("Seed", "Each seed gives another system")

    def steps(self, context: Any) -> Steps:
        catch_up()
        root, view_layer = active_root(context), context.view_layer
        scale = even_scale_of(root)
        is_given = self.properties.is_property_set("passage_size", ghost=False)
        if "passage_size" in self.defaulted or not is_given:
            least = NARROWEST * settings_of(root).voxel_size * scale
            self.passage_size = max(self.passage_size, least)
        names = "style", "levels", "chambers", "loops", "entrances", "playable", "seed"
        settings = CaveSettings(
            entrance=(root_matrix(root).inverted() @ self.location_or_cursor(context))[:],
            length=self.length / scale,
            size=self.passage_size / scale,
            scale=scale,
            **{name: getattr(self, name) for name in names},
            **marked_zones(root, view_layer),
        )
        if not self.given("dip"):
            self.dip = settings_of(root).strata_dip
        with dipping(root, self.dip):
            network, shortfalls = yield from generate_system(root, settings, self.formations)
        select_only(view_layer, network)
        if shortfalls:
            self.report(
                {"WARNING"},
                f"Only {' and '.join(shortfalls)} fit. Try another Seed or a greater Length",
            )


_MARKERS = {
    "REACH": ("Reach", "A place that a passage's floor must get to", "PLAIN_AXES", 4.0),
    "KEEP_OUT": ("Keep Out", "A ball that no passage may enter", "SPHERE", 20.0),
    "REGION": ("Region", "A box that the whole system must lie in", "CUBE", 150.0),
}


class KARST_OT_add_cave_marker(KarstOperator):
    """Add an empty at the 3D cursor that guides Generate Caves for as long as it is visible"""

    bl_label = "Add Cave Marker"
    bl_options = {"REGISTER", "UNDO"}

    role = declare.choice(
        "Role",
        "What the empty marks",
        items=[(role, *marker[:2]) for role, marker in _MARKERS.items()],
    )
    location = declare.point("Location", "The empty's place")

    def run(self, context: Any) -> None:
        label, _, display, size = _MARKERS[self.role]
        empty: Any = bpy.data.objects.new(f"Cave {label}", None)
        empty.empty_display_type, empty.empty_display_size = display, size / metres(1)
        empty.location, empty.show_in_front = self.location_or_cursor(context), True
        empty[MARKER_ROLE] = self.role
        context.collection.objects.link(empty)
        select_only(context.view_layer, empty)


class KARST_OT_add_cliffs(LongOperator):
    """Weather the steep ground around the 3D cursor into cliffs. They follow an empty box"""

    bl_label = "Add Cliffs"
    bl_options = {"REGISTER", "UNDO"}
    kind = "CLIFFS"

    location = declare.point("Center", "The region's middle")
    size = declare.length(
        "Size", "The width of the square region", default=160.0, min=1e-6, step=1000
    )
    undercut = KarstLink.undercut
    steeper_than = KarstLink.steeper_than
    scree = KarstLink.scree

    def steps(self, context: Any) -> Steps:
        catch_up()
        root, view_layer = active_root(context), context.view_layer
        region = yield from add_cliffs(
            root, self.location_or_cursor(context), self.size, recipe_of(self)
        )
        select_only(view_layer, region)


class KARST_OT_save_cave_map(KarstOperator):
    """Save a plan and a side view of the terrain's caves and tunnels as a picture"""

    bl_label = "Save Cave Map"

    filepath = declare.text("File", "The PNG file", subtype="FILE_PATH")
    check_existing = declare.switch(
        "Check Existing", "Warn of a file that is there", default=True, hidden=True
    )
    resolution = declare.integer(
        "Resolution",
        "The length of the picture's longer side",
        default=2048,
        min=256,
        max=8192,
        subtype="PIXEL",
    )

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        self.filepath = self.filepath or "cave_map.png"
        return self.browse(context)

    def check(self, context: Any) -> bool:
        """Show the name that will be written, so that the warning about overwriting is true."""
        before, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, ".png")
        return bool(before != self.filepath)

    def run(self, context: Any) -> None:
        if not self.filepath:
            raise KarstError("Choose a file for the cave map")
        root, path = active_root(context), absolute_path(bpy.path.ensure_ext(self.filepath, ".png"))
        save_cave_map(cave_map_of(root, terrain_of(root).field, self.resolution), path)
