"""The material, its list of layers, and the active layer's look and rules."""

from typing import Any

import bpy

from ..core.materials.patterns import PATTERNS
from ..core.materials.rule import LAYERS
from ..scene.brush_settings import layer_items
from ..scene.properties.material_settings import IMAGE_ROLES
from ..scene.properties.session import session_of
from ..scene.roots import settings_of
from ..scene.shading.layer_list import images_of
from ..scene.shading.materials import natural_group
from ..scene.shading.pictures import is_missing
from .panel_base import TerrainPanel, draw_properties, paragraph, section
from .rule_rows import draw_rules


class KARST_UL_material_layers(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, layer: Any, icon: Any, owner: Any, name: Any
    ) -> None:
        row = layout.split(factor=0.72, align=True)
        icon = "ERROR" if any(map(is_missing, images_of(layer).values())) else "NONE"
        row.prop(layer, "name", text="", emboss=False, icon=icon)
        row.prop(layer, "color", text="")


class KARST_PT_material(TerrainPanel):
    bl_label = "Material"
    stages = ("DRESS",)

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        settings = settings_of(root)
        layout.operator_menu_enum("karst.apply_look", "look", icon="WORLD")
        if not natural_group(settings.material):
            paragraph(context, layout, "This material does not use the layers' settings.")
            layout.operator("karst.use_layered_material", icon="MATERIAL")
        if body := section(layout, "material", "Slope and Lines"):
            draw_properties(body, settings, "rock_slope", "snow_line", "shore_line")
        if not (body := section(layout, "material_layers", "Material Layers")):
            return
        body.template_ID(settings, "material")
        _draw_list(body, settings)
        if 0 <= settings.active_material_layer < len(settings.material_layers):
            layer = settings.material_layers[settings.active_material_layer]
            for title, draw in (
                ("Look", _draw_look),
                ("Images", _draw_images),
                ("Rules", _draw_rules),
            ):
                if part := section(body, f"material_{title}", title):
                    draw(context, part, layer)


class KARST_PT_solid_mode(TerrainPanel):
    bl_label = "Solid Mode"
    bl_options = {"DEFAULT_CLOSED"}
    stages = ("CHECK",)
    needs_editable = False

    def draw_for(self, context: bpy.types.Context, layout: Any, root: bpy.types.Object) -> None:
        space: Any = context.space_data
        if space.shading.type == "SOLID" and space.shading.color_type != "VERTEX":
            layout.prop_enum(space.shading, "color_type", "VERTEX", text="Show Layers in Solid")
        session = session_of(context)
        layout.prop(session, "show_grain")
        for switch, number in (("contours", "contour_interval"), ("slope", "steepest_slope")):
            layout.prop(session, f"show_{switch}")
            if getattr(session, f"show_{switch}"):
                layout.prop(session, number)


def _draw_list(layout: Any, settings: Any) -> None:
    row = layout.row()
    lists = settings, "material_layers", settings, "active_material_layer"
    row.template_list("KARST_UL_material_layers", "", *lists, rows=5)
    buttons = row.column(align=True)
    buttons.operator("karst.add_material_layer", text="", icon="ADD")
    buttons.operator("karst.remove_material_layer", text="", icon="REMOVE")
    buttons.separator()
    for step, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")):
        index, button = settings.active_material_layer + step, buttons.row(align=True)
        button.enabled = 0 <= index < len(settings.material_layers)
        button.operator("karst.move_material_layer", text="", icon=icon).index = index


def _draw_look(context: bpy.types.Context, layout: Any, layer: Any) -> None:
    in_use = {
        "pattern": not layer.color_image,
        "variation": bool(layer.strata or (layer.pattern in PATTERNS and not layer.color_image)),
        "roughness": not layer.roughness_image,
    }
    for name in ("pattern", "variation", "scale", "roughness", "bump", "strata"):
        row = layout.row()
        row.active = in_use.get(name, True)
        row.prop(layer, name)


def _draw_images(context: bpy.types.Context, layout: Any, layer: Any) -> None:
    identifier = next(item[0] for item in layer_items(None, context) if item[3] == layer.channel)
    layout.operator("karst.load_textures", icon="FILEBROWSER").layer = identifier
    for role in IMAGE_ROLES:
        layout.prop(layer, f"{role}_image", text=role.title())
    if layer.normal_image:
        layout.prop(layer, "normal_format")
    if images := images_of(layer):
        layout.prop(layer, "hide_repeats")
    for image in filter(is_missing, images.values()):
        paragraph(context, layout, f"Cannot find {image.filepath}")


def _draw_rules(context: bpy.types.Context, layout: Any, layer: Any) -> None:
    if layer.channel in LAYERS:
        paragraph(
            context, layout, "The slope and the lines above place this layer. Rules add to it."
        )
    layout.prop(layer, "amount")
    draw_rules(layout, layer.rules)
