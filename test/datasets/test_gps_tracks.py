from datetime import datetime, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yolo_bev_ros.datasets.gps_tracks import read_tracks
from yolo_bev_ros.errors import InputError

NOON_S = datetime(2026, 6, 1, 12, tzinfo=timezone.utc).timestamp()
HALFWAY = (49.20005, -6.40005)
ROWS = "{},49.2,-6.4\n{},49.2001,-6.4001\n"
PLAIN = "time,latitude,longitude\n" + ROWS
ISO = ("2026-06-01T12:00:00Z", "2026-06-01T12:00:10Z")


def tracks_of(tmp_path, text, name="dummy.csv", **options):
    (path := tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_tracks(path, NOON_S, **options)


def gpx(*tracks, waypoints=""):
    def point(second, latitude, longitude):
        return f'<trkpt lat="{latitude}" lon="{longitude}"><time>2026-06-01T12:00:{second:02}Z</time></trkpt>'

    body = "".join(f"<trk><trkseg>{''.join(point(*each) for each in track)}</trkseg></trk>" for track in tracks)
    return f'<?xml version="1.0"?><gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">{waypoints}{body}</gpx>'


@pytest.mark.parametrize(
    "times",
    [
        ISO,
        ("2026-06-01 14:00:00+02:00", "2026-06-01 14:00:10.000+0200"),
        ("2026-06-01 14:00:00 UTC+2", "2026-06-01 14:00:10 GMT+02:00"),
        ("01/06/2026 12:00:00", "01/06/2026 12:00:10"),
        ("6/1/2026 12:00:00 PM", "6/1/2026 12:00:10 PM"),
        ("01.06.26 12:00:00", "01.06.26 12:00:10"),
        ("12:00:00", "12:00:10"),
        (NOON_S, NOON_S + 10),
        (int(NOON_S * 1e3), int((NOON_S + 10) * 1e3)),
        (int(NOON_S) * 10**9, int(NOON_S + 10) * 10**9),
        (46174.5, 46174.5 + 10 / 86_400),
    ],
)
def test_every_spelling_of_time_gives_the_same_track(tmp_path, times):
    (track,) = tracks_of(tmp_path, PLAIN.format(*times))
    assert track.place_at(NOON_S + 5) == pytest.approx(HALFWAY, abs=1e-8)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffTrial 3: time, latitude and longitude\r\n\r\nTime;Lat (°);Long (°)\r\n"
        "UTC;deg;deg\r\n{};49,2;-6,4\r\n;;\r\n{};49,2001;-6,4001\r\n",
        "lon\tlat\ttimestamp\n-6.4\t49.2\t{}\n-6.4001\t49.2001\t{}\n",
        "time,lat,lon\n{},4.92E+01,-6.4E+00\n{},4.92001e+01,-6.4001\n",
        "time lat lon\n{}  49.2 -6.4\n{} 49.2001  -6.4001\n",
        "id,gpsTime,GPSLatitude,GPSLongitude,lat_error\n1,{},49.2,-6.4,3\n2,,,,\n3,{},49.2001,-6.4001,3\n",
        "time,lat,lon\n{},49°12'00.00\"N,6°24'00.00\"W\n{},N 49 12.006,W 006 24.006\n",
        "time,LATITUDE,N/S,LONGITUDE,E/W\n{},49.2,N,6.4,W\n{},49.2001,N,6.4001,W\n",
        "time,lat,lon\n{1},49.2001,-6.4001\n2026-06-01T12:00:04Z,0,0\ntime,lat,lon\n{0},49.2,-6.4\n",
        "INDEX,DATE,TIME,LATITUDE N/S,LONGITUDE E/W\n1\0\0,260601,120000,49.2N,6.4W\n"
        "2\0\0,260601,120010,49.2001N,6.4001W\n",
        "LOCAL DATE,LOCAL TIME,UTC DATE,UTC TIME,LAT,LON\n2026/06/01,14:00:00,2026/06/01,12:00:00,49.2,-6.4\n"
        "2026/06/01,14:00:10,2026/06/01,12:00:10,49.2001,-6.4001\n",
    ],
)
def test_loggers_and_spreadsheets_give_the_same_track(tmp_path, text):
    (track,) = tracks_of(tmp_path, text.format(*ISO))
    assert track.place_at(NOON_S + 5) == pytest.approx(HALFWAY, abs=1e-8)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "no header"),
        ("time,lat,lon\n", "no position"),
        (PLAIN.format(ISO[0], "soon"), "line 3: 'soon' is not a time"),
        (PLAIN.format(ISO[0], "1 June 2026 14:00:00 UTC+25"), "line 3.* is not a time"),
        (PLAIN.format(ISO[0], "2026-06-01T12:" + "9" * 40), "line 3.* is not a time"),
        (f"time,lat,lon\n{ISO[0]},4912.0000,-624.0000\n", "line 2.*not a latitude"),
        (f"time,lat,lon\n{ISO[0]},49.2W,6.4N\n", "not a latitude"),
        (f"time,lat,lon\n{ISO[0]},49.2,6.4-\n", "not a longitude"),
        (f"time,lat,lon\n{ISO[0]},49,2,-6,4\n", "more cells"),
        (PLAIN.format("2026-06-01 14:00:00", "2026-06-01 14:00:10"), r"--utc-offset HOURS \(2 would"),
        (PLAIN.format("2026-06-01 11:00:00", "2026-06-01 15:00:00"), "anything from -1 to 3"),
        (PLAIN.format(*["01/06/2026 12:00"] * 2), "dropped the seconds"),
        ("time,lat,lon\n" + "".join(f"{NOON_S + n},49.2{n % 2},-6.4\n" for n in range(9)), "too fast"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"dummy\.csv: .*{cause}"):
        tracks_of(tmp_path, text)


