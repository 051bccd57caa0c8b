import sys
from pathlib import Path
from typing import Annotated

import typer

from yolo_bev_ros.cli.options import Assignments, Params, settings_from


def telemetry(
    file: Annotated[Path, typer.Argument(help="A video, a DJI .SRT, raw KLV, a still, an NMEA log or a bag.")],
    params: Params = None,
    assignments: Assignments = None,
) -> None:
    """Print the positions, heights and angles that a file holds, as CSV."""
    from yolo_bev_ros.sources.telemetry_table import write_telemetry

    write_telemetry(
        file, settings_from(params, assignments), sys.stdout, lambda text: typer.echo(f"note: {text}", err=True)
    )
