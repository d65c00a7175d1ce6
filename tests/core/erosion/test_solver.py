"""What erosion makes of all sorts of ground."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from terrain_addon.core.erosion import sample_grid
from terrain_addon.core.erosion.erosion_settings import EROSION_PRESETS, ErosionSettings
from terrain_addon.core.erosion.patch import erode_patch
from terrain_addon.core.erosion.routing import route
from terrain_addon.core.erosion.sample_grid import SampleGrid, blurred, steepness
from terrain_addon.core.erosion.slopes import with_scree
from terrain_addon.core.erosion.solver import PREVIEW_RESOLUTION, erode, resolution_for
from terrain_addon.core.errors import KarstError
from terrain_addon.core.heightmaps.voids import filled
from terrain_addon.core.sources.image import HeightImage
from terrain_addon.core.sources.landscape import Landscape
from terrain_addon.core.sources.noise import smoothstep
from terrain_addon.core.sources.source import Flat
from terrain_addon.core.steps import finished

BOUNDS = (-2048, -2048, 2048, 2048)
GRID = SampleGrid(-2048, -2048, 16, 257, 257)
MOUNTAINS, HILLS = Landscape(seed=21).heights, Landscape("HILLS", 22).heights


@cache
def eroded(ground, resolution=257, bounds=BOUNDS, region=None, **settings):
    return finished(erode(ground, bounds, ErosionSettings(**settings), resolution, region))


def shown(land, ground, grid=GRID):
    level = land.level_at(*grid.points())
    lift = land.heights_at(*grid.points()) * level
    return (ground(*grid.points()) * (1 - level) + lift).reshape(grid.shape)


def share_in_pits(heights):
    drainage, water = route(heights), heights.ravel().copy()
    for wave in reversed(drainage.waves):
        water[wave] = np.maximum(water[wave], water[drainage.receiver[wave]])
    return (water - heights.ravel() > 0.01).mean()


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.mark.parametrize("ground", [MOUNTAINS, HILLS])
def test_the_land_drains_and_keeps_its_relief_and_layout(ground):
    before, after = GRID.sample(ground), shown(eroded(ground), ground)
    assert share_in_pits(after) < 0.03 < share_in_pits(before)
    assert correlation(before, after) > 0.8
    assert 0.75 < after.std() / before.std() < 1.25


def test_the_full_result_has_the_valleys_of_the_preview():
    def valleys(**options):
        heights = shown(eroded(MOUNTAINS, **options), MOUNTAINS)
        return heights - blurred(heights, 8)

    assert correlation(valleys(resolution=PREVIEW_RESOLUTION), valleys(resolution=1025)) > 0.85
    assert correlation(valleys(), valleys(seed=1)) < 0.7


def test_tiles_leave_no_seam(monkeypatch):
    job = MOUNTAINS, (0, 0, 1024, 1024), ErosionSettings(), 513
    tiled = finished(erode(*job))
    monkeypatch.setattr(sample_grid, "TILE", 1024)
    assert np.abs(finished(erode(*job)).heights - tiled.heights).max() < 0.05


def test_progress_rises_in_small_steps():
    progress = [0, *erode(HILLS, BOUNDS, ErosionSettings(), 513), 1]
    assert 0 <= np.diff(progress).min() <= np.diff(progress).max() < 0.12


def test_the_maps_show_rivers_on_low_flat_sediment_and_wear_in_the_hollows():
    land = eroded(MOUNTAINS)
    flow, wear, sediment = (
        land.map_at(name, *GRID.points()).reshape(GRID.shape)
        for name in ("flow", "wear", "sediment")
    )
    slope, river = steepness(land.heights, 16), flow > 0.6
    assert 0.002 < river.mean() < 0.05
    assert slope[river].mean() < 0.4 * slope.mean()
    assert sediment[river].mean() > 2 * sediment.mean()
    assert correlation(wear, blurred(land.heights, 4) - land.heights) > 0.5
    with pytest.raises(KarstError, match="Unknown erosion map"):
        land.map_at("snow", *GRID.points())


def test_ledges_make_cliffs_and_sediment_makes_floors():
    def slopes(**settings):
        return steepness(eroded(HILLS, **settings).heights, 16)

    assert (slopes(ledges=1) > 1).mean() > 2 * (slopes(ledges=0) > 1).mean()
    assert (slopes(sediment=1) < 0.06).mean() > 2 * (slopes(sediment=0) < 0.06).mean()


def test_scree_comes_to_rest_at_its_angle_and_none_is_lost():
    supply = np.zeros((41, 41), np.float32)
    supply[19:22, 19:22] = 60
    loose = with_scree(np.zeros_like(supply), supply, 0.7, 400)
    assert loose.sum() == pytest.approx(540, rel=1e-3)
    assert np.median(steepness(loose, 1)[loose > 1]) == pytest.approx(0.7, abs=0.08)


def test_karst_has_dolines_and_streams_that_sink():
    land = eroded(HILLS, karst=0.8)
    assert len(land.swallow_holes) > 3
    assert len(eroded(HILLS).swallow_holes) == 0
    assert np.median(land.map_at("flow", *land.swallow_holes.T)) > 0.3
    assert share_in_pits(land.heights) > 3 * share_in_pits(eroded(HILLS).heights)


@pytest.mark.parametrize("preset", EROSION_PRESETS)
def test_every_preset_stays_in_its_height_range(preset):
    land = finished(erode(HILLS, BOUNDS, EROSION_PRESETS[preset].settings, 129))
    heights, (low, high) = shown(land, HILLS), land.height_range()
    assert low < heights.min() < heights.max() < high


def test_flat_ground_stays_flat():
    assert not shown(eroded(Flat().heights, 129), Flat().heights).any()


def test_an_island_keeps_its_coast_and_its_sea_bed():
    island = Landscape("ISLAND", 3).heights
    before, after = GRID.sample(island), shown(eroded(island, sea_level=0), island)
    assert np.array_equal(after[before < -15], before[before < -15])
    assert ((after > 0) != (before > 0)).mean() < 0.01
    assert np.abs(after - before)[before > 50].mean() > 5


def test_a_single_pit_silts_up_a_little_and_the_plain_round_it_stays():
    def pit(x, y):
        return -80 * smoothstep(np.hypot(x, y), 400, 0)

    after = shown(eroded(pit, 129), pit)
    assert -80 < after.min() < -40
    assert after.max() < 12
    assert np.abs(after[:40]).max() < 3


@pytest.mark.parametrize("size", [(4096, 1000), (700, 4096), (4096, 5), (3, 2), (20000, 20000)])
def test_any_shape_of_world_far_from_the_origin_is_covered(size):
    land = eroded(MOUNTAINS, 257, (9000, -7000, 9000 + size[0], -7000 + size[1]))
    x, y = (np.random.default_rng(0).random((2000, 2)) * size + (9000, -7000)).astype(np.float32).T
    level = land.level_at(x, y)
    lift = land.heights_at(x, y) * level
    before = MOUNTAINS(x, y)
    assert (level == 1).all()
    assert np.abs(lift - before).mean() < 0.6 * before.std() + 0.5


def test_a_heightmap_with_filled_voids_drains():
    samples, void = GRID.sample(MOUNTAINS), np.zeros(GRID.shape, bool)
    void[60:140, 90:170] = True
    image = HeightImage(filled(samples, void).astype(np.float32), 4096, 4096, 0, 1, 0, 1).heights
    after = shown(eroded(image), image)
    assert share_in_pits(after) < 0.03
    assert correlation(after, GRID.sample(image)) > 0.8


def test_a_region_fades_out_and_changes_nothing_outside():
    def region(x, y):
        return smoothstep(np.hypot(x, y), 1200, 800)

    land = eroded(HILLS, 129, (-1200, -1200, 1200, 1200), region)
    change, share = np.abs(shown(land, HILLS) - GRID.sample(HILLS)), GRID.sample(region)
    assert not change[np.hypot(*GRID.points()).reshape(GRID.shape) > 1240].any()
    assert change[share < 0.05].max() < 3 < change[share == 1].mean()


@pytest.mark.parametrize(
    "bad",
    [
        {"age": 1.1},
        {"karst": -1},
        {"gullies": math.nan},
        {"valley_size": 0},
        {"scree_angle": 35},
        {"sea_level": math.inf},
    ],
)
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(KarstError, match=next(iter(bad)).replace("_", " ").title()):
        ErosionSettings(**bad)


@pytest.mark.parametrize("share", [0, 1])
@pytest.mark.parametrize("valley_size", [1, 100_000])
def test_extreme_settings_give_ground_of_about_the_same_height(share, valley_size):
    shares = dict.fromkeys(("age", "gullies", "softness", "sediment", "ledges", "karst"), share)
    heights, before = (
        eroded(HILLS, 129, valley_size=valley_size, **shares).heights,
        GRID.sample(HILLS),
    )
    assert np.abs(heights - before.mean()).max() < 1.5 * np.ptp(before)


def test_bad_requests_are_refused():
    settings = ErosionSettings()
    for bounds in ((0, 0, 0, 5), (0, 0, math.nan, 5), (0, 0, 5, math.inf)):
        with pytest.raises(KarstError, match="at least 1 m"):
            erode(HILLS, bounds, settings, 257)
    with pytest.raises(KarstError, match="Resolution"):
        erode(HILLS, BOUNDS, settings, 8193)
    with pytest.raises(KarstError, match="missing"):
        next(erode(lambda x, _: x * math.nan, BOUNDS, settings, 257))
    with pytest.raises(KarstError, match="region"):
        next(erode(HILLS, BOUNDS, settings, 257, lambda x, _: x))
    with pytest.raises(KarstError, match="finite"):
        erode_patch(np.full((9, 9), np.nan), 1, settings)


def test_the_resolution_follows_the_world_up_to_a_limit():
    sides = [resolution_for((0, 0, size, 100), 1) for size in (100, 1024, 4096, 60_000)]
    assert sides == [513, 513, 2049, 2049]


@pytest.mark.parametrize("side", [40, 131])
def test_dabs_cut_gullies_in_a_smooth_hill_without_pits(side):
    hill = -0.5 * np.hypot(*(np.indices((side, side + 7)) - side / 2))
    heights = hill
    for _ in range(15):
        heights = erode_patch(heights, 1, ErosionSettings(), (-33, 8))
    assert (hill - heights).std() > 0.3
    assert share_in_pits(heights) < 0.01
    gentler = erode_patch(hill, 1, replace(ErosionSettings(), gullies=0))
    assert (hill - gentler).sum() < (hill - erode_patch(hill, 1, ErosionSettings())).sum()
    assert not erode_patch(np.zeros((side, side)), 1, ErosionSettings()).any()
