import subprocess
import sys

from kc_cli.compiling import NOTICE

SCRIPT = """
import sys
from kc_cli import compiling, main
compiling.announce()
assert not {"numba", "numpy", "textual"} & set(sys.modules), "--help would be slow"
import kc_env, numba
print("imported", file=sys.stderr)
numba.njit(lambda: 1)()
numba.njit(lambda: 2)()
with compiling.announced_by(lambda: print("on screen")):
    numba.njit(lambda: 3)()
    numba.njit(lambda: 4)()
"""


def test_the_notice_is_given_once_and_only_when_something_compiles():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (run.stderr, run.stdout) == (f"imported\nkc: {NOTICE}\n", "on screen\n")
