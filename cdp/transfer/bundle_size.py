"""Telling a large bundle from a small file that only unfolds, before the cost of parsing it.

The limits grow with what a bundle really holds, so one of any size that Export made is within them.
"""

import gzip
import zlib
from collections.abc import Iterator
from io import BytesIO

from cdp.refusal import Refusal
from criteria.models import MOST_CRITERIA

MAX_UNPACKED_BYTES = 200 * 2**20
# Text with its numbers and dates shrinks far less, even where every verdict has the same words.
MAX_UNPACKED_RATIO = 500

# A version, a response, a run, a result and a verdict each have one of these.
_RECORD_KEYS = (b'"criteria"', b'"origin"', b'"purpose"', b'"response_index"', b'"met"')
# A response's optional columns are objects too. Each rater's labels for criteria end in one of the last two.
_COLUMN_MARKS = (b'"rater_labels"', b'"groups"', b'"criterion_labels"', b"true}", b"false}")
# A run also has its settings, and a result may have its earlier text.
_OBJECTS_A_RECORD = 2
_VALUES_A_RECORD = 200
_SPARE = 100_000
_STRETCH_BYTES = 2**20


def unpack(data: bytes) -> bytes:
    most = min(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * len(data))
    try:
        unpacked = gzip.GzipFile(fileobj=BytesIO(data)).read(most + 1)
    except (OSError, EOFError, zlib.error):
        raise Refusal("The file is damaged. Export it again.", "damaged") from None
    if len(unpacked) > most:
        raise Refusal(
            f"The file unpacks to over {MAX_UNPACKED_BYTES // 2**20} MB, or over {MAX_UNPACKED_RATIO} times "
            "its size. Export the item again without its runs.",
            "too_large",
        )
    return unpacked


def is_hollow(text: bytes) -> bool:
    """Whether the JSON has far more parts than its records account for. Parsing takes memory for each."""
    records = sum(text.count(key) for key in _RECORD_KEYS)
    columns = sum(text.count(mark) for mark in _COLUMN_MARKS)
    objects_left = _SPARE + _OBJECTS_A_RECORD * records + columns
    values_left = _SPARE + _VALUES_A_RECORD * records + MOST_CRITERIA * columns

    for stretch in _outside_strings(text):
        objects_left -= stretch.count(b"{")
        values_left -= stretch.count(b"[") + stretch.count(b",")
        if objects_left < 0 or values_left < 0:
            return True
    return False


def _outside_strings(text: bytes) -> Iterator[bytes]:
    """The JSON's own punctuation, a stretch at a time. Students' LaTeX is full of braces too."""
    quotes_before = 0
    open_escape = b""
    for start in range(0, len(text), _STRETCH_BYTES):
        stretch = (open_escape + text[start : start + _STRETCH_BYTES]).replace(b"\\\\", b"")
        open_escape = b"\\" if stretch.endswith(b"\\") else b""

        pieces = stretch.replace(b'\\"', b"").split(b'"')
        yield b"".join(pieces[quotes_before % 2 :: 2])
        quotes_before += len(pieces) - 1
