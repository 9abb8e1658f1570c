"""The pieces that every view is made of. All words pass through `words`, so none is ever read as markup."""

from collections.abc import Iterable, Sequence

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from tumorboard.cli.streams import inert
from tumorboard.evidence import Evidence
from tumorboard.export.words import Words

WIDEST = 110
LONGEST_QUOTE = 180


def show(*blocks: RenderableType | None) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    with console.capture() as drawn:
        for block in filter(None, blocks):
            console.print(Padding(block, (1, 0, 0, 1), expand=False), width=min(console.width, WIDEST))
    # Rich pads each line of a block with spaces, which would wrap in a narrower window.
    print(*(line.rstrip() for line in drawn.get().split("\n")), sep="\n")


def words(text: str, style: str = "") -> Text:
    return Text(inert(text), style=style)


def section(title: str, body: Sequence[RenderableType], style: str = "") -> RenderableType | None:
    return Group(words(title, f"bold {style}"), Padding(Group(*body), (0, 0, 0, 2), expand=False)) if body else None


def columns(rows: Iterable[Sequence[RenderableType]]) -> list[RenderableType]:
    """Aligned rows, of which only the last cell wraps. Empty if there are no rows, so that a section drops out."""
    grid = Table.grid(padding=(0, 2))
    for row in rows:
        grid.add_row(*row)
    for column in grid.columns:
        column.no_wrap, column.overflow = column is not grid.columns[-1], "fold"
    return [grid] if grid.row_count else []


def bullets(items: Iterable[RenderableType]) -> list[RenderableType]:
    return columns((words("•", "dim"), item) for item in items)


def grounded(says: Text, evidence: Sequence[Evidence], say: Words, most: int = 2) -> RenderableType:
    """A statement, and beneath it the first few things that it rests on."""
    distinct = list(dict.fromkeys(evidence))
    cited = (say.citation(item, LONGEST_QUOTE) for item in distinct[:most])
    lines = [Text.assemble(words(said, "cyan"), " ", words(source, "dim")) for said, source in cited]
    if len(distinct) > most:
        lines[-1].append(say("separator") + say("more", count=len(distinct) - most), "dim")
    return Group(says, *lines)
