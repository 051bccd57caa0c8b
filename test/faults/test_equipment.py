"""One node, under a memory cap, meets bad pictures, a failing model, hung peers and too many consoles."""

import asyncio
import os
import resource
import signal
import socket
import struct
import subprocess
import sys
import zlib
from contextlib import ExitStack, suppress
from dataclasses import replace
from types import SimpleNamespace

import aiohttp
import cv2
import numpy as np
import psutil
import pytest
from faults.drone import IMAGE_TOPIC, SETTINGS, Drone, holds, is_sharp
from faults.models import write_fragile_model
from messages.making import bgr_image, compressed
from ros.flying import ERROR, OK, WARN

from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.harness import Harness

SPARE_BYTES = 300 << 20
NOISE = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
LISTENER = """
import contextlib, rclpy.executors, sensor_msgs.msg, yolo_bev_ros.msg
rclpy.init()
node = rclpy.create_node("listener")
node.create_subscription(sensor_msgs.msg.Image, "mob/annotated", lambda _: print(flush=True), 1)
node.create_subscription(yolo_bev_ros.msg.MobAlert, "mob/alert", lambda _: None, 1)
node.create_subscription(yolo_bev_ros.msg.MobAlertArray, "mob/alerts", lambda _: None, 1)
with contextlib.suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
    rclpy.spin(node)
"""


@pytest.fixture(scope="module")
def ship():
    """The ship's systems accept a connection, and then neither read nor answer."""
    with Harness() as harness, Drone(harness) as drone, ExitStack() as stack:
        hung = stack.enter_context(socket.socket())
        hung.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        hung.bind(("127.0.0.1", 0))
        hung.listen(256)
        schemes = {"ship.nmea_out": "tcp", "ship.cot": "tcp", "ship.signalk": "ws", "ship.webhook": "http"}
        peers = {name: f"{scheme}://127.0.0.1:{hung.getsockname()[1]}" for name, scheme in schemes.items()}
        write_fragile_model(model := harness.folder / "fragile.yolobev")
        os.mkfifo(terminal := harness.folder / "terminal")
        terminal_fd = os.open(terminal, os.O_RDWR | os.O_NONBLOCK)
        stack.callback(os.close, terminal_fd)
        harness.launcher = ["sh", "-c", 'exec "$@" 2> "$0"', str(terminal)]
        diagnostics = harness.listen(Output.DIAGNOSTICS)
        harness.start_node(
            {**SETTINGS, **peers, "detection.model": str(model), "console.enabled": True, "console.port": 0}
        )
        drone.next_alerts(is_sharp)
        drone.says("parameters", OK)
        node = psutil.Process(harness.process.pid)
        resource.prlimit(node.pid, resource.RLIMIT_DATA, (node.memory_info().data + SPARE_BYTES,) * 2)
        yield SimpleNamespace(drone=drone, terminal_fd=terminal_fd, diagnostics=diagnostics)


@pytest.fixture
def drone(ship):
    drone = ship.drone
    yield drone
    drone.tampering = {}
    drone.keeps_finding()
    (alert,) = [alert for alert in drone.arrays[-1].alerts if not alert.manual]
    assert alert.id == drone.raised()[0].id and holds(alert)


def send(drone, image):
    """In place of the camera's pictures."""
    with drone.sending:
        if drone.raw != (raw := hasattr(image, "encoding")):
            drone.harness.player.withdraw(IMAGE_TOPIC)
        drone.raw, drone.tampering = raw, {IMAGE_TOPIC: lambda true: replace(image, header=true.header)}


def jpeg_that_claims(side_px):
    content = bytearray(cv2.imencode(".jpg", NOISE)[1])
    struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, side_px, side_px)
    return compressed(content)


def png_that_claims(side_px):
    content = bytearray(cv2.imencode(".png", NOISE)[1])
    struct.pack_into(">II", content, 16, side_px, side_px)
    struct.pack_into(">I", content, 29, zlib.crc32(content[12:29]))
    return compressed(content, "png")


def test_bad_and_huge_pictures_are_named_and_skipped(drone):
    raw = bgr_image(NOISE)
    for image, cause in (
        (compressed(cv2.imencode(".jpg", NOISE)[1][:2000]), "the JPEG image is cut short after 2000 bytes"),
        (jpeg_that_claims(30_000), "more than 64,000,000 pixels"),
        (png_that_claims(12_000), "12000x12000; it must have between 1 and 64,000,000 pixels"),
        (replace(raw, height=640), "has step 192 and 12288 bytes of data"),
        (replace(raw, width=2**31, height=2**31), "2147483648x2147483648; it must have"),
    ):
        send(drone, image)
        drone.says("faults", WARN, cause)
    drone.says("camera", ERROR, "no frames for")


@pytest.mark.parametrize(("level", "cause"), [(255, "shapes are incompatible"), (0, "not a number")])
def test_a_model_that_fails_in_mid_run_is_named_and_gives_no_empty_sea(drone, level, cause):
    send(drone, bgr_image(np.full((256, 384, 3), level, np.uint8)))
    drone.says("model", ERROR, cause)
    assert all(message.detections for message in drone.detections[-5:])


def test_hung_peers_are_named_and_hold_up_no_alert(ship, drone):
    harness = drone.harness
    with subprocess.Popen(
        [sys.executable, "-c", LISTENER], env=harness.environment, stdout=subprocess.PIPE
    ) as listener:
        try:
            assert listener.stdout.readline()
            listener.send_signal(signal.SIGSTOP)
            with suppress(BlockingIOError):
                while True:
                    os.write(ship.terminal_fd, b".")
            for _ in range(5):
                alert = harness.call("raise", drill=True).alert
                harness.wait_for(lambda alert=alert: drone.raised()[-1].id == alert.id)
                drone.keeps_finding()
        finally:
            listener.send_signal(signal.SIGCONT)
            listener.terminate()

    def failed():
        statuses = [status for message in ship.diagnostics for status in message.status]
        return {status.name.removeprefix("mob: ") for status in statuses if status.level == ERROR}

    harness.wait_for(lambda: failed() >= {"NMEA out", "Cursor on Target", "Signal K", "webhook"})


def test_a_console_past_the_limit_is_told_so_and_the_others_keep_their_alerts(drone):
    url = drone.says("console", OK).message.removeprefix("at ") + "live"

    async def visit():
        async with aiohttp.ClientSession() as session:
            pages = [await session.ws_connect(url) for _ in range(16)]
            for _ in range(50):
                assert "limit of 16 open pages" in (await (await session.ws_connect(url)).receive(60)).extra
            alert = drone.harness.call("raise", drill=True).alert
            for page in pages:
                while alert.id not in await page.receive_str(timeout=60):
                    pass

    asyncio.run(visit())


def test_it_ends_promptly_though_its_peers_hang(ship):
    assert ship.drone.harness.stop_node() == 0
