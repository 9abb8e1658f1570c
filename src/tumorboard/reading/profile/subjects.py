"""Whom a term is about: the patient and this cancer, a relative, or another cancer."""

from itertools import takewhile

from tumorboard.reading.mention import Mention, Role
from tumorboard.reading.profile.rows import HEADS, ends_clause

_ABOUT_THE_CANCER = frozenset({Role.TREATMENT, Role.GENE, Role.VARIANT})
_RELATIVE_CLAUSES = 3


def about_the_patient(row: list[Mention]) -> list[Mention]:
    """Less what is said of a relative, and the treatment, genes and course of another cancer."""
    kept: list[Mention] = []
    about: str | None = None
    clause_start = lapses = 0
    for index, mention in enumerate(row):
        if about == "relative" and (mention.start > lapses or _is_the_patients(mention)):
            about = None
        if mention.concept == "relative":
            if not _is_companion(row, index) and _is_ill(row, index):
                about, lapses = "relative", _end_of_aside(row, index)
        elif about is None and _is_another_cancer(mention):
            about = "other_cancer"
            if not any(_is_ours(earlier) for earlier in kept[clause_start:]):
                kept[clause_start:] = [m for m in kept[clause_start:] if not _belongs_to_a_cancer(m)]
        elif mention.concept in ("patient", "turn") or (about == "other_cancer" and _is_ours(mention)):
            about = None
        if about is None or mention.role not in HEADS or (about != "relative" and not _belongs_to_a_cancer(mention)):
            kept.append(mention)
        if ends_clause(mention):
            clause_start = len(kept)
    return kept


def _is_companion(row: list[Mention], index: int) -> bool:
    """ "Seen with her son" and "his wife says" tell nothing of the relative."""
    near = [m for m in row[max(0, index - 3) : index + 3] if -18 <= m.start - row[index].start <= 24]
    return any(m.concept == "company" or (m.concept == "with" and m.start < row[index].start) for m in near)


def _is_ill(row: list[Mention], index: int) -> bool:
    """Whether the relative's own clause, or one that opens with "who", speaks of illness."""
    after = row[index + 1 :]
    if len(after) > 1 and ends_clause(after[0]) and after[0].start - row[index].end <= 1:
        after = after[1:]
    clause = takewhile(lambda mention: not ends_clause(mention), after)
    return any(m.role in HEADS or m.concept == "ailing" or _is_ours(m) or _is_another_cancer(m) for m in clause)


def _end_of_aside(row: list[Mention], index: int) -> int:
    """A whole history can run on in one sentence, and a relative gets no more than a few clauses of it."""
    ends = [mention for mention in row[index:] if ends_clause(mention)]
    return ends[_RELATIVE_CLAUSES - 1].start if len(ends) >= _RELATIVE_CLAUSES else row[-1].end


def _is_the_patients(mention: Mention) -> bool:
    """Nobody scores a relative, or admits one."""
    return mention.concept in ("ecog", "karnofsky", "visit")


def _is_another_cancer(mention: Mention) -> bool:
    return mention.role is Role.SUBJECT and mention.concept not in ("family", "patient")


def _is_ours(mention: Mention) -> bool:
    return "organ" in mention.traits or mention.concept == "now"


def _belongs_to_a_cancer(mention: Mention) -> bool:
    return mention.role in _ABOUT_THE_CANCER or mention.concept in ("progression", "response", "margin")
