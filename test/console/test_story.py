"""From drop to alarm to rescue, with the real simulator, detector and browser."""

import re

from console.officer import answer, drawn, eventually, heard
from playwright.sync_api import expect
from scripted import metres_between

from yolo_bev_ros.records import PERSON, AlertState, LatLon, Origin
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.sources.simulator import DECK_HEIGHT_M, Scenario, Simulator
from yolo_bev_ros.sources.simulator.stories import FALL_S, RESCUE_S
from yolo_bev_ros.watch import Watch


def place_on(page):
    angles = re.findall(r"(\d+)°([\d.]+)'([NSEW])", page.locator("#position").inner_text())
    return LatLon(*((int(d) + float(m) / 60) * (-1 if side in "SW" else 1) for d, m, side in angles))


def test_a_person_falls_is_alarmed_followed_and_rescued(serve, visit):
    simulator = Simulator(Scenario(fps=4, width_px=640, height_px=360, person_px=26, sea_state=0, debris=0))
    with Watch(load_settings(None, {"position.deck_height_m": DECK_HEIGHT_M}), Origin.SIMULATION) as watch:
        flight, page = watch.run(simulator.records()), visit(serve(watch).url)

        def fly_until(flown_s):
            return next(r.frame.time_s for r in flight if r.frame.time_s >= simulator.scenario.start_s + flown_s)

        page.locator("#sound-blocked").click()
        fly_until(FALL_S - 0.5)
        expect(page.locator("#origin")).to_have_text("SIMULATION")
        expect(page.locator("#alarm-title")).to_have_text("No open alerts")
        assert not watch.alerts()

        now_s = fly_until(FALL_S + 3)
        expect(page.locator("#alarm-title")).to_have_text("TEST: MAN OVERBOARD")
        eventually(lambda: heard(page) == "alarm")
        eventually(lambda: drawn(page, "person") and drawn(page, "ship"))
        (person,) = (thing for thing in simulator.truth(now_s).objects if thing.class_name == PERSON)
        within_m = int(re.search(r"Within (\d+) m", page.locator("#position-note").inner_text())[1])
        assert metres_between(place_on(page), person.place) < within_m < 50
        page.locator("#acknowledge").click()
        expect(page.locator("#acknowledge")).to_be_disabled()

        fly_until(RESCUE_S)
        expect(page.locator("#in-water")).to_have_text(re.compile(r"4[3-6] s"))
        expect(page.locator("#alarm-count")).to_contain_text("1 person")
        answer(page, "Rescued")
        expect(page.locator("#alarm-title")).to_have_text("No open alerts")
        fly_until(RESCUE_S + 4)
        assert [alert.state for alert in watch.alerts()] == [AlertState.RESCUED]
