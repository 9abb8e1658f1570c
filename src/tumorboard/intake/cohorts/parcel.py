"""One patient's files: read where they lie, or packed for a machine that does not share our disks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tumorboard.evidence import Patient, Skipped, UnreadableFile
from tumorboard.intake.files import files_at, printable
from tumorboard.intake.limits import Allowance
from tumorboard.intake.patient import read_patient
from tumorboard.intake.settings import IntakeSettings


def read_files(root: Path, settings: IntakeSettings) -> Patient:
    """An error names its file from the cohort's folder down, wherever that folder now is."""
    try:
        return read_patient([root], settings)
    except UnreadableFile as error:
        name = printable(root.name)
        inside = error.name not in (name, printable(str(root)))
        raise UnreadableFile(f"{name}/{error.name}" if inside else name, error.cause, error.remedy) from error


@dataclass(frozen=True, slots=True)
class Parcel:
    name: str
    files: Mapping[Path, bytes]
    unread: tuple[Skipped, ...]
    """What could not be packed, which the result must still name."""

    @classmethod
    def of(cls, root: Path) -> "Parcel":
        files, unread, allowance = {}, [], Allowance()
        for file in files_at(root, allowance):
            try:
                if isinstance(file, UnreadableFile):
                    raise file
                assert file.path is not None
                allowance.take_unpacked(file.name, len(content := file.read()))
                files[file.path.relative_to(root.parent)] = content
            except UnreadableFile as error:
                unread.append(Skipped(error.name, "unreadable", error.cause))
        if not files:
            raise UnreadableFile(printable(root.name), unread[0].detail)
        return cls(root.name, files, tuple(unread))

    def read(self, settings: IntakeSettings) -> Patient:
        with TemporaryDirectory(prefix="tumorboard-") as folder:
            for path, content in self.files.items():
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, path).write_bytes(content)
            patient = read_files(Path(folder, self.name), settings)
        return replace(patient, skipped=self.unread + patient.skipped)
