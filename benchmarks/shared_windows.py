"""What a video loses by carrying boxes between searches, simulated: python -m benchmarks.shared_windows"""

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.evaluation.boxes import BoxScorer
from yolo_bev_ros.evaluation.flights import labels_of
from yolo_bev_ros.evaluation.metrics import box_metrics
from yolo_bev_ros.model.agreement import SURE_SCORE
from yolo_bev_ros.records import Origin
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.settings.detection import DetectionSettings
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story
from yolo_bev_ros.watch import Watch

SEEDS, SECONDS, PEOPLE = range(500, 505), 5, 8


def compare(fps: int) -> None:
    stills = Detector(DetectionSettings(verifier=False))
    scorers = {name: BoxScorer(SURE_SCORE) for name in ("as stills", "by the watch")}
    alerts = 0
    for seed in SEEDS:
        simulator = Simulator(Scenario(seed, Story.CROWD, SECONDS, people=PEOPLE, debris=0, fps=fps))
        with Watch(load_settings(), Origin.SIMULATION) as watch:
            for result in watch.run(simulator.records()):
                labels = labels_of(simulator.truth(result.frame.time_s))
                scorers["as stills"].add(labels, stills.detect_still(result.frame.image))
                scorers["by the watch"].add(labels, result.detections)
            alerts += len(watch.alerts())
    print(f"{fps} frames a second: {alerts} alerts for {PEOPLE * len(SEEDS)} people")
    for name, scorer in scorers.items():
        metrics = box_metrics(scorer)
        print(f"  {name:14}", *(f"{key} {metrics[f'{key}.person']:.3f}" for key in ("ap50", "recall")), flush=True)


if __name__ == "__main__":
    for rate in (10, 30, 60):
        compare(rate)
