from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from scripted import Scene

from benchmarks.browser import chromium
from yolo_bev_ros.console import Console
from yolo_bev_ros.console.access import TOKEN_VARIABLE
from yolo_bev_ros.settings.console import ConsoleSettings

DEADLINE_MS = 20_000
expect.set_options(timeout=DEADLINE_MS)

# Keeps the sounds that are playing and the words on each canvas, without changing what the page does.
LISTEN = """{
    window.sounding = new Set();
    const { start, stop } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function () { sounding.add(this); return start.call(this); };
    AudioBufferSourceNode.prototype.stop = function () { sounding.delete(this); return stop.call(this); };
    const pen = CanvasRenderingContext2D.prototype, { clearRect, fillText } = pen;
    pen.clearRect = function (...box) { this.canvas.words = []; return clearRect.apply(this, box); };
    pen.fillText = function (text, ...at) { this.canvas.words?.push(text); return fillText.call(this, text, ...at); };
}"""


@pytest.fixture(autouse=True)
def plain_surroundings(monkeypatch):
    """No token; and a scene's clock, which moves only when a test moves it, does not count as stopped."""
    monkeypatch.setattr("yolo_bev_ros.console.feed.STALLED_AFTER_S", 600)
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def scene():
    """A drone hovering 100 m east of its ship."""
    scene = Scene(ship_m=(-100.0, 0.0))
    scene.fly(0.5)
    yield scene
    scene.watch.close()


@pytest.fixture
def serve():
    with ExitStack() as consoles:

        def serve(watch, video_link=None, name="", **settings):
            return consoles.enter_context(Console(watch, ConsoleSettings(**{"port": 0, **settings}), video_link, name))

        yield serve


@pytest.fixture
def console(scene, serve):
    return serve(scene.watch)


@pytest.fixture
def visit(browser):
    """Opens a page. A script error, or a request to anywhere but the page's own server, fails the test."""
    faults, contexts = [], []

    def visit(url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options}))
        contexts[-1].set_default_timeout(DEADLINE_MS)
        page, own = contexts[-1].new_page(), (url, url.replace("http", "ws"), "data:")
        page.add_init_script(LISTEN)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("websocket", lambda socket: socket.url.startswith(own) or faults.append(socket.url))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(console, visit):
    page = visit(console.url)
    expect(page.locator("#alarm-title")).to_have_text("No open alerts")
    return page
