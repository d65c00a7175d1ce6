"""Real files against the values that GDAL, Pillow and OpenEXR read from them."""

import json
import math

import numpy as np
import pytest

from scenes import is_air, sculpt, sound, triangles
from terrain_addon.files.heightmap_reading import read_heightmap
from terrain_addon.scene.runtime.terrain import terrain_of

pytestmark = pytest.mark.usefixtures("rings_alone")

FILES = [
    "fuji_grey16.png",
    "raylib_grey_as_rgb8.png",
    "grand_canyon_terrarium.png",
    "luxembourg_int16_lzw_degrees.tif",
    "copernicus_float32_deflate_tiled_degrees.tif",
    "volcano_float32_nonsquare_pixels.tif",
    "N44E033.hgt",
    "gameplay_256.r16",
    "moon_shackleton_float32.exr",
    "hugo_site_metres.asc",
]
CORNERS = {
    "top_left": (-1, 1),
    "top_right": (1, 1),
    "bottom_left": (-1, -1),
    "bottom_right": (1, -1),
}


def true_extent(entry):
    steps = np.array([entry["width"], entry["height"]]) - 1
    if not entry["pixel_size"]:
        return 4000 * steps / steps[0]
    if entry["pixel_units"] != "degree":
        return steps * entry["pixel_size"]
    latitude = entry["transform"][5] + entry["transform"][4] * entry["height"] / 2
    return steps * entry["pixel_size"] * (111_500 * math.cos(math.radians(latitude)), 111_150)


def test_downloads_of_many_kinds_give_their_true_size_and_heights(heightmaps):
    folder = heightmaps / "failing"
    for case in json.loads((folder / "index.json").read_text())["cases"]:
        heightmap = read_heightmap([folder / name for name in case["files"]])
        assert not heightmap.warnings, case
        if case["size"]:
            size = (heightmap.samples.shape[1] - 1) * heightmap.pixel[0]
            assert size == pytest.approx(case["size"], abs=1), case
        if case["lowest"]:
            expected = case["lowest"], case["highest"]
            assert heightmap.elevations == pytest.approx(expected, abs=0.2), case
    assert read_heightmap(sorted(folder.glob("land_x*"))).samples.shape == (65, 129)


@pytest.mark.parametrize("name", FILES)
def test_extent_range_corners_and_seams(blender, heightmaps, name):
    index = json.loads((heightmaps / "index.json").read_text())["files"]
    entry = next(entry for entry in index if entry["file"] == name)
    truth, gain, settings = entry.get("decoded_metres", entry), 1, {"zeros": "GROUND"}
    if not entry["pixel_size"]:
        settings["size"] = 4000
        if truth is entry:
            settings |= {"height_min": 0, "height_max": 1000}
            gain = 1000 / {"uint8": 255, "uint16": 65535, "float32": 1}[entry["dtype"]]
    tolerance = gain / 2 if entry["dtype"] == "uint8" and truth is entry else 0.02
    blender.ops.karst.import_heightmap(filepath=str(heightmaps / name), **settings)
    root = blender.context.view_layer.objects.active
    image = terrain_of(root).field.source

    def height(x, y):
        return float(image.heights(np.array([x]), np.array([y]))[0])

    extent = np.ptp(triangles(root)[..., :2], axis=(0, 1))
    assert extent == pytest.approx(true_extent(entry), rel=0.002)
    expected = truth["min"] * gain, truth["max"] * gain
    assert image.sample_heights() == pytest.approx(expected, abs=tolerance)
    for corner, (east, north) in CORNERS.items():
        if (value := truth["corners"][corner]) != entry["nodata"]:
            found = height(east * image.size_x / 2, north * image.size_y / 2)
            assert found == pytest.approx(value * gain, abs=tolerance)

    collar = 372 if name.startswith("volcano") else 0  # undeclared zeros along its rim
    assert read_heightmap(heightmaps / name).voids == entry["nodata_count"] + collar

    z = height(0, 0)
    sculpt((0, 0, z), (20, 5, z - 20), (70, 0, z - 20), radius=6)
    assert is_air(root, (20, 5, z - 20)) and sound()
