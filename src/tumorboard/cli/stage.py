"""`tumorboard stage`."""

from tumorboard.api import patient
from tumorboard.cli.options import INTAKE, STAGING, IntakeFlags, Json, Paths, StagingFlags
from tumorboard.cli.streams import print_json


def stage(*paths: Paths, json: Json = False, staging: StagingFlags = STAGING, intake: IntakeFlags = INTAKE) -> None:
    """Stage one patient from their reports, and show the words that each category rests on."""
    result = patient.stage(
        paths, site=staging.site, edition=staging.edition, derive_only=staging.derive_only, intake=intake.settings()
    )
    if json:
        print_json(result.to_json())
        return
    from tumorboard.cli.views.stage import show_stage

    show_stage(result)
