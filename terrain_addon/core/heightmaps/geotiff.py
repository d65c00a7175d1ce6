"""What GeoTIFF's and GDAL's tags say about a raster: its scale, its units and which way is up."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .raster import Raster
from .scale import (
    EARTH,
    FOOT,
    SURVEY_FOOT,
    from_degrees,
    from_mercator,
    looks_like_degrees,
)

# EPSG codes.
_LENGTHS = {9001: 1.0, 9002: FOOT, 9003: SURVEY_FOOT, 9036: 1000.0}
_HEIGHTS_IN_FEET = {5702: SURVEY_FOOT, 6360: SURVEY_FOOT, 8228: FOOT}
_MERCATOR = {3857, 3785, 900913, 3395}
_PROJECTED, _GEOGRAPHIC = 1, 2
_UNIT_NAMES = {"ft": FOOT, "foot": FOOT, "feet": FOOT, "us survey foot": SURVEY_FOOT}
_UNIT_NAMES |= dict.fromkeys(("m", "metre", "meter", "metres", "meters"), 1.0) | {"cm": 0.01}


def georeferenced(raster: Raster, keys: Mapping[str, Any], metadata: str) -> Raster:
    """`raster` at true scale and north up, given tifffile's `geotiff_tags` and GDAL's XML."""
    if "ModelTransformation" in keys:
        (east_x, down_x, _, x), (east_y, down_y, _, y) = keys["ModelTransformation"][:2]
    elif "ModelPixelScale" in keys:
        east_x, down_y = keys["ModelPixelScale"][0], -keys["ModelPixelScale"][1]
        column, row, _, x, y, _ = keys.get("ModelTiepoint", [0] * 6)
        east_y, down_x, x, y = 0.0, 0.0, x - column * east_x, y - row * down_y
    else:
        return raster
    rows, columns = raster.samples.shape
    centre = x + (east_x * columns + down_x * rows) / 2, y + (east_y * columns + down_y * rows) / 2
    across, along, foot = _metres_per_unit(keys, (abs(east_x), abs(down_y)), centre)
    east_x, down_x, east_y, down_y = (
        east_x * across,
        down_x * across,
        east_y * along,
        down_y * along,
    )
    # Mirror the grid until its rows run eastwards and follow each other southwards.
    mirrored = east_x * down_y - east_y * down_x > 0
    sign = -1 if east_x < 0 else 1
    view = slice(None, None, -sign if mirrored else sign), slice(None, None, sign)
    return replace(
        with_elevations(raster, _vertical_unit(keys, metadata) or foot, metadata),
        samples=raster.samples[view],
        masked=None if raster.masked is None else raster.masked[view],
        pixel=(math.hypot(east_x, east_y), math.hypot(down_x, down_y)),
        turn=math.atan2(sign * east_y, sign * east_x),
    )


def with_elevations(raster: Raster, unit: float, metadata: str = "") -> Raster:
    """The samples of a georeferenced image as elevations, `unit` metres each."""
    if raster.offset:  # packed as colour, which has its own unit
        return raster
    scale, offset = float(_item(metadata, "scale") or 1), float(_item(metadata, "offset") or 0)
    if raster.white == 65535 and scale == 1:
        # Stretched over the whole range for a game engine: no mountain is that high.
        samples = raster.samples
        if ((samples > 32767) & (samples < 65535) & (samples != raster.nodata)).any():
            return raster
    return replace(raster, white=None, unit=scale * unit, offset=offset * unit)


def _metres_per_unit(
    keys: Mapping[str, Any], pixel: tuple[float, float], centre: tuple[float, float]
) -> tuple[float, float, float]:
    """Metres to a unit of x, of y, and of elevations that name no unit of their own."""
    model = keys.get("GTModelTypeGeoKey")
    if model == _GEOGRAPHIC or (model != _PROJECTED and looks_like_degrees(pixel, centre)):
        equator = keys.get("GeogSemiMajorAxisGeoKey", EARTH[0])
        is_earth = abs(equator / EARTH[0] - 1) < 0.001
        radii = EARTH if is_earth else (equator, keys.get("GeogSemiMinorAxisGeoKey", equator))
        return *from_degrees((1, 1), centre[1], radii), 1.0
    citation = f"{keys.get('GTCitationGeoKey')} {keys.get('PCSCitationGeoKey')}"
    if keys.get("ProjectedCSTypeGeoKey") in _MERCATOR or "Auxiliary_Sphere" in citation:
        return *from_mercator((1, 1), centre[1]), 1.0
    # GeoTIFF 1.1 leaves the unit to the EPSG code, so only the system's name shows it.
    name = citation.split("+")[0]
    unit = SURVEY_FOOT if "(ftUS)" in name else FOOT if "(ft)" in name else 1.0
    unit = keys.get("ProjLinearUnitSizeGeoKey", unit)
    unit = _LENGTHS.get(keys.get("ProjLinearUnitsGeoKey", 0), unit)
    return unit, unit, unit if unit < 1 else 1.0  # a survey in feet has its heights in feet


def _vertical_unit(keys: Mapping[str, Any], metadata: str) -> float | None:
    system = keys.get("VerticalCSTypeGeoKey", 0)
    return (
        _LENGTHS.get(keys.get("VerticalUnitsGeoKey", 0))
        or _UNIT_NAMES.get(_item(metadata, "unittype").lower())
        or _HEIGHTS_IN_FEET.get(system, 1.0 if system else None)
    )


def _item(metadata: str, role: str) -> str:
    found = re.search(rf'role="{role}"[^>]*>([^<]*)<', metadata)
    return found[1].strip() if found else ""
