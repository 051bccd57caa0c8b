"""The framing of NMEA 0183 sentences, in both directions."""

import re
from functools import reduce
from operator import xor
from typing import NamedTuple

LONGEST_ACCEPTED_BYTES = 200
"""The standard allows 82, which precise receivers exceed."""

_SENTENCE = re.compile(rb"[$!]([A-Z][A-Z0-9]{4},[^$!*\r\n]{0,%d})\*([0-9A-Fa-f]{2})" % (LONGEST_ACCEPTED_BYTES - 10))


class Sentence(NamedTuple):
    talker: str
    kind: str
    fields: list[str]


def framed(sentence: Sentence) -> bytes:
    body = f"{sentence.talker}{sentence.kind},{','.join(sentence.fields)}".encode("ascii")
    return b"$%s*%02X\r\n" % (body, reduce(xor, body))


class SentenceSplitter:
    """Finds the sentences with a right checksum in bytes that are cut anywhere, past time stamps and noise."""

    def __init__(self) -> None:
        self._pending = b""

    def feed(self, data: bytes) -> list[Sentence]:
        data, sentences, end = self._pending + data, [], 0
        for found in _SENTENCE.finditer(data):
            end = found.end()
            if reduce(xor, found[1]) == int(found[2], 16):
                name, *fields = found[1].decode("ascii", "replace").split(",")
                sentences.append(Sentence(name[:2], name[2:], fields))
        self._pending = data[end:][-LONGEST_ACCEPTED_BYTES:]
        return sentences
