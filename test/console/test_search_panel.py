"""The heat map, the chance so far, a vague time of the fall, and the officer's orders."""

import json

from console.officer import INK, downloaded, eventually
from playwright.sync_api import expect


def test_a_vague_fall_is_mapped_along_the_track_and_the_officer_sets_the_flight(scene, page):
    scene.ship_velocity_mps = (5, 0)
    scene.wait(120)
    page.locator("#mob-earlier").click()
    page.locator("#minutes-ago").fill("2")
    page.get_by_label("Or at any time since then").check()
    page.get_by_role("button", name="Raise the alarm").click()
    expect(page.locator("#found-chance")).to_have_text("Chance of having found them by now: 0%")
    assert scene.alerts[0].note.startswith("Fell at some time within 2.0 minutes")
    eventually(lambda: page.evaluate(INK, ["heat", (0xE8, 0x59, 0x0C), 100]))

    page.locator("#show-orders").click()
    page.get_by_label("Height, m").fill("50")
    page.get_by_label("Minutes", exact=True).fill("4")
    page.get_by_role("button", name="Plan again").click()
    expect(page.locator("#plan-text")).to_contain_text("from 50 m up")
    expect(page.locator("#plan-text")).to_contain_text("in 4 min")
    page.locator("#show-orders").click()
    assert json.loads(downloaded(page, page.locator("#probability")))["alert_ids"] == [scene.alerts[0].id]
