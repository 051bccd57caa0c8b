import functools
import http.server
import signal
import socket
import threading
import time
import traceback
from contextlib import closing, contextmanager

import av
import numpy as np
import pytest
from loopback import free_port, wait_for
from video.making import RATE, Sender, number_of, write_video
from video.rtsp_server import PASSWORD, RtspServer

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Fix, Frame, Level
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video import VideoLink, open_video
from yolo_bev_ros.sources.video.container import PictureDecoder


class Receiver:
    def __init__(self, address, busy_s=0.0, clock=time.time, **settings):
        self.frames, self.fixes, self.checks, self._busy_s = [], [], [], busy_s
        self.link = VideoLink(VideoSettings(address=address, **settings), self._on_record, self.checks.append, clock)

    def _on_record(self, record):
        if isinstance(record, Frame):
            self.frames.append((number_of(record.image), record.time_s))
            time.sleep(self._busy_s)
        elif isinstance(record, Fix):
            self.fixes.append(record)

    def wait_for_frames(self, count=10):
        wanted = len(self.frames) + count
        wait_for(lambda: len(self.frames) >= wanted and self.checks and self.checks[-1].level < Level.ERROR)

    def wait_for_error(self, words=""):
        wait_for(lambda: self.checks and self.checks[-1].level is Level.ERROR and words in self.checks[-1].message)

    def __enter__(self):
        self.link.start()
        return self

    def __exit__(self, *error):
        self.link.stop()


@pytest.fixture
def server(tmp_path):
    with closing(RtspServer(tmp_path)) as server:
        yield server


@pytest.fixture
def udp():
    return f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}"


def udp_sender(address, **options):
    return Sender(f"{address}?pkt_size=1316", form="mpegts", options={"flush_packets": "1"}, **options)


@contextmanager
def web_server(folder):
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            requests.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as web:
        threading.Thread(target=web.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}", requests
        web.shutdown()


@pytest.mark.parametrize(("codec", "transport"), [("libx264", "auto"), ("libx265", "udp")])
def test_rtsp_reports_a_dropped_server_and_reconnects(server, codec, transport):
    with Receiver(server.address, rtsp_transport=transport) as receiver:
        with server.sender(codec):
            receiver.wait_for_frames()
            server.close()
            receiver.wait_for_error()
        server.start()
        with server.sender(codec):
            receiver.wait_for_frames()
    assert np.all(np.diff([time_s for _, time_s in receiver.frames]) > 0)
    assert PASSWORD not in repr(receiver.checks) + receiver.link.address_shown


def test_rtsp_reports_a_stall_on_an_open_connection(server):
    with server.sender(), Receiver(server.address) as receiver:
        receiver.wait_for_frames()
        server.process.send_signal(signal.SIGSTOP)
        receiver.wait_for_error("stalled")
        server.process.send_signal(signal.SIGCONT)
        receiver.wait_for_frames()


def test_a_wrong_password_is_named_and_never_shown(server, capfd, caplog):
    av.logging.restore_default_callback()
    address = server.address.replace(PASSWORD, PASSWORD + "x")
    with server.sender(), pytest.raises(InputError, match="401") as failure:
        list(open_video(address, VideoSettings(give_up_s=3)))
    assert PASSWORD not in "".join([*traceback.format_exception(failure.value), *capfd.readouterr(), caplog.text])


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_udp_with_klv_is_stamped_on_the_hosts_clock_and_survives_a_new_sender(udp, codec):
    with Receiver(udp, clock=lambda: time.time() - 1000) as receiver:
        with udp_sender(udp, codec=codec, klv=True) as sender:
            receiver.wait_for_frames(20)
        delays_s = [time_s + 1000 - sender.sent_s[number] for number, time_s in receiver.frames]
        assert abs(np.median(delays_s)) < 0.5
        fix = receiver.fixes[-1]
        assert fix.time_s + 1000 == pytest.approx(sender.sent_s[round((fix.latitude_deg - 50) * 1e4)], abs=0.5)
        receiver.wait_for_error()
        with udp_sender(udp, codec=codec):
            receiver.wait_for_frames()


def test_plain_rtp_through_an_sdp_file(tmp_path):
    port = free_port(socket.SOCK_DGRAM) // 2 * 2
    (tmp_path / "a.sdp").write_text(f"v=0\nc=IN IP4 127.0.0.1\nm=video {port} RTP/AVP 96\na=rtpmap:96 H264/90000\n")
    with Receiver(str(tmp_path / "a.sdp")) as receiver, Sender(f"rtp://127.0.0.1:{port}", form="rtp"):
        receiver.wait_for_frames()
    assert receiver.frames[-1][0] >= 9


