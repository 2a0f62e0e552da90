"""benchmarks/baselines.py, on the smallest budget."""

import json
from importlib import import_module
from pathlib import Path

import pytest
import torch

import kc_eval

pytest.importorskip("open_spiel")
pytest.importorskip("tree")


@pytest.mark.slow
def test_the_baselines_measure_their_own_weights_and_resume_by_run(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    baselines = import_module("baselines")
    arguments = "tiny", 1, 1, 1, tmp_path, tmp_path / "figure.png"
    baselines.main(*arguments)
    table = capsys.readouterr().out
    assert all(f"| {method} | 16,384 | " in table for method in baselines.METHODS)
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")

    run = tmp_path / "MMD-tiny-16384-0.json"
    torch.save(torch.load(run.with_suffix(".pt"))["weights"][16384], tmp_path / "mmd.pt")
    exact = kc_eval.exploitability(baselines.selfplay_ppo.Player(tmp_path / "mmd.pt"), size="tiny")
    assert json.loads(run.read_text())["greedy"] == pytest.approx(exact.share)

    run.unlink()  # as if it had been stopped between training and measuring
    monkeypatch.delattr(baselines, "train")
    baselines.main(*arguments)
    assert capsys.readouterr().out == table
