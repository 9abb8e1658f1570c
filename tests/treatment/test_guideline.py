import re
from pathlib import Path

import pytest

from tumorboard import TumorboardError

RECORD = (
    "4.2 cm right upper lobe mass. Multiple liver and bone metastases.",
    "Right upper lobe biopsy: adenocarcinoma. EGFR exon 19 deletion detected.",
    "A 78-year-old woman. ECOG 1.",
)
OPTION = '[option.local]\nunder = ["operable"]\nregimen = "surgery"\nsource = "our board"\n'

MISTAKES = {
    "broken TOML": ('# ours\n\n[option.DF1\nrank = "preferred"', "line 3: Expected ']'"),
    "cut short": ('withdraw = [\n"DF1",', "line 2: "),
    "misspelt table": ("\n[options.DF1]\n", "line 2: options: there is no such key"),
    "misspelt key": (f'{OPTION}rnak = "preferred"', "line 5: option.local.rnak: there is no such key"),
    "no source": ('\n[option.local]\nunder = ["operable"]\nregimen = "surgery"', "line 2: option.local.source: it is"),
    "no such rank": ('[option.DF1]\n\nrank = "best"', "line 3: option.DF1.rank: Input should be 'preferred' or"),
    "no such region": (f'{OPTION}regions = ["uk"]', "line 5: option.local.regions: Input should be 'us'"),
    "no such scenario": (OPTION.replace("operable", "operabel"), 'line 2: .*did you mean "operable"'),
    "no such drug": (OPTION.replace("surgery", "osimertnib"), 'line 3: .*did you mean "osimertinib"'),
    "broken regimen": (OPTION.replace("surgery", "[surgery > sbrt"), "line 3: .*a regimen is written like"),
    "nothing required": (OPTION.replace("surgery", "[surgery]"), "line 3: .*not optional"),
    "no such fact": (f'{OPTION}needs = [\n  "squamous",\n  "ecgo <= 1",\n]', 'line 7: .*did you mean "ecog"'),
    "no such value": (f'{OPTION}needs = ["t is T5"]', 'line 5: .*"T5" is not a value of t'),
    "a number as a word": (f'{OPTION}needs = ["ecog is good"]', 'line 5: .*"ecog" is a number'),
    "open bracket": (f'{OPTION}needs = ["(squamous or alk"]', "line 5: .*a bracket is left open"),
    "no conjunction": (f'{OPTION}needs = ["squamous alk"]', 'line 5: .*missing before "alk"'),
    "too deep": (f'{OPTION}needs = ["{"not " * 40}alk"]', "line 5: .*nested more than 12 deep"),
    "built on itself": ('[condition.loop]\nen = "Loop"\nwhen = "loop"', "line 3: .*defined earlier"),
    "no such rule": ('\nwithdraw = ["DF99"]', 'line 2: withdraw: "DF99" is not the id of a rule'),
    "no such cancer": ('\nsite = "lnug"', 'line 2: site: .*did you mean "lung"'),
    "affects nothing": ('\n[exclusion.ours]\nwhen = "alk"\naction = "block"\nen = "No"', "line 2: exclusion.ours"),
    "a row that is no table": ("[option]\nDF1 = 3", "line 2: option.DF1: "),
}


@pytest.fixture
def plan_under(plan_of, tmp_path):
    def plan(rules, encoding="utf-8"):
        file = tmp_path / "ours.toml"
        file.write_bytes(rules.encode(encoding))
        return plan_of(*RECORD, guideline=file)

    return plan


def by_id(items):
    return {item.id: item for item in items}


def test_the_documented_example_withdraws_changes_and_adds(plan_of, plan_under):
    page = (Path(__file__).parents[2] / "docs" / "treatment.md").read_text("utf-8")
    plan = plan_under(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    options = by_id(plan.options)
    assert plan.guideline == "ours.toml"
    assert "DF7" not in options
    assert not options["DF3"].preferred
    assert options["trial-1"].components == ("osimertinib", "study-drug")
    assert by_id(plan.excluded)["DF2"].reasons[0].evidence[0].quote == "A 78-year-old woman"

    untouched = by_id(plan_of(*RECORD).options)
    assert untouched["DF3"].preferred
    assert {"DF2", "DF7"} <= untouched.keys()


def test_a_changed_rule_no_longer_claims_our_check(plan_under):
    options = by_id(plan_under('[option.DF1]\nneeds = ["egfr"]\n[option.DF2]\nrank = "alternative"').options)
    assert (options["DF1"].checked, options["DF2"].checked) == ("unchecked", "FDA EMA")


def test_a_hospital_s_route_is_tried_first(plan_under):
    rules = '[scenario.elderly]\nen = "Over 75"\n[route.elderly]\nscenario = "elderly"\nneeds = ["age > 75"]'
    assert plan_under(rules).scenario == "elderly"


def test_an_edit_is_seen_by_a_process_that_keeps_running(plan_under):
    assert "DF1" in by_id(plan_under("").options)
    assert "DF1" not in by_id(plan_under('withdraw = ["DF1"]').options)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(plan_under, encoding):
    assert "DF1" not in by_id(plan_under('# 本院\r\nwithdraw = ["DF1"]\r\n', encoding).options)


@pytest.mark.parametrize(("rules", "message"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_named_with_its_line(plan_under, rules, message):
    with pytest.raises(TumorboardError, match=f"Cannot load ours.toml: {message}"):
        plan_under(rules)


def test_a_file_that_cannot_be_used(plan_of, plan_under, tmp_path):
    with pytest.raises(TumorboardError, match="line 2: it is not UTF-8"):
        plan_under("\n# 本院", "gbk")
    with pytest.raises(TumorboardError, match="larger than 500 kB"):
        plan_under("#" * 500_001)
    with pytest.raises(TumorboardError, match=r"absent\.toml: no such file"):
        plan_of(*RECORD, guideline=tmp_path / "absent.toml")
    with pytest.raises(TumorboardError, match="it is not a file"):
        plan_of(*RECORD, guideline=tmp_path)
