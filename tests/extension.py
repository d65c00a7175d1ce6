"""Makes `terrain_addon` the code under test: the checkout, or the extension that is installed."""

import atexit
import functools
import importlib
import importlib.util
import sys

INSTALLED = "bl_ext.user_default.karst"


class InstalledModules:
    """Answers an import of `terrain_addon.x` with the very module that Blender has loaded."""

    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] == "terrain_addon":
            return importlib.util.spec_from_loader(name, self)
        return None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        sys.modules[module.__name__] = importlib.import_module(f"{INSTALLED}.{module.__name__}")


def in_real_program():
    """The wheel has no executable of its own."""
    return "bpy" in sys.modules and bool(sys.modules["bpy"].app.binary_path)


@functools.cache
def enable():
    """Have the add-on registered, and its modules importable as `terrain_addon`."""
    import bpy

    if in_real_program():
        assert INSTALLED in bpy.context.preferences.addons, "the installed extension did not start"
        sys.meta_path.insert(0, InstalledModules())
    else:
        registration = importlib.import_module("terrain_addon.registration")
        registration.register()
        # The 4.5 wheel hangs at exit while a class is still registered.
        atexit.register(registration.unregister)
