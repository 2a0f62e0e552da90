"""A start for the solitaire by fitted value iteration, which learns it better than PPO alone.

Every move on offer is valued by the mean, over the next draw, of the network's own chance after the
best reply. The chance head is fitted to those values and the move scorer to their ranking. No
result of a game is used, so the noise of the draw is not in the targets.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from kc_agents.policy.choices import Choices
from kc_agents.policy.network import Network
from kc_agents.search.solitaire.search import best_of
from kc_agents.search.solitaire.tree import after_moves, after_nodes, distinct, states_of, views_of
from kc_env.core.cards import CARDS, NO_CARD
from kc_env.envs.sb3 import SB3VecEnv
from kc_env.kernels.jit import Array
from kc_env.solitaire.rules import NO_SLOT
from kc_training.learner.decisions import Candidates, Decisions
from kc_training.learner.lineups import Agents
from kc_training.learner.opponents import TorchAgent, uploaded
from kc_training.learner.policy import sample
from kc_training.learner.ppo import SelfPlayPPO
from kc_training.learner.rollout import RolloutStep
from kc_training.recipes.recipe import Recipe

_ROUNDS = 4  # in each rollout, after which the run may log, checkpoint or stop
_RAMP = 0.02  # the part of the warm start in which the learning rate rises
_FIRST_LOG_ODDS = -2.5
_NO_CHANCE = -30.0  # the logit of a win for a seat that the solitaire lacks
_LONG_SHOT = 0.05  # errors count relative to the chance, down to chances of about this
_RANKING_WEIGHT = 0.05  # small, so that the shared trunk serves the chance head first
_REDRAWS = 3
_BLOCK = {"cpu": 1024, "cuda": 1 << 20}  # positions at a time: a CPU wants them in its cache


class Targets(NamedTuple):
    """A minibatch. `chances` is for the decisions' positions and then for `nodes`."""

    decisions: Decisions
    preferences: Tensor
    nodes: Tensor
    chances: Tensor


