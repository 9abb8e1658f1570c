import json

import pytest


@pytest.mark.parametrize(("name", "metric"), [("staging", "tnm"), ("review", "strict")])
def test_the_example_cohort_is_all_right(run, examples, name, metric):
    scores = run("bench", name, examples / "cohort.jsonl", "--json").json
    assert (scores["benchmark"], scores["cases"], scores["failed"]) == (name, 8, 0)
    assert scores["misses"] == []
    assert scores["metrics"][metric] == 1
    assert all(value is None or 0 <= value <= 1 for value in scores["metrics"].values())


def test_the_limit_stops_early(run, examples):
    assert run("bench", "staging", examples / "cohort.jsonl", "--json", "--limit", 3).json["cases"] == 3


@pytest.mark.parametrize(("flags", "named"), [(["--limit", "0"], "limit"), (["--edition", "12"], "12")])
def test_a_meaningless_flag_is_refused_and_not_scored_as_failures(run, examples, flags, named):
    status, out, err = run("bench", "staging", examples / "cohort.jsonl", *flags)
    assert (status, out) == (2, "")
    assert named in err


def test_the_view_shows_each_miss_beside_its_evidence(run, report, tmp_path):
    record = {"id": "p[1]", "documents": [{"name": "ct.txt", "text": report.read_text()}], "gold": {"t": "T3"}}
    cohort = tmp_path / "cohort.jsonl"
    cohort.write_text(json.dumps(record) + "\n{broken\n")
    out = run("bench", "staging", cohort).out
    for expected in ("p[1]", "expected T3, got T1c", "2.6 cm right upper", "T1c ×1", "line 2", "2 cases, 1 failed"):
        assert expected in out
