"""What an officer can see and hear of the page, and a plain HTTP client."""

import http.client
import json
import time
from urllib.parse import urlsplit

SOUND = """() => [...sounding].filter((source) => source.loop && source.context.state === "running")
    .map(({ buffer }) => ({ seconds: buffer.duration, peak: Math.max(...buffer.getChannelData(0).slice(0, 4000)) }))"""
INK = """([id, colour, leastAlpha]) => {
    const canvas = document.getElementById(id);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let [count, x, y] = [0, 0, 0];
    for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] < leastAlpha || colour.some((value, n) => Math.abs(data[at + n] - value) > 18)) continue;
        [count, x, y] = [count + 1, x + ((at / 4) % canvas.width), y + Math.floor(at / 4 / canvas.width)];
    }
    return count ? { count, x: x / count, y: y / count } : null;
}"""
IN_SIGHT = """(element) => {
    const { left, right, top, bottom, width } = element.getBoundingClientRect();
    const points = [[left + 6, top + 3], [right - 6, bottom - 3], [(left + right) / 2, (top + bottom) / 2]];
    return width > 0 && points.every((point) => element.contains(document.elementFromPoint(...point)));
}"""
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True}
COLOURS = {
    "person": ("marks", (0xC4, 0x16, 0x1C), 200),
    "drone": ("marks", (0x0B, 0x63, 0xCE), 20),
    "ship": ("marks", (0x14, 0x21, 0x2C), 200),
    "plan": ("marks", (0xA3, 0x24, 0x8F), 200),
    "possible": ("marks", (0xD9, 0x6C, 0x00), 200),
    "track": ("marks", (0x00, 0x70, 0x7A), 200),
    "searched": ("backdrop", (0x2E, 0x9E, 0x6A), 20),
}


def eventually(condition, deadline_s=20):
    give_up_s = time.monotonic() + deadline_s
    while not (result := condition()):
        assert time.monotonic() < give_up_s, "it never happened"
        time.sleep(0.05)
    return result


def heard(page):
    """Which sound is playing: "alarm", "fault" or None."""
    sounds = [sound for sound in page.evaluate(SOUND) if sound["peak"] > 0.2]
    assert len(sounds) <= 1
    return None if not sounds else "alarm" if sounds[0]["seconds"] < 2 else "fault"


def drawn(page, what):
    """The count and the centre of the chart's pixels in that thing's colour; None if there are none."""
    return page.evaluate(INK, COLOURS[what])


def answer(page, label):
    """The buttons ignore a press in the first moment that a card is shown."""
    page.wait_for_timeout(650)
    page.locator("#card").get_by_role("button", name=label, exact=True).press("Enter")


def is_in_sight(page, selector):
    """Wholly on the screen, with nothing on top of it."""
    return page.locator(selector).evaluate(IN_SIGHT)


def words_on_chart(page):
    """What the chart's marks were last labelled with."""
    return page.evaluate("document.getElementById('marks').words ?? []")


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path().read_text("utf-8")


def ask(console, path="/", command=None, headers=None, body=None):
    """Returns the response, with its body in `.data`. It always goes to loopback, whatever its Host says."""
    connection = http.client.HTTPConnection("127.0.0.1", urlsplit(console.url).port, timeout=20)
    if command is not None:
        path, body, headers = "/command", json.dumps(command), {"Content-Type": "application/json", **(headers or {})}
    connection.request("GET" if body is None else "POST", path, body, headers or {})
    response = connection.getresponse()
    response.data = b"" if response.status == 101 else response.read()
    connection.close()
    return response


UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "c2l4dGVlbiBieXRlIGtleQ==",
}
