"""The settings of `root.karst` that describe its one pile of strata."""

import math
from typing import Any

from ...core.sources.strata import Strata
from . import declare


class StrataSettings:
    """Mixed into `root.karst`."""

    signal = "setting_changed"

    strata_thickness = declare.length(
        "Thickness",
        "That of an average bed. The ledges of caves and cliffs are thinner beds in it",
        default=Strata.thickness,
        min=1e-6,
        soft_max=200.0,
    )
    strata_dip = declare.angle(
        "Dip",
        "How steeply the terrain's strata slope. Cave levels and ledges follow them",
        default=math.atan(math.hypot(Strata.dip_x, Strata.dip_y)),
        min=0.0,
        max=math.radians(60),
        soft_max=math.radians(15),
    )
    strata_direction = declare.angle(
        "Direction",
        "The way in which the strata fall, anticlockwise from the terrain's X axis",
        default=math.atan2(Strata.dip_y, Strata.dip_x),
    )
    strata_seed = declare.integer("Seed", "Each seed gives another sequence of hard and soft beds")


def strata_of(settings: Any) -> Strata:
    """Return a terrain's strata. Rounding makes the dips the same on every platform."""
    fall, direction = math.tan(settings.strata_dip), settings.strata_direction
    dips = (round(fall * part(direction), 5) + 0 for part in (math.cos, math.sin))
    return Strata(settings.strata_seed, settings.strata_thickness, *dips)
