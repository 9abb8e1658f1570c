"""The board page: one self-contained HTML file, with no script, that also prints."""

import datetime
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from tumorboard.evidence import Kind
from tumorboard.export import notation
from tumorboard.export.board import history
from tumorboard.export.board.chest import draw_chest
from tumorboard.export.board.citations import Citations
from tumorboard.export.digest import Digest
from tumorboard.export.words import Words
from tumorboard.pipeline.result import Result


def board_page(result: Result, language: str = "en", meeting: datetime.date | None = None) -> str:
    """`meeting` is the day against which a scan is judged stale, today by default."""
    digest = Digest(result, Words(language))
    meeting = meeting or datetime.date.today()
    flags = [flag for _, stage in digest.stages() for flag in stage.flags]
    flagged = {item for flag in flags for item in flag.evidence}
    timeline = history.timeline(result)
    page = _environment().get_template("page.html")
    return page.render(
        result=result,
        plan=result.plan,
        profile=digest.profile,
        digest=digest,
        say=digest.say,
        notation=notation,
        citations=Citations(),
        meeting=meeting,
        flags=notation.flags_by_reason(flags),
        unread=[f for f in result.findings if f.kind is Kind.UNREAD and not flagged.issuperset(f.evidence)],
        chest=draw_chest(digest.latest) if digest.latest and result.site == "lung" else None,
        studies=history.studies(timeline, meeting),
        timeline=timeline,
    )


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
