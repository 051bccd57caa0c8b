"""The chart, its tiles and its exclusion zones."""

import sqlite3
from contextlib import closing

import cv2
import numpy as np
import pytest
from console.officer import ask, drawn, eventually, words_on_chart
from playwright.sync_api import expect
from scripted import Scene, Thing, place

from yolo_bev_ros.console.charts import Chart
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Level, ShipFix, Vessel, VesselDetails, Zone

LAND_BGR = (120, 200, 230)
LAND = cv2.imencode(".png", np.full((256, 256, 3), LAND_BGR, np.uint8))[1].tobytes()


def write_chart(path, tiles):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE metadata (name, value)")
        database.execute("CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)")
        database.execute("INSERT INTO metadata VALUES ('attribution', '<a href=\"x\">&copy; Harbour office</a>')")
        database.executemany("INSERT INTO tiles VALUES (?, ?, ?, ?)", tiles)
    return path


def test_the_chart_shows_ship_drone_person_and_searched_water_where_they_are_and_vessels_by_name(scene, page):
    scene.velocity_mps = (0.0, 8.0)
    scene.things = [Thing(15, 5)]
    for mmsi, east_m in ((211000001, -60), (211000002, -30)):
        scene.watch.feed(Vessel(scene.time_s, mmsi, *place(east_m, 40)))
    scene.watch.feed(VesselDetails(scene.time_s, 211000001, "NORDLYS <2>"))
    scene.fly(10)  # the drone ends north of the person, and both east of the ship

    def in_place():
        ship, drone, person, searched = (drawn(page, what) for what in ("ship", "drone", "person", "searched"))
        if not (ship and drone and person and searched and searched["count"] > 3 * drone["count"] / 2):
            return False
        return ship["x"] < drone["x"] < person["x"] and drone["y"] < searched["y"] < person["y"]

    eventually(in_place)
    eventually(lambda: {"NORDLYS <2>", "MMSI 211000002"} <= set(words_on_chart(page)))


def test_ship_and_drone_on_either_side_of_the_antimeridian_are_neighbours(serve, visit, monkeypatch):
    monkeypatch.setattr("scripted.place.__defaults__", ((-17.0, -179.9995),))
    scene = Scene(things=[Thing(0, 5)])
    scene.fly(2)
    scene.watch.feed(ShipFix(scene.time_s, -17.0, 179.999))
    scene.fly(1.1)
    page = visit(serve(scene.watch).url)
    expect(page.locator("#position")).to_have_text("16°59.997'S 179°59.970'W")
    expect(page.locator("#range")).to_have_text("160 m")
    ship, person = eventually(lambda: drawn(page, "ship")), eventually(lambda: drawn(page, "person"))
    assert 100 < person["x"] - ship["x"] < 500
    assert drawn(page, "drone")["count"] > 500  # the footprint is metres wide, not a speck on the whole world


def test_a_zone_drawn_by_keyboard_suppresses_and_one_drawn_by_taps_is_removed(scene, page):
    scene.ship_m = None
    scene.wait(12)
    scene.fly(0.5)
    expect(page.locator("#ship-fix")).to_have_text("No position")
    page.locator("#fit-all").press("Enter")  # the drone is now at the cross
    page.locator("#show-zones").press("Enter")
    for arrows in (("Up", "Up"), ("Down", "Down", "Down", "Down", "Left", "Left"), ("Right",) * 4):
        for arrow in arrows:
            page.keyboard.press(f"Arrow{arrow}")
        page.keyboard.press("Enter")
    page.get_by_label("Name of the zone").fill("<b>Beach</b>")
    page.keyboard.press("Enter")
    expect(page.locator("#zones")).to_be_hidden()
    eventually(lambda: "No alarms: <b>Beach</b>" in words_on_chart(page))
    page.locator("#show-zones").click()
    expect(page.locator("#zone-list span")).to_have_text("<b>Beach</b>")
    scene.things = [Thing(0, 0)]
    scene.fly(2)
    expect(page.locator("#suppressed")).to_contain_text("<b>Beach</b>")
    assert not scene.alerts

    for x, y in ((20, 40), (80, 40), (50, 90)):
        page.locator("#chart").click(position={"x": x, "y": y})
    page.locator("#zone-save").click()
    expect(page.locator("#zones")).to_be_hidden()
    page.get_by_role("button", name="Zones (2)").click()
    page.get_by_role("button", name="Remove").first.click()
    expect(page.locator("#zone-list span")).to_contain_text(["Zone 1"])
    scene.fly(1)
    expect(page.locator("#alarm-title")).to_have_text("MAN OVERBOARD")


