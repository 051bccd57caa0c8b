"""A run's curves, as one HTML page that needs nothing else."""

from collections.abc import Sequence

from yolo_bev_ros.evaluation.plots import BLUE, GREEN, HEIGHT_PX, ORANGE, RED, WIDTH_PX, Plot
from yolo_bev_ros.evaluation.report import templates

Row = dict[str, float | None]
"""A step, and whatever was measured at it."""

PLOTS = {
    "Training loss": {"detector_loss": BLUE, "lookout_loss": ORANGE},
    "People on the validation frames": {"ap50.person": BLUE, "recall.person": GREEN, "false_per_frame.person": RED},
}


def curves_page(title: str, rows: Sequence[Row]) -> str:
    plots = []
    for plot_title, colours in PLOTS.items():
        plots.append(Plot(plot_title, "step", ""))
        for name, colour in colours.items():
            points = [(row["step"] or 0, value) for row in rows if (value := row.get(name)) is not None]
            plots[-1].add(name, colour, points, "line" if len(points) > 1 else "marks")
    page = templates(__package__ or "").get_template("curves.html")
    return page.render(title=title, plots=[plot for plot in plots if plot.series], plot_size=(WIDTH_PX, HEIGHT_PX))
