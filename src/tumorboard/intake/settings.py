"""The choices that a user has about how files are read."""

from dataclasses import dataclass
from typing import Literal

from tumorboard.evidence import BadUsage


@dataclass(frozen=True, slots=True)
class IntakeSettings:
    ocr: Literal["auto", "force", "never"] = "auto"
    """`auto` recognises images, and the pages of a PDF that have no usable text layer; `force` every page."""
    cache: bool = True
    """Keep what OCR read, which is patient text, in a folder private to the user."""

    def __post_init__(self) -> None:
        if self.ocr not in ("auto", "force", "never"):
            raise BadUsage(f'OCR is "auto", "force" or "never", not "{self.ocr}".')
