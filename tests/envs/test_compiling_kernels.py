"""numba's cache and its other process-wide traps, each met in a process of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kc_env

TOY = {
    "__init__.py": "",
    "constants.py": "BONUS = 1\n",
    "inner.py": """
from kc_env.kernels.jit import kernel
from .constants import BONUS

@kernel
def score(array, index):
    return array[index] + BONUS
""",
    "outer.py": """
from kc_env.kernels.jit import kernel, kernel_maker
from kc_toy import inner

@kernel_maker
def loop(rules, times):
    @kernel
    def total(array, index):
        return times * rules.score(array, index)
    return total
""",
}
PLAY = """
import numpy as np
from kc_toy import inner, outer
{edit}
totals = [outer.loop(inner, times) for times in (1, 10)]
print(*(total(np.zeros(9, int)[:2], {index}) for total in totals))
print(sum(len(total.stats.cache_hits) for total in totals))
"""


def python(code, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    return subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=folder,
        env=environment | variables,
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_the_cache_is_used_but_never_after_an_edit_to_another_file(tmp_path):
    (toy := tmp_path / "kc_toy").mkdir()
    for name, source in TOY.items():
        (toy / name).write_text(source)

    def play(edit="", index=0, **variables):
        done = python(PLAY.format(edit=edit, index=index), tmp_path, **variables)
        return done.stdout.split() or done.stderr

    assert play() == ["1", "10", "0"]
    edit = "open('kc_toy/constants.py', 'w').write('BONUS = 2')"  # while the old one is loaded
    assert play(edit) == ["1", "10", "2"]
    assert play() == ["2", "20", "0"]
    assert "IndexError" in play(index=5, NUMBA_BOUNDSCHECK="1")  # with no fresh cache folder


DAMAGE = """
import errno, sys
from pathlib import Path
from numba.core.caching import IndexDataCacheFile
from kc_env.kernels.jit import kernel

def double(x):
    return 2 * x

def hits():
    '''How many of a new kernel's two signatures were loaded, once both have answered rightly.'''
    fresh = kernel(type(double)(double.__code__, globals()))
    assert (fresh(1.25), fresh(21)) == (2.5, 42)
    return len(fresh.stats.cache_hits)

def spoil(suffix, change):
    for path in Path("__pycache__").glob(f"*{suffix}"):
        path.write_bytes(change(path.read_bytes()))

def blank_machine_code(data):
    start = data.index(b"\\x7fELF") + 4 if b"\\x7fELF" in data else len(data) // 4
    return data[:start] + bytes(400) + data[start + 400 :]

def swap_signatures(data):
    return data.replace(b".1.n", b".0.n").replace(b".2.n", b".1.n").replace(b".0.n", b".2.n")

def full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")

print(hits(), hits())
for suffix, change in [
    (".nbi", lambda data: b""),
    (".nbi", lambda data: data[:-20]),
    (".nbi", lambda data: data.replace(b".nbc", b".n\\0c")),
    (".nbi", swap_signatures),
    (".nbc", lambda data: b""),
    (".nbc", blank_machine_code),
]:
    spoil(suffix, change)
    print(hits(), hits())
spoil(".nbi", lambda data: b"")
IndexDataCacheFile._open_for_write = full
print(hits(), hits())
"""


@pytest.mark.slow
def test_a_damaged_cache_is_made_again_and_a_full_disk_is_done_without(tmp_path):
    (tmp_path / "damage.py").write_text(DAMAGE)
    done = python("import damage", tmp_path)
    assert done.stdout.splitlines() == ["0 2"] * 7 + ["0 0"], done.stderr


def test_every_kernel_module_is_in_the_digest_of_the_loops_that_use_it():
    from kc_env.kernels import jit

    def reached(module):
        return {module}.union(*map(reached, set(jit._read(module)[1])))

    names = ("core.bits", "core.cards", "kernels.simd", "cross.rules", "cross.piles")
    wanted = {f"kc_env.{name}" for name in names}
    assert wanted | {"kc_env.encodings.cross.sizes"} <= reached("kc_env.encodings.cross.compact")
    assert wanted - {"kc_env.kernels.simd"} <= reached("kc_env.cross.bots")


@pytest.mark.slow
def test_a_read_only_install_imports_and_plays_without_heavy_libraries(tmp_path):
    package = tmp_path / "kc_env"
    shutil.copytree(Path(kc_env.__file__).parent, package, ignore=shutil.ignore_patterns("__py*"))
    for folder in [path for path in package.rglob("") if path.is_dir()]:
        (folder / "__pycache__").touch()  # a file in the way stops even root
    nowhere = str(package / "__pycache__" / "home")
    code = """
import sys, gymnasium, kc_env
from kc_env.kernels.streams import mix
gymnasium.make("KingsCorner-v0", render_mode="rgb_array")
print(kc_env.__file__, kc_env.kernels.streams.spawn(0, 1)[0], mix.stats.cache_path)
print(*{"torch", "stable_baselines3", "pettingzoo", "PIL"} & sys.modules.keys())
"""
    done = python(code, tmp_path, HOME=nowhere, XDG_CACHE_HOME=nowhere)
    expected = [str(package / "__init__.py"), str(kc_env.kernels.streams.spawn(0, 1)[0]), "None"]
    assert done.stdout.split() == expected, done.stderr


def test_interpreted_kernels_are_refused_since_their_arithmetic_differs(tmp_path):
    assert (
        "unset NUMBA_DISABLE_JIT" in python("import kc_env", tmp_path, NUMBA_DISABLE_JIT="1").stderr
    )
