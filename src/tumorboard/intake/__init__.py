"""Files in, documents out."""

from tumorboard.intake.patient import read_patient
from tumorboard.intake.settings import IntakeSettings
from tumorboard.intake.text import decode_text

__all__ = ["IntakeSettings", "decode_text", "read_patient"]