def test_local_times_take_an_offset(tmp_path):
    (track,) = tracks_of(tmp_path, PLAIN.format("2026-06-01 14:00:00", "2026-06-01 14:00:10"), utc_offset_h=2)
    assert track.place_at(NOON_S + 5) == pytest.approx(HALFWAY, abs=1e-8)


def test_nothing_is_known_outside_a_track_or_in_a_long_gap(tmp_path):
    (track,) = tracks_of(tmp_path, PLAIN.format(NOON_S, NOON_S + 600))
    known = [track.place_at(NOON_S + later_s) is not None for later_s in (-5, 0, 300, 600, 605)]
    assert known == [False, True, False, True, False]


def test_a_track_crosses_the_antimeridian(tmp_path):
    (track,) = tracks_of(tmp_path, gpx([(0, -17, 179.99995), (10, -17, -179.99985)]), "dummy.gpx")
    assert track.place_at(NOON_S + 5) == pytest.approx((-17, -179.99995), abs=1e-8)


def test_tracks_at_the_same_time_are_dummies_and_tracks_in_turn_are_one(tmp_path):
    early, late = [(0, 49.2, -6.4), (10, 49.2, -6.4)], [(20, 49.2, -6.4), (30, 49.2, -6.4)]
    assert len(tracks_of(tmp_path, gpx(early, late), "d.gpx")) == 1
    assert len(tracks_of(tmp_path, gpx(early, early), "d.GPX")) == 2
    rows = "".join(
        f"{name},{NOON_S + n},{latitude},-6.4\n" for n in range(3) for name, latitude in (("a", 49), ("b", 50))
    )
    assert [track.place_at(NOON_S)[0] for track in tracks_of(tmp_path, "name,time,lat,lon\n" + rows)] == [49, 50]


def test_a_lone_waypoint_is_a_moored_dummy(tmp_path):
    (track,) = tracks_of(tmp_path, gpx(waypoints='<wpt lat="49.2" lon="-6.4"/>'), "buoy.gpx")
    assert track.place_at(NOON_S + 9999) == (49.2, -6.4)
    for place in ('lat="0" lon="0"', 'lat="nan" lon="-6.4"', 'lat="149.2" lon="-6.4"'):
        with pytest.raises(InputError, match="a waypoint"):
            tracks_of(tmp_path, gpx(waypoints=f"<wpt {place}/>"), "buoy.gpx")


@given(
    cells=st.lists(st.text('0123456789.,:-+eETZNW/ "', max_size=22), min_size=3, max_size=3),
    suffix=st.sampled_from(["csv", "gpx"]),
)
def test_any_text_gives_a_track_or_a_message(tmp_path_factory, cells, suffix):
    try:
        (track,) = tracks_of(tmp_path_factory.mktemp("any"), "time;lat;lon\n" + ";".join(cells), f"any.{suffix}")
    except InputError as error:
        assert f"any.{suffix}" in str(error)
    else:
        assert abs(track.places_deg[0, 0]) <= 90
