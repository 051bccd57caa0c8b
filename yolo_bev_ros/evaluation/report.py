"""An evaluation as tables for the terminal, and as one HTML page that needs nothing else."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation import plots
from yolo_bev_ros.evaluation.metrics import (
    BOX_MEANINGS,
    CENTRE_MEANINGS,
    SHIP_MEANINGS,
    SPEED_MEANINGS,
    Metrics,
    Threshold,
    shown,
)
from yolo_bev_ros.evaluation.outcome import FORMAT, Evaluation
from yolo_bev_ros.evaluation.recall_by_size import SizeClass
from yolo_bev_ros.evaluation.tables import Table, print_notes_and_tables
from yolo_bev_ros.records import PERSON

PER_CLASS = ("labels", "ap", "ap50", "ap75", "ap_small", "ar_small", "precision", "recall")
SIMULATED = "Simulated: these figures say nothing about real seas."
MOST_ALERT_PICTURES = 48


def tables_of(evaluation: Evaluation, thresholds: Sequence[Threshold]) -> list[Table]:
    metrics = evaluation.metrics

    def listed(title: str, meanings: dict[str, str]) -> Table:
        rows = [(name, shown(metrics[name]), meaning) for name, meaning in meanings.items() if name in metrics]
        return Table(title, ("metric", "value", "meaning"), rows)

    classes = [name.partition(".")[2] for name in metrics if name.startswith("labels.")]
    per_class = [
        (name, *("-" if (value := metrics[f"{metric}.{name}"]) is None else shown(value) for metric in PER_CLASS))
        for name in classes
    ]
    judged = [
        (str(each), shown(worst.get(each.metric)), "met" if each.met_by(worst) else "FAILED")
        for each, worst in zip(thresholds, map(evaluation.worst_for, thresholds), strict=True)
    ]
    tables = (
        listed("For the ship", SHIP_MEANINGS),
        listed("Boxes, all classes", BOX_MEANINGS),
        Table("Boxes by class", ("class", *PER_CLASS), per_class, range(1, len(PER_CLASS) + 1)),
        listed("People by centre, as means over sources", CENTRE_MEANINGS),
        _weather_table(evaluation.by_weather),
        _size_table(evaluation.recall_by_size),
        listed("Speed", SPEED_MEANINGS),
        Table("Thresholds", ("rule", "value", "result"), judged),
    )
    return [table for table in tables if table.rows]


def _weather_table(by_weather: Mapping[str, Metrics]) -> Table:
    rows = []
    for weather, metrics in by_weather.items():
        recall, in_clear = metrics["recall.person"], by_weather["clear"]["recall.person"]
        change = f"{recall / in_clear - 1:+.0%}" if in_clear and recall is not None else "-"
        rows.append(
            (weather, shown(recall), change, shown(metrics["ap50.person"]), shown(metrics["false_per_frame.person"]))
        )
    return Table(
        "People by weather", ("weather", "recall", "against clear", "ap50", "false_per_frame"), rows, range(1, 5)
    )


def _size_table(recall_by_size: Mapping[str, Sequence[SizeClass]]) -> Table:
    """The people are the same in every weather."""
    people = {size.from_px: size.people for sizes in recall_by_size.values() for size in sizes if size.people}
    rows = [
        (weather, *(f"{size.found / size.people:.2f}" for size in sizes if size.people))
        for weather, sizes in recall_by_size.items()
    ]
    header = ("length in pixels, from", *map(str, people))
    rows = [("people", *map(str, people.values())), *rows] if people else []
    return Table("Share of people found well enough to alert", header, rows, range(1, len(header)))


def count_lines(evaluation: Evaluation) -> list[str]:
    """The result in plain counts: of alerts, and of boxes."""
    metrics, lines = evaluation.metrics, []
    if evaluation.ship:
        found = f"{metrics['people_found']} of {metrics['people']} people found, " if metrics["people"] else ""
        lines.append(f"By alerts: {found}{metrics['false_alerts']} false in {metrics['watched_s']:.0f} s.")
    if people := evaluation.boxes.scores().get(PERSON):
        rule = f"at IoU 0.5 and a score of {evaluation.boxes.working_score}"
        lines.append(
            f"By boxes, frame by frame: {people.right} of {people.labelled} found, {people.false} false, {rule}."
        )
    return lines


def print_tables(evaluation: Evaluation, thresholds: Sequence[Threshold] = ()) -> None:
    lines = [f"{name}: {value}" for name, value in evaluation.about.items()] + [SIMULATED] * evaluation.simulated
    print(*lines, *count_lines(evaluation), sep="\n")
    print_notes_and_tables(evaluation.notes, tables_of(evaluation, thresholds))


def check_output(path: Path) -> None:
    """Only an earlier report is ever replaced, so no slip of the hand can cost a label file or a track."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: expected a file in a folder that exists")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if FORMAT.encode() not in file.read(200):
                raise InputError(f"{path} exists and is not an earlier report; it is not overwritten")


def templates(package: str) -> Environment:
    """A package's own templates, which may use those of the report."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__ or "")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(shown=shown, base64=lambda data: base64.b64encode(data).decode())
    return environment


def html_report(evaluation: Evaluation, thresholds: Sequence[Threshold] = ()) -> str:
    environment = templates(__package__ or "")
    alerts = list(evaluation.ship.alerts.values()) if evaluation.ship else []
    return environment.get_template("report.html").render(
        evaluation=evaluation,
        summary=evaluation.as_json(thresholds),
        simulated=SIMULATED,
        counts=count_lines(evaluation),
        tables={table.title: table for table in tables_of(evaluation, thresholds)},
        plots=plots.plots_of(evaluation),
        plot_size=(plots.WIDTH_PX, plots.HEIGHT_PX),
        alerts=sorted(alerts, key=lambda judged: judged.verdict == "found")[:MOST_ALERT_PICTURES],
    )
