"""Whether a device plays as the CPU does, by a few steps of both games and their features."""

from collections.abc import Iterator

import torch
from torch import Tensor

from kc_agents.policy.features.versions import versions
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.errors import one_line
from kc_env.cross.view import CrossRules
from kc_env.device.launcher import DeviceLauncher
from kc_env.device.stepper import DeviceStepper
from kc_env.solitaire.view import SolitaireRules
from kc_training.learner.decisions import Candidates, Decisions
from kc_training.learner.hidden import describe_hidden
from kc_training.learner.standings import DeviceStandings

_GAMES, _STEPS = 64, 60
_LINEUPS = {
    "cross": [
        Lineup(CrossRules(), [None, "heuristic"]),
        Lineup(CrossRules(4, "end", plays="forced"), [None, None, "random", "patient"], target=10),
    ],
    "solitaire": [Lineup(SolitaireRules(), [None])],
}


def disagreement(launch: DeviceLauncher) -> str | None:
    """What goes wrong on the launcher's device, if anything does."""
    try:
        for game in _LINEUPS:
            on_cpu = _first_steps(game, DeviceLauncher(torch.device("cpu")))
            for theirs, ours in zip(_first_steps(game, launch), on_cpu, strict=True):
                if theirs.shape != ours.shape or not theirs.cpu().allclose(ours, 0, 1e-3):
                    return f"the GPU's first steps of the {game} game differ from the CPU's"
    except Exception as error:  # a driver, a compiler or a kernel: any of them may be at fault
        return f"the GPU's first steps failed with {one_line(error)}"
    return None


def _first_steps(game: str, launch: DeviceLauncher) -> Iterator[Tensor]:
    host = Stepper([(lineup, _GAMES) for lineup in _LINEUPS[game]])
    stepper = DeviceStepper(host, launch.device)
    *_, features = versions(game).values()
    games = stepper.everywhere
    stepper.deal(games, seeds=games)
    for step in range(_STEPS):
        stepper.deal(games[stepper.states["ending"] != 0])
        candidates = Candidates.of(
            game, stepper.views, games[stepper.states["ending"] == 0], launch
        )
        yield stepper.states.bytes.float()
        yield from Decisions.of(features, stepper.views, candidates, launch)[:2]
        yield describe_hidden(features, stepper.states, candidates.games, launch)
        if features.sees_scores:
            yield from DeviceStandings.of(stepper.states, False, launch)
        stepper.play(candidates.games, candidates.at(step % candidates.counts))
