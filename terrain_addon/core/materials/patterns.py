"""The built-in patterns, as tiling pictures that Blender and the engines share.

A picture is float32 [row, column] over one repeat, with the bottom row first. On a wall, its rows
are level. No pattern has features wider than a third of its repeat, since those show the repeat.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Floats
from ..sources.noise import uniform
from ..sources.strata import Strata
from ..sources.thin_beds import thin_beds_of
from .tiling import SIDE, blurred, cells, clouds, slopes

MEAN_SHADE = 0.4
"""The texel value at which a pattern shows its layer's colour as it is."""


class Relief(NamedTuple):
    shade: Floats  # multiplies the layer's colour
    height: Floats  # in repeats


def _turf() -> Relief:
    """Lay blades over each other, combed by the tufts that they grow in."""
    tufts, count, length = clouds(1, 7, 22), 30_000, 22
    x, y, turn, size, tone = uniform(5 * count, 2).reshape(5, -1)
    root = (y * SIDE).astype(np.intp), (x * SIDE).astype(np.intp)
    east, north = slopes(tufts)
    angle = np.arctan2(-north[root], -east[root]) + (turn - 0.5) * 3
    along = np.linspace(0, 1, length, dtype=np.float32)[:, None]
    bent, run = angle + (tone - 0.5) * along, along * length * (0.4 + 0.6 * size)
    row, column = (
        (start + run * way(bent)).astype(np.intp) % SIDE
        for start, way in zip(root, (np.sin, np.cos), strict=True)
    )
    rise = np.sqrt(along) * (0.45 + 0.55 * size) + 0.13 * tufts[root] + 0.3
    order = np.argsort(rise, axis=None, kind="stable")  # the highest blade is drawn last
    top, shade = np.full((2, SIDE, SIDE), 0.3, np.float32)
    at = row.ravel()[order], column.ravel()[order]
    top[at], shade[at] = rise.ravel()[order], (rise * (0.55 + tone**3)).ravel()[order]
    return Relief(blurred(shade, 0.5), blurred(top, 1) * 0.005 + tufts * 0.002)


def _moss() -> Relief:
    height = clouds(3, 3, 10) * 0.005 + clouds(4, 60, 200, 0.5) * 0.0003
    for seed, count in ((5, 14), (6, 31), (7, 70)):
        found = cells(seed, count, count, 0.17 / count)
        height += (1 - found.distance**2) * (0.35 + 0.65 * found.chance) * (0.36 / count**1.1)
    return Relief(_occluded(height, 7, 0.27) * (1 + 0.13 * clouds(8, 30, 250, 0.4)), height)


def _with_stones(ground: Relief, seed: int, count: int, share: float, tone: float) -> Relief:
    """Set angular stones, `count` to a row, into a `share` of the places for them."""
    found = cells(seed, count, count, 0.05 / count)
    size, lean_x, lean_y, colour = found.chances(4)
    inside = np.minimum(found.edge * 1.6 - 0.12, (0.42 + 0.4 * size - found.distance) * 2)
    face = 0.3 + 0.2 * size + (lean_x - 0.5) * found.x + (lean_y - 0.5) * found.y
    top = np.minimum(inside * 0.9, face) / count * 0.8 + np.median(ground.height)
    shows = (found.chance < share) & (inside > 0) & (top > ground.height)
    shade = np.where(shows, tone * (0.65 + 0.7 * colour), ground.shade)
    return Relief(shade, np.where(shows, top, ground.height))


def _earth() -> Relief:
    ground = Relief(1 + 0.09 * clouds(9, 3, 60, 0.7), clouds(10, 4, 120, 1.35) * 0.003)
    for seed, count, share in ((11, 70, 0.2), (12, 34, 0.1), (13, 17, 0.035)):
        ground = _with_stones(ground, seed, count, share, 1.35)
    grit = clouds(14, 70, 250, 0.3)
    shade = ground.shade * _occluded(ground.height, 4, 0.13) * (1 + 0.1 * grit)
    return Relief(shade, ground.height + grit * 0.0002)


def _scree() -> Relief:
    ground = Relief(0.7 + 0.1 * clouds(15, 40, 250, 0.3), clouds(16, 4, 60, 1.3) * 0.001)
    for seed, count, share in ((17, 72, 0.9), (18, 40, 0.75), (19, 21, 0.45), (20, 11, 0.17)):
        ground = _with_stones(ground, seed, count, share, 1)
    grain = clouds(21, 20, 250, 0.7)
    shade = ground.shade * _occluded(ground.height, 6, 0.2) * (1 + 0.09 * grain)
    return Relief(shade, ground.height + grain * 0.0003)


