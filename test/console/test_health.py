"""Silence must never look like an empty sea."""

import re
from urllib.parse import urlsplit

import cv2
import numpy as np
from console.officer import eventually, heard
from playwright.sync_api import expect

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
