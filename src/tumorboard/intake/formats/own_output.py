"""A board page saved in the patient's folder must not come back as evidence for itself."""

from tumorboard.evidence import UnreadableFile
from tumorboard.intake.source import Source


def refuse_own_output(source: Source, generator: str) -> None:
    if generator.lower().startswith("tumorboard"):
        raise UnreadableFile(source.name, "it is a result that tumorboard wrote, not a record")
