"""The search in a real watch: what it learns from frames, and what it plans."""

import json
import threading

import numpy as np
import pytest
from scripted import HEIGHT_PX, Scene, ScriptedDetector, Thing, metres_between, place

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import offset_m, range_bearing
from yolo_bev_ros.outputs.exports import probability_geojson
from yolo_bev_ros.outputs.messages import Output, SituationMessages
from yolo_bev_ros.records import AlertState, Fix, Level, Origin, Wind, Zone
from yolo_bev_ros.search import plans
from yolo_bev_ros.search.plane import vector_m

SLACK = {"search.current_speed_mps": 0, "search.current_towards_deg": 0}
MASK = "0,0 1,0 1,0.9 0,0.9"
SQUARE = {"search.pattern": "expanding_square"}


def missing(settings=None, **fields):
    """Someone fell from a ship that lies still under the drone. The square is far quicker to plan."""
    scene = Scene(settings=SQUARE | SLACK | (settings or {}), ship_m=(0, 0), rate_hz=4, flushes=False, **fields)
    scene.wait(1)
    scene.watch.raise_by_hand()
    return scene


def search(scene):
    return scene.watch.situation().search


def probability_near(grid, east_m, north_m, radius_m):
    rows, columns = np.indices(grid.probabilities.shape)
    cells_m = (columns + 0.5 + 1j * (rows + 0.5)) * grid.cell_m
    return grid.probabilities[np.abs(cells_m - vector_m(grid.south_west, place(east_m, north_m))) < radius_m].sum()


def test_an_empty_look_moves_probability_away_from_under_it_and_widens_the_ellipse():
    scene, unsearched = missing(), missing()
    before = search(scene)
    scene.fly(5)
    unsearched.wait(5)
    after = search(scene)
    assert (before.found_chance, before.map.probabilities.sum()) == pytest.approx((0, 0.99), abs=0.01)
    assert 0.1 < after.found_chance < 0.25  # A quarter of the cloud is in view.
    assert probability_near(after.map, 0, 0, 12) < 0.55 * probability_near(before.map, 0, 0, 12)
    assert scene.alerts[0].position.ellipse_95[0] > unsearched.alerts[0].position.ellipse_95[0]


def test_staring_for_one_pass_is_no_better_than_a_good_look():
    scene = missing()
    scene.fly(4)
    first = search(scene).found_chance
    scene.fly(8)
    assert search(scene).found_chance < 1.35 * first


def test_small_people_and_poor_light_count_for_less():
    def chance_at_centre(height_m, gain):
        scene = missing(height_m=height_m)
        scene.sea = (scene.sea * gain).astype(np.uint8)
        before = probability_near(search(scene).map, 0, 0, 8)
        scene.fly(4)
        after = search(scene)
        return 1 - probability_near(after.map, 0, 0, 8) * (1 - after.found_chance) / before

    assert 0.85 > chance_at_centre(40, 1) > chance_at_centre(40, 0.3) + 0.1 > chance_at_centre(69, 0.3) + 0.15 > 0.25


@pytest.mark.parametrize("why", ["standby", "frozen", "zone", "mask", "replay", "no heading"])
def test_where_nobody_could_have_alerted_nothing_is_searched(why):
    scene = missing({"alerts.standby": why == "standby"} | ({"camera.mask": MASK} if why == "mask" else {}))
    if why == "frozen":
        scene.image = scene.sea[:HEIGHT_PX]
    elif why == "zone":
        scene.watch.set_zones([Zone("quay", (place(-200, -200), place(200, -200), place(0, 300)))])
    elif why == "replay":
        scene.watch.origin = Origin.REPLAY
    elif why == "no heading":
        scene.telemetry = ("fix", "height", "lens")
        scene.wait(4)
    scene.fly(4)
    assert search(scene).found_chance <= (0.03 if why == "mask" else 0)
    assert not scene.watch.searched_water()


def test_a_circling_camera_shows_all_that_it_saw_and_that_water_drifts():
    scene = Scene(settings=SLACK | {"search.current_speed_mps": 1.0}, rate_hz=4, flushes=False)
    for step in range(32):
        scene.yaw_deg = 3 * step
        scene.fly(0)
    scene.wait(100)
    corners_m = np.array([offset_m(place(0, 0), each) for outline in scene.watch.searched_water() for each in outline])
    assert corners_m.mean(0) == pytest.approx((0, 104), abs=3)
    assert np.ptp(corners_m, axis=0).min() > 58  # One footprint is 55 by 31 m.


