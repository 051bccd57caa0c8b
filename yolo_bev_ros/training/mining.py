"""Hard negatives: the unlabelled places in a scene that the networks take for something."""

import numpy as np

from yolo_bev_ros.detection.boxes import OBJECT_FIELD, sigmoid
from yolo_bev_ros.detection.leads import find_leads
from yolo_bev_ros.detection.network import Networks
from yolo_bev_ros.detection.windows import cut_window, plan_windows
from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.records.boxes import centres_of, points_in_boxes, sizes_of
from yolo_bev_ros.training.scenes import Scene

MOST_DECOYS = 24
MOST_LOOKED_AT = 3
"""Of a scene's decoys, how many the detector is asked about."""
WORTH_A_LOOK_SCORE = 0.3
MARGIN_PX = 16
SIDES_PX = (6, 300)


def find_decoys(scene: Scene, networks: Networks, person_id: int, class_count: int) -> FloatArray:
    """Rows of x, y, longer side and weight. What fools both networks weighs most."""
    leads = find_leads(scene.image, networks.lookout)
    reaches_px = sizes_of(scene.boxes_xyxy) / 2 + MARGIN_PX
    unlabelled = leads.is_peak.copy()
    unlabelled[points_in_boxes(leads.centres_xy, centres_of(scene.boxes_xyxy), reaches_px)[1]] = False
    leads = leads[unlabelled]
    leads = leads[np.argsort(-leads.scores, kind="stable")[:MOST_DECOYS]]
    weights, sides_px = np.sqrt(leads.scores), leads.sides_px.clip(*SIDES_PX)
    if looked_at := min(MOST_LOOKED_AT, int((leads.scores > WORTH_A_LOOK_SCORE).sum())):
        windows, window_of = plan_windows(leads.centres_xy[:looked_at], sides_px[:looked_at])
        answers = np.stack(list(networks.detector(cut_window(scene.image, *place) for place in windows)))
        fields = answers.reshape(len(windows), -1, OBJECT_FIELD + 1 + class_count)
        as_person = sigmoid(fields[..., OBJECT_FIELD]) * sigmoid(fields[..., OBJECT_FIELD + 1 + person_id])
        weights[:looked_at] += 3 * as_person.max(1)[window_of] ** 0.7
    return np.column_stack((leads.centres_xy, sides_px, weights))
