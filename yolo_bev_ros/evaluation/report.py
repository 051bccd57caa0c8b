"""An evaluation as tables for the terminal, and as one HTML page that needs nothing else."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from rich.console import Console
from rich.table import Table as RichTable

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation import plots
from yolo_bev_ros.evaluation.metrics import BOX_MEANINGS, SHIP_MEANINGS, SPEED_MEANINGS, Metrics, Threshold, shown
from yolo_bev_ros.evaluation.outcome import FORMAT, Evaluation

PER_CLASS = ("labels", "ap", "ap50", "ap75", "ap_small", "ar_small", "precision", "recall")
SIMULATED = "Simulated: these figures say nothing about real seas."
MOST_ALERT_PICTURES = 48


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = (1,)
    """The columns that are set to the right."""


def tables_of(metrics: Metrics, thresholds: Sequence[Threshold]) -> list[Table]:
    def listed(title: str, meanings: dict[str, str]) -> Table:
        rows = [(name, shown(metrics[name]), meaning) for name, meaning in meanings.items() if name in metrics]
        return Table(title, ("metric", "value", "meaning"), rows)

    classes = [name.partition(".")[2] for name in metrics if name.startswith("labels.")]
    per_class = [
        (name, *("-" if (value := metrics[f"{metric}.{name}"]) is None else shown(value) for metric in PER_CLASS))
        for name in classes
    ]
    judged = [
        (str(each), shown(metrics.get(each.metric)), "met" if each.met_by(metrics) else "FAILED") for each in thresholds
    ]
    tables = (
        listed("For the ship", SHIP_MEANINGS),
        listed("Boxes, all classes", BOX_MEANINGS),
        Table("Boxes by class", ("class", *PER_CLASS), per_class, range(1, len(PER_CLASS) + 1)),
        listed("Speed", SPEED_MEANINGS),
        Table("Thresholds", ("rule", "value", "result"), judged),
    )
    return [table for table in tables if table.rows]


def print_tables(evaluation: Evaluation, thresholds: Sequence[Threshold] = ()) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    lines = [f"{name}: {value}" for name, value in evaluation.about.items()] + [SIMULATED] * evaluation.simulated
    console.print("\n".join(lines + [f"note: {note}" for note in evaluation.notes]), soft_wrap=True)
    for table in tables_of(evaluation.metrics, thresholds):
        drawn = RichTable(title=f"\n{table.title}", title_justify="left", title_style="bold", box=None, pad_edge=False)
        for index, title in enumerate(table.header):
            drawn.add_column(title, justify="right" if index in table.numeric else "left", overflow="fold")
        for row in table.rows:
            drawn.add_row(*row, style="bold red" if row[-1] == "FAILED" else None)
        console.print(drawn)


def check_output(path: Path) -> None:
    """Only an earlier report is ever replaced, so no slip of the hand can cost a label file or a track."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: expected a file in a folder that exists")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if FORMAT.encode() not in file.read(200):
                raise InputError(f"{path} exists and is not an earlier report; it is not overwritten")


def html_report(evaluation: Evaluation, thresholds: Sequence[Threshold] = ()) -> str:
    environment = Environment(
        loader=PackageLoader(__package__ or "", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(shown=shown, base64=lambda data: base64.b64encode(data).decode())
    alerts = list(evaluation.ship.alerts.values()) if evaluation.ship else []
    return environment.get_template("report.html").render(
        evaluation=evaluation,
        summary=evaluation.as_json(thresholds),
        simulated=SIMULATED,
        tables={table.title: table for table in tables_of(evaluation.metrics, thresholds)},
        plots=plots.plots_of(evaluation),
        plot_size=(plots.WIDTH_PX, plots.HEIGHT_PX),
        alerts=sorted(alerts, key=lambda judged: judged.verdict == "found")[:MOST_ALERT_PICTURES],
    )
