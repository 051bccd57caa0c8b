import array
import struct
import zlib
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from messages.making import bgr_image, compressed, raw_image

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import seconds
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.messages import MessageConverter

WIDTH, HEIGHT = 32, 16
BLUE, GREEN, RED = 40, 120, 220
ORANGE = np.full((HEIGHT, WIDTH, 3), (BLUE, GREEN, RED), np.uint8)
NOISE = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
# BT.601, video range.
LUMA = 0.299 * RED + 0.587 * GREEN + 0.114 * BLUE
Y, U, V = (round(x) for x in (16 + LUMA * 219 / 255, 128 + (BLUE - LUMA) * 0.4957, 128 + (RED - LUMA) * 0.6266))


def decoded(message, converter=None):
    (pending,) = (converter or MessageConverter(Settings())).receive_image(message, 1.0)
    image = pending.decode().image
    assert image.dtype == np.uint8 and image.flags.c_contiguous
    return image


def filled(pattern, rows, row_bytes):
    return np.tile(np.array(pattern, np.uint8), (rows, row_bytes // len(pattern)))


def mosaic(order):
    cell = np.array([{"r": RED, "g": GREEN, "b": BLUE}[letter] for letter in order], np.uint8).reshape(2, 2)
    return np.tile(cell, (HEIGHT // 2, WIDTH // 2))


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize(("bits", "big_endian"), [(8, False), (16, False), (16, True)])
@pytest.mark.parametrize(
    ("name", "channels"),
    [
        ("bgr{}", [0, 1, 2]),
        ("rgb{}", [2, 1, 0]),
        ("bgra{}", [0, 1, 2, 0]),
        ("rgba{}", [2, 1, 0, 0]),
        ("mono{}", [1]),
        ("{}UC1", [1]),
        ("{}UC3", [0, 1, 2]),
        ("{}UC4", [0, 1, 2, 0]),
    ],
)
def test_interleaved_encodings(name, channels, bits, big_endian, padding):
    pixels = NOISE[..., channels]
    if bits == 16:
        pixels = (pixels.astype(int) * 256 + 7).astype(">u2" if big_endian else "<u2")
    message = raw_image(pixels, name.format(bits), WIDTH, HEIGHT, padding=padding, big_endian=big_endian)
    assert np.array_equal(decoded(message), NOISE[..., [1, 1, 1]] if len(channels) == 1 else NOISE)


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("order", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer(order, bits):
    pixels = mosaic(order) if bits == 8 else mosaic(order).astype("<u2") << 8
    assert np.array_equal(decoded(raw_image(pixels, f"bayer_{order}{bits}", WIDTH, HEIGHT, padding=2)), ORANGE)


@pytest.mark.parametrize("padding", [0, 8])
@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("yuv422", filled([U, Y, V, Y], HEIGHT, 2 * WIDTH)),
        ("uyvy", filled([U, Y, V, Y], HEIGHT, 2 * WIDTH)),
        ("yuv422_yuy2", filled([Y, U, Y, V], HEIGHT, 2 * WIDTH)),
        ("yuyv", filled([Y, U, Y, V], HEIGHT, 2 * WIDTH)),
        ("nv12", np.vstack([filled([Y], HEIGHT, WIDTH), filled([U, V], HEIGHT // 2, WIDTH)])),
        ("nv21", np.vstack([filled([Y], HEIGHT, WIDTH), filled([V, U], HEIGHT // 2, WIDTH)])),
    ],
)
def test_yuv(encoding, rows, padding):
    assert np.allclose(decoded(raw_image(rows, encoding, WIDTH, HEIGHT, padding=padding)), ORANGE, atol=2)


@pytest.mark.parametrize("padding", [0, 8])
def test_nv24_has_chroma_rows_of_twice_the_step(padding):
    luma = raw_image(filled([Y], HEIGHT, WIDTH), "nv24", WIDTH, HEIGHT, padding=padding)
    chroma = np.pad(filled([U, V], HEIGHT, 2 * WIDTH), ((0, 0), (0, 2 * padding)))
    assert np.allclose(decoded(replace(luma, data=np.append(luma.data, chroma))), ORANGE, atol=2)


@pytest.mark.parametrize("used_bits", [10, 12, 14])
def test_a_sensor_that_uses_only_the_low_bits_is_not_black_and_does_not_flicker(used_bits):
    converter, grey = MessageConverter(Settings()), NOISE[..., 0]
    for pixels in (grey, grey // 16):
        message = raw_image(pixels.astype("<u2") << (used_bits - 8), "mono16", WIDTH, HEIGHT)
        assert np.array_equal(decoded(message, converter)[..., 0], pixels)


def test_bgr8_is_not_copied_even_from_rclpys_array():
    message = replace(bgr_image(NOISE), data=array.array("B", NOISE.tobytes()))
    assert np.shares_memory(decoded(message), np.frombuffer(message.data, np.uint8))


@pytest.mark.parametrize(
    ("image_format", "suffix", "stored"),
    [
        ("rgb8; jpeg compressed bgr8", ".jpg", ORANGE),
        ("rgb8; jpeg compressed ", ".jpg", ORANGE),
        ("rgb8; jpeg compressed rgb8", ".jpg", ORANGE[..., ::-1]),
        ("", ".jpg", ORANGE),
        ("jpeg", ".png", ORANGE),
        ("rgba8; png compressed bgra8", ".png", ORANGE[..., [0, 1, 2, 0]]),
        ("rgb16; png compressed bgr16", ".png", ORANGE.astype(np.uint16) << 8),
        ("bgr8; tiff compressed bgr8", ".tiff", ORANGE),
        ("bayer_grbg8; png compressed ", ".png", mosaic("grbg")),
        ("bayer_grbg8; jpeg compressed bgr8", ".jpg", ORANGE),
    ],
)
def test_compressed_formats(image_format, suffix, stored):
    assert np.allclose(decoded(compressed(cv2.imencode(suffix, stored)[1], image_format)), ORANGE, atol=2)


JPEG = cv2.imencode(".jpg", NOISE)[1].tobytes()


def test_a_jpeg_may_be_followed_by_the_rest_of_its_buffer():
    assert np.array_equal(decoded(compressed(JPEG + bytes(500))), decoded(compressed(JPEG)))


def png_claiming(width, height):
    content = cv2.imencode(".png", NOISE)[1].tobytes()
    chunk = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + content[33:]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (replace(bgr_image(NOISE), height=HEIGHT + 1), "needs 17 rows"),
        (replace(bgr_image(NOISE), step=WIDTH), "step 32"),
        (replace(bgr_image(NOISE), data=np.zeros(4 * WIDTH * HEIGHT, np.uint8), step=0), "2048 bytes"),
        (replace(bgr_image(NOISE), width=0), "0x16"),
        (replace(bgr_image(NOISE), width=10_000, height=10_000), "64,000,000"),
        (replace(bgr_image(NOISE), encoding="32FC1"), "'32FC1' is not supported"),
        (replace(bgr_image(NOISE), encoding="nv12", width=31), "odd size"),
        (compressed(JPEG[:-200]), "cut short"),
        (compressed(b""), "not a JPEG"),
        (compressed(JPEG, "16UC1; compressedDepth png"), "compressedDepth"),
        (compressed(png_claiming(9_000, 9_000)), "64,000,000"),
        (compressed(png_claiming(50_000, 50_000)), "64,000,000"),
        (compressed(cv2.imencode(".png", NOISE)[1][:-300]), "damaged"),
    ],
)
def test_a_bad_image_is_refused_only_when_decoded_and_the_cause_is_named(message, cause):
    (pending,) = MessageConverter(Settings()).receive_image(message, 1.0)
    with pytest.raises(InputError, match=cause):
        pending.decode()


@given(
    st.sampled_from(["bgr8", "mono16", "bayer_rggb8", "yuyv", "nv12", "nv24", "rgba16"]),
    *[st.integers(0, 6)] * 2,
    st.integers(0, 50),
    st.integers(0, 300),
)
def test_any_header_gives_the_stated_size_or_an_input_error(encoding, width, height, step, size):
    fields = {"encoding": encoding, "width": width, "height": height, "step": step, "data": np.ones(size, np.uint8)}
    with suppress(InputError):
        assert decoded(replace(bgr_image(NOISE), **fields)).shape == (height, width, 3)


def encoded_stream(codec_name, count):
    codec = av.CodecContext.create(codec_name, "w")
    codec.width, codec.height, codec.pix_fmt, codec.time_base = 64, 64, "yuv420p", Fraction(1, 10)
    own = {"x264-params": "scenecut=0"} if codec_name == "libx264" else {"x265-params": "log-level=none"}
    codec.options = {"g": "5", "bf": "0", **own}
    packets = []
    for index in range(count):
        frame = av.VideoFrame.from_ndarray(np.full((64, 64, 3), 15 * index, np.uint8), "bgr24")
        frame.pts = index
        packets += codec.encode(frame)
    return [bytes(packet) for packet in packets + codec.encode(None)]


@pytest.mark.parametrize(("encoding", "codec_name"), [("h264", "libx264"), ("h265", "libx265")])
@pytest.mark.parametrize("piece_bytes", [7, 10**6])
def test_undecoded_video_joined_midway_gives_each_picture_its_own_time(encoding, codec_name, piece_bytes):
    converter, pending = MessageConverter(Settings()), []
    for index, packet in list(enumerate(encoded_stream(codec_name, 15)))[2:]:
        for start in range(0, len(packet), piece_bytes):
            piece = np.frombuffer(packet[start : start + piece_bytes], np.uint8)
            message = raw_image(piece[None], encoding, 0, 0, 100 + index / 10)
            pending += converter.receive_image(message, 100 + index / 10)
    frames = [each.decode() for each in pending + converter.flush()]
    assert len(frames) >= 10
    assert [seconds(each.header.stamp) for each in pending] == pytest.approx([each.time_s for each in pending])
    assert frames[-1].time_s == pytest.approx(101.4)
    assert [frame.image.mean() for frame in frames] == pytest.approx([150 * (f.time_s - 100) for f in frames], abs=5)


def test_bytes_that_never_make_a_picture_are_not_kept_for_ever():
    converter, message = MessageConverter(Settings()), raw_image(np.full((1, 8 << 20), 255, np.uint8), "h264", 0, 0)
    with pytest.raises(InputError, match="no h264 picture"):
        for _ in range(5):
            converter.receive_image(message, 1.0)
