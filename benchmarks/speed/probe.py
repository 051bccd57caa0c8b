"""`yolo-bev`, noting when each frame's boxes are ready: python -m benchmarks.speed.probe NOTES.json ARGUMENT..."""

import json
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.speed.processes import peak_mb
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.records import Detections


def main() -> None:
    notes, clocks_s = Path(sys.argv.pop(1)), []

    def noted(search: Callable[..., Detections]) -> Callable[..., Detections]:
        def search_and_note(*arguments: object, **options: object) -> Detections:
            found = search(*arguments, **options)
            clocks_s.append((time.time(), time.process_time()))
            return found

        return search_and_note

    Detector.detect, Detector.detect_still = noted(Detector.detect), noted(Detector.detect_still)
    try:
        runpy.run_module("yolo_bev_ros.cli", run_name="__main__")
    finally:
        notes.write_text(json.dumps({"clocks_s": sorted(clocks_s), "peak_mb": peak_mb()}))


if __name__ == "__main__":
    main()
