"""How the rock under each sample stands up to rivers. Uneven rock gives varied land."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..sources.noise import smoothstep
from .erosion_settings import ErosionSettings
from .sample_grid import SampleGrid, blurred, steepness


@dataclass(frozen=True, eq=False)
class Bedrock:
    """Maps, as in `sample_grid`, that stay the same through all the rounds on one grid."""

    top: Floats  # the heights from which rivers cut down, before any uplift
    reach: Floats  # metres upstream that a drop is felt, where one squared valley size drains
    steepest: Floats  # the most metres that the rock can fall in one cell
    spring: Floats  # the area at which streams start, in squared valley sizes
    relief: Floats  # the district's mean slope times the age; zero on a plain, which stays level
    grip: Floats  # from 0 on a plain, which is neither cut nor raised, to 1 on a slope
    bumps: Floats  # noise for the routing, in falls of one cell


def bedrock_of(ground: Floats, grid: SampleGrid, settings: ErosionSettings) -> Bedrock:
    size = settings.valley_size
    cells = size / grid.cell

    def noise(sizes: float, purpose: int) -> Floats:
        return grid.noise(sizes * size, settings.seed_for(purpose))

    top = ground if cells < 4 else blurred(ground, cells * 0.2)
    top = top + (ground - top) * settings.kept_detail
    slope = steepness(top, grid.cell)
    weakness = np.exp(noise(4, 0) * 0.75 + noise(1.1, 1) * 0.55)
    rock_slope = math.tan(settings.scree_angle) * 1.2 * weakness**-0.45
    # Rivers get no grip on a plain, or the one valley at its edge would eat through all of it.
    grip = smoothstep(blurred(slope, cells), -0.002, 0.04)
    return Bedrock(
        top=top,
        reach=weakness * grip * (6.2 * settings.age**2 * size),
        # Cliffs that were there before show that the rock can bear them.
        steepest=np.maximum(rock_slope, slope * (0.6 + settings.kept_detail)) * grid.cell,
        spring=np.exp(noise(4, 2) * 2.2 + noise(1.5, 3) * 1.3) * 0.22,
        relief=blurred(slope, 3 * cells) * settings.age,
        grip=grip,
        bumps=grid.noise(3.7 * grid.cell, settings.seed_for(7) + grid.columns) * 1.2,
    )
