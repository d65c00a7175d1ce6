"""The rules that say where a material layer or a scatter set lies.

Mix `rule_properties(signal)` into a property group, read it with `rules_from`, and draw it with
`ui.rule_rows.draw_rules`. A range called `slope` has `use_slope`, `slope_min`, `slope_max` and
`slope_blend`.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ...core.materials.conditions import Condition, Rules
from . import declare

_angle = partial(declare.angle, min=0.0, max=math.pi)
_height = partial(declare.length, step=100)
_length = partial(_height, min=0.0)
_share = declare.share
_signed = partial(_share, min=-1.0)
_size = partial(declare.length, min=1e-3, soft_min=1.0, soft_max=500.0)


class RangeRule(NamedTuple):
    label: str
    measures: str  # completes "Lie only within a range of ..."
    kind: Callable[..., float]  # declares each of its numbers
    defaults: tuple[float, float, float]  # the least, the most and the blend


RANGES = {
    "slope": RangeRule(
        "Slope", "slope: 0° is a floor and 180° a ceiling", _angle, (0, math.pi / 6, math.pi / 18)
    ),
    "height": RangeRule("Height", "height over the root", _height, (0, 1000, 20)),
    "curvature": RangeRule(
        "Curvature", "curvature: negative in hollows and positive on ridges", _signed, (-1, 0, 0.05)
    ),
    "depth": RangeRule("Depth", "depth under the landscape", _length, (0, 10, 4)),
    "water": RangeRule("Near Water", "distance from rivers and lakes", _length, (0, 5, 3)),
    "flow": RangeRule("Flow", "the water that erosion ran over the ground", _share, (0.2, 1, 0.2)),
    "wear": RangeRule("Wear", "how much erosion took away", _share, (0.5, 1, 0.2)),
    "sediment": RangeRule("Sediment", "how much erosion laid down", _share, (0.5, 1, 0.2)),
    "hardness": RangeRule("Hardness", "the hardness of the strata", _share, (0.4, 1, 0.2)),
}

_PLACES = (
    ("ANY", "Anywhere", "Both under the sky and in caves", 0),
    ("SKY", "Under the Sky", "Only where no rock is overhead", 1),
    ("CAVE", "In Caves", "Only under rock", 2),
)


def rule_properties(signal: str) -> Any:
    """Return a class to mix into a property group. Each of its properties sends `signal`."""
    fade = "The width of the band over which the rule fades out"
    found: dict[str, object] = {
        "place": declare.choice("Place", "Sky or cave", items=_PLACES),
        "use_facing": declare.switch("Facing", "Lie only on slopes that face one way"),
        "facing": declare.angle("Toward", "Clockwise from north, which is +Y"),
        "facing_spread": _angle("Spread", "How far to each side of that", default=math.pi / 3),
        "facing_blend": _angle("Blend", fade, default=math.pi / 4),
        "use_noise": declare.switch("Noise", "Lie only in patches"),
        "noise_size": _size("Size", "The width of a patch", default=30),
        "noise_cover": declare.share("Cover", "The share of the ground in patches", default=0.5),
        "noise_blend": declare.share("Blend", fade, default=0.3),
        "noise_seed": declare.integer("Seed", "Each gives other patches"),
        "curvature_size": _size("Size", "The width of the hollows and ridges", default=16),
    }
    for name, (label, measures, kind, (least, most, blend)) in RANGES.items():
        found |= {
            f"use_{name}": declare.switch(label, f"Lie only within a range of {measures}"),
            f"{name}_min": kind("From", f"The low end of the range of {measures}", default=least),
            f"{name}_max": kind("To", f"The high end of the range of {measures}", default=most),
            f"{name}_blend": kind("Blend", fade, default=blend, min=0.0),
        }
    return type("RuleProperties", (), {"signal": signal, **found})


def rules_from(group: Any, *, with_place: bool = True) -> Rules:
    """Copy a group with the `rule_properties` into the core's values."""
    conditions = []
    for name in RANGES:
        if getattr(group, f"use_{name}"):
            low, high, blend = (getattr(group, f"{name}_{end}") for end in ("min", "max", "blend"))
            size = group.curvature_size if name == "curvature" else 1.0
            conditions.append(Condition(name, low, high, blend, size))
    if with_place and group.place != "ANY":
        low, high = (0.5, 1) if group.place == "CAVE" else (0, 0.5)
        conditions.append(Condition("cave", low, high, 1))
    if group.use_facing:
        spread, blend = group.facing_spread, group.facing_blend
        conditions.append(Condition("facing", 0, spread, blend, direction=group.facing))
    if group.use_noise:
        cover, blend, size = group.noise_cover, group.noise_blend, group.noise_size
        high = cover if cover > 0 else -1  # with no cover, not even the blend shows
        conditions.append(Condition("noise", 0, high, blend, size, seed=group.noise_seed))
    return Rules(tuple(conditions))
