import threading
import time

from yolo_bev_ros.ros import fair_share
from yolo_bev_ros.ros.fair_share import FairShare


def test_a_camera_that_hangs_in_its_turn_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(fair_share, "LONGEST_WAIT_S", 0.05)
    share = FairShare(turns_at_once=1)
    with share.turn("hung"):
        other = threading.Thread(target=lambda: share.turn("other").__enter__(), daemon=True)
        other.start()
        other.join(20)
        assert not other.is_alive()


def test_the_camera_that_has_used_least_goes_first(monkeypatch):
    monkeypatch.setattr(fair_share, "LONGEST_WAIT_S", 60)
    share, order = FairShare(turns_at_once=1), []

    def take_turn(name):
        with share.turn(name):
            order.append(name)

    with share.turn("flood"):
        time.sleep(0.01)
    threads = [threading.Thread(target=take_turn, args=(name,)) for name in ("flood", "quiet")]
    with share.turn("third"):
        for count, thread in enumerate(threads, 1):
            thread.start()
            while len(share._waiting) < count:
                time.sleep(0.001)
    for thread in threads:
        thread.join()
    assert order == ["quiet", "flood"]
