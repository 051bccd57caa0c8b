"""The alarm, as the officer meets it in Chromium."""

import re
from urllib.parse import urlsplit

from console.officer import answer, eventually, heard
from playwright.sync_api import expect
from scripted import Scene, Thing, metres_between, place

from yolo_bev_ros.records import AlertState, Origin


def states(scene):
    return [alert.state for alert in scene.alerts]


def test_an_alarm_says_who_and_where_and_ends_only_by_the_officers_hand(scene, page):
    expect(page.locator("#sound-blocked")).to_be_visible()
    page.locator("#sound-blocked").click()
    expect(page.locator("#sound-blocked")).to_be_hidden()
    assert heard(page) is None

    scene.things = [Thing(0, 10)]
    scene.fly(5.5)
    expect(page.locator("#alarm-title")).to_have_text("MAN OVERBOARD")
    expect(page.locator("#position")).to_have_text("54°00.005'N 007°00.000'E")  # 10 m is 0.0054 minutes
    expect(page.locator("#bearing")).to_have_text("084°T")
    expect(page.locator("#range")).to_have_text(re.compile("10[01] m"))
    expect(page.locator("#in-water")).to_have_text("5 s")
    expect(page.locator("#card-test")).to_be_hidden()
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 192)
    expect(page).to_have_title(re.compile("^MAN OVERBOARD"))
    eventually(lambda: heard(page) == "alarm")

    page.keyboard.press("Alt+a")
    expect(page.locator("#acknowledge")).to_have_text("Acknowledged")
    assert states(scene) == [AlertState.ACKNOWLEDGED]
    assert heard(page) != "alarm"

    answer(page, "False alarm")
    expect(page.locator("#alarm-title")).to_have_text("No open alerts")
    expect(page.locator("#just-closed")).to_contain_text(f"False alarm: alert {scene.alerts[0].id}")
    assert states(scene) == [AlertState.FALSE_ALARM]
    page.locator("#undo").press("Enter")
    eventually(lambda: heard(page) == "alarm")
    answer(page, "Rescued")
    eventually(lambda: states(scene) == [AlertState.RESCUED])


