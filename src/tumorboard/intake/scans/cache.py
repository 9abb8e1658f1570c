"""What OCR has read before, by the hash of the picture. It is patient text, so only its owner may open the folder."""

import json
import os
import tempfile
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from tumorboard.intake.scans.page import Page, Piece


def _folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    folder = Path(base, "tumorboard", "ocr")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def load(key: str) -> Page | None:
    try:
        lines, doubts = json.loads((_folder() / f"{key}.json").read_bytes())
        return Page([[Piece(*fields) for fields in line] for line in lines], doubts)
    except (OSError, RuntimeError, ValueError, TypeError):
        return None


def store(key: str, page: Page) -> None:
    """A cache that cannot be written costs only time, so failure is silent."""
    with suppress(OSError, RuntimeError):
        folder = _folder()
        with tempfile.NamedTemporaryFile("w", dir=folder, suffix=".part", delete=False) as file:
            json.dump(astuple(page), file)
        Path(file.name).replace(folder / f"{key}.json")
