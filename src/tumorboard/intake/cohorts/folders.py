"""Cohorts in a folder: one folder a patient, or else one file a patient."""

import hashlib
import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from tumorboard.evidence import UnreadableFile
from tumorboard.intake.cohorts.record import Cohort, Record
from tumorboard.intake.files import File, files_at, printable
from tumorboard.intake.limits import Allowance
from tumorboard.intake.litter import is_litter

_MOST_LISTED = 10


def folder_cohort(folder: Path, outputs: Collection[Path]) -> Cohort:
    """`outputs` are the run's own files, which may lie in the folder."""
    ours = {path.name for path in outputs if path.parent.resolve() == folder.resolve()}
    found = [n for n in sorted(p.name for p in folder.iterdir()) if not _is_hidden(n) and n not in ours]
    folders = {name for name in found if (folder / name).is_dir()}
    names = [name for name in found if not folders or name in folders or name.lower().endswith(".zip")]
    if not folders:
        notes = ["The folder holds no folders, so each file was taken as one patient."]
    elif loose := sorted({*found} - {*names}):
        listed = ", ".join(map(printable, loose[:_MOST_LISTED])) + ", ..." * (len(loose) > _MOST_LISTED)
        notes = [f"Files passed over because they are in no patient's folder: {len(loose)} ({listed})."]
    else:
        notes = []
    stems = Counter(name if name in folders else Path(name).stem for name in names)

    def records() -> Iterator[Record]:
        for name in names:
            stem = Path(name).stem
            yield Record(printable(name if name in folders or stems[stem] > 1 else stem), folder / name)

    return Cohort(folder.resolve().name, "folder", _sha256(folder, names), len(names), records, tuple(notes))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or is_litter(name)


def _sha256(folder: Path, names: list[str]) -> str:
    """Of each file's path and content. A file that cannot be read is reported when its patient's turn comes."""
    digest = hashlib.sha256()
    for name in names:
        digest.update(os.fsencode(name) + b"\0")
        with suppress(UnreadableFile):
            for file in files_at(folder / name, Allowance()):
                if isinstance(file, File) and file.path and file.path.is_file():
                    with suppress(OSError), file.path.open("rb") as content:
                        digest.update(f"{file.name}\0".encode() + hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()
