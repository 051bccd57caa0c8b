"""Expands compressed chunks and files, as far as they go."""

import bz2
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lz4.frame

from yolo_bev_ros.sources.bags.storage import MAX_CHUNK_BYTES, Bytes, DamagedError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}
_STEP_BYTES = 2**22


def expanded(data: Bytes, compression: str) -> Bytes:
    """Data that is cut short gives its beginning."""
    if compression in ("", "none"):
        return data
    if compression not in _DECOMPRESSORS:
        raise DamagedError(f"unknown compression {compression!r}")
    decompressor, parts, data = _DECOMPRESSORS[compression](), [], bytes(data)
    try:
        while not decompressor.eof and (part := decompressor.decompress(data, _STEP_BYTES)):
            parts.append(part)
            data = b""
            if len(parts) * _STEP_BYTES > MAX_CHUNK_BYTES:
                raise DamagedError(f"a chunk expands to more than {MAX_CHUNK_BYTES >> 20} MiB")
    except (zstd.ZstdError, RuntimeError, OSError) as error:
        raise DamagedError(f"{compression}: {error}") from error
    return b"".join(parts)


def expand_zstd_file(source: Path, target: Path) -> bool:
    """Whether the file was whole."""
    with zstd.open(source) as compressed, target.open("wb") as file:
        try:
            while part := compressed.read1(_STEP_BYTES):
                file.write(part)
        except (EOFError, zstd.ZstdError):
            return False
    return True
