"""What the console costs, and how soon it alarms: `python -m benchmarks.console`.

A live watch detects flat out on simulated 1080p frames, with the page open in a Chromium on the same machine.
"""

import argparse
import itertools
import statistics
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.browser import chromium
from yolo_bev_ros.console import Console
from yolo_bev_ros.records import AlertState, Frame
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story
from yolo_bev_ros.watch import Watch

SETTLE_S = 2.0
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


class Flight(threading.Thread):
    """One second of a hover over people, played forwards and backwards for as long as it is wanted."""

    def __init__(self, watch: Watch, people: int) -> None:
        super().__init__(daemon=True)
        self.frames, self.landed = 0, threading.Event()
        self._watch = watch
        records = list(Simulator(Scenario(story=Story.CROWD, people=people, seconds=1)).records())
        self._images = [record.image for record in records if isinstance(record, Frame)]
        self._telemetry = {type(record): record for record in records if not isinstance(record, Frame)}

    def run(self) -> None:
        for image in itertools.cycle(self._images + self._images[-2:0:-1]):
            if self.landed.is_set():
                return
            now_s = time.time()
            for sample in self._telemetry.values():
                self._watch.feed(replace(sample, time_s=now_s))
            self._watch.process(Frame(now_s, image))
            self.frames += 1

    def frames_per_second(self, seconds: float) -> float:
        time.sleep(SETTLE_S)
        frames, start_s = self.frames, time.perf_counter()
        time.sleep(seconds)
        return (self.frames - frames) / (time.perf_counter() - start_s)


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.goto(url)
    page.click("h1")  # lets the alarm sound
    page.wait_for_selector("#no-video", state="hidden")
    return page


def alert_to_page_ms(watch: Watch, page: Page) -> float:
    """From before the alert is stored until the browser has drawn the alarm."""
    for alert in watch.situation().alerts:
        watch.acknowledge(alert.id)
    page.wait_for_selector("#alerts:not([data-state=active])")
    page.evaluate(NOTE_WHEN_PAINTED)
    time.sleep(0.23)  # out of step with the page's beat
    raised_s = time.time()
    alert = watch.raise_by_hand()
    time.sleep(0.2)  # asking the browser at once would slow it
    painted_s = page.evaluate("painted")
    watch.close_alert(alert.id, AlertState.FALSE_ALARM)
    return (painted_s - raised_s) * 1000


def measure(watch: Watch, flight: Flight, url: str, options: argparse.Namespace) -> None:
    without, with_page = [], []
    with chromium() as browser:
        for _ in range(options.rounds):
            without.append(flight.frames_per_second(options.seconds))
            page = open_page(browser, url)
            with_page.append(flight.frames_per_second(options.seconds))
            page.close()
        page = open_page(browser, url)
        time.sleep(SETTLE_S)
        delays_ms = [alert_to_page_ms(watch, page) for _ in range(options.alerts)]
    closed_fps, open_fps = statistics.median(without), statistics.median(with_page)
    print(f"open alerts: {len(watch.situation().alerts)}")
    print(f"frames a second: {closed_fps:.1f} with no page, {open_fps:.1f} with one ({open_fps / closed_fps:.0%})")
    print(f"alert to page: median {statistics.median(delays_ms):.0f} ms, worst {max(delays_ms):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=5.0, help="of each half of a round")
    parser.add_argument("--alerts", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        settings = load_settings(None, {"alerts.log_file": Path(folder) / "log.sqlite3", "console.port": 0})
        with Watch(settings) as watch, Console(watch, settings.console) as console:
            flight = Flight(watch, options.people)
            flight.start()
            measure(watch, flight, console.url, options)
            flight.landed.set()
            flight.join()


if __name__ == "__main__":
    main()
