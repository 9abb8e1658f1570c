"""What a user can choose about a run. Each choice wins over the record's own."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Options:
    site: str | None = None
    edition: int | None = None
    derive_only: bool = False
