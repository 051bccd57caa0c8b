import pytest
from hypothesis import given
from hypothesis import strategies as st

from yolo_bev_ros.addresses import resolve_address, shown
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings import load_settings


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("rtsp://pilot:hunter2@camera.local:8554/main?token=hunter2", "rtsp://camera.local:8554/..."),
        ("rtsp://10.0.0.2/user=pilot&password=hunter2", "rtsp://10.0.0.2/..."),
        ("rtsp://pilot:12/hunter2@10.0.0.2/main", "rtsp://..."),
        ("rtsp://pilot:hunter2", "rtsp://..."),
        ("rtsp:/pilot:hunter2@10.0.0.2/main", "(address hidden)"),
        ("udp://[::1]:5600", "udp://[::1]:5600"),
        ("flights/one.mp4", "flights/one.mp4"),
    ],
)
def test_what_is_shown(address, expected):
    assert shown(address) == expected


@given(st.text("@:/?#[] %", max_size=4), st.text("@:/?#[] %", max_size=4))
def test_no_punctuation_lets_a_password_through(before, after):
    password = f"{before}hunter2{after}"
    assert "hunter2" not in shown(f"rtsp://pilot:{password}@camera/main") + shown(f"https://camera/a?key={password}")


def test_settings_do_not_print_addresses():
    assert "hunter2" not in repr(
        load_settings(None, {"video.address": "rtsp://a:hunter2@b", "ship.webhook": "http://b/hunter2"})
    )


def test_an_address_can_be_kept_in_a_file_or_the_environment(tmp_path, monkeypatch):
    (tmp_path / "camera").write_text("rtsp://a:b@c\r\n", encoding="utf-8-sig")
    monkeypatch.setenv("CAMERA", "rtsp://a:b@c")
    assert resolve_address(f"from-file:{tmp_path}/camera") == resolve_address("from-env:CAMERA") == "rtsp://a:b@c"
    with pytest.raises(InputError, match="NO_SUCH_CAMERA is not set"):
        resolve_address("from-env:NO_SUCH_CAMERA")
