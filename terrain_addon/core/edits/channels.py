"""The kinds of sparse data that an edit layer holds. Names and numbers are part of the format."""

import math
from dataclasses import dataclass

from ..lattice import UNIT

BAND = 3 * UNIT
"""How far from its own surface a shape writes `LOW` or `HIGH`. Normals need two voxels."""

MARGIN = BAND // UNIT
"""The same in voxels."""

WHOLE = 1 << 20
"""The value of `LEVEL` at which nothing is left of the ground below."""

SOLID_BRICK = (32, 32, 32)
FLAT_BRICK = (128, 128, 1)


@dataclass(frozen=True, eq=False)
class Channel:
    """Values are whole numbers held as float32, or `fill` where nothing was written."""

    name: str
    fill: float
    stored: str  # the dtype in a saved file
    brick: tuple[int, int, int]  # samples in x, y and z
    is_length: bool  # counted in UNITs of the layer's own voxel
    volumetric: bool = False  # flags its chunks in the edit bitmap

    @property
    def is_flat(self) -> bool:
        """Whether the channel is 2D, with one value for each column of samples."""
        return self.brick[2] == 1

    @property
    def is_paint(self) -> bool:
        """Whether the channel leaves the ground's shape alone."""
        return not self.volumetric and self not in HEIGHTS


# The field is clip(z - height + OFFSET, LOW, HIGH), layer after layer.
OFFSET = Channel("offset", 0.0, "<i4", SOLID_BRICK, is_length=True, volumetric=True)
LOW = Channel("low", -math.inf, "<i2", SOLID_BRICK, is_length=True, volumetric=True)
HIGH = Channel("high", math.inf, "<i2", SOLID_BRICK, is_length=True, volumetric=True)
VOLUME = OFFSET, LOW, HIGH

# The height is height * (1 - LEVEL / WHOLE) + LIFT, layer after layer.
LEVEL = Channel("level", 0.0, "<i4", FLAT_BRICK, is_length=False)
LIFT = Channel("lift", 0.0, "<i4", FLAT_BRICK, is_length=True)
HEIGHTS = LEVEL, LIFT

# Paint: the share, out of OPAQUE, of each of the materials, and last the share that is
# erased. Together they cover that much of the paint of earlier layers.
OPAQUE = 4096
MAX_MATERIALS = 16
_PAINTS = *map(str, range(MAX_MATERIALS)), "x"
GROUND_PAINT = tuple(Channel(f"ground{n}", 0.0, "<i2", FLAT_BRICK, False) for n in _PAINTS)
WALL_PAINT = tuple(Channel(f"wall{n}", 0.0, "<i2", SOLID_BRICK, False) for n in _PAINTS)

# A scatter set's paint, by its slot: -OPAQUE removes all its instances, and OPAQUE adds the most.
MAX_SCATTER_SETS = 64
_SLOTS = range(MAX_SCATTER_SETS)
GROUND_SCATTER = tuple(Channel(f"scatter{n}", 0.0, "<i2", FLAT_BRICK, False) for n in _SLOTS)
CAVE_SCATTER = tuple(Channel(f"cavescatter{n}", 0.0, "<i2", SOLID_BRICK, False) for n in _SLOTS)

# How near a sample is to a road or a river that was applied, for scatter. On it, that is OPAQUE.
NEAR_ROAD, NEAR_RIVER = (Channel(n, 0.0, "<i2", FLAT_BRICK, False) for n in ("road", "river"))

FLAT_PAINT = *GROUND_PAINT, *GROUND_SCATTER, NEAR_ROAD, NEAR_RIVER
SOLID_PAINT = *WALL_PAINT, *CAVE_SCATTER
PAINT = *FLAT_PAINT, *SOLID_PAINT

STAGES = {"HEIGHTS": HEIGHTS, "ROCK": (*VOLUME, *PAINT)}
"""The field applies the heights of all layers first, and then their rock and paint."""

CHANNELS = {channel.name: channel for channel in (*VOLUME, *HEIGHTS, *PAINT)}
