"""An evaluation whose games and networks stay on the learner's device."""

import numpy as np
import torch

from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.agent import BatchAgent
from kc_env.device.launcher import DeviceLauncher
from kc_env.device.stepper import DeviceStepper
from kc_env.kernels import streams
from kc_eval.blocks import WIN
from kc_eval.statistics import Estimate, Moments
from kc_training.learner.lineups import Contest

_DEALS_AT_ONCE = 1 << 15


def share_on_device(
    agent: BatchAgent,
    opponent: BatchAgent | None,
    contest: Contest,
    deals: int,
    seed: int,
    launch: DeviceLauncher,
) -> Estimate:
    """The share that `kc_eval.evaluate` gives: every deal from every seat, by the same seeds."""
    (rules, target), points = contest, Moments()
    players = [agent, *[opponent] * (rules.seats - 1)]
    for first in range(0, deals, _DEALS_AT_ONCE):
        seeds = streams.evaluation_seeds(seed, min(_DEALS_AT_ONCE, deals - first), first)
        lineups = [
            (Lineup(rules, players, seat, target), len(seeds)) for seat in range(rules.seats)
        ]
        stepper = DeviceStepper(Stepper(lineups), launch.device)
        games, tiled = stepper.everywhere, np.tile(seeds.view(np.int64), rules.seats)
        stepper.deal(games, torch.from_numpy(tiled).to(launch.device))
        while stepper.ask_agents(games):
            pass
        shares = stepper.shares(games)[games, stepper.tables["seat"].long()]
        points += Moments.of((shares * WIN).round().view(rules.seats, -1).sum(0).cpu().numpy())
    return points.estimate(WIN, games=rules.seats)
