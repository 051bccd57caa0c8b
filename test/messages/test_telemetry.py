import math

import numpy as np
import pytest
from messages.making import bgr_image, camera_info, fix, imu, number, quaternion_stamped, settings_with

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Fix, RelativeAltitude, ShipFix
from yolo_bev_ros.sources.messages import MessageConverter, Topic

NOW = 1_800_000_000.0
PIXELS = np.zeros((2, 2, 3), np.uint8)


@pytest.fixture
def convert():
    converter = MessageConverter(settings_with())

    def converted(role, message, arrival_s=NOW, **details):
        return converter.convert(Topic(role, f"/{role}", message.__msgtype__, **details), message, arrival_s)

    return converted


def test_a_fix_keeps_its_worse_horizontal_variance(convert):
    assert convert("fix", fix(NOW, variances=(4, 9, 25)), datum="ellipsoid") == [
        Fix(NOW, 50, -4, 90, "ellipsoid", 3, 5)
    ]
    assert convert("ship_fix", fix(NOW)) == [ShipFix(NOW, 50, -4, 90)]


@pytest.mark.parametrize("variances", [None, (-1, 0, 0), (math.nan,) * 3, (math.inf,) * 3])
@pytest.mark.parametrize("altitude", [math.nan, 0.0])
def test_what_a_fix_leaves_unset_is_unknown(convert, variances, altitude):
    assert convert("fix", fix(NOW, altitude=altitude, status=-2, variances=variances)) == [Fix(NOW, 50, -4)]


@pytest.mark.parametrize(
    ("role", "message"),
    [
        ("fix", fix(NOW, status=-1)),
        ("fix", fix(NOW, 0.0, 0.0)),
        ("fix", fix(NOW, math.nan)),
        ("fix", fix(NOW, 50.0, math.nan)),
        ("fix", fix(NOW, 95.0)),
        ("camera_info", camera_info(NOW, 640, 480, 0.0)),
        ("attitude", quaternion_stamped(NOW, (0, 0, 0, 0))),
        ("attitude", quaternion_stamped(NOW, (math.nan, 0, 0, 1))),
        ("attitude", imu(NOW, (0, 0, 0, 1), has_orientation=False)),
        ("body_attitude", imu(NOW, (0, 0, 0, 0))),
        ("heading", number(math.nan)),
        ("relative_altitude", number(math.inf)),
        ("altitude", number(120)),
    ],
)
def test_a_message_that_knows_nothing_gives_no_record(convert, role, message):
    assert convert(role, message) == []


def test_a_window_and_binning_move_the_principal_point(convert):
    (lens,) = convert("camera_info", camera_info(NOW, 4000, 3000, 2000.0, binning=2, window=(1000, 1100, 2000, 1000)))
    assert (lens.width_px, lens.height_px, lens.fx_px, lens.cx_px, lens.cy_px) == (1000, 500, 1000, 499.5, 199.5)


def test_rectified_pictures_take_p_and_no_distortion(convert):
    info = camera_info(NOW, 640, 480, 500.0, distortion=(-0.3, 0.1, 0, 0, 0), rectified_focal_px=420.0)
    (raw,), (rectified,) = convert("camera_info", info), convert("camera_info", info, rectified=True)
    assert (raw.fx_px, raw.distortion[0], rectified.fx_px, rectified.distortion) == (500, -0.3, 420, ())


def test_a_broken_calibration_is_named(convert):
    with pytest.raises(InputError, match="finite"):
        convert("camera_info", camera_info(NOW, 640, 480, math.nan))


@pytest.mark.parametrize("drone_s", [NOW, NOW - 37, NOW + 7200, 500.0])
def test_unstamped_messages_are_put_on_the_drones_clock(convert, drone_s):
    convert("fix", fix(drone_s), NOW)
    assert convert("relative_altitude", number(40), NOW + 0.25) == [RelativeAltitude(drone_s + 0.25, 40)]
    assert convert("image", bgr_image(PIXELS, 0.0), NOW + 0.5)[0].time_s == drone_s + 0.5


