"""Everything that Karst adds to Blender, and its removal.

A module of `MODULES` may have any of these, which are added in this order and removed in reverse:

- Property groups, and classes whose names start with `KARST_`, in the order of their definition.
  The operator `KARST_OT_fly` becomes `bpy.ops.karst.fly`.
- `attached`: declared properties, by their place in `bpy.types`, such as "Object.karst".
- `menus`: (name of a menu in `bpy.types`, draw function) pairs.
- `register(undo)` for the rest. It puts the removal of whatever it adds on the ExitStack `undo`.

Handlers and timers are all in scene/events.py.
"""

from contextlib import ExitStack
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

import bpy

from . import operators

MODULES = (
    # A property group comes before the group that points to it.
    "scene.properties.relief_settings",
    "scene.properties.edit_layers",
    "scene.properties.links",
    "scene.properties.material_settings",
    "scene.properties.scatter_settings",
    "scene.properties.policy_settings",
    "scene.properties.terrain_settings",
    "scene.properties.session",
    "scene.properties.walk_settings",
    "scene.brush_settings",
    "scene.events",
    "operators.sculpt",  # first, for its group of stroke points
    *(f"operators.{module.name}" for module in iter_modules(operators.__path__)),
    "ui.scene_chooser",
    "ui.overlay.handlers",
    # Panels show in this order.
    "ui.layers_panel",
    "ui.main_panel",
    "ui.brush_panel",
    "ui.brush_tools",
    "ui.roads_panel",
    "ui.source_panel",
    "ui.erosion_panel",
    "ui.walk_panel",
    "ui.inspect_panel",
    "ui.material_panel",
    "ui.scatter_panel",
    "ui.caves_panel",
    "ui.objects_panel",
    "ui.section_face",
    "ui.policy_panel",
    "ui.export_panel",
)

_undo = ExitStack()


def register() -> None:
    try:
        for name in dict.fromkeys(MODULES):
            _add(import_module(f".{name}", __package__))
    except BaseException:
        unregister()
        raise


def unregister() -> None:
    _undo.close()


def _add(module: ModuleType) -> None:
    for name, cls in vars(module).items():
        is_own_class = isinstance(cls, type) and cls.__module__ == module.__name__
        if is_own_class and (name.startswith("KARST_") or issubclass(cls, bpy.types.PropertyGroup)):
            if issubclass(cls, bpy.types.Operator):
                cls.bl_idname = name.replace("KARST_OT_", "karst.")
            bpy.utils.register_class(cls)
            _undo.callback(bpy.utils.unregister_class, cls)
    for place, declared in getattr(module, "attached", {}).items():
        owner, name = place.split(".")
        setattr(getattr(bpy.types, owner), name, declared.for_blender())
        _undo.callback(delattr, getattr(bpy.types, owner), name)
    for name, draw in getattr(module, "menus", ()):
        menu = getattr(bpy.types, name)
        menu.append(draw)
        _undo.callback(menu.remove, draw)
    if hasattr(module, "register"):
        module.register(_undo)
