"""A simulated flight, stored as a drone would store it, all the way to the chart plotter."""

import csv
import io
import math
from contextlib import closing
from fractions import Fraction

import av
import pynmea2
import pytest
from loopback import wait_for
from pynmea2.nmea_utils import dm_to_sd
from typer.testing import CliRunner
from video.making import klv_packet

from benchmarks.ship_equipment import UdpReceiver
from yolo_bev_ros.cli import build_app
from yolo_bev_ros.geo.earth import offset_m
from yolo_bev_ros.records import Attitude, Fix, Frame, LatLon, RelativeAltitude
from yolo_bev_ros.sources.simulator import DECK_HEIGHT_M, Scenario, Simulator

RATE, FOV_DEG = 10, 71.6
SCENARIO = Scenario(
    seed=1, story="drop", seconds=4, fps=RATE, width_px=1280, height_px=720, debris=0, sea_state=0.2,
    horizontal_fov_deg=FOV_DEG, pitch_deg=-55, person_px=26, yaw_bias_deg=0,
)  # fmt: skip


def run(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def flight():
    """Each frame with the fix, height and attitude that came last before it."""
    latest, moments = {}, []
    for record in Simulator(SCENARIO).records():
        latest[type(record)] = record
        if isinstance(record, Frame) and {Fix, RelativeAltitude, Attitude} <= latest.keys():
            moments.append((record, latest[Fix], latest[RelativeAltitude].height_m, latest[Attitude]))
    return moments


def klv(frame, fix, height_m, attitude):
    return klv_packet(
        frame.time_s,
        latitude=fix.latitude_deg,
        longitude=fix.longitude_deg,
        above_lowest=900 + height_m + DECK_HEIGHT_M,
        fov=FOV_DEG,
        heading=(attitude.yaw_deg - 70) % 360,
        azimuth=70,
        elevation=attitude.pitch_deg,
        sensor_roll=attitude.roll_deg % 360,
    )


def subtitle(number, _, fix, height_m, attitude):
    return (
        f"{number + 1}\n00:00:{number / RATE:06.3f} --> 00:00:{(number + 1) / RATE:06.3f}\n[focal_len: 24.00] "
        f"[latitude: {fix.latitude_deg:.6f}] [longitude: {fix.longitude_deg:.6f}] "
        f"[rel_alt: {height_m:.3f} abs_alt: -99.0] "
        f"[gb_yaw: {attitude.yaw_deg:.1f} gb_pitch: {attitude.pitch_deg:.1f} gb_roll: {attitude.roll_deg:.1f}]\n\n"
    )


def store(path, flight):
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", RATE, {"preset": "ultrafast", "crf": "20"}, width=1280, height=720)
        data = container.add_data_stream("klv") if path.suffix == ".ts" else None
        for number, moment in enumerate(flight):
            picture = av.VideoFrame.from_ndarray(moment[0].image, "bgr24")
            picture.pts = number
            container.mux(video.encode(picture))
            if data:
                packet = av.Packet(klv(*moment))
                packet.stream, packet.time_base, packet.pts, packet.dts = data, Fraction(1, RATE), number, number
                container.mux(packet)
        container.mux(video.encode(None))
    if not data:
        path.with_suffix(".SRT").write_text("".join(subtitle(number, *moment) for number, moment in enumerate(flight)))


@pytest.mark.parametrize("name", ["klv.ts", "DJI_0001.mp4"])
def test_the_plotter_is_told_where_the_person_is(tmp_path, flight, name):
    store(tmp_path / name, flight)
    with closing(UdpReceiver()) as plotter:
        deck = f"position.deck_height_m={DECK_HEIGHT_M}"
        run("replay", tmp_path / name, "--out", tmp_path / "out", "--nmea", plotter.address, "--set", deck)
        wait_for(lambda: b"WPL" in plotter.data)
    waypoints = [pynmea2.parse(line, check=True) for line in plotter.data.decode().splitlines() if "WPL" in line]
    (label,) = {waypoint.waypoint_id for waypoint in waypoints}
    assert label.startswith("TEST")
    (person,) = Simulator(SCENARIO).truth(flight[-1][0].time_s).people
    told = LatLon(dm_to_sd(waypoints[-1].lat), -dm_to_sd(waypoints[-1].lon))
    assert math.hypot(*offset_m(person.place, told)) < 8 < math.hypot(*offset_m(person.place, flight[-1][1])) / 2


def test_the_telemetry_of_a_bag(tmp_path):
    run("simulate", "--out", tmp_path / "bag", "--seed", 3, "--seconds", 1, "--size", "640x360", "--pitch", -60)
    flown = list(Simulator(Scenario(seed=3, seconds=1, width_px=640, height_px=360, pitch_deg=-60)).records(draw=False))
    fixes = [record for record in flown if isinstance(record, Fix)]
    rows = list(csv.DictReader(io.StringIO(run("telemetry", tmp_path / "bag"))))
    assert [float(row["latitude"]) for row in rows] == pytest.approx([fix.latitude_deg for fix in fixes], abs=1e-8)
    assert all(float(row["pitch_deg"]) == pytest.approx(-60, abs=4) and row["relative_altitude_m"] for row in rows)
