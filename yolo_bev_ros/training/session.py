"""From a split to a model file, and to the scores that say whether it is any better."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial

from rich.progress import Progress

from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.datasets.split import Split, count_people
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.model_file import write_model
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.export import Precision, checked_model
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.weight_files import load_networks, save_networks
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.records import PERSON, Image
from yolo_bev_ros.settings.detection import DetectionSettings
from yolo_bev_ros.training.loop import Loop
from yolo_bev_ros.training.processes import Processes
from yolo_bev_ros.training.recipe import Recipe
from yolo_bev_ros.training.run_folder import RunFolder, describe_run
from yolo_bev_ros.training.scoring import Scores, held_out_sets, score_frames, spread

CALIBRATION_FRAMES = 120


@dataclass
class Results:
    before: dict[str, Scores] = field(default_factory=dict)
    after: dict[str, Scores] = field(default_factory=dict)
    """By name, as in "val" and "val in blur:moderate", both in torch. Nothing is before a start from scratch."""
    model_file: dict[str, Scores] = field(default_factory=dict)
    """As the node runs it."""
    runtime: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Session:
    recipe: Recipe
    split: Split
    folder: RunFolder
    processes: Processes
    bar: Progress

    def train(self, networks: tuple[Lookout, YoloBev], scored_parts: Sequence[str]) -> Results:
        """Leaves the weights in the folder. Only the first process has results."""
        if not count_people(self.split.train):
            raise InputError("the training flights hold no labelled person: add a set that does, or none is learnt")
        if self.processes.is_first:
            self.folder.claim(describe_run(self.recipe, self.split, networks[1].class_names, networks))
        self.processes.wait()
        loop, results = Loop(self.recipe, self.split, networks, self.folder, self.processes), Results()
        if self.processes.is_first and not self.recipe.scratch:
            results.before = self._score(loop.score, scored_parts)
        loop.run(self.bar)
        if self.processes.is_first:
            save_networks(self.folder.path, *networks)
            results.after = self._score(loop.score, scored_parts)
        return results

    def export(self, results: Results, scored_parts: Sequence[str], precision: Precision) -> None:
        """Where a smaller precision fails its check, the file is fp32: slower, and right."""
        task = self.bar.add_task("export", total=None)
        networks = load_networks(self.folder.path)
        peopled = [frame for frame in self.split.train if frame.count(PERSON)]
        pictures = [partial(_picture, frame) for frame in spread(peopled, CALIBRATION_FRAMES)]
        try:
            model, check = checked_model(*networks, precision, pictures)
        except InputError as error:
            results.notes.append(f"the model file is fp32, not {precision}: {error}")
            model, check = checked_model(*networks, "fp32", ())
        results.notes.append(check)
        write_model(model, self.folder.model_file)
        self.bar.remove_task(task)
        settings = DetectionSettings(model=self.folder.model_file, search=self.recipe.scored_search, verifier=False)
        detector = Detector(settings)
        results.model_file = self._score(lambda frames, done: score_frames(frames, detector, done), scored_parts)
        results.runtime = detector.runtime
        self.folder.write_json("results.json", asdict(results))

    def _score(self, score: Callable[..., Scores], parts: Sequence[str]) -> dict[str, Scores]:
        scores = {}
        for name, frames in held_out_sets(self.split, parts, self.recipe.weathers).items():
            task = self.bar.add_task(f"score {name}", total=len(frames))
            scores[name] = score(frames, partial(self.bar.advance, task))
            self.bar.remove_task(task)
        return scores


def _picture(frame: LabelledFrame) -> Image:
    return frame.load()[0]
