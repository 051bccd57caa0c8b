"""NMEA 0183 sentences to the ship's position, true heading, true wind and current."""

import cmath
import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from yolo_bev_ros.notation import KNOT_MPS
from yolo_bev_ros.records import Current, ShipAttitude, ShipFix, ShipHeading, Telemetry, Wind
from yolo_bev_ros.ship.nmea.framing import Sentence

FRESH_S = 5.0
VARIATION_FRESH_S = 3600.0
SPEED_UNITS_MPS = {"N": KNOT_MPS, "M": 1.0, "K": 1 / 3.6, "S": 0.44704}
MAX_SPEED_MPS = 100.0
STEERAGE_MPS = 1.0
"""Above this speed, the course stands in for a missing heading when working out the wind."""
MEASURED_QUALITIES = ("1", "2", "3", "4", "5", "9")
UNMEASURED_MODES = ("N", "E", "M", "S", "V")
"""No fix, dead reckoning, typed in, simulated, or void."""
MOST_TRANSDUCERS = 6
PREFERENCE = (
    *("GGA", "GNS", "RMC", "GLL", "THS", "HDT", "HDG", "HDM", "VHW", "MWD", "MWVR", "VWR", "MWVT", "VWT", "VDR"),
    "XDR",
)


@dataclass(frozen=True)
class Fields:
    """A sentence's fields. One that is absent or malformed reads as empty or None."""

    texts: list[str]

    def text(self, index: int) -> str:
        return self.texts[index].strip() if index < len(self.texts) else ""

    def number(self, index: int) -> float | None:
        return float(self.text(index)) if re.fullmatch(r"[-+]?(\d{1,9}\.?\d*|\.\d+)", self.text(index)) else None

    def angle_deg(self, index: int) -> float | None:
        angle_deg = self.number(index)
        return angle_deg if angle_deg is not None and -180 <= angle_deg <= 360 else None

    def signed(self, index: int, letters: str) -> float | None:
        """A number, then one of two letters: the positive and the negative."""
        number, sign = self.number(index), {letters[0]: 1, letters[1]: -1}.get(self.text(index + 1))
        return sign * abs(number) if sign and number is not None else None

    def degrees_minutes(self, index: int, hemispheres: str, limit_deg: float) -> float | None:
        if (number := self.signed(index, hemispheres)) is None:
            return None
        degrees, minutes = divmod(abs(number), 100)
        return math.copysign(degrees + minutes / 60, number) if minutes < 60 and degrees <= limit_deg else None

    def speed_mps(self, *indices: int) -> float | None:
        """From the first of those fields that holds a number followed by its unit."""
        for index in indices:
            number, unit_mps = self.number(index), SPEED_UNITS_MPS.get(self.text(index + 1))
            if number is not None and unit_mps and 0 <= number * unit_mps < MAX_SPEED_MPS:
                return number * unit_mps
        return None