def test_a_burst_is_grouped_on_a_tablet_and_a_double_tap_closes_one(scene, console, visit):
    page = visit(console.url, viewport={"width": 768, "height": 1024}, has_touch=True)
    scene.things = [Thing(7 * (index % 6) - 18, 5 * (index // 6) - 10) for index in range(30)]
    scene.fly(1.5)
    expect(page.locator("#alarm-count")).to_have_text("30 people")
    expect(page.locator("#alert-list li")).to_have_count(30)
    sizes = page.evaluate(
        "[...document.querySelectorAll('button, .button')].map((b) => b.offsetHeight).filter(Boolean)"
    )
    assert min(sizes) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") <= 768
    for button in ("#mob", "#acknowledge", "#rescued", "#standby"):
        expect(page.locator(button)).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="Acknowledge all 30").tap()
    expect(page.locator("#acknowledge")).to_have_text("Acknowledged")
    last = scene.alerts[-1]
    page.locator("#alert-list button").last.tap()
    expect(page.locator("#card-id")).to_contain_text(last.id)
    page.wait_for_timeout(650)
    page.locator("#rescued").dblclick(delay=80)
    expect(page.locator("#alert-list li")).to_have_count(29)
    page.locator("#standby").tap()  # by the time that this is done, a second closing would be too
    expect(page.locator("#status-title")).to_contain_text("STANDBY")
    assert [alert.id for alert in scene.alerts if not alert.is_open] == [last.id]


def test_an_alert_with_no_position_says_so_and_a_replay_is_marked_as_a_test(serve, visit):
    scene = Scene(things=[Thing(0, 5)], telemetry=(), origin=Origin.REPLAY)
    scene.fly(2)
    page = visit(serve(scene.watch).url)  # the alert is older than the console
    expect(page.locator("#position")).to_have_text("NO POSITION")
    expect(page.locator("#range")).to_have_text("unknown")
    expect(page.locator("#alarm-title")).to_have_text("TEST: MAN OVERBOARD")
    expect(page.locator("#card-test")).to_have_text("TEST: replay. Not a real alert.")
    expect(page.locator("#chart-empty")).to_be_visible()
    assert "00°00" not in page.locator("body").inner_text()


def test_a_real_alert_takes_the_card_from_a_drill(scene, page):
    page.get_by_role("button", name="Drill").press("Enter")
    expect(page.locator("#card-test")).to_contain_text("TEST: drill")
    page.locator("#mob").dblclick()
    expect(page.locator("#alarm-count")).to_have_text("1 person · 1 test")
    expect(page.locator("#alarm-title")).to_have_text("MAN OVERBOARD")
    expect(page.locator("#card-test")).to_be_hidden()
    assert [alert.origin for alert in scene.alerts] == [Origin.DRILL, Origin.LIVE]
    assert metres_between(scene.alerts[1].position, place(-100, 0)) < 1


def test_an_alert_raised_by_hand_and_a_drill_each_take_the_card_but_not_the_selection(scene, page):
    first = scene.watch.raise_by_hand()
    expect(page.locator("#card-id")).to_contain_text(first.id)
    for count, button in enumerate(("#mob", "#drill"), 2):
        page.locator(button).click()
        expect(page.locator("#alert-list li")).to_have_count(count)
        expect(page.locator("#card-id")).to_contain_text(scene.alerts[-1].id)
    expect(page.locator("#alarm-title")).to_have_text("MAN OVERBOARD")
    assert scene.watch.situation().selected.id == first.id
    page.reload()
    expect(page.locator("#card-id")).to_contain_text(first.id)


def test_undo_stays_with_the_alert_that_was_closed_last_through_a_restart_and_a_double_click(
    scene, console, page, serve
):
    drill, *others = (scene.watch.raise_by_hand(drill=is_drill) for is_drill in (True, False, False))
    for alert in (*others, drill):
        scene.fly(1)
        scene.watch.close_alert(alert.id, AlertState.RESCUED)
    expect(page.locator("#just-closed")).to_contain_text(drill.id)
    console.stop()
    scene.watch.close()
    scene.start()
    scene.fly(0.5)
    serve(scene.watch, port=urlsplit(console.url).port)
    page.reload()
    expect(page.locator("#just-closed")).to_contain_text(drill.id)
    expect(page.locator("#just-closed .test")).to_be_visible()
    page.locator("#undo").dblclick(delay=100)
    expect(page.locator("#card-id")).to_contain_text(drill.id)
    expect(page.locator("#just-closed")).to_be_hidden()
    assert states(scene) == [AlertState.ACTIVE, AlertState.RESCUED, AlertState.RESCUED]


def test_a_double_click_or_a_key_held_down_is_one_press(scene, page):
    for _ in range(2):
        scene.watch.raise_by_hand()
    expect(page.locator("#alert-list li")).to_have_count(2)
    page.locator("#rescued").focus()
    for _ in range(2):
        page.wait_for_timeout(650)
        page.keyboard.down("Enter")
        expect(page.locator("#just-closed")).to_be_visible()
    page.keyboard.up("Enter")
    page.locator("#show-history").dblclick()
    expect(page.locator("#history-list li")).to_have_count(2)
    assert sorted(states(scene)) == [AlertState.ACTIVE, AlertState.RESCUED]


def test_each_press_of_mob_now_is_accounted_for_even_while_the_node_is_paused(scene, page):
    scene.ship_velocity_mps = (0.0, 10.0)
    scene.fly(1)
    expect(page.locator("#clock")).to_have_text("08:00:01 UTC")
    with scene.watch._lock:
        for _ in range(4):
            page.locator("#mob").click()
            page.wait_for_timeout(750)
        expect(page.locator("#refusal")).to_contain_text("Not confirmed yet")
        for _ in range(60):  # she sails on for a minute
            scene._advance(1.0)
            scene.watch._clock.tick(scene.time_s, None)
    expect(page.locator("#notice")).to_contain_text("4 alerts raised by hand")
    expect(page.locator("#refusal")).to_be_hidden()
    expect(page.locator("#alarm-count")).to_have_text("4 people")
    assert metres_between(scene.alerts[0].position, place(-100, 10)) < 300


def test_a_time_of_fall_just_ahead_of_the_clock_is_now_and_one_long_ago_is_asked_about(scene, page):
    expect(page.locator("#clock")).to_have_text("08:00:00 UTC")
    page.locator("#mob-earlier").click()
    page.get_by_label("or at, UTC").fill("08:01")
    expect(page.locator("#earlier-meaning")).to_have_text("That is taken as now.")
    page.keyboard.press("Enter")
    expect(page.locator("#alarm-count")).to_have_text("1 person")
    assert scene.time_s - scene.alerts[0].first_seen_s < 30

    page.locator("#mob-earlier").click()
    page.get_by_label("or at, UTC").fill("09:58")  # ship's time
    page.keyboard.press("Enter")
    expect(page.locator("#earlier-meaning")).to_contain_text("22 h 2 min ago, yesterday")
    page.get_by_label("Yes, that long ago").check()
    page.get_by_role("button", name="Raise the alarm").click()
    expect(page.locator("#in-water")).to_have_text("22 h 2 min")
    assert len(scene.alerts) == 2


def test_a_manual_alarm_starts_from_where_the_ship_was_at_the_time_given(scene, page):
    scene.ship_velocity_mps = (0.0, 5.0)
    scene.wait(300)
    expect(page.locator("#clock")).to_have_text("08:05:00 UTC")
    for field, typed in (("Minutes ago", "2"), ("or at, UTC", "08:01")):
        page.locator("#mob-earlier").press("Enter")
        page.get_by_label(field).fill(typed)
        page.keyboard.press("Enter")
    eventually(lambda: len(scene.alerts) == 2)
    norths_m = sorted(metres_between(alert.position, place(-100, 0)) for alert in scene.alerts)
    assert abs(norths_m[0] - 60 * 5) < 30
    assert abs(norths_m[1] - 180 * 5) < 30


def test_in_standby_a_person_is_shown_as_suppressed(scene, page):
    page.locator("#standby").press("Space")
    expect(page.locator("#status-title")).to_contain_text("STANDBY")
    scene.things = [Thing(0, 5)]
    scene.fly(2)
    expect(page.locator("#suppressed")).to_contain_text("1 person · standby")
    assert not scene.alerts
    page.locator("#standby").press("Space")
    expect(page.locator("#standby")).to_have_attribute("aria-pressed", "false")
    scene.fly(1)
    expect(page.locator("#alarm-title")).to_have_text("MAN OVERBOARD")
