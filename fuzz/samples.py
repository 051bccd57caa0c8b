"""Valid inputs. Those that take a folder write there on the way."""

import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from bags.writing import write_bag
from messages import making
from PIL import Image
from video.making import klv_packet, write_video

from yolo_bev_ros.detection.model_file import SHIPPED_MODEL, Model, read_model, write_model
from yolo_bev_ros.message_types import Message, serialize

REPOSITORY = Path(__file__).parents[1]
START_S = 1_717_243_200
PIXELS = np.random.default_rng(0).integers(60, 120, (8, 12, 3), np.uint8)

KLV = b"".join(
    klv_packet(
        START_S + second,
        heading=10,
        pitch=2,
        roll=-3,
        latitude=50,
        longitude=-4,
        above_lowest=960,
        fov=70,
        azimuth=5,
        elevation=-60,
        sensor_roll=1,
    )
    for second in range(2)
)
SUBTITLES = [
    f"1\n00:00:00,000 --> 00:00:00,033\n{text}\n\n2\n00:00:00,033 --> 00:00:00,066\n{text}\n".encode()
    for text in (
        "2024-06-01 14:00:00.123\n[focal_len: 24.00] [dzoom_ratio: 1.00] [latitude: 50.000001] [longitude: -4.000002] "
        "[rel_alt: 41.0 abs_alt: 9.0] [gb_yaw: 110.4 gb_pitch: -60.0 gb_roll: 0.0]",
        "HOME(-4.0,50.0) 2024.06.01 14:00:00\nGPS(-4.0002,50.0001,16) BAROMETER:41.9",
        "GPS (-4.0002, 50.0001, 15), H 41.80m, H.S 1.0m/s, F.PRY (1.0, 2.0, 3.0), G.PRY (-60.0, 0.0, 110.4)",
    )
]
NMEA = b"""GPRMC,120000.00,A,5000.000,N,00400.000,W,8.1,45.0,010624,1.5,W,A
GPGGA,120001,5000.001,N,00400.001,W,1,08,0.9,11.0,M,52.0,M,,
GPZDA,120002,01,06,2024,,
GPGNS,120003,5000.002,N,00400.002,W,AA,08,0.9,11.0,52.0,,
GPGLL,5000.003,N,00400.003,W,120014,A,A
GPVTG,45.0,T,46.5,M,8.1,N,15.0,K,A
HCHDG,46.0,0.5,E,1.5,W
HEHDT,45.0,T
VWVHW,45.0,T,46.5,M,8.0,N,14.8,K
WIMWV,30.0,R,12.0,N,A
WIVWR,30.0,L,12.0,N,6.1,M,22.2,K
WIMWD,200.0,T,201.5,M,12.0,N,6.1,M
IIVDR,90.0,T,91.5,M,0.8,N
"""
TRACKS = [
    b"time,latitude,longitude\n2024-06-01T12:00:00Z,50.0,-4.0\n2024-06-01T12:00:01Z,50.00001,-4.0\n",
    b"Date;Time UTC;Lat;N/S;Lon;E/W;Name\n"
    b"01/06/2024;12:00:00;50 00.001;N;4,0001;W;a\n01/06/2024;12:00:09;50 00.002;N;4,0001;W;a\n",
    b"t lat lon\n1717243200 50.0 -4.0\n1717243201.5 50.00001 -4.0\n1717243203 50.00002 -4.0\n",
    b"time,lat,lon\n1 June 2024 14:00:00 UTC+2,50.0,-4.0\n1 June 2024 14:00:05 UTC+2,50.0,-4.0\n",
]
GPX = [
    b'<?xml version="1.0"?><gpx version="1.1"><trk><trkseg>'
    b'<trkpt lat="50.0" lon="-4.0"><ele>1.0</ele><time>2024-06-01T13:00:00+01:00</time></trkpt>'
    b'<trkpt lat="50.00001" lon="-4.0"><time>2024-06-01T12:00:01Z</time></trkpt>'
    b"</trkseg></trk></gpx>",
    b'<gpx version="1.1"><wpt lat="50.0" lon="-4.0"/></gpx>',
]
BOX = {"image_id": 1, "category_id": 1, "bbox": [1, 2, 4, 3]}
COCO = json.dumps(
    {
        "images": [{"id": 1, "file_name": "a_0.png", "width": 12, "height": 8, "frame_no": 0}],
        "categories": [{"id": 1, "name": "swimmer"}, {"id": 2, "name": "boat"}],
        "annotations": [BOX | {"area": 12, "iscrowd": 0, "track_id": 1}, BOX | {"category_id": 2}],
    }
).encode()
RESULTS = json.dumps([BOX | {"score": 0.9}, BOX | {"bbox": [7, 1, 3, 3], "score": 0.8}]).encode()
RECALL = json.dumps(
    {"recall_by_size": {"clear": [{"from_px": px, "people": 40, "found": 39} for px in (6, 9)]}}
).encode()
YOLO = b"names:\n  0: swimmer\n  1: boat\n---\n0 0.5 0.5 0.1 0.2\n1 0.1 0.1 0.3 0.1 0.2 0.4\n"
CALIBRATION = b"""image_width: 1920
image_height: 1080
camera_matrix: {rows: 3, cols: 3, data: [1400.0, 0, 960, 0, 1400.0, 540, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients:
  data: [-0.1, 0.02, 0, 0, 0]
"""
PARAMETERS = b"""/**:
  ros__parameters:
    camera: {horizontal_fov_deg: 70.0, mount_pitch_deg: -90.0}
    position.deck_height_m: 12
    ship: {nmea_out: "udp://127.0.0.1:10110", webhook: "http://127.0.0.1:9/a"}
    inputs:
      autopilot: mavros
      image_topic: /camera/image
"""
COMMANDS = [
    json.dumps(command).encode()
    for command in (
        {"command": "acknowledge", "ids": ["ALERT"]},
        {"command": "rescued", "id": "ALERT"},
        {"command": "reopen", "id": "ALERT"},
        {"command": "raise", "drill": True, "ago_s": 30.0},
        {"command": "standby", "on": True},
        {"command": "add_zone", "name": "beach", "corners": [[54.0, 7.0], [54.1, 7.0], [54.0, 7.1]]},
        {"command": "remove_zone", "name": "beach"},
        {"command": "video_address", "address": "rtsp://user:secret@127.0.0.1:8554/main"},
    )
]
INCIDENT_LOG = REPOSITORY / "test/watch/incidents-format-1.sqlite3"


