"""The files of one patient in, a Patient out."""

import sys
from collections.abc import Sequence
from pathlib import Path

from tumorboard.evidence import BadUsage, Document, Patient, Skipped, UnreadableFile, distinct_names
from tumorboard.intake.settings import IntakeSettings
from tumorboard.intake.text import decode_text

_DEFAULTS = IntakeSettings()


def read_patient(paths: Sequence[str | Path], settings: IntakeSettings = _DEFAULTS) -> Patient:
    if not paths:
        raise BadUsage("Name at least one file or folder.")
    documents, errors = [], []
    for path in map(Path, paths):
        if str(path) != "-" and not path.exists():
            raise UnreadableFile(str(path), "there is no such file or folder")
        for file in sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]:
            name = file.relative_to(path).as_posix() if path.is_dir() else file.name
            try:
                content = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
                documents.append(Document(name, decode_text(name, content)))
            except UnreadableFile as error:
                errors.append(error)
    if not documents:
        raise errors[0] if errors else UnreadableFile(str(paths[0]), "it holds no files")
    skipped = tuple(Skipped(error.name, "unreadable", error.cause) for error in errors)
    return Patient(Path(paths[0]).resolve().stem, distinct_names(documents), skipped=skipped)
