"""Drugs and local treatments, and the classes that they fall under."""

from collections.abc import Iterable

from tumorboard.treatment.conditions import check_name
from tumorboard.treatment.layers import Layers
from tumorboard.treatment.schema import Rules
from tumorboard.treatment.text import Text


class Formulary:
    def __init__(self, rules: Rules, layers: Layers) -> None:
        self.labels: dict[str, Text] = {}
        self._above: dict[str, frozenset[str]] = {}
        for section, rows in (("drug_class", rules.drug_class), ("drug", rules.drug)):
            for name, row in rows.items():
                with layers.at(section, name, "classes"):
                    classes = [check_name(one, self._above, "a class defined earlier") for one in row.classes]
                self.labels[name] = Text(row.en or name, row.zh or row.en or name)
                self._above[name] = frozenset({name}).union(*(self._above[one] for one in classes))
        self.components = {name: self.labels[name] for name in rules.drug}
        members: dict[str, set[str]] = {name: set() for name in self.labels}
        for name, above in self._above.items():
            for one in above:
                members[one].add(name)
        self.members = {name: frozenset(below) for name, below in members.items()}

    def with_classes(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*(self._above.get(name, ()) for name in names))

    def covered_by(self, names: Iterable[str]) -> frozenset[str]:
        """These, and every drug and class that falls under one of them."""
        return frozenset().union(*(self.members.get(name, ()) for name in names))
