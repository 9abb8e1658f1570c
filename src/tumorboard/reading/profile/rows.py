"""The scan's one row of mentions, divided between the grammar of stage and the grammar of the profile.

The longest term wins in the scan, so a term of one grammar can hide a term of the other: "large pleural effusion"
hides a site, and "no evidence of recurrence" a denial. Each grammar gets back what the other's terms hid.
"""

from functools import lru_cache

from tumorboard.reading.characters import is_chinese, searchable
from tumorboard.reading.lexicon import Lexicon, Meaning
from tumorboard.reading.mention import PROFILE_ROLES, Mention, Role

HEADS = PROFILE_ROLES - {Role.CUE, Role.SECTION}
"""The terms that a finding of the profile can be about."""

_CLAUSE_ENDS = frozenset({"comma", "pause", "turn"})
_SHARED = frozenset({Role.SEPARATOR, Role.SUBJECT, Role.HEADING, Role.DATE})
_NOT_TERMS = frozenset({Role.SIZE, Role.RATIO, Role.DATE, Role.STATED, Role.QUANTITY, Role.SEPARATOR})


def ends_clause(mention: Mention) -> bool:
    return mention.concept in _CLAUSE_ENDS and mention.role is Role.SEPARATOR


def divide(mentions: list[Mention], text: str, lexicon: Lexicon) -> tuple[list[Mention], list[Mention]]:
    """The rows of stage and of the profile. Both hold the separators, headings, dates and other subjects."""
    stage: list[Mention] = []
    profile: list[Mention] = []
    looked_at = -1
    for mention in mentions:
        role = mention.role
        ours = role in PROFILE_ROLES
        if not ours:
            stage.append(mention)
        if ours or role in _SHARED or "organ" in mention.traits:
            profile.append(mention)
        if mention.start > looked_at and role not in _NOT_TERMS:
            looked_at = start = mention.start
            for begin, end, (inner, concept, traits) in _hidden(text[start : mention.end], lexicon):
                found = Mention(inner, concept, traits, start + begin, start + end)
                if inner in PROFILE_ROLES or inner in _SHARED - {Role.SEPARATOR, Role.HEADING}:
                    profile.append(found)
                if inner not in PROFILE_ROLES:
                    stage.append(found)
    return stage, profile


@lru_cache(maxsize=20_000)
def _hidden(form: str, lexicon: Lexicon) -> tuple[tuple[int, int, Meaning], ...]:
    """The terms inside a form that belong to the grammar in which the form itself means nothing."""
    key = searchable(form)
    entry = lexicon.by_form.get(key)
    sides = {meaning.role in PROFILE_ROLES for meaning in entry.meanings} if entry else set()
    if len(sides) != 1:
        return ()
    edges = [at for at in range(len(form) + 1) if at in (0, len(form)) or _is_edge(form[at - 1], form[at])]
    found: list[tuple[int, int, Meaning]] = []
    for begin in edges:
        if found and begin < found[-1][1]:
            continue
        for end in reversed(edges):
            inner = lexicon.by_form.get(key[begin:end])
            if inner and inner.exactly in (None, form[begin:end]):
                meant = [m for m in inner.meanings if (m.role in PROFILE_ROLES) not in sides and _stands_alone(m)]
                if meant:
                    found += [(begin, end, meaning) for meaning in meant]
                    break
    return tuple(found)


def _is_edge(before: str, after: str) -> bool:
    return not (before.isalpha() and after.isalpha()) or is_chinese(before) or is_chinese(after)


def _stands_alone(meaning: Meaning) -> bool:
    """The scan reads these together with their neighbours, which it can no longer do."""
    return meaning.role not in (Role.MEASURE, Role.QUANTITY) and meaning.concept not in ("stop", "colon", "comma")
