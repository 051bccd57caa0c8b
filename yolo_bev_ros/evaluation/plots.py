"""The geometry of the report's plots and map. The template turns it into SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from yolo_bev_ros.evaluation.boxes import ANY_SIZE, IOU_50, RECALLS
from yolo_bev_ros.evaluation.outcome import Evaluation
from yolo_bev_ros.evaluation.ship import ERROR_M, SAMPLE_FIELDS, SEMI_MAJOR_M, TIME_S, ShipScorer
from yolo_bev_ros.geo.earth import ellipse_outline, offset_m
from yolo_bev_ros.records import PERSON, FloatArray, LatLon

WIDTH_PX, HEIGHT_PX = 440, 280
MOST_DOTS = 1200
BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d5321e", "#7a8591"
CLASS_COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", "#8c6d31", GREY)
VERDICT_COLOURS = {"found": GREEN, "duplicate": ORANGE, "false": RED, "unjudged": GREY}
TRAIL_STYLES = {"drone": (BLUE, "drone"), "ship": (GREY, "ship"), "person": ("#222b35", "true track")}


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    colour: str
    points: FloatArray
    style: str = "line"
    """line, dots, marks (larger dots) or area."""
    name: str = ""
    """Written beside its last point."""


@dataclass
class Plot:
    title: str
    x_label: str
    y_label: str
    series: list[Series] = field(default_factory=list)
    from_zero: bool = True
    """If not, it is a map: both axes have one scale."""

    def add(self, label: str, colour: str, points: ArrayLike, style: str = "line", name: str = "") -> None:
        if np.size(points):
            self.series.append(Series(label, colour, np.reshape(np.asarray(points, float), (-1, 2)), style, name))

    @property
    def legend(self) -> dict[str, str]:
        return {series.label: series.colour for series in self.series}

    def layout(self) -> tuple[list[list[tuple[float, str]]], list[tuple[Series, list[list[float]]]]]:
        """The ticks of both axes as (pixel, label), and each series with its points in pixels."""
        low, high = self._bounds()
        size = np.array((WIDTH_PX, HEIGHT_PX))

        def pixels(points: FloatArray) -> FloatArray:
            return np.round((points - low) / (high - low) * size * (1, -1) + (0, HEIGHT_PX), 1)

        ticks = [
            [(pixels(np.full(2, value))[axis], f"{value:g}") for value in _round_numbers(low[axis], high[axis])]
            for axis in (0, 1)
        ]
        return ticks, [(series, pixels(series.points).tolist()) for series in self.series]

    def _bounds(self) -> tuple[FloatArray, FloatArray]:
        points = np.concatenate([series.points for series in self.series])
        low, high = points.min(axis=0), points.max(axis=0)
        if self.from_zero:
            return np.minimum(low, 0), np.maximum(1.03 * high, 1.03)
        size = np.array((WIDTH_PX, HEIGHT_PX))
        half = 0.55 * size * (np.maximum(high - low, 20) / size).max()
        return (low + high) / 2 - half, (low + high) / 2 + half


def _round_numbers(low: float, high: float) -> list[float]:
    power = 10 ** math.floor(math.log10((high - low) / 7))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= 7)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def plots_of(evaluation: Evaluation) -> list[Plot]:
    plots = [_precision_and_recall(evaluation)]
    if ship := evaluation.ship:
        plots = [
            _map(evaluation, ship),
            _alerts_over_time(evaluation, ship),
            _position_errors(evaluation, ship),
            *plots,
        ]
    return [plot for plot in plots if plot.series]


def _precision_and_recall(evaluation: Evaluation) -> Plot:
    plot = Plot("Precision and recall at IoU 0.5", "recall", "precision")
    labelled = [(name, scores) for name, scores in evaluation.boxes.scores().items() if scores.labelled]
    for index, (name, scores) in enumerate(sorted(labelled, key=lambda named: named[0] != PERSON)):
        curve = np.column_stack((RECALLS, scores.precisions[ANY_SIZE, IOU_50]))
        plot.add(name, CLASS_COLOURS[index % len(CLASS_COLOURS)], curve)
    plot.series.reverse()  # people on top
    return plot


def _alerts_over_time(evaluation: Evaluation, ship: ShipScorer) -> Plot:
    plot = Plot("People and alerts", "seconds", "so far")

    def count(label: str, colour: str, times_s: Sequence[float | None]) -> None:
        steps_s = sorted(time_s - evaluation.start_s for time_s in times_s if time_s is not None)
        if steps_s:
            edges_s = np.repeat([0, *steps_s, evaluation.end_s - evaluation.start_s], 2)[1:-1]
            plot.add(label, colour, np.column_stack((edges_s, np.repeat(np.arange(len(steps_s) + 1), 2))))

    count("people who came into view", BLUE, [person.first_in_view_s for person in ship.people.values()])
    for verdict, colour in VERDICT_COLOURS.items():
        count(f"alerts: {verdict}", colour, [each.raised_s for each in ship.alerts.values() if each.verdict == verdict])
    return plot


def _position_errors(evaluation: Evaluation, ship: ShipScorer) -> Plot:
    plot = Plot("Position error", "seconds", "metres")
    samples = np.concatenate([[], *(each.samples for each in ship.alerts.values())]).reshape(-1, len(SAMPLE_FIELDS))
    samples[:, TIME_S] -= evaluation.start_s
    samples = samples[:: len(samples) // MOST_DOTS + 1]
    plot.add("95% ellipse, semi-major axis", GREY, samples[:, (TIME_S, SEMI_MAJOR_M)], "dots")
    plot.add("error", BLUE, samples[:, (TIME_S, ERROR_M)], "dots")
    return plot


def _map(evaluation: Evaluation, ship: ShipScorer) -> Plot:
    placed = [(each.verdict, each.alert.position) for each in ship.alerts.values() if each.alert.position]
    known = [position.lat_lon for _, position in placed] + [trail.places[0] for trail in evaluation.trails.values()]
    origin = known[0] if known else LatLon(0, 0)
    plot = Plot("Map", f"metres east of {origin[0]:.5f}, {origin[1]:.5f}", "metres north", from_zero=False)

    def metres(places: Sequence[LatLon]) -> list[tuple[float, float]]:
        return [offset_m(origin, place) for place in places]

    for verdict, position in placed:
        plot.add(f"alert: {verdict}", VERDICT_COLOURS[verdict], metres(ellipse_outline(position)), "area")
    for (kind, name), trail in evaluation.trails.items():
        colour, label = TRAIL_STYLES[kind]
        plot.add(label, colour, metres([*trail.places[:: 10 if kind == "person" else 1], trail.places[-1]]))
        plot.add(label, colour, metres(trail.places[-1:]), "dots", name or kind)
    for verdict, position in placed:
        plot.add(f"alert: {verdict}", VERDICT_COLOURS[verdict], metres([position.lat_lon]), "marks")
    return plot
