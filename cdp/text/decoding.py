"""Turning a file's bytes into text."""

import codecs
from collections.abc import Iterable

import chardet

# What spreadsheets save text in, each with the words that the import preview offers it under.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 with a byte-order mark",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "gb18030": "Chinese (GBK or GB18030)",
    "cp932": "Japanese (Shift JIS)",
}
# One typed line is too short to tell the others apart: a lone ÷ would be taken for Cyrillic.
TERMINAL_ENCODINGS = ("utf-8", "utf-8-sig", "cp1252")


def detect_encoding(data: bytes, among: Iterable[str] = ENCODINGS) -> str:
    """Guesses which of these encodings the bytes are in."""
    detected = chardet.detect(data, include_encodings=list(among), max_bytes=len(data) or 1)
    # Bytes that are not text have no encoding.
    return codecs.lookup(detected["encoding"] or "utf-8").name


def decode(data: bytes, among: Iterable[str] = ENCODINGS) -> str:
    return data.decode(detect_encoding(data, among), errors="replace")
