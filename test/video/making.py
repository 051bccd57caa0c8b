"""Videos, KLV and senders for the tests. Each picture shows its own number as a row of black and white bits."""

import struct
import threading
import time
from fractions import Fraction

import av
import numpy as np

WIDTH, HEIGHT, RATE, BITS = 320, 240, 25, 16
ORANGE = (20, 110, 240)


def picture(number):
    image = np.full((HEIGHT, WIDTH, 3), ORANGE, np.uint8)
    image[:40] = np.repeat([255 * (number >> bit & 1) for bit in range(BITS)], WIDTH // BITS)[:, None]
    return image


def number_of(image):
    step = WIDTH // BITS
    return sum(int(image[20, bit * step + step // 2, 1] > 128) << bit for bit in range(BITS))


def klv_packet(date_s=1.7e9, items=b"", **values):
    """Written from the standard's tables, apart from the product's. A value of None is the error code."""
    layout = {
        "heading": (5, ">H", 65535 / 360),
        "pitch": (6, ">h", 32767 / 20),
        "roll": (7, ">h", 32767 / 50),
        "latitude": (13, ">i", (2**31 - 1) / 90),
        "longitude": (14, ">i", (2**31 - 1) / 180),
        "above_lowest": (15, ">H", 65535 / 19_900),
        "fov": (16, ">H", 65535 / 180),
        "azimuth": (18, ">I", (2**32 - 1) / 360),
        "elevation": (19, ">i", (2**31 - 1) / 180),
        "sensor_roll": (20, ">I", (2**32 - 1) / 360),
        "full_pitch": (90, ">i", (2**31 - 1) / 90),
    }
    body = b"\x02\x08" + struct.pack(">Q", round(date_s * 1e6)) + items
    for name, value in values.items():
        tag, code, scale = layout[name]
        size = struct.calcsize(code)
        body += bytes((tag, size)) + struct.pack(code, -(256**size // 2) if value is None else round(value * scale))
    packet = bytes.fromhex("060e2b34020b01010e01030101000000") + bytes((len(body) + 4,)) + body + b"\x01\x02"
    return packet + struct.pack(">H", sum(byte << (8 * ((i + 1) % 2)) for i, byte in enumerate(packet)) % 65536)


class Writer:
    def __init__(self, target, codec="libx264", form=None, klv=False, live=False, metadata=None, options=None):
        self.container = av.open(str(target), "w", format=form, container_options=options or {})
        self.container.metadata.update(metadata or {})
        tuning = {"preset": "ultrafast", "tune": "zerolatency"} if live else {"preset": "superfast", "bf": "2"}
        tuning |= {"g": "10", "threads": "1"}
        tuning |= {"x265-params": "log-level=none:pools=none:repeat-headers=1"} if codec == "libx265" else {}
        self.video = self.container.add_stream(codec, RATE, tuning, width=WIDTH, height=HEIGHT, pix_fmt="yuv420p")
        self.data = self.container.add_data_stream("klv") if klv else None

    def write(self, number):
        if self.data:
            packet = av.Packet(klv_packet(1.7e9 + number / RATE, latitude=50 + number / 1e4, longitude=-4))
            packet.stream, packet.time_base, packet.pts, packet.dts = self.data, Fraction(1, RATE), number, number
            self.container.mux(packet)
        frame = av.VideoFrame.from_ndarray(picture(number), "bgr24")
        frame.pts = number
        self.container.mux(self.video.encode(frame))

    def close(self):
        self.container.mux(self.video.encode(None))
        self.container.close()


def write_video(path, count=30, **options):
    writer = Writer(path, **options)
    for number in range(count):
        writer.write(number)
    writer.close()
    return path


class Sender(threading.Thread):
    """Streams in real time while in a `with` block, noting when each picture left."""

    def __init__(self, address, **options):
        super().__init__(daemon=True)
        self.sent_s, self._ended = {}, threading.Event()
        self._writer = Writer(address, live=True, **options)

    def run(self):
        start_s, number = time.time(), 0
        try:
            while not self._ended.wait(start_s + number / RATE - time.time()):
                self.sent_s[number] = time.time()
                self._writer.write(number)
                number += 1
            self._writer.close()
        except av.FFmpegError:
            pass  # The test took the server away.

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self._ended.set()
        self.join(10)
