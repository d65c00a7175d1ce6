"""Engine presets. A new one is one module and one line in `ENGINES`."""

from .godot import GODOT
from .preset import Engine
from .unity import UNITY
from .unreal import UNREAL

ENGINES = {
    "GENERIC": Engine("None", "Plain files, with the ground's colors, for any viewer or tool"),
    "GODOT": GODOT,
    "UNITY": UNITY,
    "UNREAL": UNREAL,
}
