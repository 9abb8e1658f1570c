import subprocess
import sys

ENUMS_STILL_WORK = """
import enum, http, pickle, re
from tumorboard.evidence import Kind
from tumorboard.pipeline.interpreter import tune_interpreter

tune_interpreter()
tune_interpreter()
Awkward = enum.Enum("Awkward", ["name", "value"])
assert (Awkward.name.name, Awkward.value.value) == ("name", 2)
assert Kind.NODE is Kind("node") is Kind["NODE"] is pickle.loads(pickle.dumps(Kind.NODE))
assert http.HTTPStatus.OK == 200 and re.RegexFlag.I in re.I | re.M
assert not hasattr(Kind, "MISSING")
"""
CALLER_IS_UNTOUCHED = """
import enum, gc

before = gc.get_threshold(), set(vars(enum.EnumType))
import tumorboard

assert tumorboard.review(tumorboard.Document("ct.txt", "Right upper lobe adenocarcinoma, 3 cm.")).stage
assert (gc.get_threshold(), set(vars(enum.EnumType))) == before
"""


def test_enums_work_as_before_in_a_tuned_process():
    assert subprocess.run([sys.executable, "-c", ENUMS_STILL_WORK]).returncode == 0


def test_the_library_leaves_its_callers_interpreter_alone():
    assert subprocess.run([sys.executable, "-c", CALLER_IS_UNTOUCHED]).returncode == 0