def _sand() -> Relief:
    y, x = np.indices((SIDE, SIDE), np.float32) / SIDE
    phase = (31 * x + 12 * y + clouds(22, 3, 14, 1.5) * 0.24) * (2 * np.pi)
    ripples = (np.sin(phase) + 0.25 * np.sin(2 * phase)) * (1 + 0.3 * clouds(23, 2, 6))
    grain = clouds(24, 90, 250, 0)
    height = ripples * 0.0011 + clouds(25, 3, 12) * 0.002 + grain * 0.00007
    return Relief(1 + 0.035 * ripples + 0.055 * grain, height)


def _cliff() -> Relief:
    """Break rock into blocks, slabs and chips. Each faces its own way, and some joints are open."""
    height, shade = clouds(26, 5, 200, 1.7) * 0.004, 1 + 0.08 * clouds(27, 4, 250, 0.6)
    for seed, across, up in ((28, 5, 4), (29, 8, 15), (30, 23, 33)):
        found = cells(seed, across, up, 0.05 / across)
        lean_x, lean_y, tone = found.chances(3) - 0.5
        face = found.chance * 0.5 + lean_x * found.x + lean_y * found.y
        is_open = np.clip(clouds(seed + 9, 3, 14) - 0.1, 0, 1)
        joint = np.clip(1 - found.edge * (170 / up), 0, 1) * is_open
        height += blurred(face, 0.9) * (0.42 / up) - joint * 0.002
        shade *= (1 + 0.2 * tone) * (1 - 0.4 * joint)
    stains = 1 + 0.08 * clouds(31, 4, 70, 0.8, stretch=7)
    pits = np.minimum(clouds(42, 45, 220, 0.4) + 0.4 * clouds(43, 4, 12), 0.6)
    shade *= stains * _occluded(height, 5, 0.11) * (1 + 0.09 * pits)
    return Relief(shade, height + pits * 0.0003)


def _flowstone() -> Relief:
    """Hang bells of calcite over each other. Each swells downward, and ends in a fluted fringe."""
    height, tone = np.zeros((2, SIDE, SIDE), np.float32)
    for x, y, size, stretch, own in uniform(5 * 330, 33).reshape(-1, 5).tolist():
        width = 12 + 46 * size**3  # pixels to each side
        length = width * (2 + 2.5 * stretch)
        down, aside = np.ogrid[: int(length), -int(width) : int(width) + 1]
        swell = np.sin((down + 1) / length * (np.pi / 2)) ** 0.6
        across = (aside / (width * swell)).clip(-1, 1)
        flutes = np.abs(np.sin(np.arcsin(across) * width**0.5 + 3 * np.sin(2 * across + 40 * own)))
        fringe = ((1 - 0.25 * across**2 - 0.14 * (1 - flutes) - down / length) * 9).clip(0, 1)
        bell = np.sqrt((1 - across**2) * fringe) * swell * (1 + 0.2 * flutes * (down / length) ** 2)
        bell *= width**0.7 * (1.5 / SIDE)
        at = (int(y * SIDE) - down) % SIDE, (int(x * SIDE) + aside) % SIDE
        tone[at] = np.where(bell > height[at], own * 0.5 + down / length, tone[at])
        height[at] = np.maximum(height[at], bell)
    rows, columns = np.indices((SIDE, SIDE))
    at = rows, (columns + np.rint(2.5 * clouds(32, 6, 30, 1.6)).astype(np.intp)) % SIDE
    tone, crystals = tone[at], clouds(41, 40, 220, 0.6)
    height = blurred(height[at], 1.7) + clouds(34, 10, 60, 1.3, stretch=2) * 0.0012
    shade = (1 + 0.25 * blurred(tone, 3) + 0.08 * clouds(35, 3, 30, 1.2, 3)) * (1 + 0.04 * crystals)
    return Relief(shade * _occluded(height, 8, 0.15), height + crystals * 0.00015)


def _drift() -> Relief:
    crests = np.abs(clouds(36, 3, 16, 1.7, stretch=2.5))
    height = clouds(37, 3, 10) * 0.003 - crests * 0.003 + clouds(38, 60, 250) * 0.00012
    return Relief(1 + 0.012 * clouds(39, 4, 250, 0.5), height)


def _occluded(height: Floats, width: float, strength: float) -> Floats:
    """Return a shade that is darker in hollows, which less light reaches."""
    rise = height - blurred(height, width)
    return np.asarray(1 + strength * (rise / rise.std()).clip(-3, 1.5))


class PatternKind(NamedTuple):
    draw: Callable[[], Relief]
    broad: str  # the pattern whose enlargements shape this one from afar
    broad_shade: float  # how strongly they show
    broad_tilt: float


