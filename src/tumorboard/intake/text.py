"""Bytes to text, by a fixed order of tests: statistical detectors misread short reports."""

import codecs
import re
from contextlib import suppress

from tumorboard.evidence import UnreadableFile

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16, whose mark it begins with
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    ("\ufeff".encode("gb18030"), "gb18030"),
)
_SAMPLE = 65_536
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_STRAY_BYTES_AS_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def decode_text(name: str, content: bytes, declared: str | None = None) -> str:
    """The text of a file, unchanged but for its byte order mark. `declared` is a charset that its container names."""
    text = decode(content, declared)
    sample = text[:_SAMPLE].rstrip("\0")
    if len(_CONTROL.findall(sample)) > 2 + len(sample) // 50:
        raise UnreadableFile(name, "it is not text, nor any other format that holds a report")
    if not text.strip("\0").strip():
        raise UnreadableFile(name, "it is empty")
    return text


def decode(content: bytes, declared: str | None = None) -> str:
    """The likeliest reading of any bytes. Decide once a file: a short stretch is often valid in two encodings."""
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return content[len(mark) :].decode(encoding, "replace")
    if encoding_by_zeros := _utf16_by_zeros(content[:_SAMPLE]):
        return content.decode(encoding_by_zeros, "replace")
    for encoding in _worth_trying(declared):
        with suppress(UnicodeError):
            return content.decode(encoding)
    return _decode_legacy(content)


def _worth_trying(declared: str | None) -> tuple[str, ...]:
    """A declaration is often left behind when a file is saved again as UTF-8, which few other bytes pass for."""
    try:
        name = codecs.lookup(declared or "utf-8").name
    except (LookupError, ValueError):
        name = "utf-8"
    if name.startswith(("gb", "big5")):  # a few Chinese characters can, so here the sender's word comes first
        return name, "utf-8"
    if name.startswith(("cp", "iso8859", "mac", "euc", "shift", "koi")):
        return "utf-8", "cp1252" if name == "iso8859-1" else name
    return ("utf-8",)


def _utf16_by_zeros(sample: bytes) -> str | None:
    """Digits, spaces and line ends put zeros on one side of each pair, in Chinese text too."""
    sample = sample.rstrip(b"\0")
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) <= max(2, 3 * min(even, odd), len(sample) // 100):
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _decode_legacy(content: bytes) -> str:
    valid = content.decode("utf-8", "ignore")
    stray_bytes = len(content) - len(valid.encode())
    if _count_non_ascii(valid) >= 3 * stray_bytes:  # UTF-8 that was cut short, or had a line pasted in
        return content.decode("utf-8", "surrogateescape").translate(_STRAY_BYTES_AS_WINDOWS_1252)
    # Windows-1252 often decodes as GB18030 too ("5 µm" as "5 祄"), but to characters that nobody writes.
    chinese = content.decode("gb18030", "replace")
    common = _count_non_ascii(chinese.encode("gb2312", "ignore").decode("gb2312"))
    if 2 * common > _count_non_ascii(chinese) and 20 * chinese.count("\ufffd") <= common:
        return chinese
    return content.decode("cp1252", "replace")


def _count_non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))
