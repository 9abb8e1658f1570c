import signal
import stat
import subprocess
import sys

import pytest

import tumorboard
from tumorboard import BadUsage

KILLED_AT_25 = """
import os, signal, sys, tumorboard
tumorboard.batch(*sys.argv[1:], workers=2, progress=lambda done, _: done == 25 and os.kill(os.getpid(), signal.SIGKILL))
"""


@pytest.fixture
def cohort(jsonl, report):
    return jsonl("not JSON", {f"p{n}": report(1 + n % 9) for n in range(59)})


def interrupt(cohort, output):
    def stop(done, total):
        if done == 25:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tumorboard.batch(cohort, output, workers=1, progress=stop)
    return output.with_name(f"{output.name}.partial")


@pytest.mark.parametrize("name", ["out.jsonl", "out.xlsx"])
def test_resuming_after_a_kill_loses_and_repeats_nothing(batch, cohort, tmp_path, name):
    (output := tmp_path / name).write_text("the last run's results")
    # The workers share its standard error, so this returns only once they too have gone.
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_25, cohort, output], capture_output=True, check=False)
    assert (killed.returncode, killed.stderr) == (-signal.SIGKILL, b"")
    assert output.read_text() == "the last run's results"
    assert stat.S_IMODE((tmp_path / f"{name}.partial").stat().st_mode) == 0o600

    seen = []
    results, summary = batch(cohort, name, resume=True, progress=lambda done, total: seen.append(done))
    whole, whole_summary = batch(cohort, f"whole-{name}")
    assert (summary.resumed, seen) == (25, list(range(25, 61)))
    assert (results, summary.rows, summary.stages) == (whole, whole_summary.rows, whole_summary.stages)
    assert not list(tmp_path.glob("*.partial"))


DAMAGE = {
    "cut in mid-line": (lambda content: content[:-40], 24),
    "zeros after a power cut": (lambda content: content[:-40] + bytes(39) + b"\n", 24),
    "cut in its first line": (lambda content: content[:40], 0),
}


@pytest.mark.parametrize(("damage", "kept"), DAMAGE.values(), ids=DAMAGE)
def test_a_half_written_record_is_done_again(batch, cohort, tmp_path, damage, kept):
    journal = interrupt(cohort, tmp_path / "out.jsonl")
    journal.write_bytes(damage(journal.read_bytes()))
    results, summary = batch(cohort, resume=True)
    assert (summary.resumed, [result["id"] for result in results]) == (kept, ["line 1", *(f"p{n}" for n in range(59))])


def test_another_run_is_never_resumed(batch, cohort, tmp_path):
    journal = interrupt(cohort, tmp_path / "out.jsonl")
    kept = journal.read_bytes()
    with pytest.raises(BadUsage, match="differs in its options"):
        batch(cohort, resume=True, edition=7)
    cohort.write_text(cohort.read_text().replace("right", "left"))
    with pytest.raises(BadUsage, match="differs in its input"):
        batch(cohort, resume=True)
    assert journal.read_bytes() == kept
    assert batch(cohort)[1].resumed == 0


def test_resuming_a_finished_run_does_nothing_unless_its_output_has_changed(batch, cohort, tmp_path):
    first = batch(cohort, resume=True)
    assert batch(cohort, resume=True, progress=lambda *_: pytest.fail("it ran again")) == first
    (tmp_path / "out.jsonl").write_text("")
    assert batch(cohort, resume=True)[0] == first[0]


def test_two_runs_cannot_share_an_output(batch, cohort):
    def start_another(done, total):
        if done == 1:
            with pytest.raises(BadUsage, match="Another run"):
                batch(cohort)

    assert len(batch(cohort, progress=start_another)[0]) == 60
