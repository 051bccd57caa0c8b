"""The planner and the fixed patterns, on bare particles."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.search_planner import CASES, FLIGHT, found_on_legs, people, planned, square
from yolo_bev_ros.search.patterns import drifting_corners, expanding_square, sector
from yolo_bev_ros.search.planner import best_route
from yolo_bev_ros.search.route import MOST_LEGS, Route


@pytest.mark.parametrize(("case", "least"), list(zip(CASES.values(), (0.66, 0.925, 0.46), strict=True)))
def test_the_best_route_beats_the_square_within_one_battery(case, least):
    (corners_m,), missing = planned(case, 1), people(1, 8000, *case)
    route = Route(FLIGHT, corners_m[:1])
    for corner_m in corners_m[1:]:
        route.fly_to(corner_m)
    assert route.time_s <= FLIGHT.endurance_s
    assert len(corners_m) <= MOST_LEGS + 1
    assert found_on_legs([corners_m], missing.copy()) > max(least, found_on_legs([square(case)], missing) + 0.1)


@pytest.mark.parametrize(("away_m", "is_reached"), [(9000, True), (30_000, False)])
def test_a_far_cloud_is_flown_to_if_the_battery_allows(away_m, is_reached):
    case = 300, 0.15, 0.0, 0
    route = best_route(Route(FLIGHT, [away_m * (0.6 + 0.8j)]), people(0, 2048, *case))
    assert (found_on_legs([route.corners_m], people(1, 2000, *case)) > 0.5) == is_reached


def test_the_square_has_legs_1_1_2_2_3_and_turns_to_starboard():
    assert expanding_square(150, 100, 0)[:5] == pytest.approx([80j, 80, -160j, -160, 240j])


@given(st.floats(20, 700), st.floats(40, 200))
def test_the_square_passes_within_half_a_sweep_of_its_whole_circle(radius_m, sweep_m):
    legs_m = np.array(expanding_square(radius_m, sweep_m, 30))
    starts_m, points_m = legs_m.cumsum() - legs_m, radius_m * np.exp(1j * np.arange(36))[:, None]
    nearest_m = starts_m + legs_m * ((points_m - starts_m) / legs_m).real.clip(0, 1)
    assert np.abs(nearest_m - points_m).min(1).max() < 0.57 * sweep_m


def test_the_sector_search_is_nine_radii_long_and_ends_where_the_datum_has_drifted_to():
    legs_m, route = sector(12, 100, 0), Route(FLIGHT, [0j])
    route.follow(drifting_corners(route, 0j, 1.5, legs_m))
    assert sum(map(abs, legs_m)) == pytest.approx(900)
    assert route.corners_m[-1] == pytest.approx(1.5 * route.time_s, abs=8)
