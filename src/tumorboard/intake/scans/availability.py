"""Whether a picture may be read, known without loading the libraries that would read it."""

from importlib.util import find_spec

from tumorboard.evidence import MissingExtra
from tumorboard.intake.settings import IntakeSettings


def why_no_ocr(settings: IntakeSettings) -> str | None:
    """A sentence that says why OCR cannot run, or None if it can."""
    if settings.ocr == "never":
        return "OCR is turned off."
    if not all(map(find_spec, ("rapidocr", "onnxruntime"))):
        return str(MissingExtra("OCR", "ocr"))
    return None
