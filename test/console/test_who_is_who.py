"""The officer's side of who is who: the question, the selection, and possible contacts."""

import re
import threading

from console.officer import answer, ask, drawn, eventually, heard, words_on_chart
from playwright.sync_api import expect
from scripted import Thing, place

from yolo_bev_ros.records import AlertState


def lose_and_find(scene):
    """Someone is seen and acknowledged, and after a minute someone is seen at the same place."""
    scene.things = [Thing(0, 5)]
    scene.fly(2)
    scene.watch.acknowledge(scene.alerts[0].id)
    scene.things = []
    scene.wait(70)
    scene.fly(1)
    scene.things = [Thing(0, 5)]
    scene.fly(2)
    return scene.alerts


def test_each_answer_to_may_be_changes_the_count_and_can_be_undone(scene, console, page):
    page.locator("h1").click()
    missing, found = lose_and_find(scene)
    count, question = page.locator("#alarm-count"), page.locator("#question")
    expect(count).to_have_text("1 or 2 people (1 to answer)")
    eventually(lambda: heard(page) == "alarm")
    pictures = question.locator("img")
    for picture, alert in zip((pictures.first, pictures.last), (missing, found), strict=True):
        expect(picture).to_have_attribute("src", re.compile(alert.id))
        expect(picture).to_have_js_property("naturalWidth", 192)
    assert pictures.first.bounding_box()["y"] == pictures.last.bounding_box()["y"]

    for label, people, state in (
        ("Someone else", "2 people", AlertState.ACTIVE),
        ("False alarm", "1 person", AlertState.FALSE_ALARM),
        ("Same person", "1 person", AlertState.JOINED),
    ):
        answer(page, label)
        expect(count).to_have_text(people)
        expect(question).to_be_hidden()
        assert [alert.state for alert in scene.alerts] == [AlertState.ACKNOWLEDGED, state]
        if state is AlertState.JOINED:
            page.locator("#show-pictures").click()
            expect(page.locator("#gallery-list li")).to_have_count(len(scene.watch.sightings(missing.id)))
            expect(page.locator("#gallery-list li").last).to_contain_text(f"as {found.id}")
            page.keyboard.press("Escape")
        page.get_by_role("button", name="Undo", exact=True).press("Enter")
        expect(count).to_have_text("1 or 2 people (1 to answer)")
        expect(question).to_contain_text(f"May be {missing.id}")
    report = ask(console, "/report").data.decode()
    for words in (f"Someone other than {missing.id}", f"Same person as {found.id}", "Answer taken back"):
        assert words in report


def test_someone_seen_near_two_alerts_raised_by_hand_is_joined_to_the_one_chosen(scene, page):
    scene.watch.raise_by_hand(place=place(0, 5))
    chosen = scene.watch.raise_by_hand(place=place(20, 5))
    scene.things = [Thing(0, 5)]
    scene.fly(2)
    expect(page.locator("#alarm-count")).to_have_text("2 or 3 people (1 to answer)")
    expect(page.locator("#candidates li")).to_contain_text(["Raised by hand: no picture"] * 2)
    is_shown = threading.Event()
    # The page hears that one alert has closed before it hears from the other.
    scene.watch.add_listener(lambda event: event.alert.is_open or is_shown.wait(30))
    answer(page, f"Same person as {chosen.id}")
    expect(page.locator("#card-id")).to_contain_text(chosen.id)
    is_shown.set()
    expect(page.locator("#alarm-count")).to_have_text("2 people")
    expect(page.locator("#card-id")).to_contain_text(chosen.id)
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 192)
    assert scene.alerts[-1].joined_to == chosen.id


def test_looking_at_an_alert_does_not_select_it_and_its_note_is_shown(scene, page):
    first = scene.watch.raise_by_hand()
    second = scene.watch.raise_by_hand(time_s=scene.time_s - 240)
    selected_row = page.locator("#alert-list li", has=page.locator(".selected:visible"))
    page.locator(f"#alert-list [data-key='{second.id}'] button").click()
    expect(page.locator("#card-note")).to_contain_text("Reckoned back 4.0 minutes")
    expect(page.locator("#selection")).to_contain_text(f"the plan are for {first.id}")
    expect(selected_row).to_contain_text(first.id)
    expect(page.locator("#plan-gpx")).to_have_attribute("href", re.compile(first.id))
    assert scene.watch.situation().selected.id == first.id

    page_has_shown = threading.Event()
    scene.watch.add_listener(
        lambda event: event.alert.id == second.id and event.alert.selected and page_has_shown.wait(60)
    )
    answer(page, "Select")
    try:  # while a slow listener holds back the news that the first alert is no longer selected
        expect(selected_row).to_have_text([re.compile(second.id)])
    finally:
        page_has_shown.set()
    expect(page.locator("#plan-gpx")).to_have_attribute("href", re.compile(second.id))
    eventually(lambda: f"MOB {second.id}, selected" in words_on_chart(page))
    assert scene.watch.situation().selected.id == second.id


def test_a_possible_contact_is_silent_until_raised_and_dismissing_it_can_be_undone(scene, page):
    page.locator("h1").click()
    scene.things = [Thing(0, 5, score=0.6)]
    scene.fly(1.5)
    scene.things = []
    scene.fly(3)
    (contact,) = scene.watch.possible_contacts()
    expect(page.locator("#alarm-count")).to_have_text("1 possible contact")
    expect(page.locator("#possible-list img")).to_have_js_property("naturalWidth", 192)
    eventually(lambda: drawn(page, "possible"))
    assert heard(page) is None

    page.get_by_role("button", name="Dismiss").click()
    eventually(lambda: not drawn(page, "possible"))
    assert not scene.watch.possible_contacts()
    page.locator("#undo-dismiss").press("Enter")
    page.get_by_role("button", name="Raise", exact=True).press("Enter")
    expect(page.locator("#card-id")).to_contain_text(contact.id)
    expect(page.locator("#possible")).to_be_hidden()
    eventually(lambda: heard(page) == "alarm")
