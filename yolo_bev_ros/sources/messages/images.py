"""Turns Image and CompressedImage messages into 8-bit BGR."""

import io
import re
from typing import Any, NamedTuple

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import Message
from yolo_bev_ros.records import Image

MAX_PIXELS = 64_000_000
SENSOR_DEPTHS_BITS = (10, 12, 14, 16)
JPEG_START, JPEG_SCAN, JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"


class _Layout(NamedTuple):
    channels: int
    to_bgr: int | None


_COLOURS = {
    "bgr": _Layout(3, None),
    "rgb": _Layout(3, cv2.COLOR_RGB2BGR),
    "bgra": _Layout(4, cv2.COLOR_BGRA2BGR),
    "rgba": _Layout(4, cv2.COLOR_RGBA2BGR),
    "mono": _Layout(1, cv2.COLOR_GRAY2BGR),
    # OpenCV names a mosaic after its second row, ROS after its first.
    "bayer_rggb": _Layout(1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": _Layout(1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": _Layout(1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": _Layout(1, cv2.COLOR_BayerGB2BGR),
}
_BY_CHANNELS = {1: _COLOURS["mono"], 3: _COLOURS["bgr"], 4: _COLOURS["bgra"]}
_PACKED_YUV = {
    **dict.fromkeys(("yuv422", "uyvy"), (_Layout(2, cv2.COLOR_YUV2BGR_UYVY), 8)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (_Layout(2, cv2.COLOR_YUV2BGR_YUY2), 8)),
}
_INTERLEAVED = {
    **{f"{name}{bits}": (layout, bits) for name, layout in _COLOURS.items() for bits in (8, 16)},
    **{f"{bits}uc{channels}": (layout, bits) for channels, layout in _BY_CHANNELS.items() for bits in (8, 16)},
    **_PACKED_YUV,
}
_HALF_CHROMA = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21}

# BT.601 with video range, as OpenCV takes the other YUV encodings: rows B, G, R; columns Y, U, V, offset.
_YUV_GAINS = np.array([[1.164, 2.018, 0.0], [1.164, -0.391, -0.813], [1.164, 0.0, 1.596]])
_YUV_TO_BGR = np.column_stack([_YUV_GAINS, -_YUV_GAINS @ (16, 128, 128)])


def encoding_of(message: Message) -> str:
    return str(message.format if hasattr(message, "format") else message.encoding).strip().lower()


def is_depth(message: Message) -> bool:
    return encoding_of(message).startswith(("16uc1", "32fc1")) or "compresseddepth" in encoding_of(message)


def check_size(width_px: int, height_px: int) -> None:
    if not 0 < width_px * height_px <= MAX_PIXELS:
        raise InputError(f"the image is {width_px}x{height_px}; it must have between 1 and {MAX_PIXELS:,} pixels")


class ImageDecoder:
    """For one camera: it remembers how many of 16 bits the sensor uses, so that brightness does not flicker."""

    def __init__(self, is_thermal: bool = False) -> None:
        """A thermal camera's 16 bits are passed on as they are, since all its contrast is in the lowest few."""
        self._brightest, self._is_thermal = 0, is_thermal

    def decode(self, message: Message) -> Image:
        data, encoding = np.frombuffer(message.data, np.uint8), encoding_of(message)
        try:
            if hasattr(message, "format"):
                return self._compressed(data, encoding)
            return self._raw(message, data, encoding)
        except cv2.error as error:
            raise InputError(f"the {encoding} image cannot be converted: {error.err}") from error

    def _raw(self, message: Message, data: NDArray[np.uint8], encoding: str) -> Image:
        width, height = int(message.width), int(message.height)
        check_size(width, height)
        if (encoding in _PACKED_YUV and width % 2) or (encoding in _HALF_CHROMA and (width % 2 or height % 2)):
            raise InputError(f"a {encoding} image cannot have the odd size {width}x{height}")
        if encoding in _HALF_CHROMA:
            return cv2.cvtColor(_rows(message, data, height * 3 // 2, width), _HALF_CHROMA[encoding])
        if encoding == "nv24":
            rows = _rows(message, data, height * 3, width, keep_padding=True)
            chroma = rows[height:].reshape(height, -1, 2)[:, :width]
            return cv2.transform(np.dstack([rows[:height, :width], chroma]), _YUV_TO_BGR)
        if encoding not in _INTERLEAVED:
            raise InputError(f"the image encoding {message.encoding!r} is not supported; publish bgr8, rgb8 or JPEG")
        layout, bits = _INTERLEAVED[encoding]
        pixels: NDArray[Any] = _rows(message, data, height, width * layout.channels * bits // 8)
        if bits == 16:
            pixels = np.ascontiguousarray(pixels).view(">u2" if message.is_bigendian else "<u2")
        return self._to_bgr(pixels.reshape(height, width, layout.channels), layout)

    def _compressed(self, data: NDArray[np.uint8], image_format: str) -> Image:
        if "compresseddepth" in image_format:
            raise InputError("the image is compressedDepth, not a camera's picture")
        _check_file(data.tobytes())
        pixels = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
        if pixels is None or pixels.dtype not in (np.uint8, np.uint16):
            raise InputError("the compressed image is damaged, or is not of 8 or 16 bits")
        layout = _BY_CHANNELS[pixels.shape[2] if pixels.ndim == 3 else 1]
        # The first word names what the camera gave, which matters only for a mosaic; the last, what was stored.
        stated = re.search(r"^bayer_[rgb]{4}|(?<=compressed )rgba?", image_format)
        if stated and _COLOURS.get(stated[0], layout).channels == layout.channels:
            layout = _COLOURS.get(stated[0], layout)
        return self._to_bgr(pixels, layout)

    def _to_bgr(self, pixels: NDArray[Any], layout: _Layout) -> Image:
        if pixels.itemsize == 2:
            pixels = pixels.astype(np.uint16, copy=False)
            if self._is_thermal and layout is _COLOURS["mono"]:
                return pixels
            colours = pixels[..., :3] if layout.channels == 4 else pixels
            self._brightest = max(self._brightest, int(colours.max()))
            bits = next(bits for bits in SENSOR_DEPTHS_BITS if self._brightest < 2**bits)
            pixels = (pixels >> (bits - 8)).astype(np.uint8)
        return np.ascontiguousarray(pixels) if layout.to_bgr is None else cv2.cvtColor(pixels, layout.to_bgr)


def _rows(
    message: Message, data: NDArray[np.uint8], count: int, row_bytes: int, keep_padding: bool = False
) -> NDArray[np.uint8]:
    step = int(message.step) or row_bytes
    # A driver may hand over a buffer that is rounded up. Much more than that means that the header is wrong.
    if step < row_bytes or not 0 <= len(data) - count * step <= count * step // 50:
        raise InputError(
            f"a {message.width}x{message.height} {message.encoding} image needs {count} rows of at least {row_bytes} "
            f"bytes, but has step {message.step} and {len(data)} bytes of data"
        )
    rows = data[: count * step].reshape(count, step)
    return rows if keep_padding else rows[:, :row_bytes]


def _check_file(content: bytes) -> None:
    """OpenCV would allocate whatever size a header claims, and paints the missing part of a JPEG grey."""
    if content.startswith(JPEG_START) and content.rfind(JPEG_END) <= content.rfind(JPEG_SCAN):
        raise InputError(f"the JPEG image is cut short after {len(content)} bytes")
    try:
        size = PIL.Image.open(io.BytesIO(content), formats=("JPEG", "PNG", "TIFF", "WEBP", "BMP")).size
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"the compressed image has more than {MAX_PIXELS:,} pixels") from error
    except (OSError, ValueError) as error:
        raise InputError(f"the compressed image ({len(content)} bytes) is not a JPEG, PNG or TIFF") from error
    check_size(*size)
