"""The route, its options, and the plan under each answer to an open question."""

from collections.abc import Iterator

from tumorboard.evidence import Evidence
from tumorboard.staging.stage import Outcome, Question, Stage
from tumorboard.treatment.case import Case, build_case, category, put_extent
from tumorboard.treatment.guideline import Guideline, NoticeRule, RouteRule
from tumorboard.treatment.options import Selection
from tumorboard.treatment.plan import Branch, Notice, Plan
from tumorboard.treatment.profiling import Weighed
from tumorboard.treatment.sieve import Sieve
from tumorboard.treatment.text import Text

_MAX_QUESTIONS = 8  # of stage; a record with more is flagged for review whatever the plan says


def make_plan(weighed: Weighed, stage: Stage, guideline: Guideline, region: str | None = None) -> Plan:
    case = build_case(weighed, stage, guideline)
    route = route_of(case, guideline)
    selection = Selection(guideline, case, route.scenario, region)
    options = selection.options()
    case.put("offered", guideline.formulary.with_classes({name for one in options for name in one.components}))
    brancher = _Brancher(guideline, case, route.scenario, frozenset(option.id for option in options), region)
    return Plan(
        scenario=route.scenario,
        scenario_label=guideline.scenarios[route.scenario],
        knowledge_date=guideline.rules.knowledge_date,
        grounds=tuple(case.ground(need) for need in route.needs.each if need.test.holds(case.facts)),
        provisional=tuple(one.says for one in guideline.assumptions.holding(case.facts)),
        alerts=_notices(guideline.alerts, case),
        options=tuple(options),
        branches=(*brancher.of_stage(stage), *brancher.of_results()),
        excluded=selection.ruled_out(),
        workup=_notices(guideline.workup, case, quoted=False),
        follow_up=_notices(guideline.follow_up, case, quoted=False),
        region=region,
        guideline=guideline.overlay,
    )


def route_of(case: Case, guideline: Guideline) -> RouteRule:
    """The first whose needs are met. The last takes whoever is left."""
    met = guideline.routes.holding(case.facts)
    return met[0] if met else list(guideline.routes)[-1]


def _notices(rules: Sieve[NoticeRule], case: Case, *, quoted: bool = True) -> tuple[Notice, ...]:
    """What is missing rests on a silence, and so has nothing to quote."""
    return tuple(
        Notice(rule.id, rule.when.says, rule.action, rule.checked, case.ground(rule.when).evidence if quoted else ())
        for rule in rules.holding(case.facts)
    )


class _Brancher:
    def __init__(
        self, guideline: Guideline, case: Case, scenario: str, offered: frozenset[str], region: str | None
    ) -> None:
        self._guideline, self._case, self._region = guideline, case, region
        self._scenario, self._offered = scenario, offered

    def of_results(self) -> Iterator[Branch]:
        for question in self._guideline.questions.holding(self._case.facts):
            for says, supposed in question.answers:
                case = self._case.supposing(supposed)
                branch = self._branch(case, route_of(case, self._guideline).scenario, says, question.settled_by)
                if branch.options or branch.scenario != self._scenario:
                    yield branch

    def of_stage(self, stage: Stage) -> Iterator[Branch]:
        """One branch for each other scenario that a question can lead to."""
        for question in stage.questions[:_MAX_QUESTIONS]:
            reached = {self._scenario}
            for outcome in question.outcomes:
                case = self._under(outcome, question, stage)
                scenario = route_of(case, self._guideline).scenario
                if scenario not in reached:
                    reached.add(scenario)
                    tnm = " ".join(filter(None, (outcome.t, outcome.n, outcome.m)))
                    says = Text(f"{question.question} If it proves {tnm}", f"如证实为{tnm}")
                    test = Text(question.settled_by, question.settled_by)
                    yield self._branch(case, scenario, says, test, question.evidence)

    def _under(self, outcome: Outcome, question: Question, stage: Stage) -> Case:
        group = outcome.groups[0] if len(outcome.groups) == 1 else None
        answers = {"t": outcome.t, "n": outcome.n, "m": outcome.m, "group": group}
        case = self._case.supposing({axis: category(value) for axis, value in answers.items()})
        if (outcome.t, outcome.n, outcome.m) != (stage.t.value, stage.n.value, stage.m.value):
            settled = [fact for fact in stage.extent if not fact.doubtful and fact not in question.facts]
            put_extent(case, settled + [fact for fact in question.facts if fact.doubtful])
        return case

    def _branch(self, case: Case, scenario: str, says: Text, test: Text, evidence: tuple[Evidence, ...] = ()) -> Branch:
        selection = Selection(self._guideline, case, scenario, self._region)
        options = selection.options(besides=self._offered if scenario == self._scenario else frozenset())
        return Branch(says, test, scenario, self._guideline.scenarios[scenario], tuple(options), evidence)
