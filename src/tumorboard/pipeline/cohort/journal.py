"""The file in which a run keeps what it has finished, so that a kill costs nothing.

The first line says which run it is. Each further line is one record: a checksum, its tally and its part of the output.
"""

import json
import os
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from tumorboard.evidence import BadUsage
from tumorboard.pipeline.cohort.outcome import Outcome
from tumorboard.pipeline.cohort.summary import Tally


def entry(render: Callable[[Outcome], bytes], outcome: Outcome) -> bytes:
    """Made in the worker, so that the parent only appends it. `render` gives one line of JSON."""
    body = b"%b\t%b\n" % (json.dumps(Tally.of(outcome)).encode(), render(outcome))
    return b"%08x\t%b" % (zlib.crc32(body), body)


class Journal:
    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path = file, path

    def start(self, run: Mapping[str, Any]) -> None:
        self._file.truncate(0)
        self.append(json.dumps(run).encode() + b"\n")

    def resume(self, run: Mapping[str, Any]) -> int:
        """How many records are finished. A line that a crash left incomplete is cut off, with all that follows it."""
        self._file.seek(0)
        try:
            earlier = dict(json.loads(header := self._file.readline()))
        except (ValueError, TypeError):
            header = b""
        if not header.endswith(b"\n"):
            self.start(run)
            return 0
        if changed := [key for key, value in run.items() if earlier.get(key) != value]:
            raise BadUsage(
                f"Cannot resume from {self._path}: that run differs in its {' and '.join(changed)}."
                " Repeat its command, or leave out --resume to start again."
            )
        finished, length = 0, len(header)
        for line in self._file:
            checksum, _, body = line.partition(b"\t")
            if checksum != b"%08x" % zlib.crc32(body) or not body:
                break
            finished, length = finished + 1, length + len(line)
        self._file.truncate(length)
        return finished

    def append(self, line: bytes) -> None:
        self._file.write(line)
        self._file.flush()

    def tallies(self) -> Iterator[Tally]:
        return (Tally(*json.loads(tally)) for _, tally, _ in self._entries())

    def parts(self) -> Iterator[bytes]:
        """What `render` gave for each record, each with a line ending."""
        return (part for _, _, part in self._entries())

    def _entries(self) -> Iterator[list[bytes]]:
        self._file.seek(0)
        self._file.readline()
        return (line.split(b"\t", 2) for line in self._file)


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """Private, since it holds quotes. It is removed only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        _lock(file, path)
        yield Journal(file, path)
    path.unlink(missing_ok=True)


def _lock(file: BinaryIO, path: Path) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadUsage(f"Another run is writing {path}. Wait for it, or choose another output.") from None
