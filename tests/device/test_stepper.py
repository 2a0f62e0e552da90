"""The stepper on a device plays as on the host, and no bad tensor reaches a kernel."""

from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from kc_env import IllegalMoveError, OptionError
from kc_env.cross.rules import END, STATE
from kc_env.cross.view import CrossRules
from kc_env.device import launcher as launchers
from kc_env.device.stepper import DeviceStepper
from kc_env.stepper import Lineup, Stepper

LINEUPS = [(Lineup(CrossRules(3), [None, "patient", None], target=9), 4)]


def test_it_plays_as_the_host_does(device):
    host, stepper = Stepper(LINEUPS), DeviceStepper(Stepper(LINEUPS), device)
    host.deal(host.everywhere, host.everywhere)
    stepper.deal(stepper.everywhere, stepper.everywhere)
    while not host.over.all():
        host.play(host.everywhere, np.full(4, END))
        stepper.play(stepper.everywhere, torch.full_like(stepper.everywhere, END))
    stepper.download()
    assert np.array_equal(stepper.host.states, host.states)
    assert np.array_equal(stepper.shares(stepper.everywhere).cpu(), host.shares(host.everywhere))


def test_bad_tensors_are_refused_and_change_nothing(device):
    stepper = DeviceStepper(Stepper(LINEUPS), device)
    games = stepper.everywhere
    ends = torch.full_like(games, END)
    with pytest.raises(OptionError, match="needs a seed"):
        stepper.deal(games)
    with pytest.raises(IllegalMoveError, match="game 0 cannot take"):
        stepper.play(games, ends)
    stepper.deal(games, games)
    before = stepper.states.bytes.clone()
    for wrong in (games + 1, games - 1, games * 0, games.int(), games[None], [0, 1, 2, 3]):
        for call in (stepper.deal, stepper.next_games, stepper.shares):
            with pytest.raises(OptionError, match="games must be"):
                call(wrong)
    for wrong in (ends[1:], ends.float(), None):
        with pytest.raises(OptionError, match="moves must be"):
            stepper.play(games, wrong)
    for wrong in (ends + 1, ends - 1, -ends):
        with pytest.raises(IllegalMoveError, match="cannot take the move"):
            stepper.play(games, wrong)
    assert torch.equal(stepper.states.bytes, before)


def test_a_grid_covers_every_game_on_torchs_stream_and_shares_the_tensors(monkeypatch):
    """NumPy's arrays stand in for CUDA's, which have the same `view`."""
    pytest.importorskip("numba_cuda", reason="it needs the cuda extra")
    from numba import cuda

    class Grid:
        def __getitem__(self, configuration):
            return lambda *arguments: seen.extend([configuration, *arguments])

    seen, stream = [], SimpleNamespace(device_index=1, cuda_stream=77)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda _: stream)
    monkeypatch.setattr(cuda, "gpus", {1: nullcontext()})
    monkeypatch.setattr(cuda, "external_stream", lambda pointer: f"stream {pointer}")
    monkeypatch.setattr(cuda, "as_cuda_array", lambda tensor, sync: sync or tensor.numpy())
    monkeypatch.setattr(launchers, "grid_of", lambda _: Grid())
    states, moves = np.zeros(65, STATE), torch.arange(65)
    records = launchers.DeviceLauncher(torch.device("cpu")).to_device(states)
    monkeypatch.setattr(torch, "zeros", lambda size, **_: torch.tensor([False] * size))
    launch = launchers.DeviceLauncher(torch.device("cuda:1"))
    result = launch(None, 65, (records, moves), True)
    configuration, count, reported, ((shared_states, shared_moves), flag) = seen
    assert not result and np.shares_memory(reported, result.numpy())
    assert (configuration, count, flag) == ((2, 64, "stream 77"), 65, True)
    assert (shared_states.dtype, shared_states.shape) == (STATE, (65,))
    assert np.shares_memory(shared_states, states)
    assert np.shares_memory(shared_moves, moves.numpy())
