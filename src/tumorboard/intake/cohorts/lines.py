"""The lines of a text file of any size, in whichever encoding it has."""

import codecs
import io
from collections.abc import Iterator
from typing import BinaryIO

from tumorboard.evidence import UnreadableFile
from tumorboard.intake.text import decode, decode_text

LONGEST_LINE = 64_000_000

_BLOCK = 1 << 18
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_STRAY_BYTES = "tumorboard.windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_windows_1252)


class TextFile:
    """Iterating gives each line with its ending. One iteration at a time: they share the file."""

    def __init__(self, name: str, file: BinaryIO) -> None:
        self.name, self._file = name, file
        file.seek(0)
        start = file.read(_BLOCK)
        self.head = decode_text(name, start)
        self._encoding = _encoding_among(_WIDE_ENCODINGS, start, self.head) or self._narrow_encoding()

    def _narrow_encoding(self) -> str:
        """Judged on the lines that are not ASCII, which may first come deep in the file."""
        self._file.seek(0)
        sample = bytearray()
        while len(sample) < _BLOCK and (block := self._file.read(_BLOCK) + self._file.readline(_BLOCK)):
            if not block.isascii():
                sample += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
        return _encoding_among(("utf-8", "gb18030", "cp1252"), bytes(sample), decode(bytes(sample))) or "utf-8"

    def __iter__(self) -> Iterator[str]:
        self._file.seek(0)
        errors = _STRAY_BYTES if self._encoding == "utf-8" else "replace"
        text = io.TextIOWrapper(self._file, self._encoding, errors, newline="")
        try:
            while line := text.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    raise UnreadableFile(self.name, f"it has a line of over {LONGEST_LINE:,} characters")
                yield line.removeprefix("\ufeff")  # on any line, since exports get concatenated
        finally:
            if not self._file.closed:
                text.detach()


def _encoding_among(encodings: tuple[str, ...], sample: bytes, text: str) -> str | None:
    """The encoding in which `sample` reads as `text`, so that a stream is decoded as a whole file would be."""
    return next((name for name in encodings if sample.decode(name, "replace").removeprefix("\ufeff") == text), None)
