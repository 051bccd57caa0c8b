import math

import pytest
from scripted import metres_between, place

from yolo_bev_ros.geo.geoid import geoid_height_m
from yolo_bev_ros.geo.pose import PoseEstimator
from yolo_bev_ros.records import Attitude, Calibration, FieldOfView, Fix, Heading, LatLon, RelativeAltitude, ShipFix
from yolo_bev_ros.settings import load_settings

SEA_LEVEL_M = geoid_height_m(54, 7)


def estimate(samples, time_s=10.0, ship=None, **settings):
    poses = PoseEstimator(load_settings(None, {name.replace("__", "."): value for name, value in settings.items()}))
    for sample in samples:
        poses.feed(sample)
    return poses.at(time_s, 1920, 1080, ship)


@pytest.mark.parametrize(("where", "height_m"), [((0, 0), 17.2), ((4.75, 78.75), -107), ((-8.25, 147.25), 85)])
def test_the_geoid_has_its_known_heights(where, height_m):
    assert geoid_height_m(*where) == pytest.approx(height_m, abs=3)


def test_the_geoid_reaches_the_poles_and_joins_at_the_antimeridian():
    assert geoid_height_m(90, 0) == pytest.approx(13.6, abs=0.2)
    assert geoid_height_m(-20, 180) == pytest.approx(geoid_height_m(-20, 179.999), abs=0.05)


def test_the_pose_is_interpolated_to_the_stamp_across_north_and_the_antimeridian():
    samples = [Fix(9, 10, 179.9999), Fix(11, 10, -179.9997), Attitude(9, 350, -40), Attitude(11, 20, -40)]
    pose = estimate([*samples, RelativeAltitude(9, 30), RelativeAltitude(11, 40)]).pose
    assert metres_between(pose, LatLon(10, -179.9999)) < 0.001
    assert (pose.yaw_deg, pose.pitch_deg, pose.height_m) == pytest.approx((5, -40, 35))


def test_a_picture_newer_than_the_last_fix_is_dead_reckoned_with_more_doubt():
    fixes = [Fix(time_s, *place(10 * time_s, 0)) for time_s in (7, 8, 9)]
    late, prompt = estimate(fixes).pose, estimate(fixes, 9).pose
    assert metres_between(late, place(100, 0)) < 0.01
    assert late.horizontal_sigma_m > prompt.horizontal_sigma_m


def test_stale_telemetry_is_unknown():
    found = estimate([Fix(5, 54, 7), Attitude(5, 10, -40), RelativeAltitude(5, 30), FieldOfView(1, 40)])
    assert not found.located
    assert found.pose.assumed == ("height", "tilt", "heading", "lens")


@pytest.mark.parametrize("fix", [Fix(10, 0, 0), Fix(10, math.nan, 7), Fix(10, 91, 7), Fix(math.nan, 54, 7)])
def test_an_impossible_fix_is_no_fix(fix):
    assert not estimate([fix]).located


def test_a_rewind_forgets_the_future():
    assert not estimate([Fix(9, 54, 7), Fix(10, 54, 7), Fix(1, 55, 7)]).located


def test_a_calibration_holds_until_the_next():
    zooms = [Calibration(time_s, 1920, 1080, focal, focal, 960, 540) for time_s, focal in ((0, 1000), (500, 2000))]
    assert [estimate(zooms, time_s).pose.lens.fx_px for time_s in (499, 501, 5000)] == [1000, 2000, 2000]


def test_with_only_a_fix_it_looks_down_along_the_course_and_says_so():
    pose = estimate([Fix(time_s, *place(5 * time_s, 0)) for time_s in (8, 9, 10)]).pose
    assert (pose.yaw_deg, pose.pitch_deg) == pytest.approx((90, -90), abs=0.01)
    assert pose.assumed == ("height", "tilt", "heading", "lens")
    assert pose.yaw_sigma_deg >= 30


def test_a_hover_has_no_heading_unless_the_airframe_gives_one():
    hover = [Fix(time_s, *place(0.2 * time_s, 0)) for time_s in (8, 9, 10)]
    assert estimate(hover).pose.yaw_deg is None
    assert estimate([*hover, Heading(10, 120)], camera__mount_yaw_deg=90).pose.yaw_deg == 210


def test_height_is_relative_altitude_plus_the_deck_and_an_unset_deck_widens_it():
    known, unset = (estimate([RelativeAltitude(10, 30)], position__deck_height_m=deck).height for deck in (12, None))
    assert (known.metres, known.doubts) == (42, ())
    assert unset.sigma_m > known.sigma_m
    assert "deck_height_m" in unset.doubts[0]


def test_height_is_the_fix_above_the_ships_antenna():
    drone, ship = Fix(10, 54, 7, SEA_LEVEL_M + 67, "ellipsoid"), ShipFix(10, 54, 7, 22, "sea_level")
    height = estimate([drone], ship=ship, position__ship_antenna_height_m=15).height
    assert (height.metres, height.source) == (pytest.approx(60), "the fix above the ship's")


def test_a_fixs_altitude_is_never_the_height_itself():
    assert estimate([Fix(10, 54, 7, 100, "ellipsoid")]).height.metres == pytest.approx(100 - SEA_LEVEL_M)


def test_sea_level_altitude_passed_off_as_ellipsoidal_stays_within_two_sigma():
    height = estimate([Fix(10, 54, 7, 100)]).height
    assert abs(height.metres - 100) < 2 * height.sigma_m


def test_an_impossible_height_is_not_used():
    height = estimate([Fix(10, 54, 7, 20)]).height
    assert height.assumed
    assert "above the sea" in height.doubts[0]


def test_sources_that_disagree_widen_the_height_and_say_so():
    agreed, split = (
        estimate(
            [RelativeAltitude(10, 30), Fix(10, 54, 7, SEA_LEVEL_M + m, "ellipsoid")], position__deck_height_m=0
        ).height
        for m in (32, 70)
    )
    assert not agreed.doubts
    assert (split.metres, split.sigma_m) == pytest.approx((30, 20))
    assert "disagree by 40 m" in split.doubts[0]
