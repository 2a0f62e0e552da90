"""Every loop that is ever launched compiles for CUDA, which takes no GPU."""

from types import SimpleNamespace

import numba
import pytest

import kc_training
from kc_env.kernels.launchers import Launcher, grid_of, on_host

pytest.importorskip("numba_cuda", reason="it needs the cuda extra")

SMALL = {"ppo.games": 32, "ppo.rollout": 8, "evaluation.deals": 2}
H100 = (9, 0)


@pytest.fixture
def launched(monkeypatch):
    """Each loop that the test launches on the CPU, with the types of its arguments."""
    calls, launch = set(), Launcher.__call__

    def note(self, loop, count, *arguments, cost=1):
        calls.add((loop, numba.typeof(tuple(map(on_host, arguments)))))
        launch(self, loop, count, *arguments, cost=cost)

    monkeypatch.setattr(Launcher, "__call__", note)
    return calls


@pytest.fixture
def compile_all(monkeypatch):
    from numba import cuda
    from numba.cuda import dispatcher

    # A callee asks the device which code to make.
    device = SimpleNamespace(compute_capability=H100)
    monkeypatch.setattr(dispatcher, "get_current_device", lambda: device)

    def names(calls):
        for loop, types in calls:
            ptx, _ = cuda.compile_ptx(grid_of(loop).py_func, (numba.int64, types), cc=H100)
            assert ".entry" in ptx
            assert "NRT_" not in ptx  # no thread allocates
        return sorted(loop.py_func.__name__ for loop, _ in calls)

    return names


def test_the_trainers_kernels_compile(launched, compile_all, tmp_path):
    for name, recipe, more in (
        ("single", "quick", {}),
        ("match", "quick", {"match": 5}),
        ("solitaire", "solitaire", {"warm_start.share": 0.5}),
    ):
        kc_training.train(
            recipe, out=tmp_path / name, steps=900, overrides=SMALL | more, device="cpu"
        )
    for_both_games = ["deal", "list_moves", "play"] * 2
    assert compile_all(launched) == sorted([*for_both_games, *["fill"] * 4, "_describe_cross"])
