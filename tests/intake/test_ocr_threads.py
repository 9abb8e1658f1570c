import os
import subprocess
import sys

import pytest

THREADS_OF_THE_ENGINE = """
from tumorboard.intake.scans.ocr import _engine

print(_engine().cfg.EngineConfig.onnxruntime.intra_op_num_threads)
"""
BY_DEFAULT = min(4, os.cpu_count())


@pytest.mark.parametrize(("asked", "threads"), [("1", 1), ("3", 3), ("64", 4), ("0", BY_DEFAULT), ("all", BY_DEFAULT)])
def test_ocr_keeps_to_its_share_of_the_cores(asked, threads):
    pytest.importorskip("rapidocr")
    environment = os.environ | {"OMP_NUM_THREADS": asked}
    assert int(subprocess.check_output([sys.executable, "-c", THREADS_OF_THE_ENGINE], env=environment)) == threads