def test_a_vague_fall_lies_along_the_ships_track_round_her_turn_and_earlier_looks_count():
    scene = Scene(settings=SQUARE | SLACK, ship_m=(0, 0), ship_velocity_mps=(10, 0), rate_hz=4, flushes=False)
    scene.wait(60)
    scene.ship_velocity_mps, scene.drone_m = (0, 10), (300, 0)
    scene.fly(4)
    scene.wait(56)
    alert = scene.watch.raise_between(scene.time_s - 115)
    state = search(scene)
    assert alert.note == "Fell at some time within 1.9 minutes"
    assert min(probability_near(state.map, *each, 60) for each in ((150, 0), (600, 0), (600, 500))) > 0.05
    assert probability_near(state.map, 400, 200, 60) < 0.001
    assert state.found_chance > 0.005
    with pytest.raises(InputError, match="after the latest"):
        scene.watch.raise_between(scene.time_s - 10, scene.time_s - 20)


def test_the_search_and_the_officers_orders_survive_a_restart():
    scene = missing(steady_s=100.0)
    scene.watch.raise_between(scene.time_s - 30)
    scene.watch.set_search(height_m=50)
    scene.fly(4)
    before = search(scene), scene.watch.searched_water()
    scene.watch.close()
    scene.time_s, scene.steady_s = scene.time_s + 40, scene.steady_s + 40
    scene.start()
    scene.wait(1)
    after = search(scene)
    assert after.found_chance == pytest.approx(before[0].found_chance, abs=0.002)
    assert after.found_chance > 0.1
    assert (after.missing, after.plans[0].height_m) == (before[0].missing, 50)
    assert len(scene.watch.searched_water()) == len(before[1]) > 0


@pytest.mark.parametrize(("class_name", "moves"), [("person", True), ("wood", True), ("boat", False)])
def test_anything_adrift_tells_the_current_for_the_missing(monkeypatch, class_name, moves):
    monkeypatch.setattr("scripted.CLASS_NAMES", ("person", "boat", "wood"))
    thing = Thing(490, 0, velocity_mps=(1, 0), class_id=["person", "boat", "wood"].index(class_name))
    scene = Scene([thing], SQUARE, ship_m=(0, 0), drone_m=(500, 0), rate_hz=3, flushes=False)
    scene.wait(1)
    scene.watch.raise_by_hand()
    scene.fly(20)
    assert (scene.alerts[0].drift_east_mps > 0.5) == moves
    if class_name == "person":
        scene.watch.close_alert(scene.alerts[1].id, AlertState.FALSE_ALARM)
        scene.wait(2)
        assert scene.alerts[0].drift_east_mps == 0


def test_an_unknown_current_is_named_once_it_matters():
    scene = Scene(settings=SQUARE, ship_m=(0, 0), flushes=False)
    scene.wait(1)
    scene.watch.raise_by_hand(time_s=scene.time_s - 600)
    assert (scene.check("search").level, scene.check("search").message[:22]) == (Level.WARN, "the current is unknown")


def test_the_height_is_the_officers_or_the_cameras_and_never_that_of_a_landing():
    scene = missing(height_m=60)
    scene.fly(1)
    flying = scene.watch.search_plan()
    scene.height_m = 8
    scene.fly(6)
    assert scene.watch.search_plan(pattern="sector").height_m == flying.height_m > 25
    assert flying.sweep_width_m == pytest.approx(flying.height_m * 960 / 700, rel=0.01)
    scene.watch.set_search(50, 7, 3)
    plan = scene.watch.search_plan()
    assert (plan.height_m, plan.speed_mps) == (50, 7)
    with pytest.raises(InputError, match="speed_mps"):
        scene.watch.set_search(speed_mps=float("nan"))


def test_in_poor_light_the_drone_flies_lower():
    bright, dim = missing(), missing()
    dim.sea = (dim.sea * 0.3).astype(np.uint8)
    for scene in (bright, dim):
        scene.fly(1)
    assert dim.watch.search_plan().height_m < 0.7 * bright.watch.search_plan().height_m


