"""Real drone sequences, published as ROS topics to the real node: python -m benchmarks.real_sequences

The frames have no usable telemetry, so each gets a made-up hover: a fixed place, straight down, facing north.
"""

import json
import time
from collections import Counter, defaultdict

import cv2
import numpy as np

from benchmarks.frames import prepared_split
from yolo_bev_ros.geo.calibration import from_field_of_view
from yolo_bev_ros.message_types import Message
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.records import Attitude, Fix, Frame, RelativeAltitude
from yolo_bev_ros.ros.harness import Harness
from yolo_bev_ros.sources.simulator.topics import topic_and_message

SOURCE_FPS, FOV_DEG, DEFAULT_HEIGHT_M, LEAST_FRAMES = 30, 70.0, 40.0, 7


def sequences() -> dict[tuple[str, str], list[dict]]:
    """Frames in order, each with its person labels, by split and clip."""
    found = defaultdict(list)
    for split in ("test", "val", "train"):
        coco = json.loads(prepared_split(split).read_text())
        for image in (image for image in coco["images"] if image.get("frame_no")):
            people = [
                note for note in coco["annotations"] if (note["image_id"], note["category_id"]) == (image["id"], 1)
            ]
            found[split, image.get("clip", image["group"])].append(
                {**image, "people": people, "path": prepared_split(split).parent / image["file_name"]}
            )
    ordered = {key: sorted(images, key=lambda image: image["frame_no"]) for key, images in found.items()}
    return {key: images for key, images in ordered.items() if len(images) >= LEAST_FRAMES}


def fly(images: list[dict]) -> list[tuple[Message, Message]]:
    """The node's detections and contacts for each frame. Each waits for the last, so that none is skipped."""
    height_m = (images[0].get("meta") or {}).get("altitude_m", DEFAULT_HEIGHT_M)
    with Harness() as harness:
        harness.start_node({"node.origin": "replay", "position.deck_height_m": 0.0})
        boxes, contacts, start_s = harness.listen(Output.DETECTIONS), harness.listen(Output.CONTACTS), time.time()
        for count, image in enumerate(images, 1):
            time_s = start_s + (image["frame_no"] - images[0]["frame_no"]) / SOURCE_FPS
            lens = from_field_of_view(FOV_DEG, image["width"], image["height"])
            hover = (lens, Fix(time_s, 54, 7), RelativeAltitude(time_s, height_m), Attitude(time_s, 0, -90))
            messages = dict(
                topic_and_message(r, raw=True) for r in (*hover, Frame(time_s, cv2.imread(str(image["path"]))))
            )
            if count == 1:
                harness.connect({topic: message.__msgtype__ for topic, message in messages.items()})
            for topic, message in messages.items():
                time.sleep(0.05 * (topic == "camera/image"))  # telemetry first
                harness.publish(topic, message)
            harness.wait_for(lambda count=count: min(len(boxes), len(contacts)) == count)
        return list(zip(boxes, contacts, strict=True))


def label_under(box: Message, people: list[dict]) -> dict | None:
    centre_xy = np.array((box.bbox.center.position.x, box.bbox.center.position.y))
    offsets = [np.abs((centre_xy - note["bbox"][:2]) / note["bbox"][2:] - 0.5).max() for note in people]
    return people[int(np.argmin(offsets))] if offsets and min(offsets) < 0.75 else None


def score(images: list[dict], results: list[tuple[Message, Message]]) -> str:
    """An alert is false if most of its boxes are on no labelled person."""
    votes, ids_found, most_at_once, covered, labelled = defaultdict(Counter), set(), 0, 0, 0
    for image, (boxes, contacts) in zip(images, results, strict=True):
        alert_of = {contact.id: contact.alert_id for contact in contacts.contacts if contact.alert_id}
        under_alert = set()
        for box in (box for box in boxes.detections if box.id in alert_of):
            note = label_under(box, image["people"])
            votes[alert_of[box.id]][note is not None] += 1
            if note and not note.get("iscrowd"):
                under_alert.add(note["id"])
                ids_found.add(note.get("track_id"))
        covered, most_at_once = covered + len(under_alert), max(most_at_once, len(under_alert))
        labelled += sum(not note.get("iscrowd") for note in image["people"])
    labels = [[note.get("track_id") for note in image["people"] if not note.get("iscrowd")] for image in images]
    ids = {track_id for frame in labels for track_id in frame}
    # With no ids in the labels, people are counted as the most in one frame.
    people, found = (max(map(len, labels)), most_at_once) if None in ids else (len(ids), len(ids_found))
    true = sum(count[True] >= count[False] for count in votes.values())
    seconds = (images[-1]["frame_no"] - images[0]["frame_no"]) / SOURCE_FPS
    return f"{len(images):6} {seconds:7.0f} {people:6} {found:5} {true:14} {len(votes) - true:5} {covered:6}/{labelled}"


if __name__ == "__main__":
    print(f"{'split':5} {'sequence':34} frames seconds people found alerts on them false  labels under an alert")
    for (split_name, name), frames in sequences().items():
        print(f"{split_name:5} {name:34} {score(frames, fly(frames))}", flush=True)
