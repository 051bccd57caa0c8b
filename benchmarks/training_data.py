"""Time and memory to read and split a set of MOBDrone's size: python -m benchmarks.training_data

The annotations are made up and the picture files are empty, as none is opened until a round draws it.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

FRAMES, BOXES, CLIPS = 126_170, 181_689, 66


def write_set(folder: Path) -> None:
    names = [f"DJI_0915_{index % CLIPS:04}_40m_{index // CLIPS:06}.PNG" for index in range(FRAMES)]
    (folder / "images").mkdir()
    for name in names:
        (folder / "images" / name).touch()
    content = {
        "categories": [{"id": 1, "name": "person"}, {"id": 5, "name": "life_buoy"}],
        "images": [{"id": index, "file_name": name, "width": 1920, "height": 1012} for index, name in enumerate(names)],
        "annotations": [
            {"image_id": index % FRAMES, "category_id": 5 if index % 9 == 0 else 1, "bbox": [index % 1800, 40, 30, 20]}
            for index in range(BOXES)
        ],
    }
    (folder / "annotations_5_custom_classes.json").write_text(json.dumps(content))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        write_set(Path(scratch))
        command = [sys.executable, "-m", "yolo_bev_ros.cli", "train", scratch, "--dry-run"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{FRAMES} frames: {used.ru_utime + used.ru_stime:.0f} s of CPU, {used.ru_maxrss / 2**20:.2f} GB at the peak")