def test_a_late_picture_does_not_make_unstamped_telemetry_late(convert):
    convert("fix", fix(NOW), NOW)
    assert convert("image", bgr_image(PIXELS, NOW - 2), NOW)[0].time_s == NOW - 2
    assert convert("relative_altitude", number(40), NOW)[0].time_s == NOW
    assert convert("camera_info", camera_info(0.0, 640, 480, 500.0), NOW)[0].time_s == NOW - 2


def test_a_camera_that_counts_from_boot_and_a_ship_with_its_own_clock_join_the_fix(convert):
    convert("fix", fix(NOW), NOW)
    assert convert("image", bgr_image(PIXELS, 321.0), NOW + 0.5)[0].time_s == NOW + 0.5
    assert convert("ship_fix", fix(NOW - 45), NOW + 0.5)[0].time_s == NOW + 0.5


def test_under_a_stuck_stamp_a_fix_ages_but_pictures_move_on(convert):
    for elapsed_s in range(5):
        (stuck,) = convert("fix", fix(NOW), NOW + elapsed_s)
        (frame,) = convert("image", bgr_image(PIXELS, NOW), NOW + elapsed_s)
        assert (stuck.time_s, frame.time_s) == (NOW, NOW + elapsed_s)


def test_unstamped_messages_follow_a_looping_bag_back(convert):
    for step, stamp_s in enumerate([100, 101, 102, 103, 100]):
        convert("fix", fix(stamp_s), NOW + step)
        assert convert("relative_altitude", number(40), NOW + step)[0].time_s == stamp_s


def test_a_fix_that_counts_from_boot_does_not_take_the_pictures_back_to_1970(convert):
    for elapsed_s in range(3):
        assert convert("image", bgr_image(PIXELS, NOW + elapsed_s), NOW + elapsed_s)[0].time_s == NOW + elapsed_s
        assert convert("fix", fix(321.0 + elapsed_s), NOW + elapsed_s)[0].time_s == NOW + elapsed_s


def times_of(convert, elapsed_s, fix_step_s=0.0, image_step_s=0.0):
    """From NOW, for a fix and a picture that arrive together."""
    arrival_s = NOW + elapsed_s
    (position,) = convert("fix", fix(arrival_s + fix_step_s), arrival_s)
    (frame,) = convert("image", bgr_image(PIXELS, arrival_s + image_step_s), arrival_s)
    return position.time_s - NOW, frame.time_s - NOW


@pytest.mark.parametrize("step_s", [-86_400, -21, -3, 3, 30, 86_400])
@pytest.mark.parametrize("which", ["fix_step_s", "image_step_s"])
def test_a_clock_that_steps_and_steps_back_moves_no_time(convert, which, step_s):
    for elapsed_s in range(60):
        stepped = {which: step_s} if 30 <= elapsed_s < 40 else {}
        assert times_of(convert, elapsed_s, **stepped) == (elapsed_s, elapsed_s)


def test_pictures_that_were_never_prompt_are_on_another_clock(convert):
    assert times_of(convert, 0, image_step_s=-37) == (0, 0)


@pytest.mark.parametrize("which", ["fix_step_s", "image_step_s"])
def test_what_has_become_late_stays_late(convert, which):
    for elapsed_s in range(60):
        times_s = times_of(convert, elapsed_s, **{which: -elapsed_s / 2})
    assert sorted(times_s) == [29.5, 59]


def test_a_fix_that_never_moved_and_a_gimbal_that_has_come_to_rest_are_not_frozen(convert):
    for tenths in range(100):
        time_s, half_angle = NOW + tenths / 10, min(tenths, 40) / 100
        assert convert("fix", fix(time_s), time_s) == [Fix(time_s, 50, -4, 90)]
        assert convert("attitude", quaternion_stamped(time_s, (0, math.sin(half_angle), 0, math.cos(half_angle))))


def test_a_jump_that_lasts_is_believed_after_a_minute(convert):
    fixes = [convert("fix", fix(NOW + second, 50.01 if second else 50.0), NOW + second)[0] for second in range(63)]
    assert [each.horizontal_sigma_m for each in fixes[::31]] == [None, pytest.approx(556, abs=1), None]
