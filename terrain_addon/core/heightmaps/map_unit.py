"""The unit of a projected GeoTIFF's coordinates.

GeoTIFF 1.1 may leave it to the system's EPSG code, which takes a database to look up.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .scale import FOOT, SURVEY_FOOT

LENGTHS = {9001: 1.0, 9002: FOOT, 9003: SURVEY_FOOT, 9036: 1000.0}  # by EPSG code
_USER_DEFINED = 32767

# Families of systems whose codes run in a row, as (first, last, metres to the unit).
_FAMILIES = (
    (32601, 32661, 1.0),  # UTM on WGS 84, north
    (32701, 32761, 1.0),  # and south
    (25828, 25838, 1.0),  # UTM on ETRS89
    (26701, 26722, 1.0),  # UTM on NAD27
    (26901, 26998, 1.0),  # UTM and State Plane on NAD83
    (32100, 32161, 1.0),  # the rest of those
    (26729, 26799, SURVEY_FOOT),  # State Plane on NAD27
    (32001, 32058, SURVEY_FOOT),  # the rest of those
    (2222, 2289, SURVEY_FOOT),  # State Plane on NAD83; the two feet differ by two millionths
    (2867, 2930, SURVEY_FOOT),  # the same on NAD83(HARN)
)


class MapUnit(NamedTuple):
    metres: float
    doubt: str = ""  # why this is only a guess, and what to set


def map_unit(keys: Mapping[str, Any], vertical_unit: float | None) -> MapUnit:
    """From tifffile's `geotiff_tags`. A file that names no system is a local survey in metres."""
    unit_code = int(keys.get("ProjLinearUnitsGeoKey", 0))
    if unit := LENGTHS.get(unit_code) or keys.get("ProjLinearUnitSizeGeoKey"):
        return MapUnit(unit)
    if 0 < unit_code < _USER_DEFINED:
        return _guess(1.0, f"Its map unit, EPSG:{unit_code}, is not one that Karst knows")
    code = int(keys.get("ProjectedCSTypeGeoKey", 0))
    names = " ".join(
        re.split(r"\s\+\s|VERT_?C", str(keys.get(key, "")))[0]  # the rest is about heights
        for key in ("GTCitationGeoKey", "PCSCitationGeoKey")
    )
    if unit := _of_family(code) or _named_in(names):
        return MapUnit(unit)
    if not code:
        return MapUnit(1.0)
    system = f"EPSG:{code}" if code < _USER_DEFINED else "a custom one"
    # Heights in feet suggest a map in feet, but the name of one would nearly always say so.
    in_feet = vertical_unit in (FOOT, SURVEY_FOOT) and not names.strip()
    cause = f"It gives its coordinate system, {system}, but not that system's unit"
    return _guess(SURVEY_FOOT if in_feet else 1.0, cause)


def _of_family(code: int) -> float | None:
    return next((unit for first, last, unit in _FAMILIES if first <= code <= last), None)


def _named_in(citation: str) -> float | None:
    """As in "Texas Central (ftUS)", "Texas_Central_FIPS_4203_Feet" or `UNIT["Meter",1.0]`."""
    words = set(re.findall("[a-z]+", citation.lower()))
    if words & {"ft", "ftus", "foot", "feet"}:
        return SURVEY_FOOT if words & {"ftus", "us", "survey"} else FOOT
    return 1.0 if words & {"metre", "metres", "meter", "meters", "utm"} else None


def _guess(unit: float, cause: str) -> MapUnit:
    name = "metres" if unit == 1 else "feet"
    return MapUnit(unit, f"{cause}, so it was read in {name}. If that is wrong, set Map Unit")
