import csv
import io
import json
import os
import socket
from contextlib import closing, contextmanager
from datetime import datetime, timezone

import numpy as np
import pynmea2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import free_port, wait_for
from ship.alerting import Checks

from benchmarks.ship_equipment import SerialReceiver
from yolo_bev_ros.records import Current, Frame, Level, ShipFix, ShipHeading, Wind
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.nmea.framing import Sentence, SentenceSplitter
from yolo_bev_ros.ship.nmea.input import NmeaInput, with_ship_input
from yolo_bev_ros.ship.nmea.instruments import PREFERENCE, ShipInstruments
from yolo_bev_ros.ship.nmea.log import read_nmea_log
from yolo_bev_ros.sources.telemetry_table import write_telemetry

KNOT = 1852 / 3600
GGA = "GPGGA,120000,5030.000,N,00415.000,W,1,09,0.9,12.0,M,50.0,M,,"
RMC = "GPRMC,120000,A,5030.000,N,00415.000,W,10.0,090.0,010624,3.0,W,A"


def wire(*bodies):
    return "".join(f"${body}*{pynmea2.NMEASentence.checksum(body):02X}\r\n" for body in bodies).encode()


def read(*bodies, step_s=0):
    instruments, sentences = ShipInstruments(), SentenceSplitter().feed(wire(*bodies))
    return [record for n, sentence in enumerate(sentences) if (record := instruments.read(sentence, n * step_s))]


def of_type(records, kind):
    return [record for record in records if isinstance(record, kind)]


def test_the_real_logs_give_their_values(shared):
    folder = shared / "data/formats/nmea"
    for name, labels in json.loads((folder / "expected.json").read_text())["files"].items():
        first, records = labels["first"], list(read_nmea_log(folder / name))
        fix, headings = of_type(records, ShipFix)[0], of_type(records, ShipHeading)
        assert (fix.latitude_deg, fix.longitude_deg) == pytest.approx((first["lat"], first["lon"]), abs=1e-8)
        stamp = datetime.fromtimestamp(round(fix.time_s, 2), timezone.utc).isoformat()
        assert stamp.startswith(f"{first.get('date', '1970-01-01')}T{first['utc']}")
        if "HDG" in first:
            assert headings[1].heading_deg == pytest.approx(sum(first["HDG"].values()))
        else:
            assert (headings[0].heading_deg if headings else None) == first["HDT"]


@pytest.mark.parametrize(("name", "own_kind", "within_deg"), [("merrimac.log", "MWD", 8), ("plaka.log", "VWT", 8)])
def test_true_wind_from_relative_agrees_with_the_yachts_own_instruments(shared, tmp_path, name, own_kind, within_deg):
    lines, medians = (shared / "data/formats/nmea" / name).read_text().splitlines(True), []
    for kept in (own_kind, ",R,"):
        others = ("MWD", "MWV", "VWT")
        (tmp_path / name).write_text(
            "".join(x for x in lines if x[3:6] not in others or (kept in x and (kept == own_kind or "MWV" in x)))
        )
        medians.append(
            np.median([(w.from_deg, w.speed_mps) for w in of_type(read_nmea_log(tmp_path / name), Wind)], axis=0)
        )
    assert medians[1][0] == pytest.approx(medians[0][0], abs=within_deg)
    assert medians[1][1] == pytest.approx(medians[0][1], abs=0.4)


def test_the_ships_own_speed_is_taken_out_of_the_wind():
    wind = read(RMC, "HEHDT,090.0,T", "WIMWV,315.0,R,14.142,N,A")[-1]
    assert ((wind.from_deg + 1) % 360, wind.speed_mps) == pytest.approx((1, 10 * KNOT), abs=0.01)
    assert not of_type(read("HEHDT,090.0,T", "WIMWV,315.0,R,14.1,N,A"), Wind)
    assert not of_type(read(RMC, "HEHDT,090.0,T", "WIMWV,315.0,R,14.1,N,A", step_s=10), Wind)
    assert not of_type(read(RMC, "HEHDT,090.0,T", "WIMWV,315.0,R,14.1,N,V"), Wind)


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        (["HCHDG,359.0,1.0,W,5.0,E"], [ShipHeading(0, 3)]),
        ([RMC, "HCHDM,100.0,M"], [ShipHeading(0, 97)]),
        (["HCHDG,100.0,,,,", "HCHDM,100.0,M", "HETHS,100.0,V"], []),
        (
            ["HEHDT,10.0,T", "HCHDG,50.0,,,0.0,E", "GPHDT,20.0,T", "HEHDT,11.0,T"],
            [ShipHeading(0, 10), ShipHeading(0, 11)],
        ),
        ([RMC, "IIVDR,,T,45.0,M,2.0,N"], [Current(0, 42, 2 * KNOT)]),
        (["HEHDT,10.0,T", "WIMWV,20.0,T,36.0,K,A"], [ShipHeading(0, 10), Wind(0, 30, 10)]),
    ],
)
def test_headings_winds_and_currents_are_true(bodies, expected):
    assert [record for record in read(*bodies) if not isinstance(record, ShipFix)] == expected


