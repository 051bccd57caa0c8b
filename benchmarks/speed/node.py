"""The node over DDS

Simulated footage, sent reliably over shared memory by a publisher on the same cores. Times run from an image's stamp
to the publication of its detections, and the start from the launch of the process to its first detections.
It is ready when it says that it is on watch; the rest of the start is DDS's discovery, and the first frame.
The idle subscriber takes the same raw images and only answers them: what it loses or delays is due to DDS.
"""

import re
import subprocess
import sys
import time
from collections.abc import Mapping

from benchmarks.peers import ONNX_PEER, ONNX_PEER_NAME
from benchmarks.speed.camera import Camera, Spell
from benchmarks.speed.cases import BASE, ONE_FACTOR_AT_A_TIME, Case, Options
from benchmarks.speed.processes import in_new_process
from benchmarks.speed.report import Report
from yolo_bev_ros.ros.harness import Harness

CASES = (*ONE_FACTOR_AT_A_TIME, Case(fps=60), Case(encoding="raw", fps=60), Case("4K", "raw", fps=25))
WARM_UP_S = 1.5
TARGET_FPS = {"1080p": 60, "4K": 25}
KEPT_SHARE = 0.99
OURS, UNVERIFIED, IDLE = "node", "node without the verifier", "idle subscriber"


def start_node(harness: Harness, camera: Camera, parameters: Mapping[str, object]) -> tuple[float, float]:
    """Returns, once it is warm, the seconds that it took to its first detections, and to be ready."""
    launched_s = time.time()
    harness.start_node(parameters)
    start_s = camera.first_answer_s(launched_s)
    time.sleep(WARM_UP_S)
    return start_s, float(re.findall(r"\[([\d.]+)\] \[detect\]: on watch", harness.log)[0]) - launched_s


def _fly(case: Case, options: Options, parameters: Mapping[str, object]) -> dict[str, Spell]:
    with Harness() as harness, Camera(harness, case) as camera:
        starts_s = start_node(harness, camera, {"detection.runtime": options.runtime, **parameters})
        spells = {OURS: camera.measure(harness.process.pid, options.seconds)}
        spells[OURS].start_s, spells[OURS].ready_s = starts_s
        # The node outlives a failed model, and would then look very fast.
        if (model := harness.check("model")).level:
            raise RuntimeError(model.message)
        harness.stop_node()
        if case.encoding == "raw":
            spells[IDLE] = _idle(harness, camera, options.seconds / 2)
    return spells


def _idle(harness: Harness, camera: Camera, length_s: float) -> Spell:
    with subprocess.Popen([sys.executable, "-m", "benchmarks.speed.idle_subscriber"], env=harness.environment) as idle:
        try:
            camera.first_answer_s(time.time())
            time.sleep(WARM_UP_S / 3)
            spell = camera.measure(idle.pid, length_s)
            spell.peak_mb = None  # mostly this benchmark's imports
            return spell
        finally:
            idle.terminate()


def measure(options: Options, report: Report) -> None:
    timings = {}
    for case in options.cases(CASES, fast_too=True):
        # Fast DDS and the allocator keep what a case has taken, so each has a process of its own.
        spells = in_new_process(_fly, case, options, {})
        if case == BASE and options.peers:
            peer = in_new_process(_fly, case, options, {"detection.model": str(ONNX_PEER)})
            spells[f"node with {ONNX_PEER_NAME}"] = peer[OURS]
        if case.fps == TARGET_FPS["1080p"]:
            spells[UNVERIFIED] = in_new_process(_fly, case, options, {"detection.verifier": False})[OURS]
            share = len(spells[OURS].late_ms) / len(spells[UNVERIFIED].late_ms)
            report.target("Node: 90% of the frame rate without the verifier", case, share, share >= 0.9)
        for name, spell in spells.items():
            report.add({"Case": case, "Subscriber": name} | spell.cells())
        timing = timings[case] = spells[OURS].timing
        if case.fps == TARGET_FPS.get(case.size):
            rate, wanted = timing.frames_per_second, f"Node: {case.fps} frames a second, at most 1% dropped"
            report.target(wanted, case, rate, rate >= KEPT_SHARE * case.fps)
        if (case.size, case.fps) == (BASE.size, BASE.fps):
            report.target("Node: 99% within 50 ms", case, timing.percentile_ms(99), timing.percentile_ms(99) < 50)
    case = max(timings, key=lambda case: timings[case].peak_mb)
    report.target("Node: under 600 MB, in the largest case", case, timings[case].peak_mb, timings[case].peak_mb < 600)
    case = max(timings, key=lambda case: timings[case].start_s)
    if not options.on_gpu:
        report.target(
            "Node: starts in 3 s, in the slowest case", case, timings[case].start_s, timings[case].start_s < 3
        )
