"""Putting one patient's rows together as reports."""

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tumorboard.intake.cohorts.rows import Row

FULL_CELL = 32_767

# Lengths at which databases and spreadsheets cut a text, in mid-word if need be.
_CUT_LENGTHS = frozenset({255, 500, 512, 1000, 1024, 1500, 2000, 2048, 4000, 4096, 8000, 30_000, 32_000, FULL_CELL})
_SHORTEST_CUT = 60
_NUMBER = re.compile(r"\d{1,9}")


@dataclass(frozen=True, slots=True)
class Piece:
    row: Row
    text: str
    line: int | None


@dataclass(slots=True)
class Report:
    column: str
    accession: str | None
    date: datetime.date | None
    kind: str | None
    pieces: list[Piece] = field(default_factory=list)
    repeats: list[Row] = field(default_factory=list)
    _by_line: dict[int | None, str] = field(default_factory=dict)

    def add(self, piece: Piece) -> None:
        if self.has(piece):
            self.repeats.append(piece.row)
        else:
            self._by_line[piece.line] = piece.text
            self.pieces.append(piece)

    def has(self, piece: Piece) -> bool:
        return piece.line is not None and self._by_line.get(piece.line) == piece.text

    def drop_whole_repeats(self) -> None:
        """Unnumbered rows are repeats only if all of them come again: a report may well say "Negative." twice."""
        texts = [(piece.line, piece.text) for piece in self.pieces]
        length = next(n for n in range(1, len(texts) + 1) if len(texts) % n == 0 and texts[n:] == texts[:-n])
        self.repeats += [piece.row for piece in self.pieces[length:]]
        del self.pieces[length:]

    def is_continued_by(self, piece: Piece) -> bool:
        if piece.line is not None:
            return piece.line not in self._by_line or (self.has(piece) and self.accession is not None)
        return self.accession is not None or _runs_on(self.pieces[-1].text, piece.text)

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.accession or self.pieces[0].row.place, self.column)))

    def ordered(self) -> list[Piece]:
        numbered = all(piece.line is not None for piece in self.pieces)
        return sorted(self.pieces, key=lambda piece: piece.line or 0) if numbered else self.pieces

    def text(self) -> str:
        *cut, last = (piece.text for piece in self.ordered())
        evenly = len(cut) > 1 and len(set(map(len, cut))) == 1 and len(cut[0]) >= max(_SHORTEST_CUT, len(last))
        runs_on = (evenly or len(text) in _CUT_LENGTHS or text.endswith("\n") for text in cut)
        return "".join(text if joined else f"{text}\n" for text, joined in zip(cut, runs_on, strict=True)) + last


def reports_in(rows: Sequence[Row], dates: Mapping[str, datetime.date | None]) -> list[Report]:
    """Rows are one report if they share an accession, are numbered as its lines, or break off in mid-sentence."""
    reports: list[Report] = []
    latest: dict[tuple[object, ...], Report] = {}
    for row in rows:
        accession, kind = row.values.get("accession"), row.values.get("kind")
        date = dates.get(row.values.get("date", ""))
        number = _NUMBER.match(row.values.get("line", ""))
        for column, text in row.texts.items():
            piece = Piece(row, text, int(number[0]) if number else None)
            # An addendum has its report's accession and a later date; a further line may have no date at all.
            key = (column, accession, None if accession else kind)
            report = latest.get((*key, date) if date else key)
            if report is None or not report.is_continued_by(piece):
                reports.append(report := Report(column, accession, date, kind))
            latest[key] = latest[(*key, date)] = report
            report.add(piece)
    for report in reports:
        report.drop_whole_repeats()
    return [report for report in reports if any(piece.text.strip() for piece in report.pieces)]


def missing_line(report: Report) -> int | None:
    """The first gap in lines that are otherwise numbered one by one."""
    steps = [(a.line, b.line - a.line) for a, b in pairwise(report.ordered()) if a.line is not None and b.line]
    in_tens = all(step % 10 == 0 for _, step in steps)
    return None if in_tens else next((line + 1 for line, step in steps if step > 1), None)


def _runs_on(before: str, after: str) -> bool:
    end, start = before.rstrip()[-1:], after.lstrip()[:1]
    if len(before) == FULL_CELL or end in (",", ":", "，", "：", "、"):
        return True
    return end.isalnum() and before != after and (start.islower() or start.isdigit())
