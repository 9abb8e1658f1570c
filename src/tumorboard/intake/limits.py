"""How much is read. Each limit is far above real use, and is checked before the work that it bounds."""

from dataclasses import dataclass

from tumorboard.evidence import UnreadableFile

MEGABYTE = 1_000_000
FILE_BYTES = 200 * MEGABYTE
PAGES = 1_000
PIXELS = 150_000_000
MARKUP_TAGS = 2_000_000
NESTING = 5

PATIENT_FILES = 10_000
PATIENT_UNPACKED_BYTES = 1_000 * MEGABYTE
PATIENT_CHARACTERS = 10_000_000


def check(name: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise UnreadableFile(name, f"it is over the limit of {limit:,} {unit}", "Split it, or leave it out.")


def check_size(name: str, size: int) -> None:
    check(name, -(-size // MEGABYTE), FILE_BYTES // MEGABYTE, "MB for one file")


@dataclass(slots=True)
class Allowance:
    """What one patient's files have used so far, so that many small parts cannot add up past a limit."""

    files: int = 0
    unpacked_bytes: int = 0
    characters: int = 0

    def take_files(self, name: str, count: int) -> None:
        check(name, self.files + count, PATIENT_FILES, "files for one patient")
        self.files += count

    def take_unpacked(self, name: str, size: int) -> None:
        megabytes = -(-(self.unpacked_bytes + size) // MEGABYTE)
        check(name, megabytes, PATIENT_UNPACKED_BYTES // MEGABYTE, "MB unpacked for one patient")
        self.unpacked_bytes += size

    def take_text(self, name: str, text: str) -> None:
        check(name, self.characters + len(text), PATIENT_CHARACTERS, "characters for one patient")
        self.characters += len(text)
