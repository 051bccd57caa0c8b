"""The console's video address, on the real node and against a real RTSP server."""

import asyncio
from contextlib import closing

import aiohttp
import cv2
import numpy as np
from ros.flying import ERROR, OK, ask_console, wait_for_check
from video.making import ORANGE
from video.rtsp_server import PASSWORD, RtspServer


async def what_a_page_is_sent(url):
    """The situation, as text, and the next picture."""
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}live") as live:
        while '"topic":"situation"' not in (situation := await live.receive_str()):
            pass
        async with session.ws_connect(f"{url}video") as video:
            await video.send_str("next")
            return situation, cv2.imdecode(np.frombuffer(await video.receive_bytes(), np.uint8), cv2.IMREAD_COLOR)


def test_an_address_given_to_the_console_is_watched_and_its_password_is_shown_nowhere(harness, tmp_path):
    harness.start_node({"console.enabled": True, "console.port": 0})
    url = harness.wait_for(lambda: harness.log.partition("console: ")[2].split())[0]
    with closing(RtspServer(tmp_path)) as server, server.sender():
        mistyped = server.address.replace("pilot:", "pilot:x")
        assert ask_console(harness, "command", {"command": "video_address", "address": mistyped})[0] == 204
        refusal = wait_for_check(harness, "video link", ERROR, "Unauthorized").message
        assert harness.check("camera").level == ERROR

        assert ask_console(harness, "command", {"command": "video_address", "address": server.address})[0] == 204
        wait_for_check(harness, "video link", OK, f"receiving rtsp://127.0.0.1:{server.port}")
        harness.wait_for(lambda: harness.check("camera").message != "no frames yet")
        situation, picture = asyncio.run(asyncio.wait_for(what_a_page_is_sent(url), 60))
    assert np.allclose(np.median(picture, axis=(0, 1)), ORANGE, atol=15)
    assert f'"video_address":"rtsp://127.0.0.1:{server.port}/..."' in situation
    wait_for_check(harness, "video link", ERROR)
    assert PASSWORD not in situation + refusal + harness.log