def test_a_busy_receiver_gets_the_newest_picture_and_no_other_is_converted(udp, monkeypatch):
    converted, convert = [], PictureDecoder.image
    monkeypatch.setattr(PictureDecoder, "image", lambda *both: converted.append(1) or convert(*both))
    with udp_sender(udp), Receiver(udp, busy_s=0.4) as receiver:
        receiver.wait_for_frames(5)
    assert receiver.frames[4][0] - receiver.frames[0][0] > 20
    assert len(converted) == len(receiver.frames)


def test_a_slow_decoder_skips_ahead_and_says_so(udp, monkeypatch):
    decode = PictureDecoder.decode
    monkeypatch.setattr(PictureDecoder, "decode", lambda *both: time.sleep(4 / RATE) or decode(*both))
    with udp_sender(udp) as sender, Receiver(udp) as receiver:
        receiver.wait_for_frames(25)
        assert max(sender.sent_s) - receiver.frames[-1][0] < 2 * RATE
    assert any("cannot keep up" in check.message for check in receiver.checks)


def test_a_file_plays_in_real_time_with_its_subtitles_and_then_says_so(tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:00,400 --> 00:00:01,000\n[latitude: 50.0] [longitude: 4.0]\n")
    started_s = time.time()
    with Receiver(str(write_video(tmp_path / "a.mp4", RATE))) as receiver:
        receiver.wait_for_error("has ended")
    number, time_s = receiver.frames[-1]
    assert number == RATE - 1 and started_s + 0.8 < time_s < time.time() + 0.2
    assert receiver.fixes[0].time_s == pytest.approx(time_s - number / RATE + 0.4, abs=0.3)


def test_a_file_can_loop(tmp_path):
    with Receiver(str(write_video(tmp_path / "a.mp4", 8)), loop=True) as receiver:
        receiver.wait_for_frames(20)
    assert np.all(np.diff([time_s for _, time_s in receiver.frames]) > 0)


def test_a_command_reads_a_stream_until_it_stays_silent(udp):
    video = open_video(udp, VideoSettings(give_up_s=4))
    with udp_sender(udp):
        records = iter(video)
        first = next(records)
    assert all(frame.time_s > first.time_s for frame in records)
    assert "gave up after 4 s" in video.notes[0]


def test_the_address_can_be_set_while_running(udp):
    with Receiver(None) as receiver, udp_sender(udp):
        assert receiver.link.address_shown == ""
        receiver.link.set_address(f" {udp.upper()} ")
        receiver.wait_for_frames()
        assert receiver.link.address_shown == udp


def test_a_set_address_must_be_a_network_stream(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.ts", 2)
    monkeypatch.setenv("CAMERA", "udp://127.0.0.1:1")
    link = Receiver(None).link
    local = (
        path,
        f"file://{path}",
        f"concat:{path}",
        f"subfile,,start,0,,:{path}",
        f"from-file:{path}",
        "from-env:CAMERA",
    )
    for address in (*local, "", "udp://127.0.0.1", f"rtsp://a:{PASSWORD}/x@127.0.0.1", "udp://127.0.0.1:1\nx"):
        with pytest.raises(InputError) as refusal:
            link.set_address(str(address))
        assert PASSWORD not in str(refusal.value)
    assert link.address_shown == ""


def playlist(segment):
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{segment}\n#EXT-X-ENDLIST\n"


def test_a_stream_cannot_refer_onward_to_a_file(tmp_path):
    path = write_video(tmp_path / "a.ts")
    (tmp_path / "fair.m3u8").write_text(playlist("a.ts"))
    (tmp_path / "onward.m3u8").write_text(playlist(f"file:{path}"))
    with web_server(tmp_path) as (root, _), Receiver(None) as receiver:
        receiver.link.set_address(f"{root}/onward.m3u8")
        receiver.wait_for_error("reconnecting")
        assert not receiver.frames
        receiver.link.set_address(f"{root}/fair.m3u8")
        wait_for(lambda: receiver.frames)


def test_a_file_cannot_refer_onward_to_the_network(tmp_path):
    write_video(tmp_path / "a.ts")
    with web_server(tmp_path) as (root, requests):
        (tmp_path / "a.m3u8").write_text(playlist(f"{root}/a.ts"))
        with pytest.raises(InputError):
            open_video(tmp_path / "a.m3u8")
    assert not requests
