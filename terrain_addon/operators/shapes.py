"""Tunnel from Curve, Stamp Mesh, and applying and removing them."""

from typing import Any

import bpy

from ..core.caves.passage_types import NATURAL_PROFILES, NATURAL_ROUGHNESS
from ..core.errors import KarstError
from ..core.steps import Steps
from ..scene.layers.entries import entry_of
from ..scene.layers.linking import apply_link, can_be_shape, link_objects, link_to
from ..scene.layers.operations import remove_layer
from ..scene.layers.tracking import catch_up
from ..scene.links.family import is_present
from ..scene.links.kinds import KINDS, Recipe, recipe_of
from ..scene.links.networks import add_vertex_radii, has_skin, is_network, root_scale_of
from ..scene.properties import declare
from ..scene.properties.links import HEIGHT, WIDTH, KarstLink
from ..scene.roots import active_root, root_of
from ..scene.transforms import world_matrix
from .progress import LongOperator


def root_for_selection(context: Any) -> bpy.types.Object:
    """The terrain that is selected along with other objects, or else the usual one."""
    roots = {root for obj in context.view_layer.objects.selected if (root := root_of(obj))}
    return roots.pop() if len(roots) == 1 else active_root(context)


class LinkOperator(LongOperator):
    bl_options = {"REGISTER", "UNDO"}
    kind: str

    def steps(self, context: Any) -> Steps:
        catch_up()
        root, objects = root_for_selection(context), context.view_layer.objects
        kind = KINDS[self.kind]
        chosen = [o for o in objects.selected if o.type in kind.object_types and self.takes(o)]
        if not chosen:
            raise KarstError(kind.needs)
        yield from link_objects(root, self.in_order(chosen), self.recipe(root, chosen[0]))
        for obj in chosen:
            self.finish(obj)

    def takes(self, obj: Any) -> bool:
        """Tell whether a selected object of one of the kind's types is meant."""
        return can_be_shape(obj)

    def in_order(self, objects: list[Any]) -> list[Any]:
        """Return the objects in the order in which they go on the stack."""
        return objects

    def recipe(self, root: bpy.types.Object, obj: Any) -> Recipe:
        """Return the settings for the new links. `obj` is the first of their objects."""
        return recipe_of(self)

    def finish(self, obj: Any) -> None:
        """Do what remains for an object that has been linked."""


class KARST_OT_tunnel_from_curve(LinkOperator):
    """Carve a tunnel along each selected curve or mesh of edges. It follows them until applied"""

    bl_label = "Tunnel from Curve"
    kind = "TUNNEL"

    operation = KarstLink.operation
    profile = KarstLink.profile
    radius = declare.like(KarstLink.radius, hidden=True)
    width = declare.like(
        WIDTH,
        once=True,
    )
    height = declare.like(
        HEIGHT,
        once=True,
    )
    anchor = declare.like(KarstLink.anchor, once=True)
    roughness = KarstLink.roughness
    grain = KarstLink.grain
    seed = KarstLink.seed

    def invoke(self, context: Any, event: bpy.types.Event) -> set[Any]:
        if not self._is_given("anchor"):
            self.anchor = "FLOOR"
        return self.begin(context)

    def takes(self, obj: Any) -> bool:
        return obj.type != "MESH" or (is_network(obj) and can_be_shape(obj))

    def recipe(self, root: bpy.types.Object, obj: Any) -> Recipe:
        drawn_radius = 1.0 if has_skin(obj) else getattr(obj.data, "bevel_depth", 0)
        if self._is_given("width"):
            self.radius = self.width / 2
        elif drawn_radius and not self._is_given("radius"):
            self.radius = drawn_radius * world_matrix(obj).median_scale
        if obj.type == "MESH" and not self._is_given("profile"):
            self.profile = "ARCH"
        if self.profile in NATURAL_PROFILES and not self._is_given("roughness"):
            self.roughness = NATURAL_ROUGHNESS
        settings = recipe_of(self).settings._replace(
            own_height=self.height if self._is_given("height") else 0.0,
            root_scale=root_scale_of(root),
        )
        # Adjust Last Operation shows these two.
        self.width, self.height = 2 * self.radius, settings.own_height or settings.profile_height
        return Recipe(self.kind, settings)

    def finish(self, obj: Any) -> None:
        if obj.type == "MESH":
            add_vertex_radii(obj.data)

    def _is_given(self, name: str) -> bool:
        return name not in self.defaulted and self.properties.is_property_set(name, ghost=False)


class KARST_OT_stamp_mesh(LinkOperator):
    """Carve or add each selected mesh. The terrain follows the mesh until it is applied"""

    bl_label = "Stamp Mesh"
    kind = "STAMP"

    operation = KarstLink.operation
    join = declare.like(KarstLink.join, default=True)


class _ShapeOperator(LongOperator):
    bl_options = {"UNDO"}

    object = declare.text(
        "Object", "The name of the curve or mesh. If empty, the active object", once=True
    )

    def link_of(self, context: Any) -> tuple[bpy.types.Object, Any]:
        root = active_root(context)
        obj = (
            bpy.data.objects.get(self.object) if self.object else context.view_layer.objects.active
        )
        link = link_to(root, obj)
        if not (link and is_present(obj)):
            raise KarstError(f"Select the curve or mesh of one of the shapes of '{root.name}'")
        return root, link


class KARST_OT_apply_shape(_ShapeOperator):
    """Make the tunnel or stamp permanent, so that it no longer follows its object"""

    bl_label = "Apply"

    def steps(self, context: Any) -> Steps:
        catch_up()
        yield from apply_link(*self.link_of(context))


class KARST_OT_remove_shape(_ShapeOperator):
    """Take the tunnel or stamp out of the terrain. Its object is kept"""

    bl_label = "Remove"

    def steps(self, context: Any) -> Steps:
        root, link = self.link_of(context)
        entry = entry_of(root, link.key)
        yield from remove_layer(root, entry)
