"""The paper's ablation: YOLOv5, then PAN+, C2fSESA and RGSPP added one after another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from yolo_bev_ros.evaluation.tables import Table
from yolo_bev_ros.model.architecture import Architecture
from yolo_bev_ros.model.weight_files import load_networks
from yolo_bev_ros.training.run_folder import RunFolder
from yolo_bev_ros.training.scoring import ALL_FLIGHTS, figure
from yolo_bev_ros.training.session import Session
from yolo_bev_ros.training.start import starting_networks

ROWS: dict[str, tuple[dict[str, Any], float]] = {
    "baseline": ({"pan_plus": False, "c2f_sesa": False, "pooling": "sppf"}, 0.526),
    "pan-plus": ({"pan_plus": True}, 0.547),
    "c2f-sesa": ({"c2f_sesa": True}, 0.557),
    "rgspp": ({"pooling": "rgspp"}, 0.564),
}
"""What each changes from the row before, and its AP in the paper: on all of MOBDrone, split at random."""
SHOWN = {"ap": "AP", "ap50": "AP50", "ap_small": "AP small", "ap.person": "person AP", "ap50.person": "person AP50"}


def run_ablation(session: Session, class_names: Sequence[str]) -> Table:
    """Every row starts from nothing, with one seed and one lookout. Its recipe gives the width and the activation."""
    part = "test" if session.split.test else "val"
    architecture, rows = session.recipe.scratch or Architecture(), {}
    for name, (changes, paper_ap) in ROWS.items():
        session.bar.console.print(name)
        architecture = architecture.model_copy(update=changes)
        recipe = session.recipe.model_copy(update={"scratch": architecture, "networks": "detector"})
        networks = starting_networks(recipe, *load_networks(), class_names)
        results = replace(session, recipe=recipe, folder=RunFolder(session.folder.path / name)).train(networks, [part])
        if session.processes.is_first:
            parameters = sum(each.numel() for each in networks[1].parameters())
            rows[name] = {"parameters": parameters, "paper_ap": paper_ap, "scores": results.after[part]}
    if session.processes.is_first:
        session.folder.write_json("ablation.json", {"scored_on": part, "rows": rows})
    return _table(f"Ablation after {session.recipe.steps} steps, on the {part} frames", rows)


def _table(title: str, rows: dict[str, Any]) -> Table:
    lines = [
        (
            name,
            f"{row['parameters']:,}",
            *(figure(row["scores"][ALL_FLIGHTS][key]) for key in SHOWN),
            figure(row["paper_ap"]),
        )
        for name, row in rows.items()
    ]
    return Table(title, ("row", "parameters", *SHOWN.values(), "paper's AP"), lines, range(1, len(SHOWN) + 3))
