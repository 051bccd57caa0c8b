"""Finds a fixed camera's place on the ship in TF."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from yolo_bev_ros.geo.rotations import euler_from_rotation
from yolo_bev_ros.message_types import Message
from yolo_bev_ros.records import FloatArray, Mount
from yolo_bev_ros.settings.fixed import FixedSettings
from yolo_bev_ros.sources.messages.attitudes import FRD_TO_FLU

TF_TYPE, TF_STATIC = "tf2_msgs/msg/TFMessage", "/tf_static"
TF_TOPICS = ("/tf", TF_STATIC)
FRD_TO_OPTICAL = np.array(((0.0, 1, 0), (0, 0, 1), (1, 0, 0)))
MOST_FRAMES, MOST_DEPTH = 10_000, 100


class MountFinder:
    """A frame whose name has "optical" in it looks along z, with x to the right; any other looks along x."""

    def __init__(self, settings: FixedSettings) -> None:
        self._camera, self._antenna = (settings.frame_id or "").lstrip("/"), settings.antenna_frame_id.lstrip("/")
        self._transforms: dict[str, Message] = {}
        """By the child's frame."""
        self._moved_s: dict[str, float | None] = {}

    def mounts(self, message: Message, time_s: float, topic: str) -> list[Mount]:
        """Takes a TFMessage. Gives the camera's place, if the message bears on it and the two frames are joined."""
        for each in message.transforms:
            child = each.child_frame_id.lstrip("/")
            if child in self._transforms or len(self._transforms) < MOST_FRAMES:
                self._transforms[child], self._moved_s[child] = each, None if topic == TF_STATIC else time_s
        from_camera, from_antenna = self._ancestors(self._camera), self._ancestors(self._antenna)
        if (common := next((frame for frame in from_camera if frame in from_antenna), None)) is None:
            return []
        from_camera, from_antenna = (chain[: chain.index(common)] for chain in (from_camera, from_antenna))
        if not any(each.child_frame_id.lstrip("/") in from_camera + from_antenna for each in message.transforms):
            return []
        placed = np.linalg.solve(self._product(from_antenna), self._product(from_camera))
        if not np.isfinite(placed).all():
            return []
        axes = FRD_TO_OPTICAL if "optical" in self._camera.lower() else FRD_TO_FLU
        forward_m, port_m, up_m = placed[:3, 3].tolist()
        angles_deg = euler_from_rotation(FRD_TO_FLU @ placed[:3, :3] @ axes)
        ages_s = [time_s - at_s for each in from_camera + from_antenna if (at_s := self._moved_s[each]) is not None]
        return [Mount(time_s, forward_m, -port_m, up_m, *angles_deg, max(ages_s, default=None))]

    def _ancestors(self, frame: str) -> list[str]:
        chain = [frame]
        while (transform := self._transforms.get(chain[-1])) and len(chain) < MOST_DEPTH:
            chain.append(transform.header.frame_id.lstrip("/"))
        return chain

    def _product(self, chain: list[str]) -> FloatArray:
        """[4, 4], from the first frame of the chain to the parent of its last."""
        product = np.eye(4)
        for frame in chain:
            shift, turn = (transform := self._transforms[frame].transform).translation, transform.rotation
            step, xyzw = np.eye(4), (turn.x, turn.y, turn.z, turn.w)
            step[:3, :3] = Rotation.from_quat(xyzw).as_matrix() if 0.5 < math.hypot(*xyzw) < 2 else np.nan
            step[:3, 3] = shift.x, shift.y, shift.z
            product = step @ product
        return product
