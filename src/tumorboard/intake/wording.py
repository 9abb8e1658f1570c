"""How much of one text another repeats, whatever their layout."""

import re
from itertools import pairwise

Phrases = frozenset[tuple[str, str]]

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|[<>+≤≥-]")


def phrases(text: str) -> Phrases:
    """Each pair of neighbouring words. A Chinese character is a word, and so is a sign that can be a result."""
    return frozenset(pairwise(_WORD.findall(text.casefold())))


def share_repeated(original: Phrases, other: Phrases) -> float:
    return len(original & other) / len(original) if original else 0


def repeats(text: str, known: Phrases | set[tuple[str, str]]) -> bool:
    """Whether every line, headings aside, is already known."""
    lines = [line for line in text.splitlines() if not line.rstrip().endswith(":")]
    words = {word for phrase in known for word in phrase}
    return all(phrases(line) <= known and words.issuperset(_WORD.findall(line.casefold())) for line in lines)
