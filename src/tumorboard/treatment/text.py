"""Fixed wording that a page can show in either language."""

from collections.abc import Iterable
from typing import NamedTuple


class Text(NamedTuple):
    en: str
    zh: str

    def into(self, language: str) -> str:
        return self.zh if language == "zh" else self.en

    def capitalised(self) -> "Text":
        return Text(self.en[:1].upper() + self.en[1:], self.zh)

    def __str__(self) -> str:
        return self.en


def joined(texts: Iterable[Text], separator: Text) -> Text:
    parts = tuple(texts)
    return Text(separator.en.join(part.en for part in parts), separator.zh.join(part.zh for part in parts))
