"""Drawn thermal pictures, through the decoder and the watch."""

import numpy as np
import pytest
from scripted import START_S, Scene, metres_between, place

from yolo_bev_ros.message_types import header, make
from yolo_bev_ros.records import Attitude, Fix, Frame, Level, Origin, RelativeAltitude
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.sources.messages import MessageConverter
from yolo_bev_ros.sources.simulator.thermal import ThermalSea
from yolo_bev_ros.watch import Watch

SIZE_PX, FPS = (320, 256), 5
HEAD = (200.0, 128.0, 8.0)
"""0.25 m across, from 20 m up."""


def watched(pictures, palette="white_hot"):
    values = {"thermal.palette": palette, "camera.horizontal_fov_deg": 28, "position.deck_height_m": 0}
    settings = load_settings(None, values)
    watch, converter = Watch(settings, Origin.SIMULATION), MessageConverter(settings)
    for count, picture in enumerate(pictures):
        time_s = START_S + count / FPS
        for reading in (Fix(time_s, *place(0, 0)), RelativeAltitude(time_s, 20), Attitude(time_s, 0, -90)):
            watch.feed(reading)
        layout = {"height": len(picture), "width": picture.shape[1], "encoding": f"mono{8 * picture.itemsize}"}
        image = make("sensor_msgs/msg/Image", header=header(time_s), data=picture.view(np.uint8).ravel(), **layout)
        watch.process(converter.receive_image(image, time_s)[0].decode())
    watch.settle()
    return watch


def drawn(seconds, heads=(), seed=0, size_px=SIZE_PX):
    sea = ThermalSea(seed, *size_px)
    return (sea.picture(count / FPS, heads) for count in range(seconds * FPS))


def dull_8_bit(picture):
    """A quarter of a kelvin to a level, so that the sea spans only a few."""
    return ((picture.astype(int) - 28_000) // 25).clip(0, 255).astype(np.uint8)


def beside_sky_and_hull(picture):
    picture[:90] -= 3000
    picture[140:, :260] += 1500
    return picture


@pytest.mark.parametrize(
    ("form", "palette"),
    [
        (np.asarray, "white_hot"),
        (np.invert, "black_hot"),
        (dull_8_bit, "white_hot"),
        (lambda picture: ~dull_8_bit(picture), "black_hot"),
        (beside_sky_and_hull, "white_hot"),
    ],
)
def test_a_warm_head_of_8_pixels_alerts_and_the_health_says_unproven(form, palette):
    watch = watched(map(form, drawn(9, [HEAD])), palette)
    (alert,) = watch.alerts()
    assert metres_between(alert.position, place(1.25, 0)) < 0.3
    situation = watch.situation()
    assert situation.searching
    assert "unproven" in next(check for check in situation.checks if check.name == "thermal").message


def test_an_empty_sea_with_whitecaps_and_hot_pixels_raises_nothing():
    assert not watched(drawn(20)).alerts()


def test_grey_pictures_from_a_camera_that_is_not_set_as_thermal_are_not_green():
    scene = Scene(origin=Origin.SIMULATION)
    scene.watch.process(Frame(START_S, np.dstack([dull_8_bit(next(drawn(1, [HEAD])))] * 3)))
    assert scene.check("thermal").level is Level.WARN
