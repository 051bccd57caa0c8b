"""libFuzzer's own mutations, and the extreme values that it would take long to find."""

import math
import re
import struct
from collections.abc import Sequence
from random import Random

import atheris

WORD = re.compile(rb'("[^"\n]*"|[-+]?[\w.]+)')
NUMBER = re.compile(rb"([-+]?\d+(?:\.\d+)?)")
DOUBLE = re.compile(rb"(?=(.{7}[\x3f\x40\xbf\xc0]))", re.DOTALL)
SMALL_INTEGER = re.compile(rb"(?=([^\0].\0\0|\0\0.[^\0]))", re.DOTALL)
TEXTS = (
    *(b"0", b"-1", b"1e-320", b"1e308", b"-1e308", b"1e999", b"9" * 9, b"9" * 20, b"9" * 5000, b"0001", b"9999"),
    *(b"NaN", b".nan", b".inf", b"Infinity", b"null", b"true", b'""', b"[]", b"{}", b"[[1]]", b'"\\u0000"'),
    *(b"2024-13-45", b"&a [*a]", b"&a {a: *a}", b'{"a":' * 1000, b" " * 3000, "\N{SUPERSCRIPT TWO}".encode()),
)
DOUBLES = [struct.pack("<d", value) for value in (math.nan, math.inf, 0, -1, 1e-310, 1e-30, 1e9, 1e30, 1e308, -1e308)]
INTEGERS = [struct.pack(f"{order}i", value) for order in "<>" for value in (0, 1, -1, 60_000, 2**31 - 1, -(2**31))]


def mutate(samples: Sequence[bytes], data: bytes, max_bytes: int, seed: int) -> bytes:
    """Most mutants are refused at once, and so are their offspring; so it often starts afresh from a sample."""
    random = Random(seed)
    if not data or random.random() < 0.5:
        data = random.choice(samples)
    kinds = [(WORD, TEXTS), (NUMBER, TEXTS), None]
    if b"\0" in data:
        kinds += [(DOUBLE, DOUBLES), (DOUBLE, DOUBLES), (SMALL_INTEGER, INTEGERS), (SMALL_INTEGER, INTEGERS), None]
    if not (kind := random.choice(kinds)) or not (places := [found.span(1) for found in kind[0].finditer(data)]):
        return atheris.Mutate(data, max_bytes)
    start, end = random.choice(places)
    return (data[:start] + random.choice(kind[1]) + data[end:])[:max_bytes]
