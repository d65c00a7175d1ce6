"""Adding and removing scatter sets."""

from typing import Any

import bpy
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d

from ..core.errors import KarstError
from ..scene.chunks.chunk_objects import is_chunk
from ..scene.create import select_only
from ..scene.properties import declare
from ..scene.properties.scatter_settings import KarstScatterSet
from ..scene.roots import active_root, root_of
from ..scene.scatter_editing.make_real import make_real
from ..scene.scatter_editing.set_list import add_set, index_of, remove_set
from ..scene.scatter_editing.starter import STARTERS, add_starters
from .base import KarstOperator
from .ground_clicks import GroundClickOperator, region_under


class KARST_OT_add_scatter(KarstOperator):
    """Spread an object, or the objects of a collection, over the terrain"""

    bl_label = "Add Scatter Set"
    bl_options = {"REGISTER", "UNDO"}

    collection = declare.text("Collection", "Scatter the objects in it", once=True)
    object = declare.text("Object", "Scatter this object", once=True)
    name = declare.text("Name", "The set's name. If left out, its source's", once=True)
    place = KarstScatterSet.place
    density = KarstScatterSet.density
    spacing = KarstScatterSet.spacing
    seed = declare.like(KarstScatterSet.seed, once=True)

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        active = context.view_layer.objects.active
        if active and active.select_get() and not root_of(active):
            self.object = active.name
        return set(context.window_manager.invoke_props_dialog(self))

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        layout.prop_search(self, "collection", bpy.data, "collections")
        layout.prop_search(self, "object", bpy.data, "objects")
        for name in ("place", "density", "spacing"):
            layout.prop(self, name)

    def run(self, context: bpy.types.Context) -> None:
        values = {"place": self.place, "density": self.density, "spacing": self.spacing}
        if self.given("seed"):
            values["seed"] = self.seed
        for kind, blocks in (("collection", bpy.data.collections), ("object", bpy.data.objects)):
            if name := getattr(self, kind):
                if name not in blocks:
                    raise KarstError(f"There is no {kind} '{name}'")
                values[kind] = blocks[name]
        add_set(active_root(context), self.name, **values)


class KARST_OT_add_starter_scatter(KarstOperator):
    """Add ready scatter sets, whose models Karst makes itself"""

    bl_label = "Add Starter Set"
    bl_options = {"REGISTER", "UNDO"}

    kind = declare.choice(
        "Kind",
        "What to scatter",
        items=(
            ("ALL", "All", "One set of each kind"),
            *((kind, starter.name, starter.description) for kind, starter in STARTERS.items()),
        ),
    )

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        add_starters(root, list(STARTERS) if self.kind == "ALL" else [self.kind])


class KARST_OT_remove_scatter(KarstOperator):
    """Remove a scatter set. Its models stay"""

    bl_label = "Remove Scatter Set"
    bl_options = {"UNDO"}

    name = declare.text("Set", "The scatter set's name. If left out, the active set", once=True)

    def run(self, context: bpy.types.Context) -> None:
        root = active_root(context)
        remove_set(root, index_of(root, self.name))


class KARST_OT_make_instance_real(GroundClickOperator):
    """Click a scattered instance to turn it into an ordinary object"""

    bl_label = "Make Instance Real"
    bl_options = {"UNDO"}
    prompt = "Click an instance to make it a real object. Esc cancels"

    location = declare.point(
        "Location", "Take the instance nearest to this, in world space. If left out, the 3D cursor"
    )
    name = declare.text("Set", "The only set to look in, if any", once=True)

    def point_under(self, context: Any, x: int, y: int) -> Any:
        """Return the origin of the instance at a pixel, or else the point of ground there."""
        region = region_under(context, x, y)
        view = region, region.data, (x - region.x, y - region.y)
        ray = region_2d_to_origin_3d(*view), region_2d_to_vector_3d(*view)
        is_hit, point, _, _, obj, matrix = context.scene.ray_cast(
            context.evaluated_depsgraph_get(), *ray
        )
        if not is_hit:
            return None
        return point if is_chunk(obj) else matrix.translation

    def run(self, context: Any) -> None:
        root = active_root(context)
        if self.name:
            index_of(root, self.name)
        obj = make_real(root, self.location_or_cursor(context)[:], self.name)
        if context.mode == "OBJECT":
            select_only(context.view_layer, obj)
