"""Training and evaluation on a device. Each test that takes `device` also runs on a GPU."""

import pytest
import torch

import kc_agents
import kc_eval
import kc_training
from kc_env import OptionError
from kc_env.device import choosing
from kc_env.device.launcher import DeviceLauncher
from kc_training.learner import hardware, trial_run
from kc_training.learner.opponents import on_device

SMALL = {"ppo.games": 32, "ppo.rollout": 4, "evaluation.deals": 2, "ppo.critic_warmup": 0}


@pytest.mark.parametrize(
    "options", [{"players": 3}, {"plays": "forced", "match": 2}, {"win": "clear"}]
)
def test_a_network_on_the_device_plays_as_on_the_host(launch, options):
    agent = kc_agents.load("ppo-v1", "solitaire" if "win" in options else "cross")
    players = agent, on_device(agent, launch)
    wanted, found = (kc_eval.evaluate(each, deals=20, workers=1, **options) for each in players)
    assert 0 < wanted.share < 1
    assert (found.share, found.low, found.high) == (wanted.share, wanted.low, wanted.high)


def test_a_sound_device_passes_the_comparison_of_first_steps(launch):
    assert trial_run.disagreement(launch) is None


class Careless(DeviceLauncher):
    def __call__(self, loop, count, *arguments, cost=1):
        reported = super().__call__(loop, count, *arguments)
        if loop.py_func.__name__ == "fill":
            arguments[-1][-1][-1, 0] += 0.5
        return reported


class Broken(DeviceLauncher):
    def __call__(self, *_, **__):
        raise RuntimeError("no kernel image")


@pytest.mark.parametrize(
    ("kind", "cause"),
    [(Careless, "first steps of the cross game differ"), (Broken, "RuntimeError: no kernel image")],
)
def test_auto_falls_back_from_a_gpu_that_plays_wrongly(kind, cause, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(hardware, "missing_for_cuda", lambda: None)
    monkeypatch.setattr(hardware, "DeviceLauncher", lambda _: kind(torch.device("cpu")))
    kc_training.train(out=tmp_path / "run", steps=1, overrides=SMALL)
    said = capsys.readouterr().err
    assert "Using the CPU: the GPU's" in said
    assert cause in said


@pytest.mark.parametrize(
    ("has_gpu", "cause"),
    [(False, "torch finds no CUDA device"), (True, r'pip install "kings-corner-rl\[cuda\]"')],
)
def test_cuda_says_what_is_missing(has_gpu, cause, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_gpu)
    monkeypatch.setattr(choosing, "find_spec", lambda _: None)
    with pytest.raises(OptionError, match=cause):
        kc_training.train(out=tmp_path / "run", device="cuda")
    assert hardware.choose_device("auto").device.type == "cpu"


def test_a_run_too_large_for_the_device_says_so(monkeypatch, tmp_path):
    def exhausted(*_, **__):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(DeviceLauncher, "empty", exhausted)
    with pytest.raises(OptionError, match=r"too little memory: lower ppo\.games"):
        kc_training.train(out=tmp_path / "run", steps=1, overrides=SMALL, device="cpu")


def test_a_gpus_precision_is_raised_for_the_run_alone():
    def settings():
        backends = torch.backends.cuda.matmul, torch.backends.mkldnn.matmul
        return torch.get_float32_matmul_precision(), *(each.fp32_precision for each in backends)

    before = settings()
    for _ in range(2):
        with hardware.tuned_for(torch.device("cuda"), 1):
            assert settings()[:2] == ("high", "tf32")
        assert settings() == before


@pytest.mark.gpu
@pytest.mark.parametrize("recipe", ["quick", "selfplay", "matches", "solitaire", "exploit"])
def test_a_run_resumes_on_either_kind_of_device(recipe, tmp_path):
    options = {"out": tmp_path / "run", "progress": False}
    kc_training.train(recipe, steps=200, overrides=SMALL, device="cuda", **options)
    for steps, device in ((1000, "cpu"), (2000, "cuda")):
        assert kc_training.train(steps=steps, resume=True, device=device, **options).steps >= steps
