"""A stage in the terminal: the answer, what each part rests on, then what a person should look at."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from tumorboard.cli.views.parts import bullets, columns, grounded, section, show, words
from tumorboard.evidence import Claim, Status
from tumorboard.export.notation import categories, category, flags_by_reason, tnm
from tumorboard.pipeline.result import OtherTumour, Result
from tumorboard.staging.stage import Question, Stage

NOTICE = "Not cleared or approved by any regulator. No clinician has reviewed its knowledge files."

_STATUS_STYLES = {Status.SHOWN: "green", Status.PRESUMED: "yellow", Status.UNKNOWN: "red"}


def show_stage(result: Result) -> None:
    show(heading(result), *stage_blocks(result), words(NOTICE, "dim"))


def heading(result: Result) -> Text:
    histology = result.histology.value
    count = len(result.documents)
    about = [result.site, histology and histology.replace("_", " "), f"{count} document{'s' * (count != 1)}"]
    return Text.assemble(words(result.id, "bold"), "  ", words(" · ".join(filter(None, about)), "dim"))


def stage_blocks(result: Result) -> Iterator[RenderableType | None]:
    if result.stage is None:
        yield Text.assemble(words("Not staged", "bold yellow"), "  ", words(result.reason or ""))
    else:
        yield from _stage(result.stage, "Stage")
    if result.current:
        yield from _stage(result.current, "Extent now")
    yield section("Other tumours", bullets(map(_other_tumour, result.other_tumours)))
    yield section("About the record", bullets(words(note) for note in _record_notes(result)), "yellow")


def claim_row(name: str, claim: Claim[object]) -> tuple[RenderableType, ...]:
    status = words(claim.status.value, _STATUS_STYLES[claim.status])
    return words(name, "bold"), status, grounded(words(claim.why), claim.evidence)


def _stage(stage: Stage, title: str) -> Iterator[RenderableType | None]:
    rows = (claim_row(category(claim, axis), claim) for axis, claim in categories(stage).items())
    yield Group(_headline(stage, title), Text(), *columns(rows))
    yield section("Stated in the record", bullets(map(_stated, stage.stated)))
    yield section("Open questions", bullets(map(_question, stage.questions)))
    flags = (
        (words(reason.value.replace("_", " "), "yellow"), grounded(words(flag.why), flag.evidence))
        for reason, flags in flags_by_reason(stage.flags).items()
        for flag in flags
    )
    yield section("Check before use", columns(flags), "yellow")


def _headline(stage: Stage, title: str) -> RenderableType:
    edition = f"TNM edition {stage.edition}" + " (assumed)" * stage.edition_assumed
    line = Text.assemble(
        words(f" {title} {stage.group.value or 'unknown'} ", "bold reverse"),
        words(f"  {tnm(stage)}  ", "bold"),
        words(f"{stage.basis}, {edition}", "dim"),
        words("  needs review" * stage.needs_review, "bold yellow"),
    )
    others = [group for group in stage.possible_groups if group != stage.group.value]
    return Group(line, words(f"Could still be {', '.join(others)}.")) if others else line


def _stated(claim: Claim[str]) -> RenderableType:
    return grounded(words(f"{claim.prefix or ''}{claim.value}: {claim.why}"), claim.evidence, most=1)


def _question(question: Question) -> RenderableType:
    groups = dict.fromkeys(group for outcome in question.outcomes for group in outcome.groups)
    leads = f" It could give {', '.join(groups)}." if groups else ""
    return Group(
        grounded(words(question.question), question.evidence, most=1),
        words(f"Settled by: {question.settled_by.rstrip('.')}.{leads}"),
    )


def _other_tumour(other: OtherTumour) -> RenderableType:
    said = other.description.value or other.description.why
    if other.stage:
        said += f": {tnm(other.stage)}, stage {other.stage.group.value or 'unknown'}"
    return grounded(words(said), other.description.evidence, most=1)


def _record_notes(result: Result) -> Iterator[str]:
    yield from result.warnings
    if result.diagnosis_assumed:
        yield "No report names a cancer. The diagnosis was assumed, because the site was given."
    for skipped in result.skipped:
        yield f"{skipped.name} was left out ({skipped.reason}): {skipped.detail}"
