"""Tunes this process for large images and lossy links. Fast DDS reads its profile once, so do it before ROS starts."""

import ctypes
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from ament_index_python.packages import get_package_share_directory
from rclpy.utilities import get_rmw_implementation_identifier

PROFILE_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
USERS_OWN_TRANSPORT = (PROFILE_VARIABLE, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")

# Linux doubles this limit, and the result must hold a raw 1080p frame.
ENOUGH_SOCKET_BUFFER_BYTES = 4 << 20
SOCKET_BUFFER_LIMIT = Path("/proc/sys/net/core/rmem_max")

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8

# By default Fast DDS sends up to 64 kB at once, all of which is lost with any one of its 45 packets, and it
# looks for losses every 3 s.
LOSSY_LINK_WRITER = """
<data_writer profile_name="{topic}">
  <times><{heartbeat}><sec>0</sec><nanosec>100000000</nanosec></{heartbeat}></times>
  <propertiesPolicy><properties>
    <property><name>fastdds.max_message_size</name><value>1400</value></property>
  </properties></propertiesPolicy>
</data_writer>"""
NO_PROFILES = '<dds xmlns="http://www.eprosima.com"><profiles></profiles></dds>'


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
    if _has_users_own_transport():
        return
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        # Our other profiles would add a transport that is open to the network.
        os.environ[PROFILE_VARIABLE] = str(profile_path("loopback"))
    elif socket_buffers_are_large():
        os.environ[PROFILE_VARIABLE] = str(profile_path("receive_by_udp"))


@contextmanager
def prepared_for_lossy_links(topics: Iterable[str]) -> Iterator[None]:
    """Surrounds the making of a node, and adds to any profile of ours. A writer's is found by its topic's full name."""
    chosen = os.environ.get(PROFILE_VARIABLE)
    is_ours = Path(chosen).parent == profile_path("any").parent if chosen else not _has_users_own_transport()
    with ExitStack() as files:
        with suppress(OSError):  # The disk may be full.
            if is_ours and uses_fast_dds():
                profiles = Path(chosen).read_text() if chosen else NO_PROFILES
                # One unknown element makes Fast DDS drop the whole file, and with it any limit to loopback.
                heartbeat = "heartbeatPeriod" if _is_fast_dds_2() else "heartbeat_period"
                writers = "".join(LOSSY_LINK_WRITER.format(topic=escape(name), heartbeat=heartbeat) for name in topics)
                file = Path(files.enter_context(TemporaryDirectory(prefix="yolo-bev-"))) / "profiles.xml"
                file.write_text(profiles.replace("</profiles>", f"{writers}</profiles>"))
                os.environ[PROFILE_VARIABLE] = str(file)
        yield


def uses_fast_dds() -> bool:
    """Whether the profiles here mean anything to this process's middleware."""
    return str(get_rmw_implementation_identifier()).startswith("rmw_fastrtps")


def _is_fast_dds_2() -> bool:
    """With version 3 its package was renamed from fastrtps to fastdds."""
    manifest = Path(get_package_share_directory("rmw_fastrtps_shared_cpp")) / "package.xml"
    return ">fastdds<" not in manifest.read_text()


def _has_users_own_transport() -> bool:
    return any(map(os.environ.get, USERS_OWN_TRANSPORT)) or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()


def socket_buffers_are_large() -> bool:
    return SOCKET_BUFFER_LIMIT.exists() and int(SOCKET_BUFFER_LIMIT.read_text()) >= ENOUGH_SOCKET_BUFFER_BYTES


def lost_images_advice() -> str:
    """What to do about pictures that a best-effort publisher sends and that do not arrive."""
    buffers = f"start it and this node with {PROFILE_VARIABLE}={profile_path('large_images')}"
    if not uses_fast_dds():
        buffers = f"enlarge the receive buffers of {get_rmw_implementation_identifier()}"
    return f"large images are being lost in DDS: make the publisher reliable, or {buffers}"


def keep_freed_memory() -> None:
    """By default glibc returns each frame's buffers to the kernel, and faulting them in again costs 10 ms a frame."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_MMAP_THRESHOLD, 32 << 20)
        mallopt(M_TRIM_THRESHOLD, 256 << 20)
        mallopt(M_ARENA_MAX, 1)  # or each thread would keep spare frames of its own


def release_freed_memory() -> None:
    """For what compiling the model leaves behind, which no frame would use again."""
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