def test_the_zone_editor_gives_way_to_escape_and_to_an_alarm_and_says_why_a_zone_is_no_good(scene, page):
    scene.watch.set_zones([Zone("Ladder", (place(0, 0), place(2, 0), place(0, 2)))])
    eventually(lambda: "Too small, still alarms: Ladder" in words_on_chart(page))
    page.locator("#show-zones").click()
    expect(page.locator("#zone-list")).to_contain_text("Ladder (useless")
    page.keyboard.press("Escape")
    expect(page.locator("#zones")).to_be_hidden()

    page.locator("#show-zones").click()
    for _ in range(3):
        page.keyboard.press("Enter")
    page.locator("#zone-save").click()
    expect(page.locator("#refusal")).to_contain_text("has no area")
    scene.watch.raise_by_hand(place=place(5000, 0))
    expect(page.locator("#zones")).to_be_hidden()
    eventually(lambda: drawn(page, "person") and drawn(page, "plan"))
    page.locator("#show-zones").click()
    expect(page.locator("#zone-save")).to_be_enabled()  # the corners were kept
    expect(page.locator("#plan-gpx")).to_be_visible()


def test_a_ship_with_no_compass_has_a_course_and_a_track(scene, page):
    scene.ship_velocity_mps = (0.0, 5.0)
    scene.wait(60)
    page.reload()
    expect(page.locator("#ship-fix")).to_contain_text("course 000°T at 9.7 kn")
    track = eventually(lambda: drawn(page, "track"))
    assert track["y"] > drawn(page, "ship")["y"] + 20


def test_an_mbtiles_chart_lies_under_the_search(scene, serve, visit, tmp_path):
    # 54 N, 7 E is in column 531 and row 328 from the north at zoom 10; MBTiles counts rows from the south.
    tiles = [(10, 531, 695, LAND), (17, 5, 5, LAND)]  # a far harbour has more detail
    console = serve(scene.watch, chart_file=write_chart(tmp_path / "north sea #1.mbtiles", tiles))
    assert ask(console, "/tiles/10/531/328").data == LAND
    assert ask(console, "/tiles/10/531/695").status == 204
    page = visit(console.url)
    expect(page.locator("#chart-credit")).to_have_text("© Harbour office")

    def land_share():
        picture = cv2.imdecode(np.frombuffer(page.locator("#chart-frame").screenshot(), np.uint8), cv2.IMREAD_COLOR)
        return (picture == LAND_BGR).all(axis=2).mean()

    eventually(lambda: land_share() > 0.8)
    expect(page.locator("#chart-missing")).to_be_hidden()
    assert "does not cover" not in page.locator("#checks").inner_text()


def test_an_enlarged_tile_is_the_right_part_of_the_coarse_one(tmp_path):
    coarse = np.zeros((256, 256, 3), np.uint8)
    coarse[60:132, 188:] = 255
    tiles = [(3, 2, 6, cv2.imencode(".png", coarse)[1].tobytes())]
    with closing(Chart(write_chart(tmp_path / "chart.mbtiles", tiles))) as chart:
        parts = {
            (column, row): cv2.imdecode(np.frombuffer(chart.tile(5, 8 + column, 4 + row)[0], np.uint8), 0).mean()
            for column, row in np.ndindex(4, 4)
        }
    assert parts.pop((3, 1)) == 255
    assert max(parts.values()) < 20


def test_a_chart_of_another_sea_is_said_to_be(scene, serve, visit, tmp_path):
    page = visit(serve(scene.watch, chart_file=write_chart(tmp_path / "far.mbtiles", [(10, 5, 5, LAND)])).url)
    expect(page.locator("#status-detail")).to_contain_text("the chart file does not cover this position")
    expect(page.locator("#chart-missing")).to_be_visible()


def test_a_chart_that_cannot_be_shown_is_named_and_the_console_runs_without_it(scene, serve, tmp_path):
    with pytest.raises(InputError, match="vector charts"):
        Chart(write_chart(tmp_path / "vector.mbtiles", [(0, 0, 0, b"\x1f\x8b\x08")]))
    (tmp_path / "notes.txt").write_text("not a database " * 20)
    with pytest.raises(InputError, match=r"notes\.txt is no MBTiles chart"):
        Chart(tmp_path / "notes.txt")

    assert ask(serve(scene.watch, chart_file=tmp_path / "missing.mbtiles")).status == 200
    assert scene.check("console").level is Level.WARN
    assert "missing.mbtiles" in scene.check("console").message
    assert not (tmp_path / "missing.mbtiles").exists()
