import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from video.making import klv_packet

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video.klv import KlvReader
from yolo_bev_ros.sources.video.telemetry import read_samples

FIELDS = {
    "sensor_lat": "latitude_deg",
    "sensor_lon": "longitude_deg",
    "sensor_alt_msl_m": "altitude_m",
    "platform_heading_deg": "heading_deg",
    "hfov_deg": "horizontal_fov_deg",
}


@pytest.fixture
def samples(shared):
    return lambda name, **settings: list(
        read_samples(shared / "data/formats/klv" / name, VideoSettings(**settings), print)
    )


@pytest.fixture
def labels(shared):
    return json.loads((shared / "data/formats/klv/expected.json").read_text())["files"]


def assert_matches(sample, expected):
    assert sample.date_s == expected["timestamp_us"] / 1e6
    for key in expected.keys() & FIELDS.keys():
        assert getattr(sample, FIELDS[key]) == pytest.approx(expected[key], abs=1e-7), key


@pytest.mark.parametrize("name", ["DynamicOnlyMISMMSPacketData.bin", "Cheyenne.bin", "realflight.bin"])
def test_real_packets(samples, labels, name):
    found = samples(name)
    assert len(found) == labels[name]["packets"]
    assert_matches(found[0], labels[name]["first"])
    assert_matches(found[-1], labels[name].get("last", labels[name]["first"]))


@pytest.mark.parametrize("name", ["h264_klv.ts", "mpeg2_klv.ts", "h265_tricky_klv.ts"])
def test_real_transport_streams(samples, labels, name):
    found, expected = samples(name), labels[name]["streams"][1]
    assert len(found) == expected["st0601_packets"]
    assert_matches(found[0], expected["first"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("DynamicConstantMISMMSPacketData.bin", "checksum"),
        ("aphill_klv_10s.ts", "EG 0104"),
        ("h264_no_klv.ts", "no KLV"),
    ],
)
def test_files_with_nothing_usable_say_why(samples, name, cause):
    with pytest.raises(InputError, match=cause):
        samples(name)


def test_a_wrong_checksum_can_be_accepted(samples, labels):
    name = "DynamicConstantMISMMSPacketData.bin"
    assert_matches(samples(name, klv_checksums=False)[0], labels[name]["first"])


def test_a_real_flight_looks_at_its_own_frame_centre(samples, labels):
    found = samples("Cheyenne.bin")
    for sample, label in ((found[0], labels["Cheyenne.bin"]["first"]), (found[-1], labels["Cheyenne.bin"]["last"])):
        ends = (label[key] for key in ("sensor_lon", "sensor_lat", "frame_center_lon", "frame_center_lat"))
        bearing_deg, _, range_m = Geod(ellps="WGS84").inv(*ends)
        pitch_deg = math.degrees(math.atan2(label["frame_center_elev_m"] - label["sensor_alt_msl_m"], range_m))
        assert (sample.yaw_deg, sample.pitch_deg) == pytest.approx((bearing_deg % 360, pitch_deg), abs=0.3)


def test_an_elevation_in_error_gives_no_attitude(samples):
    assert all(sample.pitch_deg is None for sample in samples("realflight.bin"))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"heading": 350, "azimuth": 30, "elevation": -45}, (20, -45, 0)),
        ({"heading": 0, "roll": 10, "azimuth": 90, "elevation": -45}, (90, -55, 0)),
        ({"heading": 90, "pitch": None, "full_pitch": -30, "azimuth": 0, "elevation": -20}, (90, -50, 0)),
        ({"heading": 90, "pitch": None, "azimuth": 0, "elevation": -20}, (None, None, None)),
        ({"heading": 40, "azimuth": 0, "elevation": -90}, (40, -90, 0)),
        ({"azimuth": 10, "elevation": -60, "sensor_roll": 5}, (None, -60, 5)),
    ],
)
def test_the_sensor_turns_with_the_platform(values, expected):
    (sample,) = KlvReader().feed(klv_packet(**values))
    assert (sample.yaw_deg, sample.pitch_deg, sample.roll_deg) == pytest.approx(expected, abs=0.01)


def test_an_unchanged_value_is_held_for_thirty_seconds_and_an_error_ends_it():
    packets = [
        klv_packet(100, latitude=50, longitude=4),
        klv_packet(110, latitude=51),
        klv_packet(111, fov=60),
        klv_packet(140, latitude=52),
        klv_packet(141, latitude=52, longitude=None),
    ]
    fixes = [sample.fix() for sample in KlvReader().feed(b"".join(packets))]
    assert [fix and (round(fix.latitude_deg), round(fix.longitude_deg)) for fix in fixes] == [
        (50, 4),
        (51, 4),
        *[None] * 3,
    ]


@given(st.integers(1, 60), st.integers(0, 42), st.integers(1, 255), st.binary(max_size=20))
def test_a_damaged_packet_costs_only_itself_however_the_bytes_are_cut(step, at, flip, noise):
    packets = [bytearray(klv_packet(100 + n, latitude=n + 1, longitude=4)) for n in range(3)]
    packets[1][at % len(packets[1])] ^= flip
    data, reader = noise + b"".join(packets), KlvReader()
    found = [sample for start in range(0, len(data), step) for sample in reader.feed(data[start : start + step])]
    assert [round(sample.latitude_deg) for sample in found] == [1, 3]


@pytest.mark.parametrize(
    ("digits", "height_m"), [("2f921e", 23456.23), ("01f400", 100), ("01f4", 100), ("d00000", None), ("", None)]
)
def test_the_extended_ellipsoid_height(digits, height_m):
    """The first is the standard's own example, as jMISB quotes it."""
    item = bytes((104, len(digits) // 2)) + bytes.fromhex(digits)
    (sample,) = KlvReader().feed(klv_packet(items=item, latitude=50, longitude=-4))
    assert sample.altitude_m == pytest.approx(height_m, abs=0.01)
    assert sample.datum == ("ellipsoid" if height_m else "unknown")
