"""Floors on the project's own fictional patients, to catch a regression."""

import json
from pathlib import Path

import pytest

from tumorboard.cli.app import main

ROUNDS = sorted((Path(__file__).parents[1] / "data" / "rounds").glob("*.jsonl"))


def test_all_ten_rounds_are_there():
    assert len(ROUNDS) == 10


@pytest.mark.parametrize("file", ROUNDS, ids=lambda file: file.stem)
def test_a_round_is_staged_and_planned_rightly(file, capsys):
    assert main(["bench", "review", str(file), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["cases"], report["failed"]) == (60, 0)
    assert report["metrics"]["tnm"] >= 0.9
    assert report["metrics"]["strict"] >= 0.85