class ShipInstruments:
    """Where several sentences or instruments give one quantity, it keeps to the best until that falls silent."""

    def __init__(self) -> None:
        self.lacks_variation = False
        self._time_s = 0.0
        self._known: dict[str, tuple[float, float]] = {}
        self._sources: dict[type, tuple[float, int, str]] = {}
        self._readers: dict[str, Callable[[Fields], Telemetry | None]] = {
            "GGA": self._gga,
            "GNS": self._gns,
            "RMC": self._rmc,
            "GLL": self._gll,
            "VTG": self._vtg,
            "THS": lambda f: None if f.text(1) in UNMEASURED_MODES else self._heading(f.angle_deg(0)),
            "HDT": lambda f: self._heading(f.angle_deg(0)),
            "HDG": self._hdg,
            "HDM": lambda f: self._heading(self._true_deg(None, f.angle_deg(0))),
            "VHW": self._vhw,
            "MWD": lambda f: self._wind(self._true_deg(f.angle_deg(0), f.angle_deg(2)), f.speed_mps(4, 6)),
            "MWVR": lambda f: self._apparent_wind(f.angle_deg(0), f.speed_mps(2)) if f.text(4) != "V" else None,
            "MWVT": lambda f: (
                self._wind(self._off_bow_deg(f.angle_deg(0)), f.speed_mps(2)) if f.text(4) != "V" else None
            ),
            "VWR": lambda f: self._apparent_wind(f.signed(0, "RL"), f.speed_mps(2, 4, 6)),
            "VWT": lambda f: self._wind(self._off_bow_deg(f.signed(0, "RL")), f.speed_mps(2, 4, 6)),
            "VDR": self._vdr,
            "XDR": self._xdr,
        }

    def read(self, sentence: Sentence, time_s: float) -> Telemetry | None:
        fields, self._time_s = Fields(sentence.fields), time_s
        kind = sentence.kind + (fields.text(1) if sentence.kind == "MWV" else "")
        reader = None if sentence.talker.startswith("P") else self._readers.get(kind)
        if not (record := reader(fields) if reader else None):
            return None
        rank = PREFERENCE.index(kind)
        heard_s, best_rank, talker = self._sources.get(type(record), (-math.inf, 0, ""))
        if abs(time_s - heard_s) < FRESH_S and rank >= best_rank and (rank, sentence.talker) != (best_rank, talker):
            return None
        self._sources[type(record)] = time_s, rank, sentence.talker
        if isinstance(record, ShipHeading):
            self._remember(heading=record.heading_deg)
            self.lacks_variation = False
        return record

    def _remember(self, **values: float | None) -> None:
        self._known.update({name: (self._time_s, value) for name, value in values.items() if value is not None})

    def _recall(self, name: str, fresh_s: float = FRESH_S) -> float | None:
        time_s, value = self._known.get(name, (-math.inf, None))
        return value if abs(self._time_s - time_s) < fresh_s else None

    def _fix(self, fields: Fields, index: int, altitude_index: int = 99, separation_index: int = 99) -> ShipFix | None:
        latitude, longitude = fields.degrees_minutes(index, "NS", 90), fields.degrees_minutes(index + 2, "EW", 180)
        if latitude is None or longitude is None:
            return None
        altitude_m, separation_m = fields.number(altitude_index), fields.number(separation_index)
        if altitude_m is None:
            fix = ShipFix(self._time_s, latitude, longitude)
        elif separation_m:
            fix = ShipFix(self._time_s, latitude, longitude, altitude_m + separation_m, "ellipsoid")
        else:  # A receiver with no geoid model gives the ellipsoidal height in the same field.
            fix = ShipFix(self._time_s, latitude, longitude, altitude_m, "unknown")
        return fix if fix.usable else None

    def _gga(self, fields: Fields) -> ShipFix | None:
        return self._fix(fields, 1, 8, 10) if fields.text(5) in MEASURED_QUALITIES else None

    def _gns(self, fields: Fields) -> ShipFix | None:
        return self._fix(fields, 1, 8, 9) if set(fields.text(5)) - set(UNMEASURED_MODES) else None

    def _gll(self, fields: Fields) -> ShipFix | None:
        return None if fields.text(5) == "V" or fields.text(6) in UNMEASURED_MODES else self._fix(fields, 0)

    def _rmc(self, fields: Fields) -> ShipFix | None:
        if fields.text(1) != "A" or fields.text(11) in UNMEASURED_MODES:
            return None
        knots = fields.number(6)
        self._remember(speed=knots and knots * KNOT_MPS, course=fields.angle_deg(7), variation=fields.signed(9, "EW"))
        return self._fix(fields, 2)

    def _vtg(self, fields: Fields) -> None:
        if fields.text(8) not in UNMEASURED_MODES:
            self._remember(speed=fields.speed_mps(4, 6), course=fields.angle_deg(0))

    def _true_deg(self, true_deg: float | None, magnetic_deg: float | None) -> float | None:
        if true_deg is not None or magnetic_deg is None:
            return true_deg
        variation_deg = self._recall("variation", VARIATION_FRESH_S)
        self.lacks_variation = variation_deg is None and self._recall("heading") is None
        return None if variation_deg is None else magnetic_deg + variation_deg

    def _heading(self, true_deg: float | None) -> ShipHeading | None:
        return None if true_deg is None else ShipHeading(self._time_s, true_deg % 360)

    def _hdg(self, fields: Fields) -> ShipHeading | None:
        self._remember(variation=fields.signed(3, "EW"))
        if (compass_deg := fields.angle_deg(0)) is None:
            return None
        return self._heading(self._true_deg(None, compass_deg + (fields.signed(1, "EW") or 0)))

    def _vhw(self, fields: Fields) -> ShipHeading | None:
        self._remember(water_speed=fields.speed_mps(4, 6))
        return self._heading(self._true_deg(fields.angle_deg(0), fields.angle_deg(2)))

    def _xdr(self, fields: Fields) -> ShipAttitude | None:
        """Groups of type, value, unit and name. Pitch and roll may come in separate sentences."""
        angles_deg = {
            fields.text(start + 3).upper().replace("PITCH", "PTCH"): angle_deg
            for start in range(0, 4 * MOST_TRANSDUCERS, 4)
            if fields.text(start) == "A" and (angle_deg := fields.number(start + 1)) is not None and abs(angle_deg) < 90
        }
        if not (ours := {name: angles_deg[name] for name in ("PTCH", "ROLL") if name in angles_deg}):
            return None
        self._remember(**ours)
        pitch_deg, roll_deg = self._recall("PTCH"), self._recall("ROLL")
        return None if pitch_deg is None or roll_deg is None else ShipAttitude(self._time_s, pitch_deg, roll_deg)

    def _vdr(self, fields: Fields) -> Current | None:
        towards_deg, speed_mps = self._true_deg(fields.angle_deg(0), fields.angle_deg(2)), fields.speed_mps(4)
        return None if towards_deg is None or speed_mps is None else Current(self._time_s, towards_deg % 360, speed_mps)

    def _wind(self, from_deg: float | None, speed_mps: float | None) -> Wind | None:
        return None if from_deg is None or speed_mps is None else Wind(self._time_s, from_deg % 360, speed_mps)

    def _off_bow_deg(self, angle_deg: float | None) -> float | None:
        bow_deg = self._recall("heading")
        if bow_deg is None and (self._recall("speed") or 0) > STEERAGE_MPS:
            bow_deg = self._recall("course")
        return None if bow_deg is None or angle_deg is None else bow_deg + angle_deg

    def _apparent_wind(self, angle_deg: float | None, speed_mps: float | None) -> Wind | None:
        from_deg, velocity = self._off_bow_deg(angle_deg), self._velocity()
        if from_deg is None or speed_mps is None or velocity is None:
            return None
        true_mps, true_from_rad = cmath.polar(cmath.rect(speed_mps, math.radians(from_deg)) - velocity)
        return self._wind(math.degrees(true_from_rad), true_mps)

    def _velocity(self) -> complex | None:
        """North + east i, over the ground if that is known, or else through the water."""
        for speed_name, direction_name in (("speed", "course"), ("speed", "heading"), ("water_speed", "heading")):
            speed_mps, direction_deg = self._recall(speed_name), self._recall(direction_name)
            if speed_mps is not None and direction_deg is not None:
                return cmath.rect(speed_mps, math.radians(direction_deg))
        return None
