import subprocess
import sys

from kc_env.kernels.compiling import NOTICE

SCRIPT = """
import sys
from kc_cli import compiling, main
command = compiling.announced(lambda: [numba.njit(lambda: n)() for n in (1, 2)])
assert not {"numba", "numpy", "textual"} & set(sys.modules), "--help would be slow"
import kc_env, numba
compiling.announced(lambda: None)()
print("nothing compiled", file=sys.stderr)
command()
numba.njit(lambda: 3)()
"""


def test_the_notice_is_given_once_and_only_when_something_compiles():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert run.stderr == f"nothing compiled\nkc: {NOTICE}\n"
