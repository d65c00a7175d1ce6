"""Several files, loose or zipped, are joined into the ground that they were cut from."""

import zipfile

import numpy as np
import pytest

from heightmap_files import (
    ascii_grid,
    hills,
    in_metres,
    levels,
    packed,
    read,
    write_png,
    write_raw,
    write_text,
    write_tiff,
    write_zip,
    xyz_grid,
)
from terrain_addon.core.errors import KarstError
from terrain_addon.files.heightmap_reading import other_tiles

METRES = np.rint(700 + 400 * hills(60, 60))


def write_tile(path, metres, west, north):
    """`west` and `north` are the tile's outer corner, and its cells are 10 m."""
    south = north - 10 * len(metres)
    if path.suffix == ".tif":
        return write_tiff(path, metres, (10, 10), (west, north))
    if path.suffix == ".asc":
        return write_text(path, ascii_grid(metres, 10, (west, south)))
    return write_text(path, xyz_grid(metres, 10, (west + 5, south + 5)))


def survey(folder, suffix=".tif", overlap=0, name="dem", metres=METRES):
    """Nine tiles, row by row from the north-west."""
    return [
        write_tile(
            folder / f"{name}_{row}{column}{suffix}",
            metres[20 * row :, 20 * column :][: 20 + overlap, : 20 + overlap],
            5e5 + 200 * column,
            4e6 - 200 * row,
        )
        for row, column in np.ndindex(3, 3)
    ]


def build(folder, ground, overlap=0, y_up=False, name="land_x{x}_y{y}.png"):
    step = (len(ground) - overlap) // 2
    return [
        write_png(
            folder / name.format(x=x, y=1 - y if y_up else y),
            ground[step * y :, step * x :][: step + overlap, : step + overlap],
        )
        for y, x in np.ndindex(2, 2)
    ]


@pytest.mark.parametrize("overlap", [0, 1, 6])
@pytest.mark.parametrize("suffix", [".tif", ".asc", ".xyz"])
def test_a_survey_is_joined_and_any_tile_offers_the_rest(tmp_path, suffix, overlap):
    paths = survey(tmp_path, suffix, overlap)
    heightmap = read(paths[::-1])
    assert np.array_equal(in_metres(heightmap), METRES) and heightmap.pixel == (10, 10)
    assert sorted(other_tiles(paths[0])) == paths[1:]


def test_formats_and_units_can_be_mixed(tmp_path):
    west = write_tile(tmp_path / "west.asc", METRES[:, :30], 5e5, 4e6)
    in_feet = {1024: 1, 1025: 2, 3072: 32633, 4099: 9002}  # and tied at a sample's centre
    corner = 5e5 + 305, 4e6 - 5
    east = write_tiff(tmp_path / "east.tif", METRES[:, 30:] / 0.3048, (10, 10), corner, in_feet)
    assert in_metres(read([west, east])) == pytest.approx(METRES, abs=0.01)


def test_a_missing_tile_is_filled_like_a_void(tmp_path):
    slope = 500.0 + np.indices((60, 60)).sum(axis=0)
    paths = survey(tmp_path, metres=slope)
    heightmap = read(paths[:4] + paths[5:])
    assert heightmap.voids == 400 and in_metres(heightmap) == pytest.approx(slope, abs=0.5)


def test_srtm_tiles_share_their_edges_and_take_the_middle_latitude(tmp_path):
    metres = METRES[:21, :21].astype(">i2")
    names = {"N00W001": (0, 0), "N00E000": (0, 10), "S01W001": (10, 0), "S01E000": (10, 10)}
    paths = [
        write_raw(tmp_path / f"{n}.hgt", metres[r:, c:][:11, :11]) for n, (r, c) in names.items()
    ]
    heightmap = read(paths)
    assert in_metres(heightmap) == pytest.approx(metres)
    assert heightmap.pixel == pytest.approx((11131.9, 11057.4), abs=0.1)


def test_one_gsi_tile_settles_the_encoding_of_its_neighbours(tmp_path):
    metres = np.hstack([700 + 400 * hills(32, 32), 1100 + 100 * hills(32, 32)])
    low, high = (
        write_png(tmp_path / f"14-{14505 + n}-6469.png", packed(half, 0.01, 0))
        for n, half in enumerate(np.hsplit(metres, 2))
    )
    assert "set Encoding" in read(high).warnings[0] and other_tiles(low) == [high]
    heightmap = read([high, low])
    assert in_metres(heightmap) == pytest.approx(metres, abs=0.02) and not heightmap.warnings


def test_only_tiles_that_join_up_are_offered(tmp_path):
    paths, _ = survey(tmp_path), survey(tmp_path, name="hillshade")
    write_tile(tmp_path / "dem_far.tif", METRES, 6e5, 4e6)
    write_tiff(tmp_path / "dem_fine.tif", METRES, (5, 5), (5e5 + 600, 4e6))
    write_text(tmp_path / "dem_broken.tif", "II*\0")
    assert sorted(other_tiles(paths[4])) == paths[:4] + paths[5:]
    for name in ("fuji_1.png", "fuji_2.png"):
        assert not other_tiles(write_png(tmp_path / name, levels(hills())))


