"""The samples on which int8 is calibrated: what each network really reads when it searches the given pictures."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from yolo_bev_ros.detection.cascade import windows_for
from yolo_bev_ros.detection.leads import Leads, find_leads
from yolo_bev_ros.detection.network import Network
from yolo_bev_ros.detection.pyramid import scan_in_bands
from yolo_bev_ros.detection.windows import cut_window
from yolo_bev_ros.records import Image

CROP_PX = 192
WINDOWS_PER_PICTURE, CALIBRATING_PER_PICTURE = 12, 4
MIN_LEAD_SCORE = 0.3


@dataclass
class Samples:
    crops: list[Image] = field(default_factory=list)
    windows: list[Image] = field(default_factory=list)
    best_windows: list[Image] = field(default_factory=list)


def collect_samples(pictures: Iterable[Image], lookout: Network) -> Samples:
    samples = Samples()
    for picture in pictures:
        # Shrunken, a boat gives the lookout its strongest signals, and people are as from a greater height.
        for image in (picture, cv2.resize(picture, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)):
            leads = find_leads(image, partial(scan_in_bands, lookout))
            if len(leads.scores):
                samples.crops.append(_crop_round_best(image, leads))
            windows, _ = windows_for(leads, MIN_LEAD_SCORE, np.empty((0, 4)))
            cut = [cut_window(image, *place) for place in list(windows)[:WINDOWS_PER_PICTURE]]
            samples.windows += cut
            samples.best_windows += cut[:CALIBRATING_PER_PICTURE]
    return samples


def _crop_round_best(image: Image, leads: Leads) -> Image:
    x, y = np.rint(leads.centres_xy[leads.scores.argmax()]).tolist()
    return cv2.getRectSubPix(image, (CROP_PX, CROP_PX), (x - 0.5, y - 0.5))
