"""Any file's telemetry as CSV, one row for each position, so that a user can check what the watch would be given."""

import csv
import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from yolo_bev_ros import records
from yolo_bev_ros.addresses import shown
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.ship.nmea.log import is_nmea_log, read_nmea_log
from yolo_bev_ros.sources.bags import BagRecords, is_bag, open_bag
from yolo_bev_ros.sources.video.sample import Sample
from yolo_bev_ros.sources.video.telemetry import read_samples

FIRST_DATE_S = 1e8
"""A smaller time is not a date, but seconds from a start."""
HOLD_S = 2.0
CAMERA_COLUMNS = ("relative_altitude_m", "yaw_deg", "pitch_deg", "roll_deg", "heading_deg", "horizontal_fov_deg")
SEA_COLUMNS = ("wind_from_deg", "wind_mps", "current_towards_deg", "current_mps")
COLUMNS = ("time", "latitude", "longitude", "altitude_m", "altitude_datum", *CAMERA_COLUMNS, "focal_length_mm")

Row = dict[str, float | str | None]
Note = Callable[[str], None]


def write_telemetry(path: Path, settings: Settings, out: TextIO, note: Note) -> None:
    """Raises InputError, having written nothing, if the file holds no position."""
    if not path.exists():
        raise InputError(f"{shown(str(path))}: no such file")
    columns: tuple[str, ...] = COLUMNS
    if is_bag(path):
        rows = _bag_rows(path, settings, note)
    elif is_nmea_log(path):
        columns, rows = (*COLUMNS[:5], "heading_deg", *SEA_COLUMNS), _nmea_rows(path)
    else:
        rows = map(_sample_row, read_samples(path, settings.video, note))
    writer, started = csv.DictWriter(out, columns, lineterminator="\n"), False
    for row in rows:
        if not started:
            started = True
            writer.writeheader()
        writer.writerow({name: _text(name, value) for name, value in row.items()})
    if not started:
        raise InputError(f"{path}: it holds no position")


def _text(name: str, value: float | str | None) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return f"{value + 0.0:.{8 if name in ('latitude', 'longitude') else 4}f}".rstrip("0").rstrip(".")


def _time(time_s: float) -> float | str:
    return iso_time(time_s) if FIRST_DATE_S < time_s < 100 * FIRST_DATE_S else time_s


def _fix_row(fix: records.Fix | records.ShipFix) -> Row:
    row: Row = {"time": _time(fix.time_s), "latitude": fix.latitude_deg, "longitude": fix.longitude_deg}
    return row if fix.altitude_m is None else row | {"altitude_m": fix.altitude_m, "altitude_datum": fix.datum}


def _sample_row(sample: Sample) -> Row:
    fix = sample.fix(sample.time_s if sample.date_s is None else sample.date_s)
    row = (_fix_row(fix) if fix else {}) | {
        name: getattr(sample, name) for name in (*CAMERA_COLUMNS, "focal_length_mm")
    }
    if isinstance(row["time"], str) and not sample.date_is_utc:
        row["time"] = row["time"].removesuffix("Z")
    return row


def _bag_rows(path: Path, settings: Settings, note: Note) -> Iterator[Row]:
    with open_bag(path) as bag:
        found = False
        for row in _joined(BagRecords(bag, settings, with_image=False), records.Fix):
            found = True
            yield {name: value for name, value in row.items() if name in COLUMNS}
        for problem in bag.problems:
            note(problem)
        if not found:
            raise InputError(f"{path}: it holds no position of the drone.\n{bag.listing()}")


def _nmea_rows(path: Path) -> Iterator[Row]:
    return _joined(read_nmea_log(path), records.ShipFix)


def _joined(recording: Iterable[records.Record], fix_type: type[records.Fix] | type[records.ShipFix]) -> Iterator[Row]:
    """Each fix with the other values that are nearest to it in time, whether they came before or after."""
    latest: dict[str, tuple[float, float | None]] = {}
    fix, nearest = None, latest
    for record in recording:
        if isinstance(record, records.Fix | records.ShipFix):
            if isinstance(record, fix_type) and record.usable:
                if fix:
                    yield _fresh_row(fix, nearest)
                fix, nearest = record, dict(latest)
            continue
        for name, value in _values(record, fix_type is records.ShipFix).items():
            latest[name] = record.time_s, value
            if fix and (name not in nearest or abs(record.time_s - fix.time_s) <= abs(nearest[name][0] - fix.time_s)):
                nearest[name] = latest[name]
    if fix:
        yield _fresh_row(fix, nearest)


def _fresh_row(fix: records.Fix | records.ShipFix, values: dict[str, tuple[float, float | None]]) -> Row:
    return _fix_row(fix) | {
        name: value for name, (time_s, value) in values.items() if abs(time_s - fix.time_s) <= HOLD_S
    }


def _values(record: records.Record, of_ship: bool) -> dict[str, float | None]:
    match record:
        case records.RelativeAltitude():
            return {"relative_altitude_m": record.height_m}
        case records.Attitude():
            return {"yaw_deg": record.yaw_deg, "pitch_deg": record.pitch_deg, "roll_deg": record.roll_deg}
        case records.Heading() | records.ShipHeading() if isinstance(record, records.ShipHeading) == of_ship:
            return {"heading_deg": record.heading_deg}
        case records.Calibration():
            return {"horizontal_fov_deg": math.degrees(2 * math.atan(record.width_px / 2 / record.fx_px))}
        case records.Wind():
            return {"wind_from_deg": record.from_deg, "wind_mps": record.speed_mps}
        case records.Current():
            return {"current_towards_deg": record.towards_deg, "current_mps": record.speed_mps}
    return {}
