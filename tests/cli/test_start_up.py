"""Start-up is most of the time that one patient takes, so each command loads only what it uses."""

import subprocess
import sys

import pytest

HEAVY = {
    "PIL", "cv2", "dask", "distributed", "docx", "jinja2", "lxml", "numpy", "onnxruntime", "openpyxl", "pypdfium2",
    "rapidocr", "striprtf", "weasyprint",
}  # fmt: skip

USES = {
    "the package": ("import tumorboard", {"pydantic", "rich", "cyclopts"}),
    "the function": ("import tumorboard; tumorboard.review(sys.argv[1])", {"rich", "cyclopts"}),
    "help": ("from tumorboard.cli import main; main(['--help'])", {"pydantic"}),
    "stage as JSON": ("from tumorboard.cli import main; assert main(['stage', '--json', sys.argv[1]]) == 0", {"rich"}),
    "review": ("from tumorboard.cli import main; assert main(['review', sys.argv[1]]) == 0", set()),
}


@pytest.mark.parametrize(("code", "also_unused"), USES.values(), ids=USES)
def test_heavy_libraries_stay_unloaded(examples, code, also_unused):
    program = f"import sys; {code}; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", program, examples / "after-surgery"], capture_output=True, check=True)
    loaded = set(done.stderr.decode().split())
    assert "tumorboard" in loaded
    assert not loaded & (HEAVY | also_unused)
