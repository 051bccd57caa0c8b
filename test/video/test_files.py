import csv
import io
import subprocess
import sys
from datetime import datetime, timezone
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from video.making import ORANGE, RATE, Writer, number_of, picture, write_video

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Attitude, FieldOfView, Fix, Frame, RelativeAltitude
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.telemetry_table import write_telemetry
from yolo_bev_ros.sources.video import open_video, read_still

NOON_S = datetime(2024, 6, 1, 12, tzinfo=timezone.utc).timestamp()
SUBTITLES = "".join(
    f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n2024-06-01 14:00:0{n}.000\n"
    f"[latitude: 50.00000{n}] [longitude: -4.000000] [rel_alt: 4{n}.000 abs_alt: 9.000]\n\n"
    for n in range(3)
)


def of_type(records, kind):
    return [record for record in records if isinstance(record, kind)]


def table(path):
    out, notes = io.StringIO(), []
    write_telemetry(path, Settings(), out, notes.append)
    return list(csv.DictReader(io.StringIO(out.getvalue()))), notes


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mp4", "libx265"), ("a: b.ts", "libx264"), ("a.mkv", "libx265"), ("a.h264", "libx264")],
)
def test_every_picture_comes_in_order_at_its_time_and_in_its_colours(tmp_path, name, codec):
    video = open_video(write_video(tmp_path / name, codec=codec))
    frames = list(video)
    assert [number_of(frame.image) for frame in frames] == list(range(30))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(30) / RATE, abs=1e-3)
    assert frames[0].image[150, 150] == pytest.approx(ORANGE, abs=6)
    assert video.frame_count == (None if name == "a.h264" else 30)
    assert video.notes == []


def test_klv_dates_the_video_and_arrives_with_its_picture(tmp_path):
    records = list(open_video(write_video(tmp_path / "a.ts", klv=True, live=True)))
    frames, fixes = of_type(records, Frame), of_type(records, Fix)
    assert frames[0].time_s == pytest.approx(1.7e9, abs=1 / RATE)
    assert len(fixes) == 30
    for number, (frame, fix) in enumerate(zip(frames, fixes, strict=True)):
        assert fix.latitude_deg == pytest.approx(50 + number / 1e4, abs=1e-7)
        assert fix.time_s == pytest.approx(frame.time_s, abs=2.1 / RATE)


def test_subtitles_bracket_each_picture_and_the_file_gives_their_zone(tmp_path):
    path = write_video(tmp_path / "DJI_1.MP4", 50, form="mp4", metadata={"creation_time": "2024-06-01T12:00:01Z"})
    (tmp_path / "dji_1.srt").write_text(SUBTITLES)
    video, latest_fix_s = open_video(path), 0
    records = list(video)
    assert [(r.time_s - NOON_S, r.height_m) for r in of_type(records, RelativeAltitude)] == [(0, 40), (1, 41), (2, 42)]
    for record in records:
        if isinstance(record, Fix):
            latest_fix_s = record.time_s
        elif isinstance(record, Frame):
            assert record.time_s <= latest_fix_s
    assert video.notes == []
    assert table(path)[0][1]["time"] == "2024-06-01T12:00:01.000Z"


@pytest.mark.parametrize("tag", ["title", "creation_time"])
def test_a_tag_that_is_not_utf_8_does_no_harm(tmp_path, tag):
    path = write_video(tmp_path / "a.mkv", 5, metadata={tag[:-1] + "X": "Kustenwache"})
    (tmp_path / "a.srt").write_text(SUBTITLES)
    in_latin_1 = path.read_bytes().replace(b"Kustenwache", "Küstenwache".encode("latin-1"))
    path.write_bytes(in_latin_1.replace(tag[:-1].upper().encode() + b"X", tag.upper().encode()))
    assert len(of_type(list(open_video(path)), Frame)) == 5


def test_a_display_matrix_that_gives_no_angle_leaves_the_picture_upright(tmp_path):
    path = write_video(tmp_path / "a.mp4", 2)
    content = bytearray(path.read_bytes())
    matrix_at = content.index(b"tkhd") + 44
    content[matrix_at : matrix_at + 4] = bytes(4)
    path.write_bytes(content)
    assert [frame.image.shape for frame in open_video(path)] == [(240, 320, 3)] * 2


def test_an_unknown_zone_is_said(tmp_path):
    (tmp_path / "a.SRT").write_text(SUBTITLES)
    rows, notes = table(write_video(tmp_path / "a.mp4", 5))
    assert rows[0]["time"] == "2024-06-01T14:00:00.000"
    assert len(notes) == 1 and "video.utc_offset_h" in notes[0]


@pytest.mark.parametrize("year", ["0001", "9999"])
def test_an_impossible_date_is_no_date(tmp_path, year):
    (tmp_path / "a.SRT").write_text(SUBTITLES.replace("2024", year))
    assert [row["time"] for row in table(write_video(tmp_path / "a.mp4", 2))[0]] == ["0", "1", "2"]


def test_pictures_that_outgrow_the_limit_in_mid_stream_are_not_decoded(tmp_path, monkeypatch):
    small = write_video(tmp_path / "a.ts", 30).read_bytes()
    monkeypatch.setattr("video.making.WIDTH", 640)
    (tmp_path / "a.ts").write_bytes(small + write_video(tmp_path / "b.ts", 5).read_bytes())
    monkeypatch.setattr("yolo_bev_ros.sources.video.container.MAX_PIXELS", 100_000)
    video = open_video(tmp_path / "a.ts")
    assert {frame.image.shape for frame in video} == {(240, 320, 3)} and "damaged" in video.notes[0]


