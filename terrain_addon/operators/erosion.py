"""Erode Landscape and Add Height Stamp."""

from typing import Any

import bpy

from ..core.errors import KarstError
from ..core.field.open_ground import height_under
from ..core.reliefs.height_stamp import StampImage, StampRecipe
from ..core.steps import Steps
from ..files.heightmap_reading import read_heightmap
from ..files.paths import absolute_path
from ..scene.layers import reliefs
from ..scene.layers.entry_picking import activate
from ..scene.properties import declare
from ..scene.properties.relief_settings import (
    EROSION_PRESET_ITEMS,
    EROSION_SLIDERS,
    OUTLINE_ITEMS,
    RESOLUTION_ITEMS,
    STAMP_MODE_ITEMS,
    KarstErosion,
    KarstGroundPatch,
)
from ..scene.roots import active_root
from ..scene.runtime.terrain import Terrain, terrain_of
from ..scene.transforms import scale_of
from .base import KarstOperator
from .ground_tools import LOCATION, middle_of
from .progress import LongOperator

_EROSION_VALUES = ("preset", "seed", *EROSION_SLIDERS, "sea_level", "resolution")


class _PatchOperator(LongOperator):
    """An operator that can mark out a patch of ground with a handle."""

    bl_options = {"UNDO"}

    def middle_and_width(self, context: Any, terrain: Terrain) -> tuple[list[float], float]:
        """Return the patch's place in the root's space: by default on the ground at the cursor."""
        is_placed, lattice = self.given("location"), terrain.field.lattice
        x, y, z = middle_of(self, context, terrain)
        width = min(lattice.half_x, lattice.half_y) * lattice.voxel_size
        if self.given("size"):
            width = self.properties.size / scale_of(terrain.root)[0]
            if not width > 0:
                raise KarstError("The Size must be above zero")
        return [x, y, z if is_placed else height_under(terrain.field, x, y)], width


class KARST_OT_erode_landscape(_PatchOperator):
    """Let water cut valleys, ridges and gullies into the ground, in a new layer"""

    bl_label = "Erode Landscape"

    preset = declare.choice(
        "Preset",
        "The kind of land, which sets the sliders. By default it suits the terrain",
        items=EROSION_PRESET_ITEMS,
        once=True,
    )
    seed = declare.integer("Seed", "Gives other valleys", once=True)
    age = declare.unclamped(KarstErosion.age)
    valley_size = declare.unclamped(KarstErosion.valley_size)
    gullies = declare.unclamped(KarstErosion.gullies)
    softness = declare.unclamped(KarstErosion.softness)
    sediment = declare.unclamped(KarstErosion.sediment)
    scree_angle = declare.unclamped(KarstErosion.scree_angle)
    ledges = declare.unclamped(KarstErosion.ledges)
    karst = declare.unclamped(KarstErosion.karst)
    sea_level = declare.like(KarstErosion.sea_level, once=True)
    resolution = declare.choice(
        "Resolution",
        "The samples along the longer side. By default a cell is about two voxels",
        items=RESOLUTION_ITEMS,
        once=True,
    )
    area = declare.choice(
        "Area",
        "What to erode. Giving a location or a size also asks for a region",
        items=(
            ("WORLD", "World", "All of the terrain"),
            ("REGION", "Region", "The ground around the 3D cursor, within a handle"),
        ),
        once=True,
    )
    location = LOCATION
    size = declare.length("Size", "The region's width. If left out, half the terrain's", once=True)
    edge = declare.unclamped(KarstGroundPatch.edge)

    def steps(self, context: Any) -> Steps:
        root, region = active_root(context), None
        if self.area == "REGION" or self.given("location") or self.given("size"):
            middle, width = self.middle_and_width(context, terrain_of(root))
            region = reliefs.patch_at(middle, (width / 2, width / 2, width / 8), "ROUND", self.edge)
        given = {name: getattr(self, name) for name in _EROSION_VALUES if self.given(name)}
        handle = yield from reliefs.add_erosion(root, given, region)
        activate(bpy.context, root, handle)


class KARST_OT_add_height_stamp(_PatchOperator):
    """Press a mountain, a crater or a canyon from a heightmap file into the ground at the 3D \
cursor, as a layer that stays movable"""

    bl_label = "Add Height Stamp"

    filepath = declare.text("File", "The heightmap to read", subtype="FILE_PATH", once=True)
    mode = declare.choice("Mode", "How it meets the ground", items=STAMP_MODE_ITEMS)
    outline = declare.choice("Outline", "Where it fades out", items=OUTLINE_ITEMS)
    edge = declare.unclamped(KarstGroundPatch.edge)
    location = LOCATION
    size = declare.length(
        "Size", "Its width from west to east. If left out, half the terrain's", once=True
    )
    height = declare.length(
        "Height",
        "From its lowest point to its highest. If left out, in the file's proportion "
        "to its width, or else a quarter of that",
        once=True,
    )

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        return self.browse(context)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("mode", "outline", "edge"):
            layout.prop(self, name)

    def steps(self, context: Any) -> Steps:
        root, path = active_root(context), absolute_path(self.filepath)
        if not self.filepath:
            raise KarstError("Choose a heightmap file to stamp")
        middle, width = self.middle_and_width(context, terrain_of(root))
        heightmap = read_heightmap(path)
        height = self.height / scale_of(root)[2]
        if not self.given("height"):
            height = width * (heightmap.steepness or 0.25)
        if not abs(height) > 0:
            raise KarstError("The Height must not be zero")
        halves = width / 2, width * heightmap.aspect / 2, height
        recipe = StampRecipe(reliefs.patch_at(middle, halves, self.outline, self.edge), self.mode)
        image = StampImage.of(heightmap.samples)
        handle = yield from reliefs.add_height_stamp(root, path.stem, image, recipe)
        activate(context, root, handle)


class KARST_OT_finish_erosion(KarstOperator):
    """Work out the full result in place of the preview"""

    bl_label = "Finish Erosion"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        with self.reporting():
            self.run(context)  # the work then goes on between events
            return {"FINISHED"}
        return {"CANCELLED"}

    def run(self, context: bpy.types.Context) -> None:
        reliefs.finish_previews(active_root(context))
