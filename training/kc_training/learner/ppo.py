"""MaskablePPO for games in which the learner may hold several seats.

The learning loop, callbacks and logger are Stable-Baselines3's. Collection and the update are
replaced: they work on each position's few candidate moves instead of a whole masked action space,
and they credit each seat with its own result.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from kc_agents.policy.network import Network
from kc_agents.policy.weights import save_network
from kc_env.batch.stepper import Stepper
from kc_env.device.launcher import DeviceLauncher
from kc_env.device.stepper import DeviceStepper
from kc_env.envs.sb3 import SB3VecEnv
from kc_env.kernels import streams
from kc_env.kernels.jit import Array
from kc_training.learner.arena import Arena
from kc_training.learner.decisions import Candidates, Decisions
from kc_training.learner.hardware import fastest_precision
from kc_training.learner.hidden import describe_hidden
from kc_training.learner.lineups import Agents, lineups
from kc_training.learner.networks import OUTCOMES, Actor, Critic
from kc_training.learner.opponents import TorchAgent
from kc_training.learner.policy import MovePolicy, sample
from kc_training.learner.rollout import RolloutStep, compute_returns
from kc_training.learner.standings import MatchGames, match_chances
from kc_training.learner.steering import Steerable
from kc_training.recipes.recipe import SNAPSHOTS, Recipe, features_for, has_matches, sizes_of

METRICS = ("entropy", "value_loss", "chance_loss", "approx_kl", "clip_fraction", "advantage_std")
_MAX_GRADIENT_NORM = 1.0
_CHANCE_WEIGHT = 0.5


class LossWeights(NamedTuple):
    clip: float
    value: float
    entropy: float


class SelfPlayPPO(Steerable, MaskablePPO):
    """A learner for a recipe. `progress` says how much of its budget is spent, from 0 to 1."""

    policy: MovePolicy  # type: ignore[assignment]

    def __init__(
        self,
        recipe: Recipe,
        agents: Agents,
        device: torch.device,
        progress: Callable[[], float],
        start: Network | None = None,
    ) -> None:
        self.recipe, self.progress = recipe, progress
        self._done = 0.0
        self.stopping = False
        """Set this between rollouts to end `learn` before the next."""
        features, shape = features_for(recipe), recipe.network.shape
        precision = fastest_precision(device) if recipe.ppo.precision == "mixed" else torch.float32
        with torch.random.fork_rng(devices=[]):  # leave the caller's generator as it was
            torch.default_generator.manual_seed(recipe.seed)
            actor = Actor(features, shape, precision)
            critic = Critic(features, shape, precision)
        actor.sizes = sizes_of(recipe)
        if start:
            actor.adopt(start)
        if features.sees_scores and not (has_matches(recipe) or (start and start.knows_matches)):
            torch.nn.init.zeros_(actor.layers.get_parameter("standing.weight"))  # see knows_matches
        kept = recipe.snapshots.keep if recipe.opponents.get(SNAPSHOTS) else 0
        self.launch = launch = DeviceLauncher(device, torch.get_num_threads())
        self.snapshots = [TorchAgent(actor.export(), launch) for _ in range(kept)]
        host = Stepper(lineups(recipe, agents, self.snapshots, launch))
        host.deal(host.everywhere, streams.training_seeds(recipe.seed, len(host)), wait=False)
        host.threads = launch.threads
        self.arena = Arena(DeviceStepper(host, device), partial(match_chances, actor, launch))
        super().__init__(
            MovePolicy,  # type: ignore[arg-type]
            SB3VecEnv.from_stepper(host),
            n_steps=recipe.ppo.rollout,
            n_epochs=recipe.ppo.epochs,
            gamma=1.0,
            learning_rate=recipe.ppo.learning_rate,
            ent_coef=recipe.ppo.entropy,
            vf_coef=recipe.ppo.value,
            clip_range=lambda _: recipe.ppo.clip,
            max_grad_norm=_MAX_GRADIENT_NORM,
            gae_lambda=recipe.ppo.gae_lambda,
            device=device,
            _init_setup_model=False,
        )
        spaces = self.observation_space, self.action_space
        self.policy = MovePolicy(*spaces, actor.to(device), critic.to(device))
        self.generator = torch.Generator(device).manual_seed(recipe.seed)
        self.rollout_buffer: list[RolloutStep] = []  # type: ignore[assignment]
        # A new critic's advantages are noise, which would undo the weights that a run starts from.
        self.critic_warmup = recipe.ppo.critic_warmup if recipe.init else 0
        self.longest_warmup = 0.2
        """The part of the budget at which the critic's warm-up ends, if it has not by then."""

        self._last_obs = np.empty(0)  # any value keeps `learn` from dealing again
        # Only the games whose opponents the chance to win should assume: its own kind, if any.
        own = self.arena.is_self_play
        teaches = own | (not own.any())
        self._teaches_chance = teaches.float()
        self._teaches_standings = teaches & self.arena.is_match
        self._last_rate = self.policy.optimizer.param_groups[0]["lr"] = recipe.ppo.learning_rate
        self.lr_schedule = lambda remaining: recipe.ppo.learning_rate * remaining
        self._assigned = {}

    @property
    def is_warming_up(self) -> bool:
        """Whether the policy is still that of `init`, because only the critic has learned."""
        return self.critic_warmup > 0 and self._n_updates <= self.critic_warmup

    def collect_rollouts(  # type: ignore[override]
        self,
        env: SB3VecEnv,
        callback: BaseCallback,
        rollout_buffer: list[RolloutStep],
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        callback.on_rollout_start()
        if self.stopping:
            return False
        rollout_buffer.clear()
        # The schedules go by the rollout's start, or the last would be learned at a rate of 0.
        if self.progress() < 1:  # a warm-up can take a budget in minutes past its end
            self._done = self.progress()
        arena = self.arena
        waiting = arena.waiting()
        arena.take_results()
        for n_steps in range(1, n_rollout_steps + 1):
            step, moves = self._decide(waiting)
            rollout_buffer.append(step)
            arena.stepper.play(waiting.games, moves)
            self.num_timesteps += len(moves)
            waiting = arena.waiting() if n_steps < n_rollout_steps else arena.settle()
            results = arena.take_results()
            step.results = [(ended.games, ended.shares) for ended in results]
            if arena.has_matches:
                step.match_games = MatchGames.of(results, self._teaches_standings, self.launch)
            dones = self._dones(step)
            callback.update_locals(locals())
            if not callback.on_step():
                return False
        compute_returns(rollout_buffer, self._decide(waiting)[0], self.n_envs, self.gae_lambda)
        self._note_episodes()
        callback.on_rollout_end()
        return True

    @torch.no_grad()
    def _decide(self, waiting: Candidates) -> tuple[RolloutStep, Tensor]:
        """A step of the waiting games, and the moves that it chose."""
        actor, games, states = self.policy.actor, waiting.games, self.arena.stepper.states
        decisions = Decisions.of(actor.features, self.arena.stepper.views, waiting, self.launch)
        summaries = actor.summarise(decisions.positions)
        table = actor.log_probabilities(summaries, decisions)
        chosen = sample(table, self.generator)
        unseen = describe_hidden(actor.features, states, games, self.launch)
        players, turn = states["players"][games, None], states["turn"][games, None]
        ahead = torch.arange(OUTCOMES, device=self.device)
        step = RolloutStep(
            games,
            torch.where(ahead < players, (turn + ahead) % players, ahead),
            decisions,
            unseen,
            self.policy.critic(summaries, unseen).softmax(1),
            chosen,
            table.gather(1, chosen[:, None])[:, 0],
        )
        return step, waiting.at(chosen)

    def _dones(self, step: RolloutStep) -> Array:
        """Which games have ended since this step, as callbacks expect to be told."""
        dones = torch.zeros_like(self.arena.is_match)
        for games, _ in step.results:
            dones[games] = True
        return dones.cpu().numpy()

    def _note_episodes(self) -> None:
        """Log one entry for the whole rollout, where SB3's monitor would log one a game."""
        ended = [episodes for episodes in self.arena.episodes if len(episodes[0])]
        if ended and self.ep_info_buffer is not None:
            reward, length = (torch.cat(each).float().mean() for each in zip(*ended, strict=True))
            self.ep_info_buffer.clear()
            self.ep_info_buffer.append({"r": reward.item(), "l": length.item()})
        self.arena.episodes.clear()

    @torch.enable_grad()
    def train(self) -> None:
        ppo, optimizer, done = self.recipe.ppo, self.policy.optimizer, self._done
        entropy = ppo.entropy + done * (ppo.final_entropy - ppo.entropy)
        weights = LossWeights(
            self._setting("clip_range", ppo.clip, 1 - done),
            self._setting("vf_coef", ppo.value, 1 - done),
            self._setting("ent_coef", entropy, 1 - done),
        )
        steps = self.rollout_buffer
        self._fit_warmup(len(steps) * self.n_epochs)
        totals = torch.zeros(len(METRICS), dtype=torch.float32, device=self.device)
        for _ in range(self.n_epochs):
            order = torch.randperm(len(steps), generator=self.generator, device=self.device)
            for step in (steps[i] for i in order.tolist()):
                self._n_updates += 1
                critic_only = self._n_updates <= self.critic_warmup
                since = self._n_updates - (0 if critic_only else self.critic_warmup)
                rate = ppo.learning_rate * min(1.0, since / (ppo.warmup + 1)) * (1 - done)
                rate = self._set_rate(rate, ppo.weight_decay)
                self.policy.actor.requires_grad_(not critic_only)
                loss, metrics = self._loss(step, weights)
                optimizer.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(
                    self.policy.parameters(), _MAX_GRADIENT_NORM, foreach=True
                )
                optimizer.step()
                totals += metrics
        for name, total in zip(METRICS, totals.tolist(), strict=True):
            self.logger.record(f"train/{name}", total / (len(steps) * self.n_epochs))
        self.logger.record("train/learning_rate", rate)
        self.logger.record("train/ent_coef", weights.entropy)

    def _fit_warmup(self, updates: int) -> None:
        """End the warm-up part-way through these updates, if their rollout passed its limit."""
        start, end = self._done, min(1.0, self.progress())
        if end >= self.longest_warmup:
            part = max(0, self.longest_warmup - start) / (end - start) if end > start else 0
            self.critic_warmup = min(self.critic_warmup, self._n_updates + int(part * updates))

    def _set_rate(self, scheduled: float, weight_decay: float) -> float:
        group = self.policy.optimizer.param_groups[0]
        if group["lr"] != self._last_rate:  # a callback went straight to the optimiser
            self.learning_rate = group["lr"]
        self._last_rate = self._setting("learning_rate", scheduled, self._remaining())
        group.update(lr=self._last_rate, weight_decay=weight_decay)
        return self._last_rate

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        self._current_progress_remaining = self._remaining()

    def _remaining(self) -> float:
        return min(1.0, max(0.0, 1 - self.progress()))

    def _loss(self, step: RolloutStep, weights: LossWeights) -> tuple[Tensor, Tensor]:
        """The loss of one minibatch, and its `METRICS`."""
        actor, clip = self.policy.actor, weights.clip
        summaries = actor.summarise(step.decisions.positions)
        table = actor.log_probabilities(summaries, step.decisions)
        log_ratio = table.gather(1, step.chosen[:, None])[:, 0] - step.log_probabilities
        ratio, advantages = log_ratio.exp(), step.advantages
        spread = advantages.std(correction=0)
        advantages = self._normalised(advantages, step.games)
        gain = torch.min(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
        entropy = -(table.exp() * table).sum(1).mean()
        value = cross_entropy(self.policy.critic(summaries, step.unseen), step.returns)
        chance = binary_cross_entropy_with_logits(
            actor.chance_logits(summaries), step.returns[:, 0], self._teaches_chance[step.games]
        )
        loss = weights.value * (value + _CHANCE_WEIGHT * chance) - gain.mean()
        loss = loss - weights.entropy * entropy
        if step.match_games:
            loss = loss + step.match_games.loss(actor)
        with torch.no_grad():
            kl, clipped = (ratio - 1 - log_ratio).mean(), ((ratio - 1).abs() > clip).float()
            return loss, torch.stack([entropy, value, chance, kl, clipped.mean(), spread])

    def _normalised(self, advantages: Tensor, games: Tensor) -> Tensor:
        """Matches are scaled apart from single games, since a move matters less to a match."""
        advantages = advantages - advantages.mean()
        is_match = self.arena.is_match[games]
        of_matches, of_games = (
            ((advantages * kind).square().sum() / kind.sum().clamp(min=1)).sqrt()
            for kind in (is_match, ~is_match)
        )
        return advantages / (torch.where(is_match, of_matches, of_games) + 1e-8)

    def save(self, path: Any, exclude: Any = None, include: Any = None) -> None:
        """Write the weights, as `.safetensors` where a callback asks for a pickled `.zip`."""
        file = Path(f"{str(path).removesuffix('.zip').removesuffix('.safetensors')}.safetensors")
        save_network(file, self.policy.actor.export(), steps=self.num_timesteps)
