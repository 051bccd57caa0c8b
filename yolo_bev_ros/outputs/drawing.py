"""Boxes drawn on a copy of a picture."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from yolo_bev_ros.records import PERSON, Contact, ContactState, Detections, FloatArray, FrameResult, Image

Bgr = tuple[int, int, int]

RED: Bgr = (40, 40, 255)
YELLOW: Bgr = (0, 220, 255)
GREY: Bgr = (190, 190, 190)
BLUE: Bgr = (255, 220, 120)
BLACK: Bgr = (0, 0, 0)
FONT = cv2.FONT_HERSHEY_SIMPLEX
MARGIN_PX = 3  # the outline stands clear of the box, as a swimmer may be only a few pixels long


class Mark(NamedTuple):
    box_xyxy: FloatArray
    label: str
    colour: Bgr


def draw_detections(image: Image, detections: Detections) -> Image:
    return _drawn(image, map(_plain_mark, detections.boxes_xyxy, detections.names, detections.scores))


def draw_result(result: FrameResult, max_width_px: int | None = None) -> Image:
    """The frame with each box marked by the state of its contact, shrunk to max_width_px if it is wider."""
    found, contacts = result.detections, {contact.id: contact for contact in result.contacts}
    marks = [
        _contact_mark(mark, contacts[contact_id]) if contact_id in contacts else mark
        for mark, contact_id in zip(
            map(_plain_mark, found.boxes_xyxy, found.names, found.scores), result.contact_ids, strict=True
        )
    ]
    return _drawn(result.frame.image, marks, max_width_px)


def _plain_mark(box_xyxy: FloatArray, name: str, score: float) -> Mark:
    return Mark(box_xyxy, f"{name} {score:.2f}", YELLOW if name == PERSON else BLUE)


def _contact_mark(mark: Mark, contact: Contact) -> Mark:
    if contact.state is ContactState.ALERTED:
        return mark._replace(label=f"MOB {contact.alert_id or contact.id}", colour=RED)
    if contact.state is ContactState.SUPPRESSED:
        return mark._replace(label=f"#{contact.id} suppressed: {contact.suppressed_because}", colour=GREY)
    if contact.state is ContactState.POSSIBLE:
        return mark._replace(label=f"#{contact.id} possible")
    if contact.state is ContactState.MUTED:
        return mark._replace(label=f"#{contact.id} closed", colour=GREY)
    return mark._replace(label=f"#{contact.id} {mark.label}")


def _drawn(image: Image, marks: Iterable[Mark], max_width_px: int | None = None) -> Image:
    canvas = _shrunk_copy(image, max_width_px)
    scale = canvas.shape[1] / image.shape[1]
    # Alerts go on last, then people, so that nothing else covers them.
    for mark in sorted(marks, key=lambda mark: (mark.colour == RED, mark.colour == YELLOW)):
        _draw_mark(canvas, mark._replace(box_xyxy=mark.box_xyxy * scale))
    return canvas


def _shrunk_copy(image: Image, max_width_px: int | None) -> Image:
    height_px, width_px = image.shape[:2]
    if max_width_px is None or width_px <= max_width_px:
        return image.copy()
    # Halving is as smooth as an area filter at any other ratio, and several times as fast.
    while image.shape[1] > 2 * max_width_px and image.shape[0] > 1:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return cv2.resize(image, (max_width_px, max(1, round(height_px * max_width_px / width_px))))


def _draw_mark(canvas: Image, mark: Mark) -> None:
    size = max(0.8, max(canvas.shape[:2]) / 1600)
    thickness, font_scale = round(size), 0.45 * size
    left, top, right, bottom = np.rint(mark.box_xyxy + np.array((-1, -1, 1, 1)) * MARGIN_PX * size).astype(int).tolist()
    cv2.rectangle(canvas, (left, top), (right, bottom), mark.colour, thickness + (mark.colour == RED))
    (width_px, height_px), below_px = cv2.getTextSize(mark.label, FONT, font_scale, thickness)
    tall_px = height_px + below_px
    x, y = max(0, min(left, canvas.shape[1] - width_px)), top - tall_px if top >= tall_px else bottom
    cv2.rectangle(canvas, (x, y), (x + width_px, y + tall_px), mark.colour, cv2.FILLED)
    cv2.putText(canvas, mark.label, (x, y + height_px), FONT, font_scale, BLACK, thickness, cv2.LINE_AA)
