"""The console

The node as above, with its page closed and open by turns, at 1080p in a headless Chromium on the same cores.
The alarm's time runs from a call to `mob/raise`, before the alert is stored, until the browser has drawn it.
"""

import time
from dataclasses import replace
from functools import reduce
from operator import add
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.browser import chromium
from benchmarks.speed.camera import Camera
from benchmarks.speed.cases import BASE, Case, Options
from benchmarks.speed.node import start_node
from benchmarks.speed.processes import in_new_process
from benchmarks.speed.report import Report, Row
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.records import AlertState
from yolo_bev_ros.ros.harness import Harness, Inbox

ROUNDS, SETTLE_S = 2, 1.0
NOTE_WHEN_PAINTED = """() => {
    window.painted = new Promise((resolve) => {
        const heading = document.getElementById("alerts");
        const observer = new MutationObserver(() => {
            if (heading.dataset.state !== "active") return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(Date.now() / 1000)));
        });
        observer.observe(heading, { attributes: true });
    });
}"""


def _open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.goto(url)
    page.click("h1")  # lets the alarm sound
    page.wait_for_selector("#no-video", state="hidden")
    time.sleep(SETTLE_S)
    return page


def _alarm_ms(harness: Harness, open_alerts: Inbox, page: Page) -> float:
    def is_quiet() -> bool:
        for alert in open_alerts[-1].alerts:
            if alert.state == AlertState.ACTIVE.value:
                harness.call("acknowledge", id=alert.id)
        return page.get_attribute("#alerts", "data-state") != "active"

    harness.wait_for(is_quiet)
    page.evaluate(NOTE_WHEN_PAINTED)
    time.sleep(0.23)  # out of step with the page's beat
    raised_s = time.time()
    alert = harness.call("raise").alert
    time.sleep(0.2)  # asking the browser at once would slow it
    painted_s = page.evaluate("painted")
    harness.call("close", id=alert.id, outcome=AlertState.FALSE_ALARM.value)
    return 1000 * (painted_s - raised_s)


def _watch(case: Case, options: Options) -> list[Row]:
    with Harness() as harness, Camera(harness, case) as camera, chromium() as browser:
        parameters = {"detection.runtime": options.runtime, "console.enabled": True, "console.port": 0}
        start_s, ready_s = start_node(harness, camera, parameters)
        url, length_s = harness.log.partition("console: ")[2].split()[0], options.seconds / ROUNDS
        closed, opened = [], []
        for _ in range(ROUNDS):
            closed.append(camera.measure(harness.process.pid, length_s))
            with _open_page(browser, url):
                opened.append(camera.measure(harness.process.pid, length_s))
        open_alerts, page = harness.listen(Output.ALERTS), _open_page(browser, url)
        harness.wait_for(lambda: open_alerts)
        harness.call(
            "close", id=harness.call("raise").alert.id, outcome=AlertState.FALSE_ALARM.value
        )  # connects to the services
        delays_ms = [_alarm_ms(harness, open_alerts, page) for _ in range(max(round(2 * options.seconds), 1))]
    # An alert of the node's own may come first, and then the alarm is not this call's.
    delays_ms = [delay_ms for delay_ms in delays_ms if delay_ms > 0] or [float("nan")]
    alarm = {"Alarm median ms": median(delays_ms), "Alarm worst ms": max(delays_ms)}
    return [
        {"Case": case, "Page": "closed"} | replace(reduce(add, closed), start_s=start_s, ready_s=ready_s).cells(),
        {"Case": case, "Page": "open"} | reduce(add, opened).cells() | alarm,
    ]


def measure(options: Options, report: Report) -> None:
    for case in options.cases([BASE]):
        for row in in_new_process(_watch, case, options):
            report.add(row)
