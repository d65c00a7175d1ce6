"""The table of brushes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from . import height, volume
from .dab import Dab
from .restore import restore, tidy


@dataclass(frozen=True)
class Brush:
    """`spread` says how a stroke carries it.

    SWEEP: the exact shape along the path. DABS: at even distances. LINKS: swept from each such
    distance to the next. WHOLE: once, when the path is complete.
    """

    label: str
    description: str
    apply: Callable[[Dab], None]
    spread: Literal["SWEEP", "DABS", "LINKS", "WHOLE"] = "DABS"
    radii: tuple[float, float] = (1.5, 128)  # voxels
    opposite: str = ""
    on_heights: bool = False
    stride: float = 0.5  # radii of travel that do as much as a lone dab
    after: Callable[[list[Dab]], None] | None = None  # once, at the end of a stroke


_HARD = 0.9, 128  # below half a cell's diagonal, a sphere can miss every sample
_WIDE = 1.0, 2048


def _hard(label: str, description: str, apply: Callable[[Dab], None], opposite: str) -> Brush:
    return Brush(label, description, apply, "SWEEP", _HARD, opposite)


def _wide(label: str, description: str, apply: Callable[[Dab], None], opposite: str = "") -> Brush:
    return Brush(label, description, apply, "DABS", _WIDE, opposite, on_heights=True)


BRUSHES = {
    "DIG": _hard("Dig", "Cut the brush's shape out of the rock", volume.dig, "ADD"),
    "ADD": _hard("Add", "Fill the brush's shape with rock", volume.add, "DIG"),
    "GROW": Brush("Grow", "Swell the surface gently", volume.grow, opposite="ERODE"),
    "ERODE": Brush("Erode", "Wear the surface away gently", volume.erode, opposite="GROW"),
    "SMOOTH": Brush("Smooth", "Round off edges and bumps", volume.smooth, stride=0.7),
    "FLATTEN": Brush("Flatten", "Cut and fill to a plane through the first point", volume.flatten),
    "ROUGHEN": Brush(
        "Roughen", "Break the surface up like natural rock", volume.roughen, stride=1.3
    ),
    "RESTORE": Brush(
        "Restore", "Return to the unsculpted ground", restore, "LINKS", (0.9, 2048), after=tidy
    ),
    "PAINT": Brush("Paint", "Paint a material on ground and walls", height.paint, radii=_WIDE),
    "RAISE": _wide("Raise", "Lift the landscape", height.raise_ground, "LOWER"),
    "LOWER": _wide("Lower", "Sink the landscape", height.lower_ground, "RAISE"),
    "LEVEL": _wide("Level", "Bring the landscape to the first point's height", height.level),
    "SOFTEN": _wide("Soften", "Blur the landscape's heights", height.soften),
    "RAMP": Brush(
        "Ramp",
        "Grade the landscape evenly from the stroke's first point to its last",
        height.level,
        "WHOLE",
        _WIDE,
        on_heights=True,
    ),
}
