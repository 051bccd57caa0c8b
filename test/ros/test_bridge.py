"""The real node between a button, a bridge's alarm panel and systemd."""

import socket
from contextlib import closing

from loopback import free_port, wait_for
from ship.test_traffic import CREW, ais

from benchmarks.ship_equipment import UdpReceiver
from yolo_bev_ros.message_types import make
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros import watchdog
from yolo_bev_ros.ros.newest import NewestWorker
from yolo_bev_ros.ship.nmea.framing import Sentence, framed


def notify_socket(tmp_path):
    systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    systemd.bind(str(tmp_path / "notify"))
    return systemd


def test_a_button_and_a_beacon_alert_the_bridge_acknowledges_and_a_blind_watch_says_so(harness, tmp_path):
    events, port = harness.listen(Output.ALERT), free_port(socket.SOCK_DGRAM)
    with (
        closing(UdpReceiver()) as panel,
        notify_socket(tmp_path) as systemd,
        socket.socket(type=socket.SOCK_DGRAM) as bus,
    ):
        harness.environment["NOTIFY_SOCKET"] = systemd.getsockname()
        harness.start_node({"ship.nmea_out": panel.address, "ship.nmea_in": f"udp://127.0.0.1:{port}"})
        harness.connect({"mob/button": "std_msgs/msg/Bool"})
        harness.wait_for(lambda: harness.publish("mob/button", make("std_msgs/msg/Bool", data=True)) or events)
        harness.wait_for(lambda: b"MAN OVERBOARD" in panel.data)
        number = next(line for line in panel.data.splitlines() if b"MAN OVERBOARD" in line).split(b",")[2]
        echo_and_answer = panel.data + framed(Sentence("BN", "ACK", [number.decode()])) + ais(CREW, (0, 0))
        harness.wait_for(lambda: bus.sendto(echo_and_answer, ("127.0.0.1", port)) and len(events) >= 3)
        harness.wait_for(lambda: b"HBT,10,V" in panel.data and b"001,A,V,MOB WATCH BLIND" in panel.data)
        assert sorted(each.event for each in events) == ["acknowledged", "raised", "raised"]
        systemd.settimeout(30)
        assert systemd.recv(99) == b"READY=1\nWATCHDOG=1"


def test_the_watchdog_starves_when_ticks_stop_or_a_frame_hangs(tmp_path, monkeypatch):
    def is_fed():
        dog.feed()
        try:
            return bool(systemd.recv(99, socket.MSG_DONTWAIT))
        except BlockingIOError:
            return False

    with notify_socket(tmp_path) as systemd:
        monkeypatch.setenv("NOTIFY_SOCKET", systemd.getsockname())
        monkeypatch.setattr(watchdog, "LONGEST_FRAME_S", 0.05)
        monkeypatch.setattr(watchdog, "LATEST_SITUATION_S", 600)
        dog = watchdog.Watchdog()
        assert not is_fed()
        dog.note_situation()
        assert is_fed()
        worker = NewestWorker("hung", lambda item: worker.stopped.wait())
        worker.offer(1)
        wait_for(lambda: not is_fed())
        worker.stop()
        wait_for(is_fed)
