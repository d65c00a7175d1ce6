"""What GeoTIFF's and GDAL's tags say about a raster: its scale, its units and which way is up."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .map_unit import LENGTHS, MapUnit, map_unit
from .raster import Raster
from .scale import (
    EARTH,
    FOOT,
    SURVEY_FOOT,
    UNITS,
    from_degrees,
    from_mercator,
    looks_like_degrees,
)

# EPSG codes.
_HEIGHTS_IN_FEET = {5702: SURVEY_FOOT, 6360: SURVEY_FOOT, 8228: FOOT}
_MERCATOR = {3857, 3785, 900913, 3395}
_PROJECTED, _GEOGRAPHIC = 1, 2
_UNIT_NAMES = {"ft": FOOT, "foot": FOOT, "feet": FOOT, "us survey foot": SURVEY_FOOT}
_UNIT_NAMES |= dict.fromkeys(("m", "metre", "meter", "metres", "meters"), 1.0) | {"cm": 0.01}


def georeferenced(raster: Raster, keys: Mapping[str, Any], metadata: str, chosen: str) -> Raster:
    """`raster` at true scale and north up, given tifffile's `geotiff_tags` and GDAL's XML.

    `chosen` is the user's setting for the unit of a projected map.
    """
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
    vertical, unit = _vertical_unit(keys, metadata), MapUnit(1.0)
    if not (scales := _scales_on_globe(keys, (abs(east_x), abs(down_y)), centre)):
        unit = MapUnit(UNITS[chosen]) if chosen in UNITS else map_unit(keys, vertical)
    across, along = scales or (unit.metres, unit.metres)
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
        # A survey in feet has its heights in feet.
        with_elevations(raster, vertical or min(unit.metres, 1.0), metadata),
        samples=raster.samples[view],
        masked=None if raster.masked is None else raster.masked[view],
        pixel=(math.hypot(east_x, east_y), math.hypot(down_x, down_y)),
        turn=math.atan2(sign * east_y, sign * east_x),
        doubt=unit.doubt,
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


def _scales_on_globe(
    keys: Mapping[str, Any], pixel: tuple[float, float], centre: tuple[float, float]
) -> tuple[float, float] | None:
    """Metres to a unit of x and of y, for a map on which they depend on the latitude."""
    model = keys.get("GTModelTypeGeoKey")
    if model == _GEOGRAPHIC or (model != _PROJECTED and looks_like_degrees(pixel, centre)):
        equator = keys.get("GeogSemiMajorAxisGeoKey", EARTH[0])
        is_earth = abs(equator / EARTH[0] - 1) < 0.001
        radii = EARTH if is_earth else (equator, keys.get("GeogSemiMinorAxisGeoKey", equator))
        return from_degrees((1, 1), centre[1], radii)
    citation = f"{keys.get('GTCitationGeoKey')} {keys.get('PCSCitationGeoKey')}"
    if keys.get("ProjectedCSTypeGeoKey") in _MERCATOR or "Auxiliary_Sphere" in citation:
        return from_mercator((1, 1), centre[1])
    return None


def _vertical_unit(keys: Mapping[str, Any], metadata: str) -> float | None:
    system = keys.get("VerticalCSTypeGeoKey", 0)
    return (
        LENGTHS.get(keys.get("VerticalUnitsGeoKey", 0))
        or _UNIT_NAMES.get(_item(metadata, "unittype").lower())
        or _HEIGHTS_IN_FEET.get(system, 1.0 if system else None)
    )


def _item(metadata: str, role: str) -> str:
    found = re.search(rf'role="{role}"[^>]*>([^<]*)<', metadata)
    return found[1].strip() if found else ""
