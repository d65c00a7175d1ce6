"""True lengths on the ground from map coordinates."""

import math
import re
from pathlib import Path

from ..errors import KarstError

FOOT = 0.3048
SURVEY_FOOT = 1200 / 3937
UNITS = {"METRES": 1.0, "FEET": FOOT}  # that the user can choose
EARTH = (6_378_137.0, 6_356_752.314)  # WGS 84: the radii at the equator and at the poles

Pixel = tuple[float, float]  # west to east, south to north


def from_degrees(pixel: Pixel, latitude: float, radii: tuple[float, float] = EARTH) -> Pixel:
    """The size in metres of a pixel given in degrees, at a latitude."""
    if not abs(latitude) < 90:
        raise KarstError(f"its coordinates are in degrees, but its latitude is {latitude:g}")
    equator, pole = radii
    sine, cosine = math.sin(math.radians(latitude)), math.cos(math.radians(latitude))
    reach = math.hypot(equator * cosine, pole * sine)
    parallel, meridian = equator * equator / reach * cosine, (equator * pole) ** 2 / reach**3
    return math.radians(pixel[0]) * parallel, math.radians(pixel[1]) * meridian


def from_mercator(pixel: Pixel, northing: float) -> Pixel:
    """The true size of a pixel of a web map, whose metres are right only at the equator."""
    shrink = 1 / math.cosh(min(abs(northing) / EARTH[0], math.pi))
    return pixel[0] * shrink, pixel[1] * shrink


def looks_like_degrees(pixel: Pixel, centre: tuple[float, float]) -> bool:
    """For a grid that names no coordinate system: tiny pixels at a place on the globe."""
    return max(pixel) < 0.1 and abs(centre[0]) <= 360 and abs(centre[1]) < 90


def from_projection_file(
    path: Path, pixel: Pixel, centre: tuple[float, float], at_origin: bool = False
) -> tuple[Pixel, float]:
    """(The pixel in metres, metres to a unit of elevation), by the .prj beside `path` if any.

    `at_origin` says that the grid's corner is at (0, 0), as in a model or a local survey.
    """
    projection = beside(path, ".prj").upper()
    if re.search("(PSEUDO|WORLD).MERCATOR|AUXILIARY_SPHERE", projection):
        return from_mercator(pixel, centre[1]), 1.0
    if projection and not re.search(r"^\s*GEOGC|PROJECTION\s+GEOGRAPHIC", projection):
        if re.search(r"FOOT|\bUNITS\s+FEET", projection):
            foot = SURVEY_FOOT if re.search("FOOT_US|SURVEY", projection) else FOOT
            return (pixel[0] * foot, pixel[1] * foot), foot
        return pixel, 1.0
    local = at_origin and min(pixel) >= 0.005
    if projection or (looks_like_degrees(pixel, centre) and not local):
        return from_degrees(pixel, centre[1]), 1.0
    return pixel, 1.0


def from_world_file(path: Path, rows: int, columns: int) -> tuple[Pixel, float] | None:
    """As `from_projection_file`, for an image with a north-up .tfw or .pgw beside it."""
    suffix = path.suffix[:2] + path.suffix[-1:] + "w"
    text = beside(path, suffix)
    if not text:
        return None
    try:
        across, skew_y, skew_x, down, west, north = map(float, text.replace(",", ".").split())
    except ValueError:
        raise KarstError(f"the {suffix} file beside it does not hold six numbers") from None
    if skew_x or skew_y or not across > 0 > down:
        raise KarstError(f"the {suffix} file beside it does not have north up. Use a GeoTIFF")
    centre = west + across * (columns - 1) / 2, north + down * (rows - 1) / 2
    return from_projection_file(path, (across, -down), centre)


def from_tile_name(path: Path, columns: int) -> Pixel | None:
    """The pixel size of a web tile saved as zoom/x/y.png or zoom-x-y.png."""
    name = path.with_suffix("").as_posix()
    found = re.search(r"(?<!\d)(\d\d?)([/_-])(\d+)\2(\d+)(@2x)?$", name)
    if not found:
        return None
    zoom, x, y = int(found[1]), int(found[3]), int(found[4])
    if zoom > 22 or max(x, y) >= 2**zoom:
        return None
    tile = 2 * math.pi * EARTH[0] / 2**zoom
    return from_mercator((tile / columns, tile / columns), (2**zoom / 2 - y - 0.5) * tile)


def beside(path: Path, suffix: str) -> str:
    """The text of the file with this suffix, in either case, that goes with `path`; else ""."""
    for companion in (path.with_suffix(suffix.lower()), path.with_suffix(suffix.upper())):
        if companion.is_file():
            return companion.read_text("utf-8-sig", "replace")
    return ""
