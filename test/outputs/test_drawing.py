import numpy as np
import pytest

from yolo_bev_ros.outputs.drawing import GREY, RED, YELLOW, draw_detections, draw_result
from yolo_bev_ros.records import Contact, ContactState, Detections, Frame, FrameResult

SEA = np.broadcast_to(np.uint8(60), (1080, 1920, 3))
SWIMMER = Detections(np.array([[900.0, 600, 930, 612]]), np.array([0.9]), np.array([0]), ("person",))


def test_the_outline_leaves_the_swimmer_and_the_original_untouched():
    drawn = draw_detections(SEA, SWIMMER)
    assert (drawn[600:612, 900:930] == 60).all()
    assert (drawn[606, 890:900] == YELLOW).all(1).any()


@pytest.mark.parametrize(
    ("state", "colour"),
    [(ContactState.ALERTED, RED), (ContactState.SUPPRESSED, GREY), (ContactState.TENTATIVE, YELLOW)],
)
def test_a_shrunken_result_shows_each_contact_by_its_state(state, colour):
    contact = Contact(4, "person", state, 0.9, 0.0, 1.0, None)
    drawn = draw_result(FrameResult(Frame(1.0, SEA), SWIMMER, (4,), (contact,), None), max_width_px=640)
    assert drawn.shape == (360, 640, 3)
    assert (drawn[202, 294:300] == colour).all(1).any()
