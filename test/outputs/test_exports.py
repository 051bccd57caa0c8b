import csv
import io
import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from yolo_bev_ros.outputs import exports
from yolo_bev_ros.outputs.exports import Track, TrackPoint
from yolo_bev_ros.records import Alert, AlertEvent, AlertState, EventKind, LatLon, Origin, Position, SearchPlan

NOON = 1_780_315_200.0
ALERT = Alert(
    "0badcafe", Origin.LIVE, AlertState.ACTIVE, NOON, NOON + 5, NOON + 6, Position(-33.5, 151.25, 100, 25), 0.9
)
UNPLACED = replace(ALERT, id="00000001", position=None)
PLAN = SearchPlan(ALERT.id, "sector", (LatLon(-33.5, 151.25), LatLon(-33.499, 151.25)), 80.0, 45.0)
GPX = {"": "http://www.topografix.com/GPX/1/1"}


def track(origin=Origin.LIVE, kind="person", longitudes=(151.25, 151.26)):
    return Track("7", kind, origin, points=[TrackPoint(NOON + n, 10.0 + n, lon) for n, lon in enumerate(longitudes)])


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_every_format_gives_the_position_time_and_ellipse():
    (feature,) = json.loads(exports.alerts_geojson([ALERT]))["features"]
    assert feature["geometry"] == {"type": "Point", "coordinates": [151.25, -33.5]}
    assert feature["properties"]["first_seen"] == "2026-06-01T12:00:00.000Z"
    (row,) = rows(exports.alerts_csv([ALERT]))
    wanted = ("latitude", "longitude", "semi_major_95_m", "major_axis_bearing_deg")
    assert [row[name] for name in wanted] == ["-33.5", "151.25", "24.5", "90.0"]
    document = ElementTree.fromstring(exports.alerts_gpx([ALERT], [track()]))
    assert document.find("wpt", GPX).attrib == {"lat": "-33.5", "lon": "151.25"}
    assert [point.get("lon") for point in document.findall("trk/trkseg/trkpt", GPX)] == ["151.25", "151.26"]


@pytest.mark.parametrize("origin", Origin)
def test_all_but_live_alerts_are_marked_as_tests(origin):
    alerts, tracks = [replace(ALERT, origin=origin)], [track(origin)]
    texts = [
        *(write(alerts) for write in (exports.alerts_geojson, exports.alerts_gpx, exports.alerts_csv)),
        *(write([], tracks) for write in (exports.alerts_geojson, exports.alerts_gpx)),
        exports.alerts_gpx([replace(UNPLACED, origin=origin)]),
        exports.tracks_csv(tracks),
        *(write(PLAN, origin) for write in (exports.plan_gpx, exports.plan_qgc)),
    ]
    assert {"TEST" in text for text in texts} == {origin is not Origin.LIVE}


def test_an_alert_with_no_position_is_in_every_file_but_on_no_chart():
    assert json.loads(exports.alerts_geojson([UNPLACED]))["features"][0]["geometry"] is None
    assert [(row["id"], row["latitude"]) for row in rows(exports.alerts_csv([UNPLACED]))] == [(UNPLACED.id, "")]
    document = ElementTree.fromstring(exports.alerts_gpx([UNPLACED]))
    assert document.find("wpt", GPX) is None and UNPLACED.id in document.findtext("metadata/desc", "", GPX)


def test_a_track_over_the_antimeridian_is_cut_there():
    (feature,) = json.loads(exports.alerts_geojson([], [track(longitudes=(179.9, 180.1))]))["features"]
    west, east = feature["geometry"]["coordinates"]
    assert [*west[1], *east[0], *east[1]] == pytest.approx([180, 10.5, -180, 10.5, -179.9, 11])


def test_a_class_name_stays_text():
    named = [track(kind='=HYPERLINK("x"), <b>')]
    assert rows(exports.tracks_csv(named))[0]["kind"] == '\'=HYPERLINK("x"), <b>'
    assert "<b>" in ElementTree.fromstring(exports.alerts_gpx([], named)).findtext("trk/name", "", GPX)


def test_an_alerts_track_leaves_out_the_time_before_it_had_a_position():
    earlier = [replace(UNPLACED, updated_s=NOON), replace(ALERT, updated_s=NOON + 1), ALERT]
    points = exports.alert_track(ALERT, [AlertEvent(EventKind.UPDATED, NOON, each) for each in earlier]).points
    assert [point.time_s for point in points] == [NOON + 1, NOON + 6]


def test_a_plan_keeps_its_waypoints_in_order():
    items = json.loads(exports.plan_qgc(PLAN))["mission"]["items"][2:]
    assert [item["params"][4:] for item in items] == [[-33.5, 151.25, 45], [-33.499, 151.25, 45]]
    assert {(item["command"], item["frame"]) for item in items} == {(16, 3)}
    route = ElementTree.fromstring(exports.plan_gpx(PLAN)).findall("rte/rtept", GPX)
    assert [point.get("lat") for point in route] == ["-33.5", "-33.499"]


def test_a_mission_takes_off_from_the_deck_sets_its_speed_and_flies_at_heights_above_the_deck():
    plan = replace(PLAN, speed_mps=11.0, start=LatLon(-33.6, 151.2), deck_height_m=12.0)
    mission = json.loads(exports.plan_qgc(plan))["mission"]
    take_off, speed, *waypoints = mission["items"]
    assert mission["plannedHomePosition"] == [-33.6, 151.2, 12]
    assert (take_off["command"], take_off["frame"], take_off["params"][4:]) == (22, 3, [-33.6, 151.2, 33])
    assert (speed["command"], speed["frame"], speed["params"][:3]) == (178, 2, [1, 11, -1])
    assert {(item["command"], item["frame"], item["params"][6]) for item in waypoints} == {(16, 3, 33)}
