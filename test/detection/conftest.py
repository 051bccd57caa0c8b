import pytest

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.model_file import SHIPPED_MODEL, read_model


@pytest.fixture(scope="session")
def detector():
    return Detector()


@pytest.fixture(scope="session")
def shipped():
    return read_model(SHIPPED_MODEL)
