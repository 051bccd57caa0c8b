"""The incident history, its report, and the files that the page offers."""

import csv
import json

import gpxpy
from console.officer import ask, downloaded, eventually
from playwright.sync_api import expect
from scripted import Scene, Thing, metres_between, place

from yolo_bev_ros.console.report import HAPPENINGS
from yolo_bev_ros.records import AlertState, EventKind, LatLon


def test_the_history_outlasts_a_restart_and_is_printed_exported_and_reopened(scene, serve, visit):
    scene.things = [Thing(0, 10)]
    scene.fly(3)
    (alert,) = scene.alerts
    scene.watch.acknowledge(alert.id)
    scene.watch.close_alert(alert.id, AlertState.RESCUED)
    scene.things = []
    scene.watch.close_alert(scene.watch.raise_by_hand(drill=True).id, AlertState.FALSE_ALARM)
    scene.watch.close()
    scene.start()
    scene.fly(0.5)

    page = visit(serve(scene.watch, name="/<i>drone</i>").url)
    page.locator("#show-history").press("Enter")
    rows = page.locator("#history-list li")
    expect(rows).to_contain_text(["TEST: drill", "Rescued"])
    waypoints = gpxpy.parse(downloaded(page, page.locator("#history").get_by_text("GPX"))).waypoints
    assert [waypoint.name.startswith("TEST") for waypoint in waypoints] == [False, True]
    assert metres_between(LatLon(waypoints[0].latitude, waypoints[0].longitude), place(0, 10)) < 1
    features = json.loads(downloaded(page, page.get_by_text("GeoJSON", exact=True)))["features"]
    assert features[0]["properties"]["id"] == alert.id

    with page.expect_popup() as opened:
        page.get_by_text("Printable report").click()
    report = opened.value
    expect(report.locator("header")).to_contain_text("<i>drone</i> · 2 alerts")
    expect(report.locator("h2")).to_contain_text(["TEST: drill. Not a real alert.", f"Alert {alert.id}: rescued"])
    real = report.locator("article").last
    expect(real.locator("table:not(.notes) td:nth-child(2)")).to_have_text(
        ["Alarm raised", "Acknowledged", "Closed: rescued"]
    )
    expect(real.locator(".notes")).to_contain_text("Camera: watching")
    expect(real.locator("dl")).to_contain_text("54°00.005'N 007°00.000'E")
    expect(real.locator("img")).to_have_js_property("naturalWidth", 192)
    report.emulate_media(media="print")
    expect(report.locator("#print")).to_be_hidden()
    report.close()

    rows.last.get_by_text("Reopen").press("Enter")
    expect(page.locator("#card-id")).to_contain_text(alert.id)


def test_the_report_and_the_table_tell_of_downtime_and_of_someone_never_seen(scene, serve, visit):
    scene.watch.raise_by_hand()
    scene.watch.close()
    scene.time_s += 600
    scene.start()
    scene.fly(0.5)
    console = serve(scene.watch)
    (row,) = csv.DictReader(ask(console, "/incidents.csv").data.decode().splitlines())
    assert [row[name] for name in ("last_seen", "last_seen_s", "confidence")] == ["", "", ""]
    assert row["watch_down"] == "2027-01-15T08:00:00.500Z/2027-01-15T08:10:00.600Z"
    assert b"watch not running 2027-01-15T08:00" in ask(console, "/incidents.gpx").data
    report = visit(console.url)
    report.goto(f"{console.url}report")
    expect(report.locator("#downtime")).to_contain_text("2027-01-15 08:00:00 to 2027-01-15 08:10:00 (0:10:00)")
    expect(report.locator("dl")).to_contain_text("Never seen by a camera")
    expect(report.locator("dl")).to_contain_text("Watch not running")


def test_the_report_has_words_for_every_kind_of_event():
    assert set(HAPPENINGS) == set(EventKind)


def test_the_search_plan_downloads_in_the_chosen_pattern(scene, page):
    scene.watch.raise_by_hand(drill=True)
    page.locator("#pattern").select_option("sector")
    eventually(lambda: "sector" in page.locator("#plan-gpx").get_attribute("href"))
    (route,) = gpxpy.parse(downloaded(page, page.locator("#plan-gpx"))).routes
    assert "TEST" in route.name
    assert len(route.points) == 8  # the datum and a sector's seven runs
    assert metres_between(LatLon(route.points[0].latitude, route.points[0].longitude), place(-100, 0)) < 1
    assert json.loads(downloaded(page, page.locator("#plan-qgc")))["fileType"] == "Plan"


def test_asking_for_what_is_not_there_gets_a_reason(scene, console):
    alert = scene.watch.raise_by_hand()
    assert ask(console, "/report?alert=nobody").status == 404
    assert ask(console, f"/alerts/{alert.id}/picture.jpg").status == 404
    refusal = ask(console, f"/alerts/{alert.id}/plan.gpx?pattern=spiral")
    assert refusal.status == 400
    assert b"spiral" in refusal.data


def test_an_alerts_video_plays_and_the_report_says_which_console_answered(serve, visit):
    scene = Scene([Thing(0, 0)], {"alerts.video_budget_mb": 100}, rate_hz=5)
    for _ in range(10):
        scene.fly(0)
        scene.watch.clip_recorder.flush()
    console = serve(scene.watch)
    page = visit(console.url)
    page.get_by_role("button", name="Acknowledge").first.click()
    page.locator("#show-history").click()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Video").click()
    player = opened.value
    expect(player.locator("output")).to_contain_text("after the alarm")
    player.get_by_label("Time").fill("0")
    expect(player.locator("output")).to_contain_text("before the alarm")
    expect(player.locator("img")).to_have_js_property("naturalWidth", 960)
    player.get_by_label("Time").fill("9")
    expect(player.locator("i")).to_be_visible()
    assert "console at 127.0.0.1" in ask(console, "/report").data.decode()
    assert ask(console, "/clips/nobody").status == ask(console, "/clips/frames/..%2Fincidents.sqlite3").status == 404