PATTERNS = {
    "TURF": PatternKind(_turf, "MOSS", 0.5, 0.35),
    "MOSS": PatternKind(_moss, "MOSS", 1.0, 1.0),
    "EARTH": PatternKind(_earth, "MOSS", 0.3, 0.2),
    "SCREE": PatternKind(_scree, "MOSS", 0.35, 0.25),
    "SAND": PatternKind(_sand, "MOSS", 0.1, 0.08),
    "CLIFF": PatternKind(_cliff, "CLIFF", 0.6, 0.55),
    "FLOWSTONE": PatternKind(_flowstone, "MOSS", 0.3, 0.2),
    "DRIFT": PatternKind(_drift, "CLIFF", 0.03, 0.14),
}
BROAD_SCALES = {"MOSS": (19.0, 113.0), "CLIFF": (23.0, 149.0)}
"""The metres that one repeat of each enlargement covers."""

STAND_INS = {"GRASS": "TURF", "ROCK": "CLIFF", "SOIL": "EARTH", "SNOW": "DRIFT"}
"""The picture that an engine gets for each pattern that Blender draws with noise nodes."""


@cache
def texels(name: str) -> Array:
    """Return a pattern as (SIDE, SIDE, 4) uint8: shade, height, and the normal's x and y."""
    shade, height = PATTERNS[name].draw()
    east, north = slopes(height)
    length = np.sqrt(east * east + north * north + 1)
    level = 0.5 + (height - height.mean()) / (5 * height.std())
    planes = (
        shade * (MEAN_SHADE / shade.mean()),
        level,
        *(0.5 - 0.5 * s / length for s in (east, north)),
    )
    return _bytes(np.stack(planes, axis=-1))


def baked_colour(name: str, colour: tuple[float, ...], variation: tuple[float, ...]) -> Floats:
    """Return a layer's linear (SIDE, SIDE, 3) colour, with its average variation."""
    shade, height = np.split(texels(name)[..., :2] / np.float32(255), 2, axis=2)
    varied = (height * 0.6).clip(0, 1)
    return np.asarray(shade / MEAN_SHADE * colour * (1 + (np.array(variation) - 1) * varied))


def baked_normals(name: str) -> Floats:
    """Return an OpenGL normal map, as (SIDE, SIDE, 3) from 0 to 1."""
    lean = texels(name)[..., 2:] / np.float32(127.5) - 1
    up = np.sqrt(np.maximum(1 - (lean * lean).sum(axis=2, keepdims=True), 0))
    return np.asarray(np.concatenate((lean, up), axis=2) / 2 + 0.5)


STRATA_TEXELS = 4096


@cache
def strata_texels(strata: Strata) -> Array:
    """Return one repeat of the pile, from the bottom up, as (1, STRATA_TEXELS, 4) uint8.

    Red is a shade as in `texels`, green how far the bed has the layer's variation, and blue the
    normal's upward lean. Hard beds are pale and stand out. Alpha is the shade of the thin beds,
    which repeat more often: see `repeats_in_period`.
    """
    hardness = strata.profile(STRATA_TEXELS)
    bed = np.cumsum(np.abs(np.diff(hardness, prepend=0)) > 0.2)
    part = np.cumsum(uniform(STRATA_TEXELS, strata.seed + 1) < 0.3 - 0.2 * hardness)
    of_bed, of_part = uniform(STRATA_TEXELS, 2)[bed], uniform(STRATA_TEXELS, 3)[part]
    parting = np.diff(part, prepend=0)
    shade = (0.78 + 0.36 * hardness) * (0.78 + 0.44 * of_part) * (1 - 0.25 * parting)
    variation = 0.6 * hardness + 0.7 * of_bed + 0.5 * np.roll(of_part, 1) - 0.45
    lean = -np.gradient(hardness * 0.6 + of_part * 0.7)
    planes = shade * (MEAN_SHADE / shade.mean()), variation, 0.5 + lean, _thin_beds(strata)
    return _bytes(np.stack(planes, axis=-1)[None])


def _thin_beds(strata: Strata) -> Floats:
    """Return a shade that is dark in the notch under each ledge, and at the partings between."""
    beds = thin_beds_of(strata)
    rows = np.arange(STRATA_TEXELS, dtype=np.intp) * len(beds.softness) // STRATA_TEXELS
    softness = beds.softness[rows]
    notch = np.maximum(softness - np.roll(softness, -12), 0)
    is_parting = uniform(STRATA_TEXELS, strata.seed + 2) < 0.03 + 0.12 * softness
    tone, depth = uniform(2 * STRATA_TEXELS, 4).reshape(2, -1)
    parting = is_parting * depth**2
    shade = (0.8 + 0.4 * tone[np.cumsum(is_parting) - 1]) * (1 - 0.25 * softness - 0.5 * notch)
    shade *= 1 - 0.55 * np.maximum(parting, np.roll(parting, 1))
    return np.asarray(shade * (MEAN_SHADE / shade.mean()))


def _bytes(values: Floats) -> Array:
    result: Array = np.rint(values.clip(0, 1) * 255).astype(np.uint8)
    result.flags.writeable = False
    return result
