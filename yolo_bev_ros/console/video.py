"""The annotated video: drawn only when a page asks for it, and once for all pages."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import replace

import cv2
import numpy as np

from yolo_bev_ros.console.views import is_glint
from yolo_bev_ros.outputs.drawing import draw_result
from yolo_bev_ros.records import FrameResult
from yolo_bev_ros.settings.console import ConsoleSettings
from yolo_bev_ros.watch import Watch

JPEG_QUALITY = 75
MASKED_BRIGHTNESS = 0.4
POLL_S = 0.05


class Video:
    def __init__(self, watch: Watch, settings: ConsoleSettings, camera_id: str = "") -> None:
        self._watch, self._settings, self._camera_id = watch, settings, camera_id
        self._drawing = asyncio.Lock()
        self._drawn: FrameResult | None = None
        self._drawn_at_s = -float("inf")
        self._jpeg = b""

    async def pictures(self, asked: asyncio.Event) -> AsyncIterator[bytes]:
        """A newer JPEG each time that `asked` is set."""
        sent = b""
        while await asked.wait():
            wait_s = await self._draw_if_due()
            if self._jpeg is sent:
                await asyncio.sleep(wait_s)
            else:
                asked.clear()
                yield (sent := self._jpeg)

    async def latest(self) -> bytes:
        """The newest JPEG; empty if there has been no picture."""
        await self._draw_if_due()
        return self._jpeg

    async def _draw_if_due(self) -> float:
        """Returns how long to wait before trying again."""
        async with self._drawing:
            wait_s = self._drawn_at_s + 1 / self._settings.video_fps - time.monotonic()
            result = self._watch.latest_results.get(self._camera_id)
            self._jpeg = self._watch.remote_pictures.get(self._camera_id, self._jpeg)
            if wait_s <= 0 and result is not None and result is not self._drawn:
                self._drawn, self._drawn_at_s = result, time.monotonic()
                self._jpeg = await asyncio.to_thread(self._encoded, result)
        return wait_s if wait_s > 0 else POLL_S

    def _encoded(self, result: FrameResult) -> bytes:
        picture = draw_result(_without_glints(result), self._settings.video_width_px)
        if mask := self._watch.mask_of(self._camera_id):
            shaded = picture.copy()
            for polygon in mask:
                cv2.fillPoly(shaded, [(np.array(polygon) * picture.shape[1::-1]).astype(np.int32)], (0, 0, 0))
            picture = cv2.addWeighted(picture, MASKED_BRIGHTNESS, shaded, 1 - MASKED_BRIGHTNESS, 0)
        return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()


def _without_glints(result: FrameResult) -> FrameResult:
    lasting = {contact.id for contact in result.contacts if not is_glint(contact)}
    kept = [index for index, contact_id in enumerate(result.contact_ids) if contact_id in lasting]
    contact_ids = tuple(result.contact_ids[index] for index in kept)
    return replace(result, detections=result.detections[np.array(kept, int)], contact_ids=contact_ids)
