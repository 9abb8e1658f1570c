"""`tumorboard bench`."""

from pathlib import Path
from typing import Annotated, TypeAlias

from cyclopts import App, Parameter

from tumorboard.benchmarks.labels import labelled_patients
from tumorboard.benchmarks.review import review_benchmark
from tumorboard.benchmarks.scorecard import Scorecard
from tumorboard.benchmarks.staging import staging_benchmark
from tumorboard.cli.options import STAGING, Json, StagingFlags
from tumorboard.cli.streams import print_json

Data: TypeAlias = Annotated[Path, Parameter(name="FILE", help="A cohort with gold labels, or a filled-in audit sheet.")]
Limit: TypeAlias = Annotated[int | None, Parameter(help="Score only the first so many cases.")]

bench = App(name="bench", help="Score the product against labelled cases.", version_flags=[])


@bench.command(name="staging", sort_key=1)
def staging(data: Data, /, *, limit: Limit = None, json: Json = False, flags: StagingFlags = STAGING) -> None:
    """Score T, N, M and the group, exactly and by the digit, and show each miss beside its evidence."""
    _report(staging_benchmark(flags.options()).run(labelled_patients(data), limit), json)


@bench.command(name="review", sort_key=2)
def review(data: Data, /, *, limit: Limit = None, json: Json = False, flags: StagingFlags = STAGING) -> None:
    """Score the stage, profile, scenario and options, and name the first step that went wrong in each miss."""
    _report(review_benchmark(flags.options()).run(labelled_patients(data), limit), json)


def _report(card: Scorecard, json: bool) -> None:
    if json:
        print_json(card.to_json())
        return
    from tumorboard.cli.views.scorecard import show_scorecard

    show_scorecard(card)
