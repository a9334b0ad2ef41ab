"""`predict --cell`, with its GeoTIFFs read back by GDAL."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from matplotlib.path import Path as Outline
from numpy.testing import assert_allclose

import kriga

needs_gdal = pytest.mark.skipif(not shutil.which("gdalinfo"), reason="needs gdal-bin")
EAST, NORTH = 178_000, 330_000
GIVEN = "--kernel matern32(length=300) --noise 0.1 --no-learn"


def gdal(*words, stdin=""):
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, check=True)
    assert not done.stderr
    return done.stdout


def info(path):
    return json.loads(gdal("gdalinfo", "-json", path))


def values_at(path, points):
    lines = "".join(f"{east} {north}\n" for east, north in points)
    cells = gdal("gdallocationinfo", "-valonly", "-geoloc", path, stdin=lines).split()
    return np.array(cells, float).reshape(len(points), -1)


def square(west, south, east, north):
    corners = [(west, south), (east, south), (east, north), (west, north), (west, south)]
    return [[EAST + x, NORTH + y] for x, y in corners]


def polygon(*rings):
    return {"type": "Polygon", "coordinates": rings}


def feature(geometry, **properties):
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def collection(*features, **more):
    return {"type": "FeatureCollection", "features": features, **more}


def save(mask):
    Path("mask.geojson").write_text("\ufeff" + json.dumps(mask), encoding="utf-8")


@pytest.fixture
def field(run, write):
    """Sites in the south-western half of 1000 by 800."""
    u, v = np.random.default_rng(0).uniform(size=(2, 400))
    u, v = u[u + v < 1], v[u + v < 1]
    east, north = EAST + 1000 * u, NORTH + 800 * v
    write("soil.csv", north=north, east=east, zinc=np.sin(4 * u) + v, lead=u, depth=u * v)
    run(f"fit soil.csv --y zinc --x north,east {GIVEN} -o zinc.kriga")
    return kriga.load("zinc.kriga")


@needs_gdal
def test_gdal_reads_the_bands_at_their_place(run, field):
    run("predict zinc.kriga --cell 40 --crs EPSG:28992 --above 0.5,1 -o zinc.tif")
    read = info("zinc.tif")
    top, right = 40 * np.ceil(field.training_inputs.values.max(0) / 40)
    assert read["geoTransform"] == [EAST, 40, 0, top, 0, -40]
    assert read["coordinateSystem"]["wkt"].endswith('ID["EPSG",28992]]')
    points = np.array([[20, 20], [860, 60], [100, 620]]) + np.array([EAST, NORTH])
    points = np.vstack([points, [right - 20, top - 20]])
    p = field.predict({"east": points[:3, 0], "north": points[:3, 1]})
    bands = p.to_dict() | {"p_above_0.5": p.above(0.5), "p_above_1": p.above(1)}
    assert [band["description"] for band in read["bands"]] == list(bands)
    assert all(np.isnan(float(band["noDataValue"])) for band in read["bands"])
    values = values_at("zinc.tif", points + np.array([19, -19]))
    assert_allclose(values[:3].T, list(bands.values()), rtol=1e-6, atol=1e-30)
    assert np.isnan(values[3]).all()


def test_cells_are_kept_within_reach_of_a_site(run, field):
    every = run("predict zinc.kriga --cell 25 --reach 5000")
    cells, sites = np.c_[every["north"], every["east"]], field.training_inputs.values
    distances = np.linalg.norm(cells[:, None] - sites, axis=2).min(1)
    assert_allclose(
        run("predict zinc.kriga --cell 25 --reach 60")["mean"], every["mean"][distances < 60]
    )
    usual = run("predict zinc.kriga --cell 25")
    assert "from every site" in usual.err
    thirds = np.sort(np.linalg.norm(sites[:, None] - sites, axis=2))[:, 3]
    assert_allclose(usual["mean"], every["mean"][distances < 1.2 * np.quantile(thirds, 0.9)])


def test_the_reach_in_degrees_is_that_on_the_ground(run, write):
    u, v = np.random.default_rng(1).uniform(0, 1, (2, 200))
    u, v = u[u + v < 1], v[u + v < 1]
    write("a.csv", lat=v, lon=u, x=u, y=v, zinc=u + v)
    counts = []
    for place in ("--x lat,lon --lat-lon lat,lon", "--x x,y"):
        run(f"fit a.csv --y zinc {place} {GIVEN} -o a.kriga")
        counts.append(len(run("predict a.kriga --cell 0.02").rows))
    assert counts[0] == pytest.approx(counts[1], rel=0.01)


def test_a_stray_site_is_named_and_left_off_the_map(run, write, field):
    north, east = field.training_inputs.values.T
    zinc = field.training_targets
    write("a.csv", north=[0, *north], east=[0, *east], zinc=[1, *zinc])
    run(f"fit a.csv --y zinc {GIVEN} -o a.kriga --report a.html")
    out = run("predict a.kriga --cell 25")
    assert out.texts("east") == run("predict zinc.kriga --cell 25").texts("east")
    page = Path("a.html").read_text()
    assert "left off the map: line 2;" in out.err
    assert "left off the map: line 2;" in page
    assert f">{EAST + 400}<" in page


def test_cells_are_at_a_station_that_was_never_seen(run, write):
    east, north = np.random.default_rng(0).uniform(0, 1000, (2, 6)).repeat(5, axis=1)
    station = np.array([*"abcdef"]).repeat(5)
    write("a.csv", x=east, y=north, day=[*range(5)] * 6, station=station, wind=np.sin(east))
    kernel = "matern32(x,y,length=300)*rbf(day,length=2)+category(station)"
    run(f"fit a.csv --y wind --kernel {kernel} --noise 0.1 --no-learn -o a.kriga")
    cells = "predict a.kriga --cell 100 --grid day=2"
    assert_allclose(run(cells)["mean"], run(cells + " station=other")["mean"])
    assert not np.allclose(run(cells)["mean"], run(cells + " station=a")["mean"])


@needs_gdal
def test_each_row_of_a_table_paints_its_cell(run, write, field):
    run(f"fit soil.csv --y zinc --x north,east,lead {GIVEN} -o lead.kriga")
    random = np.random.default_rng(0)
    points = random.permutation(40 * np.mgrid[:6, :4].reshape(2, -1).T + [EAST + 7, NORTH + 3])
    write("grid.csv", east=points[1:, 0], north=points[1:, 1], lead=random.uniform(0, 900, 23))
    run("predict lead.kriga grid.csv --cell 40 -o a.tif")
    assert info("a.tif")["geoTransform"] == [EAST - 13, 40, 0, NORTH + 143, 0, -40]
    expected = [np.nan, *run("predict lead.kriga grid.csv")["mean"]]
    assert_allclose(values_at("a.tif", points + 19)[:, 0], expected, rtol=1e-6)
    assert "own spacing" in run("predict lead.kriga grid.csv --cell 90 -o b.tif", status=1).err


def test_a_parcel_beyond_the_reach_is_outside(run, field):
    near, wide = polygon(square(100, 100, 200, 200)), polygon(square(0, 0, 700, 700))
    save(collection(feature(near, name="near"), feature(wide, name="wide")))
    parcels = "predict zinc.kriga --cell 20 --mask mask.geojson --average-by name"
    out = run(parcels)
    assert out.texts("outside") == ["0", "1"]
    assert "of 1225 cells are over" in out.err
    assert run(parcels + " --reach 60").texts("outside") == ["0", "0"]


@pytest.mark.parametrize("wrap", ["bare", "feature", "collection", "geometries"])
def test_a_mask_keeps_the_cells_in_its_polygons_and_not_their_holes(run, field, wrap):
    triangle = [[EAST + x, NORTH + y, 3.0] for x, y in [(3, 7), (611, 101), (95, 507)]]
    hole, island, apart = (
        square(100, 100, 260, 260),
        square(140, 140, 200, 200),
        square(700, 0, 760, 80),
    )
    mask = {"type": "MultiPolygon", "coordinates": [[triangle, hole], [island], [apart]]}
    parts = [polygon(*rings) for rings in mask["coordinates"]]
    well = {"type": "Point", "coordinates": [0, 0]}
    save(
        {
            "bare": mask,
            "feature": feature(mask),
            "collection": collection(*map(feature, [*parts, parts[0], well, None])),
            "geometries": {"type": "GeometryCollection", "geometries": parts},
        }[wrap]
    )
    every = run("predict zinc.kriga --cell 20 --reach 5000")
    cells = np.c_[every["east"], every["north"]]
    rings = [Outline(np.array(ring)[:, :2]) for ring in (triangle, hole, island, apart)]
    inside = sum(ring.contains_points(cells) for ring in rings) % 2 == 1
    out = run("predict zinc.kriga --cell 20 --mask mask.geojson --reach 5000")
    assert_allclose(np.c_[out["east"], out["north"]], cells[inside], rtol=0)


def test_parcels_are_averaged_by_a_property(run, field):
    save(
        collection(
            feature(polygon(square(0, 0, 105, 100)), Name="mill", owner=7),
            feature(polygon(square(105, 0, 300, 100)), Name="ford", owner=7),
            feature(polygon(square(0, 0, 1000, 800)), Name="all", owner=8),
            feature(polygon(square(1, 1, 2, 2)), Name="shed", owner=7),
        )
    )
    out = run("predict zinc.kriga --cell 10 --mask mask.geojson --average-by name")
    assert out.texts("name") == ["mill", "ford", "all"]
    assert out.texts("points") == ["100", "200", "8000"]
    assert "no results for 'shed'" in out.err
    east, north = np.meshgrid(np.arange(5, 300, 10), np.arange(5, 100, 10))
    same = field.total({"east": EAST + east.ravel(), "north": NORTH + north.ravel()})
    owners = run("predict zinc.kriga --cell 10 --mask mask.geojson --total-by owner")
    assert owners.texts("owner") == ["7", "8"]
    assert_allclose([owners["mean"][0], owners["sd_f"][0]], [same.mean[0], same.sd_f[0]])
    wrong = run("predict zinc.kriga --cell 10 --mask mask.geojson --total-by plot", status=2)
    assert "'Name', 'owner'" in wrong.err


@needs_gdal
def test_other_inputs_are_fixed_by_a_grid_and_each_target_has_its_bands(run, field):
    run(f"fit soil.csv --y zinc,lead {GIVEN} -o both.kriga")
    assert "also needs 'depth'" in run("predict both.kriga --cell 50 -o a.tif", status=2).err
    assert "one map" in run("predict both.kriga --cell 50 --grid depth=0,1 -o a.tif", status=2).err
    assert "--crs" in run("predict both.kriga --cell 50 --grid depth=0.1 -o a.tif").err
    names = [band["description"] for band in info("a.tif")["bands"]]
    table = run("predict both.kriga --cell 50 --grid depth=0,0.1")
    assert table.header == ["east", "north", "depth", *names]
    points = np.c_[table["east"], table["north"]][1::2]
    read = values_at("a.tif", points)[:, names.index("lead_mean")]
    assert_allclose(read, table["lead_mean"][1::2], rtol=1e-6)


@needs_gdal
@pytest.mark.parametrize("west", [5, 179])
def test_classes_in_degrees(run, write, west):
    u, v = np.random.default_rng(1).uniform(0, 2, (2, 80))
    soil = np.array(["clay", "peat & <sand>", "silt"])[(1.5 * u).astype(int)]
    write("soil.csv", lat=50 + v, lon=(west + u + 180) % 360 - 180, soil=soil)
    run("fit soil.csv --y soil --lat-lon lat,lon --kernel rbf(length=50) --no-learn -o soil.kriga")
    run("predict soil.kriga --cell 0.1 -o soil.tiff")
    read = info("soil.tiff")
    assert read["coordinateSystem"]["wkt"].endswith('ID["EPSG",4326]]')
    assert_allclose(read["geoTransform"], [west, 0.1, 0, 52, 0, -0.1])
    names = [band["description"] for band in read["bands"]]
    assert names == ["label", "p_clay", "p_peat & <sand>", "p_silt", "outside"]
    assert read["bands"][0]["metadata"][""]["CLASS_2"] == "silt"
    assert list(values_at("soil.tiff", [(west + 0.2, 51), (west + 1.8, 51)])[:, 0]) == [0, 2]
    assert "40 degrees" in run("predict soil.kriga --cell 40", status=2).err
    assert "not converted" in run("predict soil.kriga --cell .1 --crs EPSG:28992", status=2).err
    save(polygon(square(0, 0, 100, 100)))
    assert "in degrees" in run("predict soil.kriga --cell .1 --mask mask.geojson", status=1).err


@needs_gdal
def test_a_mask_lends_its_system(run, field):
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::28992"}}
    save(collection(feature(polygon(square(80, 40, 200, 400))), crs=crs))
    run("predict zinc.kriga --cell 40 --mask mask.geojson -o zinc.tif")
    read = info("zinc.tif")
    assert (read["size"], read["geoTransform"][::3]) == ([3, 9], [EAST + 80, NORTH + 400])
    assert read["coordinateSystem"]["wkt"].endswith('ID["EPSG",28992]]')
    other = run("predict zinc.kriga --cell 40 --mask mask.geojson --crs 32631 -o b.tif", status=1)
    assert "is in EPSG:28992" in other.err


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (polygon([[5.7, 50.9], [5.8, 50.9], [5.8, 51]]), "looks to be in degrees"),
        (polygon([point[::-1] for point in square(0, 0, 500, 500)]), "east first"),
        (polygon(square(900, 700, 1000, 800)), "within reach of a site"),
        ({"type": "LineString", "coordinates": square(0, 0, 9, 9)}, "no Polygon"),
        ({"type": "Polygon", "coordinates": square(0, 0, 9, 9)}, "list of rings"),
        (polygon([[0, 0], [1, 1]]), "fewer than three"),
        ([1, 2], "no Polygon"),
    ],
)
def test_a_bad_mask_is_refused(run, field, mask, message):
    save(mask)
    assert message in run("predict zinc.kriga --cell 40 --mask mask.geojson", status=1).err


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--cell 0.1", 1, "past the limit of 20000000"),
        ("--cell 1e-300", 1, "the limit"),
        ("--cell 0", 2, "above 0"),
        ("--cell 40 --mask soil.csv", 1, "not valid JSON"),
        ("--cell 40 --mask none.geojson", 1, "cannot read"),
        ("--cell 40 --crs RD", 2, "such as EPSG:28992"),
        ("--cell 40 --crs EPSG:4326", 2, "is in degrees"),
        ("--cell 40 --crs EPSG:4258", 2, "is in degrees"),
        ("--cell 40 --grid east=1", 2, "own axes"),
        ("--cell 40 --average", 2, "a GeoTIFF comes of"),
        ("--cell 40 soil.csv --reach 9", 2, "each row's cell"),
        ("soil.csv", 2, "predict --cell"),
        ("soil.csv --crs EPSG:28992", 2, "go with --cell"),
    ],
)
def test_bad_usage_writes_nothing(run, field, words, status, message):
    assert message in run("predict zinc.kriga -o zinc.tif " + words, status=status).err
    assert not Path("zinc.tif").exists()


def test_a_projection_among_the_geographic_codes_is_taken(run, field):
    run("predict zinc.kriga --cell 40 --crs EPSG:4647 -o zinc.tif")
    assert Path("zinc.tif").exists()


def test_a_model_with_no_place_has_no_map(run, wave):
    assert "--coords" in run("predict wave.kriga --cell 1", status=2).err
