"""Every loop that is ever launched compiles for CUDA and links to a cubin. This takes no GPU."""

from collections import Counter
from types import SimpleNamespace

import gymnasium as gym
import numba
import pytest

import kc_training
from devices import ARRANGEMENTS
from kc_env.device.launcher import DeviceLauncher, converted, grid_of

pytest.importorskip("numba_cuda", reason="it needs the cuda extra")

pytestmark = pytest.mark.slow

SMALL = {"ppo.games": 32, "ppo.rollout": 8, "evaluation.deals": 2}
H100 = (9, 0)


@pytest.fixture
def launched(monkeypatch):
    """Each loop that the test launches on the CPU, with the types of its arguments."""
    calls, launch = set(), DeviceLauncher.__call__

    def note(self, loop, count, *arguments, cost=1):
        calls.add((loop, numba.typeof(converted(arguments, lambda array: array.numpy()))))
        return launch(self, loop, count, *arguments, cost=cost)

    monkeypatch.setattr(DeviceLauncher, "__call__", note)
    return calls


def test_every_kernel_links(launched, monkeypatch, tmp_path):
    from cuda.core import Linker, LinkerOptions, ObjectCode
    from numba import cuda
    from numba.cuda import dispatcher

    for env_id, options in ARRANGEMENTS:
        envs = gym.make_vec(env_id, 2, device="cpu", autoreset_mode="SameStep", **options)
        envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(1))
    for name, recipe, more in (
        ("single", "quick", {}),
        ("match", "quick", {"match": 5}),
        ("solitaire", "solitaire", {"warm_start.share": 0.5}),
    ):
        options = {"steps": 900, "overrides": SMALL | more, "device": "cpu"}
        kc_training.train(recipe, out=tmp_path / name, **options)
    assert Counter(loop.py_func.__name__ for loop, _ in launched) == {
        **dict.fromkeys(["deal", "check", "play", "list_moves"], 2),  # by game
        "decode": 4,  # by game and encoding
        "step": 6,  # by id and encoding
        "fill": 4,  # three sets of features, and the standings
        "_describe_cross": 1,
    }

    # A callee asks the device which code to make.
    device = SimpleNamespace(compute_capability=H100)
    monkeypatch.setattr(dispatcher, "get_current_device", lambda: device)
    for loop, types in launched:
        signature = numba.int64, numba.boolean[::1], types
        ptx, _ = cuda.compile_ptx(grid_of(loop).py_func, signature, cc=H100)
        assert ".entry" in ptx
        assert "NRT_" not in ptx  # no thread allocates
        # Only the linker finds that a kernel needs more constant memory than a GPU has.
        linker = Linker(ObjectCode.from_ptx(ptx.encode()), options=LinkerOptions(arch="sm_90"))
        assert linker.link("cubin").code.startswith(b"\x7fELF")
