"""What an artist chooses. A preset is one line in `EROSION_PRESETS`."""

import math
from dataclasses import dataclass

from ..errors import KarstError
from ..sources.strata import Strata

MAX_VALLEY_SIZE = 100_000.0


@dataclass(frozen=True)
class ErosionSettings:
    """How the land is eroded. The shares run from 0 to 1."""

    seed: int = 0
    age: float = 0.6  # a share: young land keeps its shape, and old land is all valleys
    valley_size: float = 250.0  # metres between small valleys; at least 1/40 of the land
    gullies: float = 0.5  # a share: how deeply the slopes are furrowed
    softness: float = 0.12  # a share: from bare sharp ridges to hills rounded by soil
    sediment: float = 0.5  # a share: how wide the valley floors and the fans are
    scree_angle: float = math.radians(35)  # the angle of repose, in radians
    ledges: float = 0.15  # a share: how far the hard strata stand out
    karst: float = 0.0  # a share: how many dolines and sinking streams there are
    sea_level: float | None = None  # metres; rivers end there, and lower ground is left alone
    strata: Strata = Strata()

    def __post_init__(self) -> None:
        for name in ("age", "gullies", "softness", "sediment", "ledges", "karst"):
            if not 0 <= getattr(self, name) <= 1:
                raise KarstError(f"The erosion's {name.title()} must be between 0 and 1")
        if not 1 <= self.valley_size <= MAX_VALLEY_SIZE:
            raise KarstError("The erosion's Valley Size must be between 1 m and 100 km")
        if not 9.999 <= math.degrees(self.scree_angle) <= 60.001:
            raise KarstError("The erosion's Scree Angle must be between 10° and 60°")
        if self.sea_level is not None and not math.isfinite(self.sea_level):
            raise KarstError("The erosion's Sea Level must be a finite height")

    @property
    def kept_detail(self) -> float:
        """The share of the ground's own small shapes that survives. None does past middle age."""
        return max(1 - self.age / 0.55, 0.0)

    @property
    def stir(self) -> float:
        """How far the land is pushed about to bend its rivers. The youngest land stays put."""
        return min(4 * self.age, 1.0)

    def seed_for(self, purpose: int) -> int:
        """A seed of its own for each of up to 64 random fields."""
        return int(self.seed) * 64 + purpose


@dataclass(frozen=True)
class ErosionPreset:
    label: str
    description: str
    settings: ErosionSettings


EROSION_PRESETS = {
    "MOUNTAINS": ErosionPreset(
        "Mountains", "Sharp ridges, gullies and scree above flat valley floors", ErosionSettings()
    ),
    "HILLS": ErosionPreset(
        "Old Hills",
        "Rounded spurs between wide valleys",
        ErosionSettings(valley_size=340, gullies=0.3, softness=0.7, sediment=0.7, ledges=0),
    ),
    "BADLANDS": ErosionPreset(
        "Badlands",
        "Soft rock cut into a maze of small ravines",
        ErosionSettings(age=0.85, valley_size=110, gullies=0.9, softness=0, ledges=0.25),
    ),
    "CANYONS": ErosionPreset(
        "Canyons and Mesas",
        "Cliffs of hard rock, with benches and scree between them",
        ErosionSettings(age=0.45, softness=0.05, ledges=1),
    ),
    "KARST": ErosionPreset(
        "Karst",
        "Limestone with dolines, and streams that sink into the ground",
        ErosionSettings(
            age=0.55,
            valley_size=220,
            gullies=0.2,
            softness=0.5,
            sediment=0.3,
            ledges=0.35,
            karst=0.55,
        ),
    ),
}
