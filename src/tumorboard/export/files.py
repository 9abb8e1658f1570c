"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tumorboard.evidence import UnwritableFile


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only if the block ends without an error.

    Missing folders are made, a link is followed, and a file that is replaced keeps its permissions.
    """
    with writing(path):
        if Path(path).exists() and not Path(path).is_file():
            # A pipe or a device can only be written through, and a folder gives its own error.
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".tumorboard-{secrets.token_hex(6)}.tmp")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write `content` atomically; text is written as UTF-8."""
    with atomic_write(path) as stream:
        stream.write(content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content)


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn the system's refusal to write `path` into an error that names it."""
    try:
        yield
    except OSError as error:
        cause = (error.strerror or type(error).__name__).lower()
        remedy = "If another program has it open, close it there." if isinstance(error, PermissionError) else ""
        raise UnwritableFile(os.fspath(path), cause, remedy) from error