def test_the_best_position_source_is_kept_until_it_falls_silent():
    best, spare = read(GGA, RMC, RMC, step_s=3)
    assert best == ShipFix(0, 50.5, -4.25, 62, "ellipsoid")
    assert spare == ShipFix(6, 50.5, -4.25)


@pytest.mark.parametrize(
    "body",
    [
        GGA.replace("W,1,", "W,0,"),
        GGA.replace("W,1,", "W,8,"),
        GGA.replace("5030.000", "5075.000"),
        GGA.replace(",W,", ",,"),
        GGA.replace("5030", "0000").replace("00415", "00000"),
        RMC.replace(",A,", ",V,"),
        "GPGLL,5030.000,N,00415.000,W,120000,A,N",
        "IIWPL,5030.000,N,00415.000,W,MOB",
    ],
)
def test_what_is_no_fix_gives_no_position(body):
    assert read(body) == []


@given(st.integers(1, 90), st.integers(0, 62), st.integers(1, 31))
def test_a_damaged_sentence_costs_only_itself_however_the_bytes_are_cut(step, at, flip):
    damaged = bytearray(wire(GGA))
    damaged[at] ^= flip
    data, splitter = wire(RMC) + damaged + wire("HEHDT,1.0,T"), SentenceSplitter()
    assert [s.kind for start in range(0, len(data), step) for s in splitter.feed(data[start : start + step])] == [
        "RMC",
        "HDT",
    ]


@given(
    st.sampled_from(PREFERENCE), st.lists(st.sampled_from(["", "nan", "1e999", "-5", "999", "A", "N", "R", "T", "1"]))
)
def test_no_fields_crash_it_or_give_nan(kind, fields):
    assert "nan" not in repr(ShipInstruments().read(Sentence("II", kind[:3], fields), 0))


@contextmanager
def listening(address):
    records, checks = [], Checks()
    source = NmeaInput(ShipSettings(nmea_in=address), records.append, checks.append, lambda: 77.0)
    source.start()
    try:
        yield records, checks
    finally:
        source.stop()


def test_udp_says_what_is_wrong_until_positions_arrive():
    port = free_port(socket.SOCK_DGRAM)
    with listening(f"udp://127.0.0.1:{port}") as (records, checks), socket.socket(type=socket.SOCK_DGRAM) as gateway:
        checks.wait(Level.WARN, "nothing arrives")
        for data, words in (
            (b"\xfe\x80", "baud rate"),
            (wire("HCHDM,1.0,M"), "no valid position"),
            (wire(GGA), "variation"),
        ):
            wait_for(
                lambda data=data, words=words: gateway.sendto(data, ("127.0.0.1", port)) and words in checks[-1].message
            )
        wait_for(lambda: gateway.sendto(wire(RMC, "HCHDM,1.0,M"), ("127.0.0.1", port)) and checks[-1].level is Level.OK)
    assert records[0] == ShipFix(77, 50.5, -4.25, 62, "ellipsoid")


def test_tcp_reconnects():
    with socket.create_server(("127.0.0.1", 0)) as gateway:
        gateway.settimeout(30)
        with listening(f"tcp://127.0.0.1:{gateway.getsockname()[1]}") as (records, _):
            for _ in range(2):
                with gateway.accept()[0] as peer:
                    peer.sendall(wire(GGA))
            wait_for(lambda: len(records) == 2)


def test_serial(tmp_path):
    with closing(SerialReceiver(tmp_path / "tty")) as port, listening(port.address) as (records, _):
        wait_for(lambda: os.write(port.master, wire(GGA)) and records)
    assert records[0].latitude_deg == 50.5


def test_a_log_plays_to_a_live_watch(tmp_path):
    (tmp_path / "a.log").write_bytes(wire(GGA, GGA.replace("120000", "120000.2")))
    with listening(str(tmp_path / "a.log")) as (records, checks):
        checks.wait(Level.WARN, "has ended")
    assert [record.time_s for record in records] == [77, 77]


def test_a_log_with_no_date_joins_a_recording_across_midnight(tmp_path):
    (tmp_path / "a.log").write_bytes(
        wire(*(GGA.replace("120000", time) for time in ("230000", "235959", "000001", "010000")))
    )
    midnight_s, settings, checks = 20_000 * 86_400, ShipSettings(nmea_in=str(tmp_path / "a.log")), []
    frames = [Frame(midnight_s + offset_s, None) for offset_s in (0, 2)]
    assert [record.time_s - midnight_s for record in with_ship_input(frames, settings, checks.append)] == [-1, 0, 1, 2]
    assert not checks
    assert len(list(with_ship_input([Frame(midnight_s + 9000, None)], settings, checks.append))) == 1
    assert "do not overlap" in checks[0].message


def test_the_telemetry_command_reads_a_log(tmp_path):
    (tmp_path / "a.txt").write_bytes(wire(RMC, "HEHDT,91.0,T"))
    write_telemetry(tmp_path / "a.txt", Settings(), out := io.StringIO(), print)
    (row,) = csv.DictReader(io.StringIO(out.getvalue()))
    assert (row["time"], row["longitude"], row["heading_deg"]) == ("2024-06-01T12:00:00.000Z", "-4.25", "91")
