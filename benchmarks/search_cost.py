"""What the search costs in CPU time: python -m benchmarks.search_cost

Scripted frames, ten a second, from a drone that flies over the missing. A plan's cost is in search_planner.
"""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from scripted import Scene, Thing, place

from yolo_bev_ros.records import Origin
from yolo_bev_ros.search.coverage import Coverage
from yolo_bev_ros.watch import Watch
from yolo_bev_ros.watch.search_desk import SearchDesk
from yolo_bev_ros.watch.search_memory import SearchMemory

SECONDS = 20
spent_s = dict.fromkeys(("search, on the frames' thread", "search, off it", "whole frame"), 0.0)


def timed(owner, name, account):
    untimed = getattr(owner, name)

    def method(*given):
        started_s, result = time.thread_time(), untimed(*given)
        spent_s[account] += time.thread_time() - started_s
        return result

    setattr(owner, name, method)


def measure(missing, contacts):
    things = [Thing(5 * (each % 10) - 22, 5 * (each // 10) - 10, velocity_mps=(3, 0)) for each in range(contacts)]
    scene = Scene(things, {"search.pattern": "sector"}, Origin.SIMULATION, velocity_mps=(3, 0), flushes=False)
    scene.fly(2)
    for each in range(missing):
        scene.watch.raise_by_hand(place=place(each / 10, 0))
    scene.watch.situation()
    spent_s.update(dict.fromkeys(spent_s, 0.0))
    for _ in range(SECONDS):
        scene.fly(1)
        scene.watch.situation()
    costs = "; ".join(f"{name} {100 * each_s / SECONDS:.2f}" for name, each_s in spent_s.items())
    print(f"{missing} missing and {contacts} in view, ms a frame: {costs}")


if __name__ == "__main__":
    for owner, name in ((Coverage, "see"), (SearchMemory, "add_frame"), (SearchMemory, "refresh")):
        timed(owner, name, "search, on the frames' thread")
    timed(SearchDesk, "update", "search, off it")
    for name in ("process", "tick"):
        timed(Watch, name, "whole frame")
    for case in ((1, 0), (1, 50), (499, 0)):
        measure(*case)