@pytest.mark.parametrize(
    ("pixel", "corner", "code", "cause"),
    [
        (5, (5e5 + 600, 4e6), 32633, "different pixel sizes.*gdalwarp"),
        (10, (5e5 + 600, 4e6), 32632, "different coordinate systems"),
        (10, (5e5 + 605, 4e6), 32633, "do not line up"),
        (10, (5e5, 4e6), 32633, "cover the same ground"),
        (10, (9e5, 3e6), 32633, "past the limit"),
    ],
)
def test_tiles_that_do_not_fit_together_are_refused(tmp_path, pixel, corner, code, cause):
    first = write_tile(tmp_path / "a.tif", METRES, 5e5, 4e6)
    second = write_tiff(tmp_path / "b.tif", METRES, (pixel, pixel), corner, {1024: 1, 3072: code})
    with pytest.raises(KarstError, match=f"a.tif and 1 more: .*{cause}"):
        read([first, second])


def test_a_bad_file_in_a_set_is_named(tmp_path):
    paths = build(tmp_path, levels(hills(64, 64)))
    with pytest.raises(KarstError, match="nothing says where plain.png lies"):
        read([*paths, write_png(tmp_path / "plain.png", levels(hills()))])
    paths[2].write_bytes(paths[2].read_bytes()[:200])
    with pytest.raises(KarstError, match="land_x0_y1.png: it is cut short"):
        read(paths)


@pytest.mark.parametrize("is_island", [False, True])
@pytest.mark.parametrize("y_up", [False, True])
@pytest.mark.parametrize("overlap", [0, 1, 8])
def test_a_builds_order_and_overlap_are_found_from_its_edges(tmp_path, overlap, y_up, is_island):
    ground = hills(64 + overlap, 64 + overlap)
    if is_island:
        window = np.pad(np.hanning(len(ground) - 8), 4)
        ground *= np.outer(window, window)
    heightmap = read(build(tmp_path, levels(ground), overlap, y_up))
    assert np.array_equal(heightmap.samples, levels(ground)) and not heightmap.warnings


@pytest.mark.parametrize("name", ["Height_y{y:02}_x{x:02}.png", "box_X{x}Y{y}_out.png"])
def test_a_build_offers_only_its_own_tiles(tmp_path, name):
    ground = levels(hills(64, 64))
    paths, _ = build(tmp_path, ground, name=name), build(tmp_path, ~ground)
    assert np.array_equal(read([paths[0], *other_tiles(paths[0])]).samples, ground)


def test_a_build_whose_edges_show_no_order_warns(tmp_path):
    ground = np.tile(np.pad(levels(hills(24, 24)), 4), (2, 2))
    assert "which way y runs" in read(build(tmp_path, ground)).warnings[0]


def test_a_zip_gives_its_heights_and_not_its_other_files(tmp_path):
    tiles = survey(tmp_path, ".asc", metres=METRES / 0.3048)
    in_feet = [write_text(path.with_suffix(".prj"), "Units METERS\nZunits FEET") for path in tiles]
    others = [*survey(tmp_path, name="dem_num"), write_png(tmp_path / "map.png", levels(hills()))]
    texts = {"readme.txt": "Version 1 2 3", "__MACOSX/._dem_00.asc": "\0"}
    path = write_zip(tmp_path / "a.zip", *tiles, *in_feet, *others, folder="data/", **texts)
    assert in_metres(read(path)) == pytest.approx(METRES, abs=0.01)


def test_a_zip_of_pictures_gives_the_one_named_height(tmp_path):
    heights = write_png(tmp_path / "Canyon Height Map.png", levels(hills()))
    flow = write_png(tmp_path / "Canyon Flow.png", ~levels(hills()))
    assert np.array_equal(
        read(write_zip(tmp_path / "a.zip", flow, heights)).samples, levels(hills())
    )


def test_zips_of_one_tile_each_are_joined(tmp_path):
    zips = [write_zip(path.with_suffix(".zip"), path) for path in survey(tmp_path)]
    assert np.array_equal(in_metres(read(zips)), METRES)


def test_a_zip_that_cannot_be_used_names_the_cause(tmp_path):
    with zipfile.ZipFile(tmp_path / "huge.zip", "w") as archive:
        archive.writestr("a.asc", "ncols 2")
        archive.filelist[0].file_size = 5 << 30
    for path, cause in [
        (tmp_path / "huge.zip", "unpacks to 5.0 GB, past the limit"),
        (write_zip(tmp_path / "a.zip", **{"readme.txt": "Hello"}), "holds no heightmap"),
        (write_zip(tmp_path / "b.zip", **{"a.img": "", "a.jpg": ""}), "gdal_translate in.img"),
    ]:
        with pytest.raises(KarstError, match=cause):
            read(path)
