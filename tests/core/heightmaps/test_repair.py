"""Voids and terraces."""

import numpy as np
import pytest

from heightmap_files import hills, ramp_and_l
from terrain_addon.core.heightmaps.terraces import without_terraces
from terrain_addon.core.heightmaps.voids import filled


@pytest.mark.parametrize("seed", range(20))
def test_fills_keep_known_ground_and_make_no_pit_or_spike(seed):
    random = np.random.default_rng(seed)
    ground = (hills(*random.integers(2, 90, 2)) * 500 + 1000).astype(np.float32)
    void = random.random(ground.shape) < random.choice([0.05, 0.5, 0.999])
    void[: len(void) // 3] = True
    void.flat[random.integers(void.size)] = False
    result = filled(np.where(void, np.float32("nan"), ground), void)
    assert np.array_equal(result[~void], ground[~void])
    assert ground[~void].min() - 0.01 <= result.min() <= result.max() <= ground[~void].max() + 0.01
    padded = np.pad(result, 1, "edge")
    around = (padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]) / 4
    assert np.abs(result - around)[void].max() < 1.5


def test_a_wide_void_in_a_slope_continues_the_slope():
    y, x = np.indices((700, 600), np.float32)
    void = np.hypot(x - 300, y - 380) < 200
    assert np.abs(filled(x + 0.5 * y, void) - (x + 0.5 * y)).max() < 5  # of 450 across the void


@pytest.mark.parametrize("width", [2.5, 8, 60])
def test_terraces_of_any_width_become_an_even_slope(width):
    y, x = np.indices((400, 400), np.float32)
    stepped = np.rint((0.8 * x + 0.6 * y) / np.float32(width) + 3)
    smooth = without_terraces(stepped)
    assert np.abs(smooth - stepped).max() < 0.5
    slope = np.hypot(*np.gradient(smooth))[100:-100, 100:-100] * width
    assert slope.min() > 0.5 and slope.max() < 1.5


def test_cliffs_steep_ramps_and_the_sea_are_left_exact():
    sharp = np.rint(ramp_and_l(64, 256) * 255).astype(np.float32)
    assert np.array_equal(without_terraces(sharp), sharp)
    coast = np.tile(np.maximum(np.arange(-100, 100) // 10, 0).astype(np.float32), (30, 1))
    assert not without_terraces(coast)[:, :95].any()
