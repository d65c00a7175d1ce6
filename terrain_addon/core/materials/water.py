"""A terrain's rivers and lakes, as the rules see them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..arrays import Floats
from ..lattice import Rect


@dataclass(frozen=True)
class Water:
    """Two of these are equal, and print alike, when they give the same distances."""

    bodies: tuple[tuple[str, Rect], ...]  # of each river and each square of a lake: digest, voxels
    distance: Callable[[Floats, float], Floats] = field(compare=False, repr=False)
    """From (n, 3) points and a limit to their distances up to that, all in the root's units."""


def changed_between(old: Water | None, new: Water | None) -> list[Rect]:
    """Return the rectangles of the bodies of water that came, went or changed."""
    before, after = (set(water.bodies if water else ()) for water in (old, new))
    return [rect for _, rect in before ^ after]