class WarmStartedPPO(SelfPlayPPO):
    """Spends the recipe's `warm_start.share` of the budget on value iteration, and the rest on PPO.

    It plays PPO's own games with PPO's own optimizer, so a checkpoint needs nothing more.
    """

    def __init__(
        self,
        recipe: Recipe,
        agents: Agents,
        device: torch.device,
        progress: Callable[[], float],
        start: Network | None = None,
    ) -> None:
        share = recipe.warm_start.share
        super().__init__(recipe, agents, device, lambda: (progress() - share) / (1 - share), start)
        self._warm_progress: Callable[[], float] = lambda: progress() / share
        self._is_warming = True
        self._teacher = TorchAgent(self.policy.actor.export(), self.launch)  # always in float32
        self.critic_warmup = 0
        if start is None:
            torch.nn.init.constant_(
                self.policy.actor.get_parameter("layers.chance.bias"), _FIRST_LOG_ODDS
            )

    def collect_rollouts(  # type: ignore[override]
        self,
        env: SB3VecEnv,
        callback: BaseCallback,
        rollout_buffer: list[RolloutStep],
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        self._is_warming = self._warm_progress() < 1
        if not self._is_warming:
            return super().collect_rollouts(env, callback, rollout_buffer, n_rollout_steps)
        callback.on_rollout_start()
        if self.stopping:
            return False
        losses = []
        for _ in range(_ROUNDS):
            losses.append(self._round())
            dones = np.zeros(self.n_envs, bool)  # these games' results mean nothing: see `_play`
            callback.update_locals(locals())
            if not callback.on_step():
                return False
        for name, loss in zip(("chance", "ranking"), np.mean(losses, axis=0), strict=True):
            self.logger.record(f"warm_start/{name}_loss", loss)
        self._copy_to_critic()
        callback.on_rollout_end()
        return True

    def train(self) -> None:
        if not self._is_warming:
            super().train()

    @torch.no_grad()
    def _copy_to_critic(self) -> None:
        """Make PPO's critic a copy of the chance head, which is better than PPO would make it."""
        critic, actor = self.policy.critic, self.policy.actor
        for parameter in critic.parameters():
            parameter.zero_()
        critic.get_parameter("layers.summary.weight").fill_diagonal_(1)
        critic.get_parameter("layers.winner.bias")[1:-1] = _NO_CHANCE
        for part in ("weight", "bias"):
            winner = critic.get_parameter(f"layers.winner.{part}")
            winner[0] = actor.get_parameter(f"layers.chance.{part}")[0]

    @torch.enable_grad()
    def _round(self) -> list[float]:
        """Learn from one position of every game, and make a move in each."""
        settings, optimizer = self.recipe.warm_start, self.policy.optimizer
        stepper, done = self.arena.stepper, min(1.0, self._warm_progress())
        self._play_forced_removals()
        self._teacher.actor.layers.load_state_dict(self.policy.actor.layers.state_dict())
        batches, moves = [], torch.empty_like(stepper.everywhere)
        parts = -(-len(stepper) // settings.minibatch)
        for part in range(parts):  # every n-th game, since the games are in order of their rules
            candidates = self.arena.candidates(stepper.everywhere[part::parts].contiguous())
            batches.append(self._targets(candidates))
            moves[part::parts] = candidates.at(
                sample(batches[-1].preferences.log(), self.generator)
            )
        self._play(moves)
        self.num_timesteps += len(moves)

        rate = settings.learning_rate * min(0.1 + done / _RAMP, 1 - done)
        self._set_rate(rate, weight_decay=0.0)
        self.policy.actor.requires_grad_(True)
        losses = []
        for batch in batches * settings.epochs:
            chance, ranking = self._losses(batch)
            optimizer.zero_grad()
            (chance + _RANKING_WEIGHT * ranking).backward()
            optimizer.step()
            losses.append([chance.item(), ranking.item()])
        return list(np.mean(losses[:parts], axis=0))  # of positions not yet learned from

    def _targets(self, candidates: Candidates) -> Targets:
        """The trees are grown on the host, and their leaves are judged on the device."""
        on_device = self.arena.stepper.views
        views = on_device.take(candidates.games).numpy()
        choices = Choices.from_rows(candidates.moves.cpu().numpy(), candidates.counts.cpu().numpy())
        forks = after_moves(states_of(views), choices)
        live = forks.nodes["ending"] == 0
        nodes, values = forks.nodes[live], forks.nodes["winners"].astype(np.float64)
        below = after_nodes(nodes)
        trees = choices.owners[forks.choices.owners][live][below.parents][below.choices.owners]
        firsts, copies = distinct(below.nodes, trees)
        estimates = self._estimate(below.nodes[firsts])[copies]
        values[live] = below.expect(best_of(below, estimates), len(nodes))
        after = best_of(forks, values)
        best = after[choices.best(after)]

        decisions = Decisions.of(self.policy.actor.features, on_device, candidates, self.launch)
        regrets = 1 - (after + 1e-9) / (best[choices.owners] + 1e-9)
        logits = torch.full(
            (len(views) * decisions.width,), -torch.inf, dtype=torch.float32, device=self.device
        )
        logits[decisions.places] = self._floats(-regrets / self.recipe.warm_start.temperature)
        return Targets(
            decisions,
            logits.view(len(views), -1).softmax(1),
            self._positions(nodes),
            self._floats(np.concatenate([best, values[live]]).clip(0, 1)),
        )

    def _positions(self, nodes: Array) -> Tensor:
        views, games = uploaded(views_of(nodes), self.launch)
        features = self.policy.actor.features
        return Decisions.of(features, views, Candidates.none(games), self.launch).positions

    @torch.no_grad()
    def _estimate(self, nodes: Array) -> Array:
        """Each node's chance to win by the network alone, or its result if the game is over."""
        actor, is_live = self._teacher.actor, nodes["ending"] == 0
        chances: Array = nodes["winners"].astype(np.float64)
        blocks = self._positions(nodes[is_live]).split(_BLOCK[self.device.type])
        logits = torch.cat([actor.chance_logits(actor.summarise(block)) for block in blocks])
        chances[is_live] = logits.sigmoid().cpu().numpy()
        return chances

    def _losses(self, batch: Targets) -> tuple[Tensor, Tensor]:
        """How far the chances and the ranking are from the targets, as weighted divergences."""
        actor, chances, wanted = self.policy.actor, batch.chances, batch.preferences
        summaries = actor.summarise(torch.cat([batch.decisions.positions, batch.nodes]))
        errors = binary_cross_entropy_with_logits(
            actor.chance_logits(summaries), chances, reduction="none"
        )
        errors = errors + chances.xlogy(chances) + (1 - chances).xlogy(1 - chances)
        table = actor.log_probabilities(summaries[: len(wanted)], batch.decisions)
        ranking_errors = (wanted.xlogy(wanted) - wanted * table).sum(1)
        weights = 1 / (chances + _LONG_SHOT)
        ranking_weights = (weights * chances)[: len(wanted)]
        return (weights * errors).mean(), (ranking_weights * ranking_errors).mean()

    def _play(self, moves: Tensor) -> None:
        """Move in every game. A face card with no slot is mostly put back for another draw, which
        lets games reach the late positions that would otherwise be too rare to learn."""
        stepper, games = self.arena.stepper, self.arena.stepper.everywhere
        states, before = stepper.states, stepper.states.take(games)
        stepper.play(games, moves)
        for _ in range(_REDRAWS):
            games = games[states["ending"][games] == NO_SLOT]
            states.bytes[games] = before.bytes[games]
            top = CARDS - states["stock"][games].long() + (states["shown"][games] != NO_CARD)
            chance = torch.rand(
                len(games), generator=self.generator, dtype=torch.float64, device=self.device
            )
            other, decks = top + (chance * (CARDS - top)).long(), states["deck"]
            decks[games, top], decks[games, other] = decks[games, other], decks[games, top]
            stepper.play(games, moves[games])
        self._redeal(stepper.everywhere)

    def _play_forced_removals(self) -> None:
        games = self.arena.stepper.everywhere
        while len(games := games[self.arena.stepper.views["removing"][games] != 0]):
            games = self.arena.play_forced(self.arena.candidates(games))
            self._redeal(games)

    def _redeal(self, games: Tensor) -> None:
        self.arena.stepper.deal(games[self.arena.stepper.states["ending"][games] != 0])

    def _floats(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device, torch.float32)
