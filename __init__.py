"""Karst: large seamless terrain with real caves.

Blender loads this file as the extension. pytest imports it too, outside any package and perhaps
without Blender, so the imports wait inside the functions.
"""


def register() -> None:
    from .terrain_addon import registration

    registration.register()


def unregister() -> None:
    from .terrain_addon import registration

    registration.unregister()
