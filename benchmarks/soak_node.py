"""The whole node, live and in real time over DDS, on an empty simulated sea: python -m benchmarks.soak_node

The drone flies a creeping line over whitecaps, so no picture repeats. A console is connected and takes the video.
Every alert is false, and is closed so that it cannot absorb the next.
"""

import argparse
import asyncio
import threading
import time
from collections import Counter
from contextlib import suppress

import aiohttp
import psutil

from yolo_bev_ros.message_types import serialize
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.demo import SIMULATED_SHIP
from yolo_bev_ros.ros.harness import Harness
from yolo_bev_ros.ros.wire import qos, subscribe
from yolo_bev_ros.sources.simulator import TRUTH_TOPIC, Scenario, Simulator, Story

REPORT_EVERY_S = 180


async def read_console(url: str, counts: Counter[str]) -> None:
    async def read(path: str) -> None:
        async with session.ws_connect(url + path) as socket:
            await socket.send_str("next")
            async for _ in socket:
                counts[f"console /{path} messages"] += 1
                await socket.send_str("next")

    with suppress(aiohttp.ClientError):  # The node has ended.
        async with aiohttp.ClientSession() as session:
            await asyncio.gather(read("live"), read("video"))


def soak(harness: Harness, simulator: Simulator, counts: Counter[str]) -> None:
    events, node, start_s = harness.listen(Output.ALERT), psutil.Process(harness.process.pid), time.time()
    print("minute  memory MB  private MB  threads  files  node CPU s  frames sent  processed  false alerts")
    due_s = start_s
    for topic, type_name, time_s, message in simulator.messages():
        time.sleep(max(time_s - time.time(), 0))
        if topic == TRUTH_TOPIC:
            counts["sent"] += 1
        else:
            harness.player.advertise(topic, type_name)
            harness.player.publish(topic, serialize(message))
        if events and (event := events.pop(0)).event == "raised":
            counts["false alerts"] += 1
            harness.call("close", id=event.id, outcome="false_alarm")
        if time_s >= due_s:
            due_s += REPORT_EVERY_S
            report(node, time.time() - start_s, counts)
    report(node, time.time() - start_s, counts)


def report(node: psutil.Process, elapsed_s: float, counts: Counter[str]) -> None:
    memory = node.memory_info()  # the kernel may take back pages of libraries, which would hide a leak
    use = f"{memory.rss / 1e6:10.1f} {(memory.rss - memory.shared) / 1e6:11.1f} "
    use += f"{node.num_threads():8} {node.num_fds():6}"
    tally = f"{counts['sent']:12} {counts['processed']:10} {counts['false alerts']:13}"
    print(f"{elapsed_s / 60:6.0f} {use} {sum(node.cpu_times()[:2]):11.0f} {tally}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30.0)
    parser.add_argument("--fps", type=float, default=10.0)
    parser.add_argument("--height", type=int, default=1080, help="of the picture, in pixels")
    parser.add_argument("--sea-state", type=float, default=0.7)
    parser.add_argument("--seed", type=int, default=300)
    options, counts = parser.parse_args(), Counter[str]()
    with Harness() as harness:
        found = Output.DETECTIONS
        subscribe(harness.node, found.topic, found.type_name, qos(), lambda _: counts.update(["processed"]))
        harness.start_node({**SIMULATED_SHIP, "console.enabled": True, "console.port": 0})
        console = read_console(harness.check("console").message.removeprefix("at "), counts)
        threading.Thread(target=asyncio.run, args=(console,), daemon=True).start()
        camera = {"width_px": options.height * 16 // 9, "height_px": options.height, "fps": options.fps}
        sea = {"people": 0, "debris": 0, "sea_state": options.sea_state, "start_s": time.time()}
        soak(harness, Simulator(Scenario(options.seed, Story.SEARCH, 60 * options.minutes, **camera, **sea)), counts)
        print(f"{dict(counts)}; {60 * counts['false alerts'] / options.minutes:.1f} false alerts an hour")
        print(harness.log)


if __name__ == "__main__":
    main()
