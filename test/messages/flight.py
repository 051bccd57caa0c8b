"""A drone that flies past one person, worked out with pyproj and SciPy and none of the product's geometry."""

import cv2
import numpy as np
from pyproj import Geod, Transformer
from scipy.spatial.transform import Rotation

from yolo_bev_ros.records import Detections
from yolo_bev_ros.watch.camera import FindsBoxes

GEOD, TO_ECEF = Geod(ellps="WGS84"), Transformer.from_crs("EPSG:4979", "EPSG:4978")
PERSON_LAT_LON = (50.0, -4.0)
SEA_ABOVE_ELLIPSOID_M = 52.0
DECK_M, ABOVE_DECK_M = 8.0, 32.0
ALTITUDE_M = SEA_ABOVE_ELLIPSOID_M + DECK_M + ABOVE_DECK_M
WIDTH_PX, HEIGHT_PX, FOCAL_PX = 400, 300, 320.0
SEA = cv2.resize(np.random.default_rng(0).integers(70, 150, (HEIGHT_PX // 4, 200), np.uint8), (800, HEIGHT_PX))


def lat_lon(flown_s):
    """From 25 m south of the person, at 6 m/s on 040."""
    lon, lat, _ = GEOD.fwd(PERSON_LAT_LON[1], PERSON_LAT_LON[0], 185, 25)
    lon, lat, _ = GEOD.fwd(lon, lat, 40, 6 * flown_s)
    return lat, lon


def heading_deg(flown_s):
    """It turns through north."""
    return (345 + 15 * flown_s) % 360


def body_angles_deg(flown_s):
    """Yaw from north, nose up, right wing down."""
    return heading_deg(flown_s), -9.0, 6.0


def camera_angles_deg(flown_s):
    return heading_deg(flown_s) - 20, -57.0, 4.0


def in_ned(angles_deg):
    return Rotation.from_euler("ZYX", angles_deg, degrees=True)


def ros_quaternion(angles_deg):
    """In ROS, yaw runs anticlockwise from east and pitch is nose down."""
    yaw, pitch, roll = angles_deg
    return Rotation.from_euler("ZYX", (90 - yaw, -pitch, roll), degrees=True).as_quat()


def picture(flown_s, camera_to_ned=None, focal_px=FOCAL_PX):
    lat, lon = lat_lon(flown_s)
    sight = np.subtract(
        TO_ECEF.transform(*PERSON_LAT_LON, SEA_ABOVE_ELLIPSOID_M), TO_ECEF.transform(lat, lon, ALTITUDE_M)
    )
    sight_ned = Rotation.from_euler("ZY", (lon, -lat - 90), degrees=True).inv().apply(sight)
    rotation = in_ned(camera_angles_deg(flown_s)) if camera_to_ned is None else camera_to_ned
    forward, right, down = rotation.inv().apply(sight_ned)
    centre = np.array((right, down)) * focal_px / forward + ((WIDTH_PX - 1) / 2, (HEIGHT_PX - 1) / 2)
    start = round(flown_s * 30) % WIDTH_PX
    pixels = cv2.cvtColor(SEA[:, start : start + WIDTH_PX], cv2.COLOR_GRAY2BGR) + np.array((30, 10, 0), np.uint8)
    return cv2.circle(pixels, np.rint(centre * 16).astype(int).tolist(), 64, (0, 0, 255), cv2.FILLED, cv2.LINE_AA, 4)


def error_m(place):
    return GEOD.inv(place[1], place[0], PERSON_LAT_LON[1], PERSON_LAT_LON[0])[2]


class RedSpotFinder(FindsBoxes):
    """Stands in for the model, so that any error in a position is the geometry's."""

    runtime, class_names = "red spot", ("person",)

    def detect(self, image, *_):
        rows, columns = np.nonzero(cv2.subtract(image[..., 2], image[..., 0]) > 120)
        if not len(rows):
            return Detections.empty()
        x, y = columns.mean() + 0.5, rows.mean() + 0.5
        return Detections(
            np.array([[x - 4, y - 4, x + 4, y + 4]]), np.array([0.95]), np.zeros(1, np.int64), ("person",)
        )