def test_the_square_starts_at_the_datum_into_the_wind_and_is_cut_to_one_battery():
    scene = missing()
    scene.watch.feed(Wind(scene.time_s, 250, 0.1))
    plan = scene.watch.search_plan(scene.watch.raise_by_hand(time_s=scene.time_s - 1800).id)
    assert metres_between(plan.waypoints[0], scene.alerts[1].position) < 1
    assert range_bearing(*plan.waypoints[:2]) == pytest.approx((0.8 * plan.sweep_width_m, 250), abs=0.1)
    assert 1100 < plan.duration_s <= 1200
    assert 0 < plan.success_chance < 0.4


def test_two_drones_share_the_search_for_two_people_and_leave_drills_out():
    scene = Scene(settings=SLACK | {"search.endurance_min": 5}, ship_m=(0, 0), flushes=False)
    scene.wait(1)
    watch = scene.watch
    people = [watch.raise_by_hand(time_s=scene.time_s - 500, place=place(east_m, 300)) for east_m in (-400, 400)]
    watch.raise_by_hand(drill=True, place=place(0, -900))
    watch.add_camera("second", watch.settings, ScriptedDetector())
    watch.feed(Fix(scene.time_s, *place(10, 0)), "second")
    state = search(scene)
    assert state.missing == tuple(person.id for person in people)
    assert [(plan.camera_id, plan.pattern) for plan in state.plans] == [("", "best_route"), ("second", "best_route")]
    assert metres_between(state.plans[1].waypoints[0], place(10, 0)) < 0.1
    assert state.plans[1].height_m >= state.plans[0].height_m + 10
    waypoints = [waypoint for plan in state.plans for waypoint in plan.waypoints]
    assert all(min(metres_between(person.position, each) for each in waypoints) < 250 for person in people)
    assert all(plan.duration_s <= 300 and plan.success_chance > 0.12 for plan in state.plans)


def test_in_the_background_neither_frames_nor_the_situation_wait_for_a_plan(monkeypatch):
    began, may_end, make_plans = threading.Event(), threading.Event(), plans.make_plans
    monkeypatch.setattr(plans, "make_plans", lambda *given: began.set() or (may_end.wait(60) and make_plans(*given)))
    scene = missing()
    with scene.watch.searching_in_background():
        assert began.wait(60)
        scene.fly(1)
        assert scene.watch.situation().search_plan is None
        may_end.set()
    assert scene.watch.situation().search_plan


def test_a_fault_in_the_search_is_loud_and_keeps_no_alert_back(monkeypatch):
    monkeypatch.setattr(plans, "make_plans", lambda *_: 1 / 0)
    scene = missing()
    assert scene.check("search").level is Level.ERROR
    assert scene.watch.situation().alerts


def test_the_map_is_in_the_right_place_as_a_grid_and_as_geojson_and_the_goal_stands_off():
    frame = {"search.goal_frame": "map", "search.goal_latitude_deg": 54.0, "search.goal_longitude_deg": 7.0}
    scene = Scene(settings=SQUARE | frame, ship_m=(0, 0), flushes=False)
    scene.wait(1)
    alert, messages = scene.watch.raise_by_hand(place=place(0, 400)), SituationMessages()
    situation = scene.watch.situation()
    sent = dict(messages.messages(situation))
    grid, goal = sent[Output.PROBABILITY], sent[Output.SHIP_GOAL]
    rows, columns = np.indices((grid.info.height, grid.info.width)).reshape(2, -1)
    middle_m = np.average((columns + 0.5, rows + 0.5), 1, grid.data) * grid.info.resolution
    corner = grid.info.origin
    assert np.add(middle_m, (corner.position.x, corner.position.y)) == pytest.approx((0, 400), abs=1.5)
    assert (grid.data.max(), corner.orientation.w) == pytest.approx((100, 1))
    assert (goal.header.frame_id, round(goal.pose.position.y), round(goal.pose.orientation.z, 3)) == ("map", 350, 0.707)
    cells = json.loads(probability_geojson(situation))["features"]
    likeliest = max(cells, key=lambda cell: cell["properties"]["probability"])
    assert metres_between(place(0, 400), type(place(0, 0))(*likeliest["geometry"]["coordinates"][0][0][::-1])) < 25
    assert sum(cell["properties"]["probability"] for cell in cells) == pytest.approx(0.98, abs=0.005)
    scene.watch.close_alert(alert.id, AlertState.RESCUED)
    scene.watch.raise_by_hand(drill=True, place=place(0, 400))
    assert Output.SHIP_GOAL not in dict(messages.messages(scene.watch.situation()))
