"""A benchmark's scorecard in the terminal. The scores come last, where a long list of misses leaves them in sight."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tumorboard.benchmarks.scorecard import Mark, Metric, Scorecard
from tumorboard.benchmarks.share import Share
from tumorboard.cli.views.parts import bullets, columns, grounded, section, show, words
from tumorboard.export.words import Words


def show_scorecard(card: Scorecard) -> None:
    first_steps = [(words(step.title), words(str(count))) for step, count in card.first_wrong_steps().most_common()]
    show(
        section("Misses", list(_misses(card))),
        section("Failed", bullets(words(f"{case.id}: {case.error}") for case in card.failures), "red"),
        *(_confusion(card, metric) for metric in card.scored if metric.categorical and metric.step),
        section("First step that went wrong", columns(first_steps)),
        _summary(card),
        _scores(card),
    )


def _misses(card: Scorecard) -> Iterator[RenderableType]:
    say = Words()
    for case, wrong in card.misses():
        yield Text.assemble(words(case.id, "bold"), words("  flagged for review" * case.flagged, "yellow"))
        yield from columns(
            (
                words(f"  {step.title}"),
                grounded(words(_difference(mark)), mark.evidence, say),
            )
            for step, mark in wrong
        )


def _difference(mark: Mark) -> str:
    return f"expected {mark.expected}, got {mark.got}" + (f": {mark.why}" if mark.why else "")


def _confusion(card: Scorecard, metric: Metric) -> RenderableType | None:
    """A row a label. A full grid of twelve stage groups would be mostly zeros, and too wide for a terminal."""
    rows = []
    for label, answers in card.confusion(metric).items():
        cells = (words(f"{got} ×{count}", "green" if got == label else "red") for got, count in answers.most_common())
        rows.append((words(label, "bold"), words(f"{answers.total():>4}"), Text("   ").join(cells)))
    return section(f"{metric.title}: each label, its count, and the answers given", columns(rows))


def _summary(card: Scorecard) -> RenderableType:
    speed = f", {card.cases_per_second:,.0f} a second" if card.cases_per_second else ""
    unflagged = card.unflagged_share
    return Group(
        words(f"{card.benchmark}: {len(card.cases)} cases, {len(card.failures)} failed{speed}", "bold"),
        words(f"Not flagged for review: {unflagged.hits} ({_percent(unflagged)})"),
    )


def _scores(card: Scorecard) -> Table:
    languages = card.by_language if len(card.by_language) > 1 else {}
    table = Table("", box=None, pad_edge=False, header_style="dim")
    for title in ("right", "of", "95% CI", "unflagged", "majority", *languages):
        table.add_column(words(title), justify="right")
    unflagged = card.unflagged
    for metric in card.scored:
        share, baseline = card.accuracy(metric), card.baseline(metric)
        table.add_row(
            words(metric.title),
            words(_percent(share), "bold"),
            str(share.total),
            "{:.0%}–{:.0%}".format(*share.interval) if share.interval else "",
            _percent(unflagged.accuracy(metric)),
            _percent(baseline[1]) if baseline else "",
            *(_percent(part.accuracy(metric)) for part in languages.values()),
        )
    return table


def _percent(share: Share) -> str:
    return "–" if share.value is None else f"{share.value:.1%}"
