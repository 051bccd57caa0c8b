"""The vessels that AIS tells of, and which of them each boat in a camera's view is."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from yolo_bev_ros.alerts.record import Moment
from yolo_bev_ros.geo.earth import displaced, east_north, range_bearing
from yolo_bev_ros.records import Contact, Position, Ship, Vessel, VesselDetails

BOAT, OWN_SHIP = "boat", "Own ship"
FORGOTTEN_AFTER_S, RECKONED_FOR_S = 600.0, 180.0
MOST_VESSELS, MOST_DETAILS = 1000, 10_000
USUAL_LENGTH_M, OWN_LENGTH_M = 30.0, 100.0
RECKONING_RATIO = 0.3
"""Of the distance run since her last report: how far she may be from where it puts her."""
LEAST_M_PER_DEG = 110_000

_Candidate = tuple[Vessel | Ship, str, float]
"""Where she is, her name, and how far from there a camera may see her."""


class VesselList:
    """Times are on the steady clock. Beyond its limits, the vessel that has been silent longest is forgotten."""

    def __init__(self, own_mmsi: int | None) -> None:
        self._own_mmsi = own_mmsi
        self._reports: dict[int, Vessel] = {}
        self._details: dict[int, VesselDetails] = {}
        self._reckoned: tuple[float, tuple[Vessel, ...]] | None = None

    def hear(self, report: Vessel | VesselDetails, now_s: float) -> None:
        """Takes a report that has just arrived."""
        if report.mmsi == self._own_mmsi:
            return
        if isinstance(report, Vessel):
            self._reports.pop(report.mmsi, None)
            self._reports[report.mmsi] = replace(report, time_s=now_s)
        else:
            known = self._details.pop(report.mmsi, report)
            self._details[report.mmsi] = replace(
                report, name=report.name or known.name, length_m=report.length_m or known.length_m
            )
        for table, most in ((self._reports, MOST_VESSELS), (self._details, MOST_DETAILS)):
            if len(table) > most:
                del table[next(iter(table))]

    def at(self, moment: Moment) -> tuple[Vessel, ...]:
        """Each vessel, named and reckoned on from her last report. It is worked out at most once a second."""
        now_s, shown_offset_s = moment.time_s, moment.shown_offset_s
        if not (self._reckoned and self._reckoned[1] and now_s - self._reckoned[0] < 1):
            self._reports = {
                key: each for key, each in self._reports.items() if now_s - each.time_s < FORGOTTEN_AFTER_S
            }
            self._reckoned = now_s, tuple(self._now(each, now_s, shown_offset_s) for each in self._reports.values())
        return self._reckoned[1]

    def identified(self, contacts: Sequence[Contact], ship: Ship | None, moment: Moment) -> list[Contact]:
        """The contacts, with each boat named or marked as having no AIS. While no AIS is heard, none is marked."""
        boats = {index: each for index, each in enumerate(contacts) if each.class_name == BOAT and each.position}
        if not boats or not (vessels := self.at(moment)):
            return list(contacts)
        candidates: list[_Candidate] = [
            (vessel, vessel.name, self._reach_m(vessel.mmsi, moment.time_s)) for vessel in vessels
        ]
        candidates += [(ship, OWN_SHIP, OWN_LENGTH_M)] if ship else []
        pairs = sorted(
            (range_m, index, number)
            for index, boat in boats.items()
            if boat.position
            for range_m, number in _within_reach(boat.position, candidates)
        )
        names, taken = dict.fromkeys(boats, ""), set()
        for _, index, number in pairs:
            if not names[index] and (number, boats[index].camera_id) not in taken:
                taken.add((number, boats[index].camera_id))
                names[index] = candidates[number][1]
        return [each._replace(ais_name=names[index]) if index in names else each for index, each in enumerate(contacts)]

    def _now(self, report: Vessel, now_s: float, shown_offset_s: float) -> Vessel:
        details = self._details.get(report.mmsi)
        run_m = 0.0 if report.course_deg is None else self._run_m(report, now_s)
        latitude_deg, longitude_deg = displaced(report, *east_north(run_m, report.course_deg or 0.0))
        name = (details and details.name) or report.name or f"MMSI {report.mmsi:09d}"
        return replace(
            report, time_s=now_s + shown_offset_s, latitude_deg=latitude_deg, longitude_deg=longitude_deg, name=name
        )

    def _reach_m(self, mmsi: int, now_s: float) -> float:
        details, report = self._details.get(mmsi), self._reports.get(mmsi)
        run_m = self._run_m(report, now_s) if report else 0.0
        return math.hypot(max(details.length_m if details else 0.0, USUAL_LENGTH_M), RECKONING_RATIO * run_m)

    @staticmethod
    def _run_m(report: Vessel, now_s: float) -> float:
        return (report.speed_mps or 0.0) * min(now_s - report.time_s, RECKONED_FOR_S)


def _within_reach(seen: Position, candidates: list[_Candidate]) -> Iterator[tuple[float, int]]:
    """The range and the index of each that could be there. Latitude alone rules most out."""
    ellipse_m = seen.ellipse_95[0]
    for number, (place, _, reach_m) in enumerate(candidates):
        is_near = abs(place.latitude_deg - seen.latitude_deg) * LEAST_M_PER_DEG < reach_m + ellipse_m
        if is_near and (range_m := range_bearing(seen, place)[0]) < reach_m + ellipse_m:
            yield range_m, number
