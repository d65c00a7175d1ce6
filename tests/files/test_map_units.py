"""The unit of a GeoTIFF's map coordinates, from whatever the file says of it."""

import pytest

from heightmap_files import hills, write_tiff
from terrain_addon.core.heightmaps.raster import ReadOptions
from terrain_addon.files.heightmap_reading import read_heightmap

NAME, CODE, PROJECTION, UNIT, VERTICAL = 1026, 3072, 3073, 3076, 4096
FOOT = 0.3048
ESRI = 'ESRI PE String = PROJCS["Grid",GEOGCS["x",UNIT["Degree",0.017]],UNIT["{}",1]],{}'
HEIGHTS_IN = 'VERTCS["NAVD_1988",UNIT["{}",1]]'


def survey(folder, keys):
    return write_tiff(folder / "a.tif", hills() * 1000, (10, 10), keys={1024: 1, **keys})


def read(folder, keys, **options):
    return read_heightmap(survey(folder, keys), ReadOptions(**options))


@pytest.mark.parametrize(
    ("keys", "unit"),
    [
        ({CODE: 2263}, FOOT),
        ({CODE: 2927}, FOOT),
        ({CODE: 26743}, FOOT),
        ({CODE: 32040}, FOOT),
        ({CODE: 6420, UNIT: 9003}, FOOT),
        ({CODE: 6420, NAME: "NAD83 / East (ftUS) + NAVD88 height"}, FOOT),
        ({CODE: 6557, NAME: "NAD83 / East (ft) + NAVD88 height"}, FOOT),
        ({CODE: 6420, NAME: "NAD_1983_2011_StatePlane_California_III_FIPS_0403_Ft_US"}, FOOT),
        ({CODE: 32767, NAME: "NAD_1983_StatePlane_Texas_Central_FIPS_4203_Feet"}, FOOT),
        ({CODE: 6420, NAME: "Grid + NAVD88", PROJECTION: "Units = us_survey_feet"}, FOOT),
        ({CODE: 32633}, 1),
        ({CODE: 32756}, 1),
        ({CODE: 25832}, 1),
        ({CODE: 26943}, 1),
        ({CODE: 26910, NAME: "Elevations in feet"}, 1),
        ({CODE: 2955, NAME: "NAD83(CSRS) / UTM zone 11N + CGVD2013 height"}, 1),
        ({CODE: 27700, UNIT: 9001}, 1),
        ({CODE: 2056, VERTICAL: 5728, NAME: "CH1903+ / LV95 + LN02 height"}, 1),
        ({CODE: 27700, VERTICAL: 5701, NAME: "OSGB36 / British National Grid + ODN height"}, 1),
        ({CODE: 3006, VERTICAL: 5613, NAME: "SWEREF99 TM + RH2000 height"}, 1),
        ({CODE: 2056}, 1),
    ],
)
def test_a_unit_that_the_file_settles_needs_no_warning(tmp_path, keys, unit):
    heightmap = read(tmp_path, keys)
    assert heightmap.pixel == pytest.approx((10 * unit, 10 * unit), rel=1e-5)
    assert heightmap.elevations == pytest.approx((0, 1000 * unit), rel=1e-5)
    assert not heightmap.warnings


@pytest.mark.parametrize("names", [("Foot_US", "Meter"), ("Meter", "Foot_US")])
def test_the_map_and_its_elevations_can_differ_in_unit(tmp_path, names):
    wkt = ESRI.format(names[0], HEIGHTS_IN.format(names[1]))
    heightmap = read(tmp_path, {CODE: 6420, PROJECTION: wkt})
    units = [FOOT if name == "Foot_US" else 1 for name in names]
    assert [heightmap.pixel[0] / 10, heightmap.elevations[1] / 1000] == pytest.approx(units, 1e-5)


@pytest.mark.parametrize(
    ("keys", "guess", "cause"),
    [
        ({CODE: 6420}, 1, "EPSG:6420"),
        ({CODE: 32665}, 1, "EPSG:32665"),  # in feet, between the two ranges of UTM
        ({CODE: 7057, NAME: "NAD83(2011) / IaRCS zone 1"}, 1, "EPSG:7057"),
        ({CODE: 6420, VERTICAL: 6360}, FOOT, "EPSG:6420"),
        ({CODE: 6419, VERTICAL: 6360, NAME: "NAD83 / East + NAVD88 height (ftUS)"}, 1, "EPSG:6419"),
        ({CODE: 7057, VERTICAL: 5703, NAME: "NAD83(2011) / IaRCS zone 1 + NAVD88"}, 1, "EPSG:7057"),
        ({CODE: 24100, UNIT: 9005}, 1, "EPSG:9005"),
    ],
)
def test_an_open_unit_is_named_and_can_be_set(tmp_path, keys, guess, cause):
    heightmap = read(tmp_path, keys)
    assert heightmap.pixel[0] == pytest.approx(10 * guess, rel=1e-5)
    assert cause in heightmap.warnings[0] and "Map Unit" in heightmap.warnings[0]
    for choice, unit in (("FEET", FOOT), ("METRES", 1)):
        heightmap = read(tmp_path, keys, map_unit=choice)
        assert heightmap.pixel[0] == pytest.approx(10 * unit, rel=1e-5) and not heightmap.warnings


def test_the_import_warns_and_takes_the_setting(blender, tmp_path, new_blender):
    path = str(survey(tmp_path, {CODE: 6420}))
    printed = new_blender(f"bpy.ops.karst.import_heightmap(filepath={path!r})")
    assert "Warning: a.tif" in printed and "EPSG:6420" in printed
    blender.ops.karst.import_heightmap(filepath=path, map_unit="FEET")
    settings = blender.context.object.karst
    assert (settings.size, settings.height_max) == pytest.approx((192.02, 304.8), abs=0.01)
