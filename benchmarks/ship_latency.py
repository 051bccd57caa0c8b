"""Time from ShipSystems.send to each receiver, with every output on at once.

python -m benchmarks.ship_latency [--alerts 50]
"""

import argparse
import json
import os
import tempfile
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import ship_equipment as equipment
from yolo_bev_ros.records import Alert, AlertEvent, AlertState, EventKind, Origin, Position
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.signalk import TOKEN_VARIABLE
from yolo_bev_ros.ship.systems import ShipSystems

LIMIT_MS = 200


def connect(stack: ExitStack, folder: Path) -> tuple[list[ShipSystems], dict[str, Any]]:
    kinds = {
        ("NMEA, UDP", "nmea_out"): equipment.UdpReceiver(),
        ("NMEA, TCP", "nmea_out"): equipment.TcpReceiver(),
        ("NMEA, pseudo-terminal", "nmea_out"): equipment.SerialReceiver(folder / "tty"),
        ("Cursor on Target, UDP", "cot"): equipment.UdpReceiver(),
        ("webhook", "webhook"): equipment.WebhookReceiver(),
    }
    receivers: dict[str, Any] = {name: stack.enter_context(closing(end)) for (name, _), end in kinds.items()}
    addresses = [{setting: end.address} for (_, setting), end in kinds.items()]
    if program := equipment.signalk_program():
        server = stack.enter_context(closing(equipment.SignalKServer(program, folder)))
        os.environ[TOKEN_VARIABLE] = server.device_token("readwrite")
        receivers["Signal K, through the server"] = stack.enter_context(closing(equipment.SignalKDisplay(server)))
        addresses.append({"signalk": server.address})
    else:
        print("signalk-server is not installed, so Signal K is left out")
    return [stack.enter_context(closing(ShipSystems(ShipSettings(**address)))) for address in addresses], receivers


def raise_alerts(systems: list[ShipSystems], count: int) -> dict[bytes, float]:
    sent_s = {}
    for number in range(count):
        now_s, name = time.time(), f"{0xAAA00 + number:05x}"
        alert = Alert(f"{name}000", Origin.DRILL, AlertState.ACTIVE, now_s, now_s, now_s, Position(50, -4, 9, 9), 0.9)
        sent_s[name.upper().encode()] = time.perf_counter()
        for system in systems:
            system.send(AlertEvent(EventKind.RAISED, now_s, alert))
        time.sleep(0.2)
    return sent_s


def keep_busy(ended: threading.Event) -> None:
    """Stands in for the watch: compiled code, which lets other threads run, and Python, which does not."""
    matrix = np.ones((300, 300))
    while not ended.is_set():
        matrix @ matrix
        json.dumps([str(number) for number in range(5000)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alerts", type=int, default=50)
    count, ended, worst_ms = parser.parse_args().alerts, threading.Event(), 0.0
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        systems, receivers = connect(stack, Path(folder))
        time.sleep(2)
        threading.Thread(target=keep_busy, args=(ended,), daemon=True).start()
        sent_s = raise_alerts(systems, count)
        ended.set()
        for name, receiver in receivers.items():
            arrivals_s = [
                min((at_s for at_s, data in receiver.received if mark in data), default=np.inf) for mark in sent_s
            ]
            delays_ms = 1000 * (np.array(arrivals_s) - list(sent_s.values()))
            worst_ms = max(worst_ms, delays_ms.max())
            print(f"{name:30} median {np.median(delays_ms):6.1f} ms   worst {delays_ms.max():6.1f} ms")
    if worst_ms > LIMIT_MS:
        raise SystemExit(f"an alert took longer than {LIMIT_MS} ms")


if __name__ == "__main__":
    main()
