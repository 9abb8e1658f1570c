"""From the paths that a user names to the bytes of each file."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tumorboard.evidence import UnreadableFile
from tumorboard.intake import limits
from tumorboard.intake.litter import is_litter
from tumorboard.intake.text import decode

STANDARD_INPUT = "stdin"


@dataclass(frozen=True, slots=True)
class File:
    name: str
    path: Path | None
    """None for standard input."""

    def read(self) -> bytes:
        try:
            if self.path is None:
                return self._read_within_limit(sys.stdin.buffer)
            limits.check_size(self.name, self.path.stat().st_size)
            with self.path.open("rb") as stream:
                return self._read_within_limit(stream)
        except OSError as error:
            raise _unreadable(self.name, error) from error

    def _read_within_limit(self, stream: BinaryIO) -> bytes:
        content = stream.read(limits.FILE_BYTES + 1)  # a pipe does not know its size
        limits.check_size(self.name, len(content))
        return content


def files_at(given: str | Path, allowance: limits.Allowance) -> list[File | UnreadableFile]:
    if str(given) == "-":
        return [File(STANDARD_INPUT, None)]
    path = Path(given)
    if not (str(given) and os.path.exists(path)):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise UnreadableFile(printable(str(given)), "there is no such file or folder")
    if not path.is_dir():
        return [File(printable(path.name), path)]
    found = []
    for entry in _walk(path, "", {path.resolve()}):
        allowance.take_files(printable(str(given)), 1)
        found.append(entry)
    return found or [UnreadableFile(printable(str(given)), "it holds no files")]


def printable(name: str) -> str:
    """A name in another encoding than the system's holds surrogates, which no output can write."""
    return decode(os.fsencode(name))


def _walk(folder: Path, prefix: str, visited: set[Path]) -> Iterator[File | UnreadableFile]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        yield _unreadable(prefix or printable(folder.name), error)
        return
    for path in paths:
        name = prefix + printable(path.name)
        if is_litter(path.name):
            continue
        try:
            if path.is_file():
                yield File(name, path)
            elif not path.is_dir():
                yield UnreadableFile(name, "it is a broken link, a pipe or a device")
            elif path.resolve() not in visited:
                visited.add(path.resolve())
                yield from _walk(path, f"{name}/", visited)
        except OSError as error:
            yield _unreadable(name, error)


def _unreadable(name: str, error: OSError) -> UnreadableFile:
    return UnreadableFile(name, (error.strerror or "it could not be opened").lower())
