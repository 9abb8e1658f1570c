"""Loading a disease's folder."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from tumorboard.evidence import BadUsage
from tumorboard.evidence.anatomy import Anatomy
from tumorboard.evidence.knowledge import load_knowledge
from tumorboard.reading import WORD_FILES, RuleReader, compile_lexicon
from tumorboard.staging import Rules, StagingTables

_FOLDERS = files("tumorboard.diseases")


@dataclass(frozen=True, slots=True)
class Disease:
    name: str
    anatomy: Anatomy
    tables: StagingTables
    reader: RuleReader
    editions: dict[int, Rules]

    def rules(self, edition: int) -> Rules:
        if edition not in self.editions:
            known = ", ".join(map(str, self.editions))
            raise BadUsage(f"There is no edition {edition} for {self.name}. The editions are {known}.")
        return self.editions[edition]


@cache
def covered_sites() -> tuple[str, ...]:
    return tuple(sorted(folder.name for folder in _FOLDERS.iterdir() if (folder / "staging.toml").is_file()))


@cache
def load_disease(name: str) -> Disease:
    if name not in covered_sites():
        raise BadUsage(f"The site {name!r} is not covered. The sites are: {', '.join(covered_sites())}.")
    folder = _FOLDERS / name
    anatomy = load_knowledge(folder / "anatomy.toml", Anatomy)
    tables = load_knowledge(folder / "staging.toml", StagingTables)
    terms = sorted((file for file in folder.iterdir() if file.name.startswith("terms.")), key=lambda file: file.name)
    reader = RuleReader(compile_lexicon([*terms, *WORD_FILES], anatomy))
    return Disease(name, anatomy, tables, reader, {number: Rules(tables, number, anatomy) for number in tables.edition})
