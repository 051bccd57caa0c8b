"""Who gets in. Every request here goes to a console of the test's own, on loopback."""

import functools
import http.server
import socket
import threading
from urllib.parse import urlsplit

import pytest
from console.officer import UPGRADE, ask
from playwright.sync_api import expect

from yolo_bev_ros.console import server
from yolo_bev_ros.console.access import TOKEN_VARIABLE
from yolo_bev_ros.records import AlertState, Level

TOKEN = "correct-hørse-battery"
STANDBY = {"command": "standby", "on": True}


@pytest.fixture
def asked_hosts(monkeypatch):
    """The addresses on which the console wants to listen. It gets loopback, so no test opens a port to the network."""
    hosts, listen = [], server._first_free_port
    monkeypatch.setattr(server, "_first_free_port", lambda host, port: hosts.append(host) or listen("127.0.0.1", port))
    return hosts


def test_it_listens_on_loopback_by_default(scene, console):
    assert console.url.startswith("http://127.0.0.1:")
    assert scene.check("console").level is Level.OK
    assert ask(console, headers={"Host": "localhost:9000"}).status == 200  # as through an SSH tunnel


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.invalid", "Origin": "http://other.invalid"},
        {"Host": "127.0.0.1.other.invalid"},
        {"Host": "localhost:port"},
        {"Host": ""},
    ],
    ids=str,
)
def test_a_foreign_origin_or_host_is_refused(scene, console, headers):
    assert ask(console, command=STANDBY, headers=headers).status == 403
    assert not scene.watch.situation().standby
    for path in ("/live", "/video"):
        assert ask(console, path, headers={**UPGRADE, **headers}).status == 403
        assert ask(console, path, headers=UPGRADE).status == 101
    assert ask(console, "/incidents.gpx", headers=headers).status == 403


def test_another_page_in_the_same_browser_can_neither_silence_nor_read_nor_frame(scene, console, browser, tmp_path):
    alert = scene.watch.raise_by_hand()
    (tmp_path / "index.html").write_text(f'<iframe src="{console.url}"></iframe>')
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as other, browser.new_page() as page:
        threading.Thread(target=other.serve_forever, args=(0.01,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        socket_opened = page.evaluate(
            """async ([url, id]) => {
                const body = JSON.stringify({ command: "acknowledge", ids: [id] });
                for (const mode of ["cors", "no-cors"]) {
                    const headers = { "Content-Type": "application/json" };
                    await fetch(url + "command", { method: "POST", mode, headers, body }).catch(() => {});
                }
                const socket = new WebSocket(url.replace("http", "ws") + "live");
                return new Promise((resolve) => (socket.onopen = socket.onerror = (event) => resolve(event.type)));
            }""",
            [console.url, alert.id],
        )
        assert page.frames[1].locator("#acknowledge").count() == 0
        other.shutdown()
    assert socket_opened == "error"
    assert scene.alerts[0].state is AlertState.ACTIVE


@pytest.mark.parametrize(("text", "cause"), [(None, "needs a token"), ("short", "fewer than 12"), ("", "token.txt")])
def test_another_address_is_not_served_without_a_usable_token(scene, serve, asked_hosts, tmp_path, text, cause):
    token_file = None if text is None else tmp_path / "token.txt"
    if token_file:
        token_file.write_text(text)
    serve(scene.watch, host="0.0.0.0", token_file=token_file)
    assert asked_hosts == ["127.0.0.1"]
    assert scene.check("console").level is Level.WARN
    assert cause in scene.check("console").message


def test_with_a_token_nothing_is_given_away_without_it(scene, serve, asked_hosts, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "from-the-environment")
    console = serve(scene.watch, host="0.0.0.0", host_names="bridge.invalid, spare.invalid")
    assert asked_hosts == ["0.0.0.0"]
    for headers in ({}, {"Authorization": "Bearer from-elsewhere"}, {"Cookie": "console_1=é"}):
        for path in ("/", "/report", "/incidents.geojson", "/static/main.js", "/tiles/1/1/1"):
            assert ask(console, path, headers=headers).status == 401
        assert ask(console, "/live", headers={**UPGRADE, **headers}).status == 401
        assert ask(console, command=STANDBY, headers=headers).status == 401

    bearer = {"Authorization": "Bearer from-the-environment"}
    for host, status in (("192.0.2.7:8080", 204), ("Bridge.invalid", 204), ("other.invalid", 403)):
        assert ask(console, command=STANDBY, headers={**bearer, "Host": host}).status == status
    assert ask(console, command=STANDBY, headers={**bearer, "Origin": "http://other.invalid"}).status == 403


def test_the_officer_signs_in_once_and_the_token_is_kept_nowhere(scene, serve, visit, tmp_path, caplog):
    caplog.set_level("DEBUG")
    (tmp_path / "token").write_bytes(f"\ufeff{TOKEN}\r\n".encode())
    console = serve(scene.watch, token_file=tmp_path / "token")
    page = visit(console.url)
    for typed, then in (("guess", "That is not the token."), (TOKEN, "No open alerts")):
        page.get_by_label("token").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_text(then)).to_be_visible()

    console.stop()
    serve(scene.watch, token_file=tmp_path / "token", port=urlsplit(console.url).port)
    scene.watch.raise_by_hand()
    expect(page.locator("#alarm-title")).to_have_text("MAN OVERBOARD")
    assert "battery" not in f"{page.url} {page.content()} {page.context.cookies()} {caplog.text}"


def test_a_taken_port_gives_each_drone_a_console_of_its_own(scene, serve):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        consoles = [serve(scene.watch, port=port) for _ in range(2)]
        assert len({port, *(urlsplit(console.url).port for console in consoles)}) == 3
        assert [ask(console).status for console in consoles] == [200, 200]
        assert consoles[1].url in scene.check("console").message
