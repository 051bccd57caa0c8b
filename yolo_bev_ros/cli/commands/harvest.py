"""yolo-bev harvest"""

from pathlib import Path
from typing import Annotated

import typer

from yolo_bev_ros.errors import InputError


def harvest(
    out: Annotated[Path, typer.Option(help="The folder of the training set, which must be new.")],
    logs: Annotated[
        list[Path] | None, typer.Argument(help="Incident logs. Unset, all of those in the node's usual place.")
    ] = None,
) -> None:
    """Export the alerts that were closed as rescued or false, as a set for `train`."""
    from yolo_bev_ros.alerts.journal import default_log_file
    from yolo_bev_ros.records import AlertState
    from yolo_bev_ros.training.data.alerts import export_alerts

    usual = default_log_file("")
    if not (logs := logs or sorted(usual.parent.glob(f"{usual.stem}*{usual.suffix}"))):
        raise InputError(f"{usual.parent} holds no incident log: name one")
    counts = export_alerts(logs, out)
    print(f"{counts[AlertState.RESCUED]} rescued and {counts[AlertState.FALSE_ALARM]} false alerts in {out}")
    print("Look through the pictures and delete any that is wrong: a person among the false ones is taught as water.")
