"""Tunes this process for large images. Fast DDS reads its profile once, so do it before ROS starts."""

import ctypes
import os
from pathlib import Path

from ament_index_python.packages import get_package_share_directory

PROFILE_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
USERS_OWN_TRANSPORT = (PROFILE_VARIABLE, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")

# Linux doubles this limit, and the result must hold a raw 1080p frame.
ENOUGH_SOCKET_BUFFER_BYTES = 4 << 20
SOCKET_BUFFER_LIMIT = Path("/proc/sys/net/core/rmem_max")

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def profile_path(name: str) -> Path:
    return Path(get_package_share_directory("yolo_bev_ros")) / "config" / "fastdds" / f"{name}.xml"


def loopback_environment() -> dict[str, str]:
    """ROS's own LOCALHOST range still listens on every interface; this profile does not."""
    return {
        PROFILE_VARIABLE: str(profile_path("loopback")),
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_DISCOVERY_SERVER": "",
        "ROS_LOCALHOST_ONLY": "",
        "ROS_STATIC_PEERS": "",
    }


def prepare_for_large_images() -> None:
    keep_freed_memory()
    if any(map(os.environ.get, USERS_OWN_TRANSPORT)) or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists():
        return
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        # Our other profiles would add a transport that is open to the network.
        os.environ[PROFILE_VARIABLE] = str(profile_path("loopback"))
    elif socket_buffers_are_large():
        os.environ[PROFILE_VARIABLE] = str(profile_path("receive_by_udp"))


def socket_buffers_are_large() -> bool:
    return SOCKET_BUFFER_LIMIT.exists() and int(SOCKET_BUFFER_LIMIT.read_text()) >= ENOUGH_SOCKET_BUFFER_BYTES


def lost_images_advice() -> str:
    return (
        "large images are being lost in DDS: make the publisher reliable, or start it and this node "
        f"with {PROFILE_VARIABLE}={profile_path('large_images')}"
    )


def keep_freed_memory() -> None:
    """By default glibc returns each frame's buffers to the kernel, and faulting them in again costs 10 ms a frame."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_MMAP_THRESHOLD, 32 << 20)
        mallopt(M_TRIM_THRESHOLD, 256 << 20)
