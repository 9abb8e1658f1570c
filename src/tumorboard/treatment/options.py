"""From a scenario's rules to its options: who qualifies, what is ruled out, and what is still to be confirmed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tumorboard.evidence import Evidence
from tumorboard.treatment.case import Case
from tumorboard.treatment.guideline import ExclusionRule, Guideline, OptionRule, Requirement
from tumorboard.treatment.plan import Excluded, Ground, Option
from tumorboard.treatment.regimen import Regimen
from tumorboard.treatment.text import Text, joined

_REGIONS = {"us": Text("the US", "美国"), "eu": Text("the EU", "欧盟"), "cn": Text("China", "中国")}


class _Caveat(NamedTuple):
    """An exclusion that holds for this patient."""

    rule: ExclusionRule
    affects: frozenset[str]


@dataclass(slots=True)
class _Verdict:
    met: list[Requirement] = field(default_factory=list)
    missing: list[Text] = field(default_factory=list)
    against: list[Ground] = field(default_factory=list)


class Selection:
    """The options for one case under one scenario. It adds the facts `scenario` and `blocked` to the case."""

    def __init__(self, guideline: Guideline, case: Case, scenario: str, region: str | None) -> None:
        self._guideline, self._case, self._region = guideline, case, region
        self._grounds: dict[tuple[Text, int], Ground] = {}
        self._excluded: list[Excluded] = []
        facts = case.facts
        facts["scenario"] = frozenset((scenario,))
        self._caveats: dict[str, list[_Caveat]] = {"block": [], "warn": [], "confirm": []}
        for rule in guideline.exclusions.holding(facts):
            self._caveats[rule.row.action].append(_Caveat(rule, self._affected(rule)))
        case.put_words("blocked", {})
        for caveat in self._caveats["block"]:
            facts["blocked"] |= caveat.affects
        self._borrowings = guideline.borrowings.holding(facts)
        lists = dict.fromkeys(self._lists(scenario, ()))
        self._rules = [rule for name in lists for rule in guideline.options[name].holding(facts)]

    def options(self, besides: frozenset[str] = frozenset()) -> list[Option]:
        """The preferred first. `besides` holds the ids of options that need not be worked out again."""
        rules = {rule.id: rule for rule in self._rules if rule.id not in besides}.values()
        found = [option for rule in rules if not rule.row.last_resort and (option := self._option(rule))]
        if not found and not besides:
            found = [option for rule in rules if rule.row.last_resort and (option := self._option(rule))]
        by_name: dict[Text, Option] = {}  # two rules can leave the same regimen
        for option in sorted(found, key=lambda option: not option.preferred):
            by_name.setdefault(option.name, option)
        return list(by_name.values())

    def ruled_out(self) -> tuple[Excluded, ...]:
        """What `options` turned down, and what a board would ask about although no option held it."""
        listed = {name for excluded in self._excluded for name in excluded.components}
        formulary, more = self._guideline.formulary, []
        for rule, affects in self._caveats["block"]:
            if rule.row.always_listed and affects.isdisjoint(listed | self._case.facts["offered"]):
                drugs = [name for name in formulary.components if name in affects]
                name = self._named(rule.row.affects or drugs)
                more.append(Excluded(rule.id, name, tuple(drugs), (self._ground(rule.when),)))
        return (*self._excluded, *(excluded for excluded in more if excluded.components))

    def _named(self, drugs: Iterable[str]) -> Text:
        return joined((self._guideline.formulary.labels[one] for one in drugs), Text(", ", "、")).capitalised()

    def _affected(self, rule: ExclusionRule) -> frozenset[str]:
        if rule.row.affects_those_in is None:
            return rule.affects
        named: frozenset[str] = self._case.facts.get(rule.row.affects_those_in, frozenset())
        # A history holds each drug with its classes, and one drug's failure is not that of its whole class.
        return rule.affects | {name for name in named if self._guideline.formulary.members[name] <= named}

    def _lists(self, name: str, visited: tuple[str, ...]) -> Iterator[str]:
        """A scenario's own list of options, and those that it borrows."""
        borrowed = [
            rule
            for rule in self._borrowings
            if (name in rule.under or (not rule.under and not visited)) and rule.options_of not in (name, *visited)
        ]
        if instead := [rule for rule in borrowed if rule.instead]:
            borrowed = instead[:1] + [rule for rule in borrowed if not rule.under and not rule.instead]
        else:
            yield name
        for rule in borrowed:
            yield from self._lists(rule.options_of, (name, *visited))

    def _ground(self, requirement: Requirement) -> Ground:
        key = (requirement.says, id(requirement.test))
        if (ground := self._grounds.get(key)) is None:
            ground = self._case.ground(requirement)
            if not ground.evidence and self._caveats["block"]:
                ground = Ground(ground.says, self._why_blocked(requirement))
            self._grounds[key] = ground
        return ground

    def _why_blocked(self, requirement: Requirement) -> tuple[Evidence, ...]:
        """ "Immunotherapy is ruled out" rests on whatever rules it out."""
        keys = (key.partition(":") for key in requirement.test.rests_on(self._case.facts))
        drugs = {word for name, _, word in keys if name == "blocked"}
        blocks = (block for block in self._caveats["block"] if not drugs.isdisjoint(block.affects))
        return tuple(item for block in blocks for item in self._case.ground(block.rule.when).evidence)

    def _touching(self, action: str, rule: OptionRule, regimen: Regimen) -> list[_Caveat]:
        components = regimen.components
        return [
            caveat
            for caveat in self._caveats[action]
            if not caveat.affects.isdisjoint(components) and rule.id not in caveat.rule.row.spares
        ]

    def _option(self, rule: OptionRule) -> Option | None:
        row, facts = rule.row, self._case.facts
        whole = rule.regimen.after(self._case.done) if self._case.done else rule.regimen
        if row.continues:
            if not (begun := whole.without(set(whole.components) - facts["given"])):
                return None
            whole = begun
        blocks = self._touching("block", rule, whole)
        dropped = [name for name in whole.components if any(name in one.affects for one in blocks)] if blocks else []
        regimen = whole.without(frozenset(dropped))
        verdict = _Verdict([*rule.needs.each])
        for requirement in rule.provided:
            self._weigh(requirement, verdict)
        regions = self._regions(rule, verdict)
        if regimen is None:  # a block that only narrows a choice is not why the option goes
            blocks = [block for block in blocks if whole.without(block.affects) is None] or blocks
        reasons = [self._ground(caveat.rule.when) for caveat in blocks]
        if regimen is None or verdict.against:
            lost = whole.components if verdict.against else tuple(dropped)
            self._excluded.append(Excluded(rule.id, rule.name or whole.name, lost, (*reasons, *verdict.against)))
            return None
        if dropped:
            self._drop(rule, dropped, reasons)
        verdict.missing += [caveat.rule.when.says for caveat in self._touching("confirm", rule, regimen)]
        return Option(
            id=rule.id,
            name=rule.name or regimen.name,
            components=regimen.components,
            preferred=row.rank == "preferred" or bool(rule.preferred_if and rule.preferred_if.holds(facts)),
            source=row.source,
            regions=regions,
            checked=row.checked,
            note=rule.note,
            met=tuple(map(self._ground, verdict.met)),
            missing=tuple(verdict.missing),
            cautions=tuple(self._ground(caveat.rule.when) for caveat in self._touching("warn", rule, regimen)),
        )

    def _weigh(self, requirement: Requirement, verdict: _Verdict) -> None:
        answer = requirement.test.holds(self._case.facts)
        if answer:
            verdict.met.append(requirement)
        elif answer is None:
            verdict.missing.append(requirement.says)
        else:
            says, evidence = requirement.says, self._ground(requirement).evidence
            verdict.against.append(Ground(Text(f"Not met: {says.en}", f"不符合：{says.zh}"), evidence))

    def _regions(self, rule: OptionRule, verdict: _Verdict) -> tuple[str, ...]:
        """Where the label covers this patient."""
        limits, facts = rule.label_limits, self._case.facts
        if self._region and self._region in limits:
            self._weigh(limits[self._region], verdict)
        elif self._region and self._region not in rule.row.regions:
            place = _REGIONS[self._region]
            verdict.against.append(Ground(Text(f"No approval is known in {place.en}", f"未见在{place.zh}获批")))
        if not limits:
            return rule.row.regions
        return tuple(one for one in rule.row.regions if one not in limits or limits[one].test.holds(facts) is not False)

    def _drop(self, rule: OptionRule, dropped: list[str], reasons: list[Ground]) -> None:
        """Say once that a drug is left out of the choices, however many options would have held it."""
        if not any(list(earlier.components) == dropped for earlier in self._excluded):
            self._excluded.append(Excluded(rule.id, self._named(dropped), tuple(dropped), tuple(reasons)))
