import pytest
from hypothesis import given
from hypothesis import strategies as st

from tumorboard.benchmarks.runner import Benchmark, Case
from tumorboard.benchmarks.scorecard import Mark, Metric
from tumorboard.benchmarks.share import Share


@pytest.mark.parametrize(
    ("hits", "total", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson_intervals(hits, total, interval):
    assert Share(hits, total).interval == pytest.approx(interval, abs=1e-4)


@given(st.lists(st.booleans(), min_size=1))
def test_an_interval_holds_its_share(outcomes):
    share = Share.of(outcomes)
    low, high = share.interval
    assert 0 <= low <= share.value + 1e-12
    assert share.value - 1e-12 <= high <= 1


def test_a_share_of_nothing_is_not_zero():
    assert (Share(0, 0).value, Share(0, 0).interval) == (None, None)


def test_a_crash_costs_one_case_and_repeats_none_of_its_text():
    numbers = Benchmark(
        "numbers", (Metric("same", "Same"),), int, lambda label, got: {"same": Mark(label == got)}, lambda got: got < 0
    )
    scores = numbers.run([Case("a", "1", 1), Case("b", "patient text", 2), Case("c", "-3", 3)]).to_json()
    assert scores["metrics"] == {"same": 1 / 3, "unflagged": 1 / 3, "unflagged_same": 1}
    assert scores["failures"] == [{"id": "b", "error": "An internal ValueError."}]
