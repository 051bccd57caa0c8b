import json
from datetime import datetime, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video.subtitles import read_subtitles
from yolo_bev_ros.sources.video.telemetry import read_samples

FIELDS = {
    "lat": "latitude_deg",
    "lon": "longitude_deg",
    "rel_alt_m": "relative_altitude_m",
    "abs_alt_m": "altitude_m",
    "altitude_field_m": "altitude_m",
    "focal_len_mm": "focal_length_mm",
    "gimbal_pitch_deg": "pitch_deg",
    "gimbal_roll_deg": "roll_deg",
    "gimbal_yaw_deg": "yaw_deg",
}
BRACKETS = "[focal_len: 24.00] [latitude: 53.365080] [longitude: -6.460739] [rel_alt: 45.400 abs_alt: 124.744]"
MAVIC_PRO = "HOME(9.0251,-20.2532) 2017.08.05 14:11:51\nGPS(9.0251,-20.2533,16) BAROMETER:41.9\nISO:100"
PHANTOM = "F/5.6, RTK (8.5517, -34.2379, 15), H 85.80m, H.S 0.00m/s, G.PRY (-24.4°, 0.0°, 110.4°)"


def subtitles(*texts):
    return "".join(f"{n + 1}\n00:00:{n:02d},000 --> 00:00:{n + 1:02d},000\n{text}\n\n" for n, text in enumerate(texts))


def read(folder, text, aspect=16 / 9, **settings):
    (folder / "a.srt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_subtitles(folder / "a.srt", VideoSettings(**settings), aspect)


def test_every_real_file_gives_its_values_or_says_why_not(shared):
    folder = shared / "data/formats/dji_srt"
    for name, labels in json.loads((folder / "expected.json").read_text())["files"].items():
        if (expected := labels["first_fix"]) is None:
            with pytest.raises(InputError, match=r"no position: .*(empty|no subtitle entry|no GPS position)"):
                list(read_samples(folder / name, VideoSettings(), print))
            continue
        entry, sample = next((n, s) for n, s in enumerate(read_subtitles(folder / name, VideoSettings()), 1) if s.fix())
        found = {"entry": entry} | {key: getattr(sample, FIELDS[key]) for key in expected.keys() & FIELDS.keys()}
        assert found == expected, name
        assert sample.datum == "unknown", name


@pytest.mark.parametrize(
    ("text", "latitude", "longitude"),
    [
        ("GPS(36.6146,-6.1120,0.0M) BAROMETER:0.3M", 36.6146, -6.112),
        ("GPS(-6.1120,36.6146,14) BAROMETER:0.3", 36.6146, -6.112),
        ("HOME(1.0000,2.0000) GPS(-6.1120,36.6146,14) Hb:12.5", 36.6146, -6.112),
        (PHANTOM, -34.2379, 8.5517),
        ("GPS(39.906217,116.391305,69.900) BAROMETER(91.2)", 39.906217, 116.391305),
        ("GPS(116.391305,39.906217,69.900)", 39.906217, 116.391305),
        ("GPS(116.3913,39.9062,0.0M)", 39.9062, 116.3913),
    ],
)
def test_order_inside_gps(tmp_path, text, latitude, longitude):
    (sample,) = read(tmp_path, subtitles(text))
    assert (sample.latitude_deg, sample.longitude_deg) == (latitude, longitude)


def test_an_unknown_order_is_not_guessed(tmp_path):
    text = subtitles("GPS(59.302335,18.203059,132.860)")
    with pytest.raises(InputError, match=r"GPS\(59.302335.*video.gps_order"):
        read(tmp_path, text)
    assert read(tmp_path, text, gps_order="lat_lon")[0].latitude_deg == 59.302335
    assert read(tmp_path, text, gps_order="lon_lat")[0].latitude_deg == 18.203059


@pytest.mark.parametrize("entry", [BRACKETS, MAVIC_PRO, PHANTOM])
def test_a_file_cut_anywhere_gives_no_wrong_number(tmp_path, entry):
    text = subtitles(entry).encode()
    (whole,) = read(tmp_path, text)
    assert whole.fix() and whole.relative_altitude_m
    for length in range(len(text)):
        for sample in read(tmp_path, text[:length]):
            assert all(getattr(sample, name) in (None, getattr(whole, name)) for name in FIELDS.values()), text[:length]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("cp1252"),
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        lambda text: text.replace("\n\n", "\n").replace(",000", ".000").encode(),
        lambda text: text.replace("\n", " \n\n").encode() + bytes(500),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(tmp_path, save):
    text = subtitles(PHANTOM, MAVIC_PRO, BRACKETS)
    assert read(tmp_path, save(text)) == read(tmp_path, text)


def test_utf_16_is_named_as_the_cause(tmp_path):
    with pytest.raises(InputError, match="save it as UTF-8"):
        read(tmp_path, subtitles(BRACKETS).encode("utf-16"))


def test_the_clock_is_local_until_its_zone_is_given(tmp_path):
    clock_s = datetime(2017, 8, 5, 14, 11, 51, tzinfo=timezone.utc).timestamp()
    (unknown,), (known,) = read(tmp_path, subtitles(MAVIC_PRO)), read(tmp_path, subtitles(MAVIC_PRO), utc_offset_h=10)
    assert (unknown.date_s, unknown.date_is_utc) == (clock_s, False)
    assert (known.date_s, known.date_is_utc) == (clock_s - 36_000, True)


@pytest.mark.parametrize(
    ("lenses", "aspect", "fov_deg"),
    [
        (["[focal_len : 240]"], 16 / 9, 71.6),
        (["[focal_len: 24.00] [dzoom_ratio: 10000, delta:0]"], 3 / 2, 73.7),
        (["[focal_len: 24.00]"], 9 / 16, 44.2),
        (["[focal_len: 24.00]"], 2, None),
        (["[focal_len: 24.00] [dzoom_ratio: 2.00]"], 16 / 9, None),
        (["[focal_len: 24.00] [dzoom_ratio: 1.00]", "[focal_len: 24.00] [dzoom_ratio: 2.00]"], 16 / 9, 39.7),
        (["[focal_len : 240] [dzoom_ratio: 10000,]", "[focal_len : 480] [dzoom_ratio: 20000,]"], 16 / 9, 39.7),
    ],
)
def test_field_of_view_only_where_it_can_be_trusted(tmp_path, lenses, aspect, fov_deg):
    assert read(tmp_path, subtitles(*lenses), aspect)[-1].horizontal_fov_deg == pytest.approx(fov_deg, abs=0.1)


def test_the_airframe_gives_a_heading_and_no_camera_attitude(tmp_path):
    (sample,) = read(tmp_path, subtitles(f"{BRACKETS} [Drone: Yaw:-146.0, Pitch:-0.6, Roll:1.3]"))
    assert (sample.heading_deg, sample.pitch_deg) == (214, None)


def test_four_decimals_widen_the_fix(tmp_path):
    coarse, fine = read(tmp_path, subtitles(MAVIC_PRO, BRACKETS))
    assert coarse.horizontal_sigma_m > 4 and fine.horizontal_sigma_m is None


@given(st.data())
def test_damage_never_crashes_it(tmp_path_factory, data):
    text = subtitles(PHANTOM, MAVIC_PRO, BRACKETS)
    at = data.draw(st.integers(0, len(text)))
    text = text[:at] + data.draw(st.text("0123456789.,-:()[]\n²e", max_size=30)) + text[at + 3 :]
    try:
        samples = read(tmp_path_factory.mktemp("damage"), text)
    except InputError:
        return
    assert any(sample.fix() for sample in samples)
