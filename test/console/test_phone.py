"""On a phone, the alarm, the count of people and any fault are always in sight."""

import pytest
from console.officer import PHONE, eventually, is_in_sight
from playwright.sync_api import expect
from scripted import Thing

VITAL = ("#alarm-title", "#alarm-count", "#acknowledge", "#status-title", "#silence")


@pytest.fixture
def phone(console, visit):
    page = visit(console.url, **PHONE)
    expect(page.locator("#status-title")).to_have_text("Watching")
    page.locator("#sound-blocked").tap()
    return page


def test_three_alerts_and_a_lost_camera_are_in_sight_whatever_is_scrolled_or_open(scene, phone):
    phone.evaluate("scrollTo(0, 5000)")
    scene.things = [Thing(east_m, 5) for east_m in (-15, 0, 15)]
    scene.fly(2)
    scene.wait(3)
    expect(phone.locator("#status-title")).to_contain_text("CAMERA LOST")
    expect(phone.locator("#alarm-count")).to_have_text("3 people")
    assert all(is_in_sight(phone, f"#alert-list li:nth-child({row})") for row in (1, 2, 3))

    def out_of_sight():
        return [selector for selector in VITAL if not is_in_sight(phone, selector)]

    for width, height in ((390, 720), (720, 390)):
        phone.set_viewport_size({"width": width, "height": height})
        for button in ("#show-pictures", "#mob-earlier", "#show-zones", "#show-history"):
            phone.locator(button).press("Enter")
            for top in (0, 5000):
                phone.evaluate(f"scrollTo(0, {top})")
                assert not out_of_sight(), (width, button, top)
            phone.keyboard.press("Escape")
        phone.locator("#show-history").press("Enter")
        assert phone.evaluate("document.documentElement.scrollWidth") <= width


def test_history_comes_into_sight_and_gives_way_to_an_alarm_and_the_chart_has_its_legend(scene, phone):
    expect(phone.locator("#legend")).to_be_visible()
    phone.locator("#show-history").tap()
    assert is_in_sight(phone, "#history h2")
    scene.watch.raise_by_hand()
    eventually(lambda: is_in_sight(phone, "#position"))
    phone.set_viewport_size({"width": 768, "height": 1024})
    assert is_in_sight(phone, "#legend")
