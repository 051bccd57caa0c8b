from importlib.util import find_spec

import pytest

HAS_ROS = all(map(find_spec, ("rclpy", "vision_msgs", "yolo_bev_ros.msg")))


class _WithoutRos(pytest.File):
    def collect(self):
        pytest.skip("needs ROS 2: run scripts/test.sh")


def pytest_pycollect_makemodule(module_path, parent):
    return None if HAS_ROS else _WithoutRos.from_parent(parent, path=module_path)


@pytest.fixture
def harness():
    from yolo_bev_ros.ros.harness import Harness

    with Harness() as harness:
        yield harness
