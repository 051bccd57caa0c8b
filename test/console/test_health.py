"""Silence must never look like an empty sea."""

import re
from urllib.parse import urlsplit

import cv2
import numpy as np
from console.officer import eventually, heard
from playwright.sync_api import expect
from scripted import HEIGHT_PX, WIDTH_PX, Thing

from yolo_bev_ros.console import feed
from yolo_bev_ros.records import Check, Level


def test_a_lost_camera_is_loud_and_its_last_picture_is_covered(scene, page):
    page.locator("h1").click()
    eventually(lambda: scene.fly(0.1) and page.locator("#no-video").is_hidden())
    expect(page.locator("#status-title")).to_have_text("Watching")
    expect(page.locator("#drone-fix")).to_have_text("54°00.000'N 007°00.000'E · height 40 m")

    scene.wait(3)
    expect(page.locator("#status-title")).to_contain_text("CAMERA LOST")
    expect(page.locator("#no-video")).to_be_visible()
    eventually(lambda: heard(page) == "fault")
    page.locator("#silence").click()
    assert heard(page) is None
    expect(page.locator("#status-title")).to_contain_text("CAMERA LOST")

    scene.fly(0.5)
    expect(page.locator("#status-title")).to_have_text("Watching")
    scene.watch.report(Check("link", Level.ERROR, "<img src=x> is down"))
    expect(page.locator("#status-detail")).to_have_text("Link: <img src=x> is down")
    eventually(lambda: heard(page) == "fault")


def test_a_ship_whose_fixes_stop_is_a_fault_that_sounds_within_seconds(scene, page):
    page.locator("h1").click()
    scene.ship_m = None
    scene.fly(4)
    expect(page.locator("#status-title")).to_have_text("FAULT")
    expect(page.locator("#status-detail")).to_contain_text("no fix from the ship")
    eventually(lambda: heard(page) == "fault")


def test_a_lost_node_is_loud_and_the_page_finds_it_again_with_what_it_missed(scene, console, page, serve):
    page.locator("h1").click()
    console.stop()
    expect(page.locator("#status-title")).to_have_text("NO CONNECTION TO THE NODE")
    expect(page.locator("#alarm-title")).to_have_text("Alerts unknown")
    eventually(lambda: heard(page) == "fault")
    page.locator("#mob").click()
    expect(page.locator("#refusal")).to_contain_text("the node did not answer")

    scene.watch.raise_by_hand()
    serve(scene.watch, port=urlsplit(console.url).port)
    expect(page.locator("#alarm-title")).to_have_text("MAN OVERBOARD")
    expect(page.locator("body")).not_to_have_class(re.compile("lost"))
    eventually(lambda: heard(page) == "alarm")


def test_a_watch_that_hangs_behind_an_open_socket_counts_as_lost(scene, page):
    with scene.watch._lock:
        expect(page.locator("#status-title")).to_have_text("NO CONNECTION TO THE NODE")
        page.wait_for_event("websocket").wait_for_event("framereceived")
        page.wait_for_timeout(200)
        assert page.locator("#status-title").inner_text() == "NO CONNECTION TO THE NODE"
    expect(page.locator("#alarm-title")).to_have_text("No open alerts")


def test_a_watch_whose_clock_stands_still_is_not_shown_as_watching(page, monkeypatch):
    monkeypatch.setattr(feed, "STALLED_AFTER_S", 0.3)
    expect(page.locator("#status-title")).to_have_text("FAULT: NOT SEARCHING")
    expect(page.locator("#status-detail")).to_contain_text("its clock has stopped")


def test_a_page_beyond_the_limit_is_told_why_and_gets_the_next_free_place(scene, serve, visit):
    url = serve(scene.watch, max_clients=1).url
    first = visit(url)
    expect(first.locator("#alarm-title")).to_have_text("No open alerts")
    second = visit(url)
    expect(second.locator("#status-detail")).to_contain_text("The limit of 1 open pages")
    first.close()
    expect(second.locator("#alarm-title")).to_have_text("No open alerts")


def test_the_night_palette_is_dark_and_is_remembered(page):
    page.keyboard.press("Alt+n")
    page.reload()
    expect(page.locator("#alarm-title")).to_have_text("No open alerts")
    screen = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
    assert screen.mean() < 25
    assert screen.max() < 210


def test_someone_in_dark_clothes_is_as_plain_in_the_night_palette_as_by_day(scene, page):
    scene.sea //= 2
    scene.sea[HEIGHT_PX // 2 - 10 : HEIGHT_PX // 2 + 30, WIDTH_PX // 2 - 10 : WIDTH_PX // 2 + 10] = 12
    scene.things = [Thing(0, 0)]
    scene.fly(1)
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 192)

    def contrast():
        grey = cv2.imdecode(np.frombuffer(page.locator("#picture").screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
        middle = len(grey) // 2
        return grey[20:-20, 10:30].mean() - grey[middle - 8 : middle + 8, middle - 8 : middle + 8].mean()

    by_day = contrast()
    page.keyboard.press("Alt+n")
    assert contrast() >= by_day > 20
