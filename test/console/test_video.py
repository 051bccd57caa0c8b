"""The video, its address, and browsers that cannot keep up."""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import aiohttp
import cv2
import numpy as np
import pytest
from console.officer import UPGRADE, eventually
from playwright.sync_api import expect
from scripted import Thing

from yolo_bev_ros.console import video
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video import VideoLink


@pytest.fixture
def drawings(monkeypatch):
    """When each picture was drawn."""
    times_s, draw = [], video.draw_result
    monkeypatch.setattr(video, "draw_result", lambda *args: times_s.append(time.monotonic()) or draw(*args))
    return times_s


def in_own_thread(coroutine):
    """Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, asyncio.wait_for(coroutine, 30)).result()


def test_video_is_drawn_only_when_asked_for_once_for_all_and_at_a_capped_rate(scene, serve, drawings):
    console = serve(scene.watch, video_fps=10, video_width_px=320)
    scene.things = [Thing(0, 0)]

    async def watch_twice():
        async with aiohttp.ClientSession() as session:
            live = await session.ws_connect(f"{console.url}live")
            viewers = [await session.ws_connect(f"{console.url}video") for _ in range(2)]
            scene.fly(1)
            await live.receive()
            assert not drawings
            for _ in range(4):
                scene.fly(0.1)
                pictures = []
                for viewer in viewers:
                    await viewer.send_str("next")
                    pictures.append(await viewer.receive_bytes())
                assert pictures[0] == pictures[1]
            return cv2.imdecode(np.frombuffer(pictures[0], np.uint8), cv2.IMREAD_COLOR).astype(int)

    picture = in_own_thread(watch_twice())
    assert len(drawings) == 4
    assert drawings[-1] - drawings[0] > 0.2
    assert picture.shape == (180, 320, 3)
    assert (picture[..., 2] - picture[..., 0] > 120).any()  # the alert's red box


def test_a_glint_is_not_marked_but_a_doubtful_person_who_stays_is(scene):
    scene.things = [Thing(0, 5, score=0.55)]
    glint = scene.fly(0.3)
    assert (len(glint.detections), len(video._without_glints(glint).detections)) == (1, 0)
    assert len(video._without_glints(scene.fly(1.2)).detections) == 1
    assert not scene.alerts


def test_browsers_that_read_nothing_hold_up_neither_the_watch_nor_another_page(scene, serve, visit):
    console = serve(scene.watch, video_fps=30, video_width_px=960)
    port, stuck = urlsplit(console.url).port, []
    for path in ("/live", "/video"):
        stuck.append(client := socket.socket())
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        client.connect(("127.0.0.1", port))
        headers = "".join(f"{name}: {value}\r\n" for name, value in UPGRADE.items())
        client.sendall(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{headers}\r\n".encode())
        assert b" 101 " in client.recv(20)
    for _ in range(40):  # some megabytes of pictures, which fill every buffer on the way
        stuck[1].sendall(b"\x81\x80\0\0\0\0")  # an empty WebSocket message
        scene.fly(0.1)
        time.sleep(0.035)

    page = visit(console.url)
    scene.things = [Thing(0, 5)]
    scene.fly(1)
    expect(page.locator("#alarm-title")).to_have_text("MAN OVERBOARD")
    eventually(lambda: scene.fly(0.1) and page.locator("#no-video").is_hidden())
    console.stop()
    for client in stuck:
        client.close()


def test_the_address_field_takes_only_streams_and_never_shows_a_password(scene, serve, visit, tmp_path):
    link = VideoLink(VideoSettings(), scene.watch.feed, scene.watch.report)
    page = visit(serve(scene.watch, link).url)
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    page.reload()
    field = page.get_by_label("Video address")
    (film := tmp_path / "film.mp4").touch()
    for address in (str(film), film.as_uri(), f"from-file:{film}", f"concat:{film}", "pilot:hunter2@camera"):
        field.fill(address)
        field.press("Enter")
        expect(page.locator("#refusal")).to_contain_text("expected a network stream")
        assert "hunter2" not in page.locator("body").inner_text()
        page.locator("#refusal-close").press("Enter")
    assert link.address_shown == ""

    with socket.create_server(("127.0.0.1", 0)) as camera:
        port = camera.getsockname()[1]
        field.fill(f" rtsp://pilot:hunter2@127.0.0.1:{port}/live?key=hunter2 ")
        expect(field).to_have_css("-webkit-text-security", "disc")
        link.start()
        field.press("Enter")
        camera.settimeout(20)
        camera.accept()[0].close()
        expect(page.locator("#address-now")).to_have_text(f"rtsp://127.0.0.1:{port}/...")
        expect(page.locator("#checks")).to_contain_text("Video link")
        expect(field).to_have_value("")
    link.stop()
    assert received
    assert "hunter2" not in f"{page.content()} {received}"