def still(image_format: str) -> bytes:
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x8769] = {0x9003: "2024:06:01 14:00:00", 0x9291: "12", 0x9011: "+02:00", 0xA404: 1.0, 0xA405: 24}
    exif[0x8825] = {1: "S", 2: (34, 30, 36.9), 3: "W", 4: (58, 15, 0), 6: 12.5, 7: (12, 0, 0), 29: "2024:06:01"}
    xmp = b'<rdf:RDF d:GimbalYawDegree="-76.0" d:GimbalPitchDegree="-60.5" d:RelativeAltitude="+50.1"></rdf:RDF>'
    Image.fromarray(PIXELS).save(file, image_format, exif=exif.tobytes(), xmp=xmp)
    return file.getvalue()


def images() -> list[bytes]:
    """The first byte says whether the message is raw or compressed."""
    layouts = (
        ("rgb8", 8, 36),
        ("mono16", 8, 24),
        ("bayer_rggb8", 8, 12),
        ("yuv422", 8, 24),
        ("nv12", 12, 12),
        ("nv24", 24, 12),
    )
    raw = [making.raw_image(np.resize(PIXELS, shape), name, 12, 8) for name, *shape in layouts]
    files = [
        making.compressed(cv2.imencode(f".{kind}", PIXELS)[1], kind) for kind in ("jpeg", "png", "tiff", "webp", "bmp")
    ]
    return [b"\0" + serialize(message) for message in raw] + [b"\1" + serialize(message) for message in files]


def flight() -> list[tuple[str, float, Message]]:
    """Long enough for an alert."""
    rows = [
        ("/camera/camera_info", START_S, making.camera_info(START_S, 12, 8, 100.0, distortion=(0.01, 0, 0, 0, 0))),
        ("/ship/fix", START_S, making.fix(START_S, 50.01)),
    ]
    for time_s in (START_S, START_S + 0.5):
        rows += [
            ("/fix", time_s, making.fix(time_s, variances=(1, 1, 4))),
            ("/relative_altitude", time_s, making.number(30)),
            ("/camera/attitude", time_s, making.quaternion_stamped(time_s, (0, 0.7, 0, 0.7))),
        ]
    rows += [("/camera/image", START_S + n / 5, making.bgr_image(PIXELS + n, START_S + n / 5)) for n in range(4)]
    return sorted(rows, key=lambda row: row[1])


def bags(*forms: str, folder: Path) -> list[bytes]:
    """Each also cut short, so that it is read without its index."""
    files = []
    for form in forms:
        (folder / form).mkdir()
        path = write_bag(folder / form, form, flight())
        files.append(next(path.glob("flight*")) if path.is_dir() else path)
        if files[-1].suffix == ".db3":
            with closing(sqlite3.connect(files[-1])) as database:
                database.executescript("PRAGMA page_size = 512; VACUUM")  # less empty space to mutate
    contents = [file.read_bytes() for file in files]
    return contents + [content[:-30] for content in contents]


def videos(folder: Path) -> list[bytes]:
    made = (
        write_video(folder / "a.ts", 2, klv=True),
        write_video(folder / "a.mp4", 2, metadata={"creation_time": "2024-06-01T12:00:00Z"}),
    )
    return [path.read_bytes() for path in made]


def model_file(folder: Path) -> list[bytes]:
    write_model(
        Model(read_model(SHIPPED_MODEL).manifest, {"lookout": b"graph", "detector": b"graph"}), folder / "model"
    )
    return [(folder / "model").read_bytes()]


def manifest() -> bytes:
    return read_model(SHIPPED_MODEL).manifest.model_dump_json().encode()


def incident_rows() -> bytes:
    """The JSON of one event and of one zone, a line each."""
    with closing(sqlite3.connect(f"{INCIDENT_LOG.as_uri()}?immutable=1", uri=True)) as log:
        row = log.execute("SELECT alert_json, datum_json, corners_json FROM events, zones").fetchone()
    return "\n".join(row).encode()
