"""The folder of a replay's results: where it may be, and what goes in it."""

import shutil
from pathlib import Path

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.notation import numbered
from yolo_bev_ros.outputs import exports
from yolo_bev_ros.records import Alert, SearchPlan
from yolo_bev_ros.sources.recordings import Recording

BAG, VIDEO, SUMMARY = "bag", "annotated.mp4", "summary.json"
EXPORTS = ("alerts.geojson", "alerts.gpx", "alerts.csv", "tracks.geojson", "tracks.gpx", "tracks.csv")
PLANS = ("search_plan.gpx", "search_plan.plan")
RESULTS = (*EXPORTS, *PLANS, BAG, VIDEO, SUMMARY)


def results_folder(recording: Recording, wanted: Path | None = None, overwrite: bool = False) -> Path:
    """The wanted folder if it is safe to write there, or by default a new one named after the recording."""
    source = recording.path.resolve() if recording.path else None
    if wanted is None:
        parent = source.parent if source and Path.cwd().is_relative_to(source) else Path()
        folders = (parent / name for name in numbered(f"{source.stem if source else 'stream'}_replay"))
        return next(folder for folder in folders if not folder.exists())
    if wanted.exists() and not wanted.is_dir():
        raise InputError(f"{wanted} is a file; the results need a folder")
    if source and wanted.resolve().is_relative_to(source):
        raise InputError(f"{wanted} is inside the bag, which is only ever read")
    earlier = [name for name in RESULTS if (wanted / name).exists()]
    earlier += [path.name for path in wanted.glob(f"*-{VIDEO}")]
    if source and any(source.is_relative_to((wanted / name).resolve()) for name in earlier):
        raise InputError(f"the results in {wanted} would replace the recording itself; choose another folder")
    if earlier and not overwrite:
        raise InputError(f"{wanted} already holds {earlier[0]}; choose another folder, or add --overwrite")
    if BAG in earlier and not set(EXPORTS) & set(earlier):
        raise InputError(f"{wanted / BAG} is not the result of a replay, so it is not overwritten")
    return wanted


def clear(folder: Path) -> None:
    """Results of two runs must not lie side by side. Other files stay."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in (*(folder / name for name in RESULTS), *folder.glob(f"*-{VIDEO}")):
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)


def write_exports(folder: Path, alerts: list[Alert], tracks: list[exports.Track], plan: SearchPlan | None) -> None:
    contents = (
        *(exports.alerts_geojson(alerts), exports.alerts_gpx(alerts), exports.alerts_csv(alerts)),
        *(exports.alerts_geojson([], tracks), exports.alerts_gpx([], tracks), exports.tracks_csv(tracks)),
    )
    texts = dict(zip(EXPORTS, contents, strict=True))
    if plan:
        origin = next(alert.origin for alert in alerts if alert.id == plan.alert_id)
        texts.update(zip(PLANS, (exports.plan_gpx(plan, origin), exports.plan_qgc(plan, origin)), strict=True))
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
