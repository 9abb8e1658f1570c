"""A short notation for what a result must say. Every patient in these tests is fictional.

T2a  pT2a  IB  M?  group?      a value, with or without its prefix; "?" is null
N:presumed  group:shown        a status
could:IIIA  review  flag:hedge  conflict:t  stated:T2a  basis:clinical  edition:8  type:squamous
now:ycT1b  other:T1a           the same of `current`, and of another tumour
staged  current  other  assumed
!word                          the word must not hold
"""

import datetime
import re

import pytest

import tumorboard
from tumorboard import Document
from tumorboard.evidence import verify

_DATED = re.compile(r"\[(\d{4}-\d\d-\d\d)\] ")


def rows(table):
    """One test for each `text: expected` of a table."""
    return pytest.mark.parametrize(("text", "expected"), table.items())


def documents_of(texts):
    """A text that opens with "[2024-01-31] " gives a document of that date."""
    for number, text in enumerate(texts):
        dated = _DATED.match(text)
        date = datetime.date.fromisoformat(dated[1]) if dated else None
        yield Document(f"report{number}.txt", text[dated.end() :] if dated else text, date)


def words_for(result):
    words = {f"type:{result.histology.value}"}
    words |= {"staged", *_words_for_stage(result.stage)} if result.stage else set()
    words |= {"current", *(f"now:{word}" for word in _words_for_stage(result.current))} if result.current else set()
    words |= {"assumed"} if result.diagnosis_assumed else set()
    for other in result.other_tumours:
        words |= {"other", *(f"other:{word}" for word in (_words_for_stage(other.stage) if other.stage else ()))}
    return words


def _words_for_stage(stage):
    for axis, claim in {"T": stage.t, "N": stage.n, "M": stage.m, "group": stage.group}.items():
        value = claim.value or f"{axis}?"
        yield from (value, f"{claim.prefix or ''}{value}", f"{axis}:{claim.status}")
    yield from (f"basis:{stage.basis}", f"edition:{stage.edition}")
    yield from ["review"] if stage.needs_review else []
    yield from (f"could:{group}" for group in stage.possible_groups)
    yield from (f"flag:{flag.reason}" for flag in stage.flags)
    yield from (f"conflict:{conflict.axis}" for conflict in stage.conflicts)
    yield from (f"stated:{claim.value}" for claim in stage.stated)


def expect(expected, *texts, site="lung", edition=8, derive_only=False):
    documents = list(documents_of(texts))
    result = tumorboard.stage(documents, site=site, edition=edition, derive_only=derive_only)
    verify(result.evidence(), documents)
    words = words_for(result)
    unmet = [word for word in expected.split() if (word.removeprefix("!") in words) == word.startswith("!")]
    assert not unmet, f"{unmet} not met by {sorted(words)}"
    assert result.stage or result.reason, "a record with no stage must say why"
