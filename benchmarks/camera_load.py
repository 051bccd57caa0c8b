"""Several 1080p cameras through one node: python -m benchmarks.camera_load [--cameras 3] [--fps 15]

Simulated JPEG pictures with one person, sent by a publisher on the same cores.
"""

import argparse
import itertools
import time

import psutil

from benchmarks.speed.processes import peak_mb
from yolo_bev_ros.message_types import header
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.harness import Harness, Inbox
from yolo_bev_ros.ros.wire import qos, subscribe
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story

WARM_UP_S, MEASURED_S = 8, 12


def send(harness: Harness, names: list[str], fps: int, pictures: list, seconds: float) -> int:
    """Gives the number of frames that each camera sent."""
    start_s, there_and_back = time.time(), itertools.cycle(pictures + pictures[-2:0:-1])
    for count in range(round(seconds * fps)):
        picture = next(there_and_back)
        for number, name in enumerate(names):
            time.sleep(max(start_s + (count + number / len(names)) / fps - time.time(), 0))
            picture.header = header(time.time(), name)
            harness.publish(f"{name}/camera/image", picture)
    time.sleep(1)
    return round(seconds * fps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cameras", type=int, default=3)
    parser.add_argument("--fps", type=int, default=15)
    options = parser.parse_args()
    names, fps = [f"camera{number}" for number in range(options.cameras)], options.fps
    simulator = Simulator(Scenario(1, Story.CROWD, seconds=1, fps=fps))
    pictures = [message for topic, _, _, message in simulator.messages() if topic == "camera/image"]
    with Harness() as harness:
        harness.start_node({f"cameras.{name}.inputs.autopilot": "generic" for name in names})
        answers, output = {name: Inbox(Output.DETECTIONS.type_name) for name in names}, Output.DETECTIONS
        for name, inbox in answers.items():
            subscribe(harness.node, f"{name}/{output.topic}", output.type_name, qos(), inbox.receive)
        harness.connect({f"{name}/camera/image": pictures[0].__msgtype__ for name in names})
        send(harness, names, fps, pictures, WARM_UP_S)
        node, before = psutil.Process(harness.process.pid), {name: len(inbox) for name, inbox in answers.items()}
        used_s = sum(node.cpu_times()[:2])
        sent = send(harness, names, fps, pictures, MEASURED_S)
        cores = (sum(node.cpu_times()[:2]) - used_s) / MEASURED_S
        print({name: f"{(len(inbox) - before[name]) / sent:.1%}" for name, inbox in answers.items()})
        print(f"{cores:.2f} cores, {peak_mb(node.pid):.0f} MB at most; load average {psutil.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
