"""Regimens as a rule file writes them: `+` together, `>` then, `/` one of, `[...]` optional."""

import re
from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from tumorboard.treatment.conditions import Mistake, check_name
from tumorboard.treatment.text import Text, joined

MAX_LENGTH = 400

_WORD = re.compile(r"[\w-]+")
_PART = re.compile(r"\s*(?:\[(?P<optional>[^\[\]]*)\]\s*|(?P<required>[^\[\]+]+))(?:\+(?!\s*$)|$)")
_THEN, _PLUS, _OR = Text(" → ", " → "), Text(" + ", " + "), Text(" / ", " / ")


class Component(NamedTuple):
    name: str
    label: Text


Choice: TypeAlias = tuple[Component, ...]


class Part(NamedTuple):
    """Choices that stand or fall together."""

    choices: tuple[Choice, ...]
    optional: bool

    def label(self) -> Text:
        text = joined((joined((component.label for component in choice), _OR) for choice in self.choices), _PLUS)
        return Text(f"[{text.en}]", f"[{text.zh}]") if self.optional else text


@dataclass(frozen=True, eq=False)
class Regimen:
    steps: tuple[tuple[Part, ...], ...]

    @cached_property
    def components(self) -> tuple[str, ...]:
        choices = (choice for step in self.steps for part in step for choice in part.choices)
        return tuple(dict.fromkeys(component.name for choice in choices for component in choice))

    @cached_property
    def name(self) -> Text:
        return joined((joined((part.label() for part in step), _PLUS) for step in self.steps), _THEN).capitalised()

    def without(self, dropped: AbstractSet[str]) -> "Regimen | None":
        """What is left of it, or None if a part that it needs has no choice left."""
        return _without(self, frozenset(dropped)) if dropped else self

    def after(self, done: AbstractSet[str]) -> "Regimen":
        """Less the opening steps that were already given. The last step that it needs always stays."""
        return _after(self, frozenset(done))


@lru_cache(maxsize=1024)
def _after(regimen: Regimen, done: frozenset[str]) -> Regimen:
    steps = regimen.steps
    last = max(index for index, step in enumerate(steps) if not all(part.optional for part in step))
    first = next((index for index in range(last) if not _is_done(steps[index], done)), last)
    return Regimen(steps[first:]) if first else regimen


def _is_done(step: tuple[Part, ...], done: AbstractSet[str]) -> bool:
    return all(any(component.name in done for component in choice) for part in step for choice in part.choices)


@lru_cache(maxsize=1024)
def _without(regimen: Regimen, dropped: frozenset[str]) -> Regimen | None:
    steps = []
    for step in regimen.steps:
        parts = []
        for part in step:
            choices = tuple(tuple(one for one in choice if one.name not in dropped) for choice in part.choices)
            if all(choices):
                parts.append(Part(choices, part.optional))
            elif not part.optional:
                return None
        if parts:
            steps.append(tuple(parts))
    return Regimen(tuple(steps))


def parse_regimen(text: str, labels: Mapping[str, Text], shorthands: Mapping[str, str]) -> Regimen:
    if len(text) > MAX_LENGTH:
        raise Mistake(f"a regimen is limited to {MAX_LENGTH} characters")
    spelt_out = _WORD.sub(lambda word: shorthands.get(word[0], word[0]), text)
    steps = tuple(_step(step, labels) for step in spelt_out.split(">"))
    if all(part.optional for step in steps for part in step):
        raise Mistake("a regimen needs a part that is not optional")
    return Regimen(steps)


def _step(text: str, labels: Mapping[str, Text]) -> tuple[Part, ...]:
    parts: list[Part] = []
    position = 0
    while position < len(text) or not parts:
        found = _PART.match(text, position)
        if not found:
            raise Mistake('a regimen is written like "[cisplatin/carboplatin + pemetrexed] > surgery"')
        written = found["required"] or found["optional"]
        choices = tuple(_choice(choice, labels) for choice in written.split("+"))
        parts.append(Part(choices, optional=not found["required"]))
        position = found.end()
    return tuple(parts)


def _choice(text: str, labels: Mapping[str, Text]) -> Choice:
    names = [check_name(" ".join(name.split()), labels, "a listed drug or treatment") for name in text.split("/")]
    return tuple(Component(name, labels[name]) for name in names)
