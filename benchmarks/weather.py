"""Person recall by weather and by size, on the held-out flights: python -m benchmarks.weather [--ship]

With --ship, the recall by size becomes what `yolo-bev plan` goes by. Run that after any change of the weights.
"""

import json
import sys
from dataclasses import replace

from benchmarks.frames import prepared_split
from yolo_bev_ros.datasets.coco_files import read_coco
from yolo_bev_ros.datasets.weather import parse_weathers
from yolo_bev_ros.evaluation.coco_sets import evaluate_pictures
from yolo_bev_ros.evaluation.recall_by_size import SHIPPED_RECALL
from yolo_bev_ros.evaluation.report import print_tables
from yolo_bev_ros.settings import load_settings

SHRINKS = (2, 4)
LONG_FLIGHT, KEPT_OF_IT = "sds-m210-NorthSea_Sat_Z30_DJI003", 3
"""It holds nine tenths of the test people, so the full table takes every third of its frames."""


def main() -> None:
    settings = load_settings(None, {"detection.verifier": False})  # on video, a clear contact does not wait for it
    test, val = (read_coco(prepared_split(split)) for split in ("test", "val"))
    for coco in (test, val):
        print_tables(evaluate_pictures(coco, settings, weathers=parse_weathers(["clear,haze,dusk"])))
    kept = [each for each in test.images if dict(each)["group"] != LONG_FLIGHT or int(each.id) % KEPT_OF_IT == 0]
    evaluation = evaluate_pictures(
        replace(test, images=kept), settings, weathers=parse_weathers(["all"]), shrinks=SHRINKS
    )
    print_tables(evaluation)
    if "--ship" in sys.argv:
        rows = (
            f"{json.dumps(name)}: {json.dumps(sizes)}" for name, sizes in evaluation.as_json()["recall_by_size"].items()
        )
        SHIPPED_RECALL.write_text('{"recall_by_size": {\n' + ",\n".join(rows) + "\n}}\n")


if __name__ == "__main__":
    main()
