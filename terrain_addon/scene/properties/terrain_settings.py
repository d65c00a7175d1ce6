"""`root.karst`: all of a terrain's settings."""

import bpy

from . import declare
from .declare import listeners
from .edit_layers import EditLayerSettings
from .links import AttachedSettings
from .material_settings import MaterialSettings
from .policy_settings import PolicySettings
from .scatter_settings import ScatterSettings
from .source_settings import SourceSettings
from .strata_settings import StrataSettings
from .view_settings import DebugSettings, RenderSettings, ViewerSettings


class KarstSettings(
    SourceSettings,
    StrataSettings,
    PolicySettings,
    AttachedSettings,
    EditLayerSettings,
    MaterialSettings,
    ScatterSettings,
    DebugSettings,
    ViewerSettings,
    RenderSettings,
    bpy.types.PropertyGroup,
):
    signal = "setting_changed"

    store = declare.pointer(
        bpy.types.Text, "Store", "The data-block that holds the terrain's edits", hidden=True
    )
    save_meshes = declare.switch(
        "Save Meshes",
        "Keep the terrain's meshes in the .blend. Without them the file is far smaller, "
        "but takes longer to open and shows no ground where Karst is not installed",
        default=True,
    )
    accepted = declare.text(
        "Accepted Settings",
        "The last settings that made a terrain, to return to from a refused one",
        hidden=True,
    )
    unit = declare.UNIT  # fixed when the terrain is made, so that its look never shifts
    blends_in_units = declare.switch(
        "Blends in Units",
        "The snow and the shore fade over Blender units, not metres, as in format 1",
        hidden=True,
    )
    placed = declare.text(
        "Last Place",
        "Where the root last stood, to return to from Apply Transform, as JSON",
        hidden=True,
    )
    plan = declare.text(
        "Plan",
        "Each chunk's bounds, LOD, mode and reason, as JSON",
        get=lambda settings: listeners["plan_requested"](settings.id_data),
        signal=None,
    )


attached = {
    "Object.karst": declare.pointer(KarstSettings, "Karst", "The settings of a terrain's root")
}
