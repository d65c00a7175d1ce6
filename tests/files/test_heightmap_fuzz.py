"""Damaged files give ground or a KarstError, and never another error or a grab for memory."""

import os
import tracemalloc

import numpy as np
import pytest

from heightmap_files import (
    ascii_grid,
    hills,
    levels,
    relabel_tiff,
    write_encoded,
    write_exr,
    write_png,
    write_raw,
    write_terragen,
    write_tiff,
    write_zip,
    xyz_grid,
)
from terrain_addon.core.errors import KarstError
from terrain_addon.core.heightmaps.fit import Scale, fit
from terrain_addon.core.heightmaps.raster import ReadOptions
from terrain_addon.files.heightmap_reading import read_heightmap

ROUNDS = int(os.environ.get("KARST_FUZZ_ROUNDS", 120))
WORDS = [b"nan", b"-inf", b"1e999", b"-1", b"0", b"\n", b" ", b",", b"\xff\xff\xff\x7f", bytes(4)]
GROUND = hills(12, 12)
SEEDS = {
    "a.asc": lambda path: path.write_text(ascii_grid(np.rint(GROUND * 99), 0.001, (10, 60))),
    "a.raw": lambda path: write_raw(path, levels(GROUND)),
    "a.r32": lambda path: write_raw(path, GROUND.astype("f4")),
    "N44E033.hgt": lambda path: write_raw(path, (GROUND * 900).astype(">i2")),
    "a.tif": lambda path: write_tiff(path, (GROUND * 900).astype("f4"), (5, 5)),
    "a.png": lambda path: write_png(path, levels(GROUND)),
    "a.xyz": lambda path: path.write_text(xyz_grid(np.rint(GROUND * 99))),
    "a.ter": lambda path: write_terragen(path, GROUND[:4, :4] * 900),
    "a.zip": lambda path: write_zip(path, **{"a.asc": ascii_grid(np.rint(GROUND * 99))}),
    "a.jpg": lambda path: write_encoded(path, "jpeg8", levels(GROUND, "u1")),
    "named.exr": lambda path: write_exr(path, GROUND, ["height"]),
    "a.exr": lambda path: write_exr(path, GROUND),
}


def damaged(data, random):
    data = bytearray(data)
    for _ in range(random.integers(1, 4)):
        at = int(len(data) * random.random() ** 2)  # mostly in the header
        word = random.bytes(1) if random.random() < 0.5 else WORDS[random.integers(len(WORDS))]
        data[at : at + (len(word) if random.random() < 0.7 else random.integers(9))] = word
    return data


@pytest.mark.parametrize("name", SEEDS)
def test_damage_gives_finite_ground_or_a_message(tmp_path, name):
    path, random, refused = tmp_path / name, np.random.default_rng(5), 0
    SEEDS[name](path)
    sound = path.read_bytes()
    for _ in range(ROUNDS):
        path.write_bytes(damaged(sound, random))
        try:
            image = fit(read_heightmap(path, ReadOptions()), Scale()).image
        except KarstError:
            refused += 1
        else:
            assert np.isfinite(image.samples).all() and np.isfinite(image.height_range()).all()
    assert refused > ROUNDS // 10


@pytest.mark.parametrize(("side", "cause"), [(16_000, "cut short"), (60_000, "past the limit")])
def test_a_header_that_claims_a_huge_image_costs_no_memory(tmp_path, side, cause):
    text, exr, tiff = tmp_path / "a.asc", tmp_path / "a.exr", tmp_path / "a.tif"
    text.write_text(ascii_grid(GROUND).replace("s 12\n", f"s {side}\n"))
    window, huge = (np.array([0, 0, last, last], "<i4").tobytes() for last in (11, side))
    exr.write_bytes(write_exr(exr, GROUND).read_bytes().replace(window, huge))
    relabel_tiff(write_tiff(tiff, GROUND), ImageWidth=side, ImageLength=side, RowsPerStrip=side)
    png = write_png(tmp_path / "a.png", levels(GROUND), (side, side))
    tracemalloc.start()
    try:
        for path in (text, exr, tiff, png):
            with pytest.raises(KarstError, match=cause):
                read_heightmap(path, ReadOptions())
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
