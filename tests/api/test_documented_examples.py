import re
import shlex
import shutil

import pytest

from tumorboard.cli import main


@pytest.fixture
def blocks(examples, tmp_path, monkeypatch):
    """The code blocks of a page, to be run in a folder that holds the examples alone."""
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)

    def find(page, language):
        found = re.findall(rf"```{language}\n(.*?)```", (examples.parent / page).read_text(encoding="utf-8"), re.DOTALL)
        assert found
        return "".join(found)

    return find


@pytest.mark.parametrize("page", ["docs/usage.md", "examples/README.md"])
def test_the_commands_run(blocks, page):
    for line in blocks(page, "sh").splitlines():
        assert main(shlex.split(line)[1:]) == 0, line


def test_the_python_runs(blocks, tmp_path):
    exec(blocks("docs/usage.md", "python"), {})
    assert (tmp_path / "out" / "board.html").is_file()
