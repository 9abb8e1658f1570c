"""One patient, from files or documents to a result."""

from collections.abc import Iterable

from tumorboard.api.sources import Source, gather
from tumorboard.intake import IntakeSettings
from tumorboard.pipeline import patient as pipeline
from tumorboard.pipeline.options import Options
from tumorboard.pipeline.result import Result


def stage(
    *sources: Source | Iterable[Source],
    site: str | None = None,
    edition: int | None = None,
    derive_only: bool = False,
    intake: IntakeSettings | None = None,
) -> Result:
    """Stage one patient.

    Args:
        sources: Documents, paths of files or folders, or lists of them, all of one patient.
        site: The primary site, such as "lung". Giving it vouches for the diagnosis. Detected by default.
        edition: The TNM edition. By default the one in force at diagnosis, else the newest.
        derive_only: Ignore any TNM that the reports state, and stage from their findings alone.
        intake: How scans are read.

    Raises:
        TumorboardError: No source could be read, or an option has no meaning.
    """
    patient = gather(sources, intake or IntakeSettings())
    return pipeline.assess(patient, Options(site=site, edition=edition, derive_only=derive_only))
