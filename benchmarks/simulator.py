"""What the simulator costs on one core: python -m benchmarks.simulator"""

import time
from statistics import median

import cv2

from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story


def main() -> None:
    cv2.setNumThreads(1)
    print("story      set-up ms  ms per 1080p frame")
    for story, people in ((Story.DROP, 1), (Story.SEARCH, 0), (Story.OVERBOARD, 1), (Story.CROWD, 50)):
        set_ups_s, frames_s = [], []
        for seed in range(5):
            started_s = time.thread_time()
            simulator = Simulator(Scenario(seed, story, people=people))
            for time_s in simulator.frame_times_s[:60]:
                simulator.picture(time_s)
                (frames_s if len(set_ups_s) > seed else set_ups_s).append(time.thread_time() - started_s)
                started_s = time.thread_time()
        print(f"{story.value:10} {1000 * median(set_ups_s):9.0f} {1000 * median(frames_s):19.1f}")


if __name__ == "__main__":
    main()