def test_subtitles_inside_the_file(tmp_path):
    (tmp_path / "source.srt").write_text(SUBTITLES)
    writer = Writer(tmp_path / "a.mkv")
    with av.open(str(tmp_path / "source.srt")) as source:
        track = writer.container.add_stream_from_template(source.streams[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = track
                writer.container.mux(packet)
    for number in range(5):
        writer.write(number)
    writer.close()
    assert [row["relative_altitude_m"] for row in table(tmp_path / "a.mkv")[0]] == ["40", "41", "42"]


def test_time_runs_on_across_joined_files(tmp_path):
    (tmp_path / "joined.ts").write_bytes(write_video(tmp_path / "a.ts", 50).read_bytes() * 2)
    times_s = [frame.time_s for frame in open_video(tmp_path / "joined.ts")]
    assert times_s == pytest.approx(np.arange(100) / RATE, abs=1e-3)


def test_a_file_cut_short_gives_what_it_has_and_says_so(tmp_path):
    path = write_video(tmp_path / "a.mp4", 100, options={"movflags": "faststart"})
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    video = open_video(path)
    assert 20 < len(list(video)) < 90
    assert "cut short" in video.notes[-1]


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no such video file"), (b"", "not a readable"), (b"x" * 99, "not a readable")]
)
def test_what_is_not_a_video_is_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match=f"a.mp4: {cause}"):
        open_video(tmp_path / "a.mp4")


def write_still(path, xmp="", gps=None):
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "2024:06:01 14:00:00", 0x9011: "+02:00", 0xA405: 24}
    if gps:
        exif[0x8825] = gps
    packet = f'<x:xmpmeta><rdf:RDF xmlns:rdf="r">{xmp}</rdf:RDF></x:xmpmeta>'.encode()
    Image.fromarray(picture(7)[..., ::-1]).save(path, exif=exif, xmp=packet, quality=95)
    return path


@pytest.mark.parametrize(
    "xmp",
    [
        '<rdf:Description drone-dji:GimbalYawDegree="-76.00" drone-dji:GimbalPitchDegree="-60.5" '
        'drone-dji:GimbalRollDegree="+1.00" drone-dji:FlightPitchDegree="+9.0"/>',
        "<p:CameraYawDegree>-76</p:CameraYawDegree><p:CameraPitchDegree>-60.5</p:CameraPitchDegree>"
        "<p:CameraRollDegree>1</p:CameraRollDegree>",
        '<s:VehicleOrientationNED s:Roll="9" s:Pitch="9" s:Yaw="9"/>'
        '<s:CameraOrientationNED s:Roll="1" s:Pitch="-60.5" s:Yaw="-76"/>',
    ],
)
def test_a_still_gives_its_exif_and_xmp(tmp_path, xmp):
    gps = {1: "S", 2: (34, 30, Fraction(369, 10)), 3: "W", 4: (58, 15, 0), 5: b"\x01", 6: 12.5}
    records = list(read_still(write_still(tmp_path / "a.JPG", xmp + '<d drone-dji:RelativeAltitude="+50.10"/>', gps)))
    assert records[:3] == [
        Fix(NOON_S, pytest.approx(-34.51025), -58.25, -12.5),
        RelativeAltitude(NOON_S, 50.1),
        Attitude(NOON_S, -76, -60.5, 1),
    ]
    assert records[3] == FieldOfView(NOON_S, pytest.approx(71.6, abs=0.1))
    assert (records[4].time_s, number_of(records[4].image)) == (NOON_S, 7)


@pytest.mark.parametrize("gps", [None, {1: "N", 2: (0, 0, 0), 3: "E", 4: (0, 0, 0)}, {2: (34, 0, 0), 4: (58, 0, 0)}])
def test_a_still_with_no_position_or_no_hemisphere_gives_none(tmp_path, gps):
    path = write_still(tmp_path / "a.jpg", gps=gps)
    assert not of_type(read_still(path), Fix)
    with pytest.raises(InputError, match="EXIF and XMP hold no GPS position"):
        table(path)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", [".jpg", ".webp"])
def test_damaged_exif_gives_a_picture_or_a_message(tmp_path, suffix):
    path = write_still(tmp_path / f"a{suffix}", gps={1: "N", 2: (54, 0, 0), 3: "E", 4: (7, 0, 0), 6: 12.5})
    whole, refusals = path.read_bytes(), set()
    for place in range(whole.index(b"MM\0*"), whole.index(b"MM\0*") + 200):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x42]) + whole[place + 1 :])
        try:
            assert of_type(read_still(path), Frame)
        except InputError as error:
            refusals.add(str(error).partition(":")[0])
    assert refusals <= {str(path)}


def test_the_command_prints_csv_and_keeps_notes_apart(tmp_path):
    (tmp_path / "a.srt").write_text(SUBTITLES)
    command = [
        sys.executable,
        "-m",
        "yolo_bev_ros.cli",
        "telemetry",
        tmp_path / "a.srt",
        "--set",
        "video.utc_offset_h=2",
    ]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert lines[0].startswith("time,latitude,longitude,")
    assert lines[2] == "2024-06-01T12:00:01.000Z,50.000001,-4,9,unknown,41,,,,,,"
    assert len(lines) == 4
