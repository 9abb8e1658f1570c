import importlib.util
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from tumorboard import MissingExtra, TumorboardError

# Loaded by each worker as it starts. Opening these files stands in for a crash in a library, and for a bug of ours.
SABOTAGE = """
import os, sys
def on_event(event, arguments):
    name = str(arguments[0]) if event == "open" and "w" not in str(arguments[1]) else ""
    if name.endswith("fatal.txt"):
        os._exit(1)
    if name.endswith("once.txt") and not os.path.exists(mark := __file__ + ".died"):
        os.mkdir(mark)
        os._exit(1)
    if name.endswith("bug.txt"):
        print("noise from a library")
        raise ZeroDivisionError("Jane Roe")
sys.addaudithook(on_event)
"""


@pytest.fixture(scope="module")
def sabotage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sabotage")
    (folder / "sitecustomize.py").write_text(SABOTAGE)
    return folder


@pytest.fixture
def folders(tmp_path, report):
    def write(*names):
        for number, name in enumerate(names):
            (folder := tmp_path / "cohort" / f"p{number}").mkdir(parents=True)
            (folder / name).write_text(report(1 + number))
        return tmp_path / "cohort"

    return write


def errors(results):
    return {result["id"]: result["error"] for result in results if "error" in result}


def test_a_dead_worker_or_a_bug_costs_only_its_record(batch, folders, sabotage, monkeypatch):
    monkeypatch.syspath_prepend(sabotage)
    results, _ = batch(folders("a.txt", "fatal.txt", "once.txt", "bug.txt", "a.txt"), workers=2)
    assert [result["id"] for result in results] == ["p0", "p1", "p2", "p3", "p4"]
    assert list(errors(results)) == ["p1", "p3"]
    assert "worker died" in errors(results)["p1"]
    assert "Roe" not in errors(results)["p3"]


def test_workers_that_cannot_start_end_the_run(batch, folders, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import os; os._exit(1)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(TumorboardError, match="Cannot start a worker"):
        batch(folders("a.txt"))


@pytest.fixture(scope="module")
def scheduler(require, sabotage, tmp_path_factory):
    """A real `dask scheduler` and two `dask worker` processes, on loopback."""
    require(importlib.util.find_spec("distributed"), 'the "dask" extra')
    folder = tmp_path_factory.mktemp("dask")
    contact = folder / "scheduler.json"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", contact)
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(sabotage), *sys.path]),
        "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0",
    }
    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("wb"))
        for role in (("scheduler", "--port", "0"), ("worker", "--nthreads", "1"), ("worker", "--nthreads", "1")):
            command = [sys.executable, "-m", "dask", *role, *local]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, env=environment, stderr=log))
            stack.callback(process.terminate)
        deadline = time.monotonic() + 120
        while (folder / "log").read_text().count("Registered to") < 2:
            assert time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.1)
        yield json.loads(contact.read_text())["address"]


def test_a_cluster_gives_what_this_machine_gives(batch, jsonl, report, scheduler):
    cohort = jsonl("not JSON", {f"p{n}": report(1 + n % 9) for n in range(80)})
    assert batch(cohort, "far.csv", scheduler=scheduler, workers=None)[0] == batch(cohort, "near.csv")[0]


def test_a_cluster_is_sent_the_files_and_survives_a_dead_worker(batch, folders, scheduler, tmp_path, monkeypatch):
    (folders("a.txt", "fatal.txt", "a.txt", "a.txt") / "p2/broken link.pdf").symlink_to("nowhere")
    (tmp_path / "cohort/p3/a.txt").write_text("")
    monkeypatch.chdir(tmp_path)  # the workers' folder is another, so this path means nothing to them
    far, _ = batch("cohort", scheduler=scheduler, workers=None)
    near, _ = batch("cohort")
    assert "worker died" in far.pop(1)["error"]
    assert far == near[:1] + near[2:]


def test_a_hospitals_rules_reach_the_cluster(batch, folders, scheduler, tmp_path, monkeypatch):
    def offered(**options):
        (result,), _ = batch("cohort", **options)
        return [option["id"] for option in result["plan"]["options"]]

    folders("a.txt")
    monkeypatch.chdir(tmp_path)
    first, *_ = offered()
    (tmp_path / "ours.toml").write_text(f'withdraw = ["{first}"]')
    far = offered(guideline="ours.toml", scheduler=scheduler)
    assert first not in far
    assert far == offered(guideline="ours.toml")


def test_a_scheduler_that_does_not_answer(batch, folders, require, monkeypatch):
    require(importlib.util.find_spec("distributed"), 'the "dask" extra')
    monkeypatch.setattr("tumorboard.pipeline.cohort.cluster.SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(TumorboardError, match=f"{address}: it does not answer"):
            batch(folders("a.txt"), scheduler=address)


def test_without_dask_the_message_names_the_extra(batch, folders, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MissingExtra, match='"dask" extra'):
        batch(folders("a.txt"), scheduler="unused")
