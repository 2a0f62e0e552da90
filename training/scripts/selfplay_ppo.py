"""Self-play PPO in one file, in CleanRL's manner. It never meets the heuristic until it is tested.

python selfplay_ppo.py [STEPS] [--players N] [--size small]
kc tournament heuristic ppo selfplay_ppo.py:Player:path=runs/selfplay.pt
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import kc_agents
import kc_env
import kc_eval

GAMES, ROLLOUT, MINIBATCH = 512, 32, 512
LEARNING_RATE, ENTROPY = 4e-3, 0.02  # both fall to 0
GAE_LAMBDA, CLIP, VALUE_WEIGHT, MAX_GRAD_NORM = 0.8, 0.2, 0.5, 0.5
MOVES = 449  # move codes
FEATURES = "features-v1"  # named, since saved weights depend on it

# For each step: its view, the column that was chosen, that column's log-probability, its advantage
# and its return. Views are small, so they are stored, and their features are made again to learn.
Rollout = tuple[Any, Tensor, Tensor, Tensor, Tensor]
Learner = Callable[[Any, Iterator[Rollout], int], Iterator[float]]


class Network(nn.Module):
    """A trunk reads the position, and one scorer gives a logit to each of its moves in turn."""

    def __init__(self) -> None:
        super().__init__()
        example = kc_agents.features(kc_env.CrossGame(seed=0).view(), FEATURES)
        self.trunk = nn.Sequential(nn.Linear(example.positions.shape[1], 64), nn.ReLU())
        self.critic = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))
        self.context, self.move = nn.Linear(64, 32), nn.Linear(example.moves.shape[1], 32)
        self.scorer = nn.Sequential(nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, features: kc_agents.Features) -> tuple[Tensor, Tensor]:
        """For each view, a padded row of its moves' log-probabilities, and its value."""
        return self.heads(features, self.trunk(torch.from_numpy(features.positions)))

    def heads(self, features: kc_agents.Features, summary: Tensor) -> tuple[Tensor, Tensor]:
        context = self.context(summary).index_select(0, torch.from_numpy(features.owners))
        logits = self.scorer(context + self.move(torch.from_numpy(features.moves)))
        is_move = torch.from_numpy(np.arange(features.counts.max()) < features.counts[:, None])
        table = torch.full(is_move.shape, -1e9).masked_scatter(is_move, logits)
        return table.log_softmax(1), self.critic(summary)[:, 0]

    def minibatches(self, views: Any) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """A rollout's steps in random groups: their numbers, and `forward` for their views."""
        for batch in torch.randperm(len(views)).split(MINIBATCH):
            yield batch, *self(kc_agents.features(views[batch.numpy()], FEATURES))


def move_codes(features: kc_agents.Features, choices: Tensor) -> NDArray[np.int64]:
    """The move in the chosen column of each view's row."""
    firsts = features.counts.cumsum() - features.counts
    codes: NDArray[np.int64] = features.codes[firsts + choices.numpy()]
    return codes


class Player(kc_env.BatchAgent):
    """Saved weights as an agent, which plays its likeliest move."""

    def __init__(self, path: str | Path) -> None:
        self.name, self.network = Path(path).stem, Network()
        self.network.load_state_dict(torch.load(path, weights_only=True))

    @torch.no_grad()
    def choose_batch(self, views: NDArray[np.void], seeds: NDArray[np.uint64]) -> NDArray[np.int64]:
        features = kc_agents.features(views, FEATURES)
        return move_codes(features, self.network(features)[0].argmax(1))

    @torch.no_grad()
    def predict(self, views: NDArray[np.void]) -> kc_agents.Prediction:
        """This is all that the expert needs to search over it."""
        features = kc_agents.features(views, FEATURES)
        policy, value = self.network(features)
        table = np.zeros((len(views), MOVES))
        is_move = np.arange(policy.shape[1]) < features.counts[:, None]
        table[features.owners, features.codes] = policy.exp().numpy()[is_move]
        return kc_agents.Prediction(table, ((value + 1) / 2).clamp(0, 1).numpy())


def lambda_returns(values: Tensor, seats: Tensor, rewards: Tensor, ended: Tensor) -> Tensor:
    """GAE's targets, undiscounted. A move looks ahead to its own seat's next, not the next step."""
    returns, games = torch.empty_like(values), torch.arange(values.shape[1])
    ahead = torch.full_like(rewards[0], torch.nan)  # by game and seat; unknown past the rollout
    for step in reversed(range(len(values))):
        ahead = torch.where(ended[step, :, None], rewards[step], ahead)
        own = ahead[games, seats[step]]
        returns[step] = torch.where(own.isnan(), values[step], own)
        ahead[games, seats[step]] = torch.lerp(values[step], returns[step], GAE_LAMBDA)
    return returns


def rollouts(network: Network, seed: int, **rules: Any) -> Iterator[Rollout]:
    """The network's games against itself, as it is when each rollout is asked for."""
    # Under SameStep every game always has a move to make. A `cards` action is a move's code.
    options = {"opponent": "self", "encoding": "cards", "autoreset_mode": "SameStep", **rules}
    envs = gym.make_vec("KingsCorner-v0", GAMES, **options)
    _, info = envs.reset(seed=seed * GAMES)
    while True:
        seen, steps = [], []
        for _ in range(ROLLOUT):
            seen.append(envs.unwrapped.views())  # type: ignore[attr-defined]
            features, seat = kc_agents.features(seen[-1], FEATURES), info["seat"]
            with torch.no_grad():
                policy, value = network(features)
            choice = torch.multinomial(policy.exp(), 1)
            _, _, terminated, _, info = envs.step(move_codes(features, choice[:, 0]))
            outcome = map(torch.from_numpy, (seat, info["rewards"], terminated))
            steps.append((choice, policy.gather(1, choice), value, *outcome))
        yield np.concatenate(seen), *targets(steps)


def targets(steps: Sequence[tuple[Tensor, ...]]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """All of a `Rollout` but its views."""
    choices, old, values, seats, rewards, ended = map(torch.stack, zip(*steps, strict=True))
    returns = lambda_returns(values, seats, rewards, ended).flatten()
    advantages = returns - values.flatten()
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    return choices.flatten(0, 1), old.flatten(0, 1), advantages, returns


def ppo(network: Network, games: Iterator[Rollout], updates: int) -> Iterator[float]:
    """Learn from so many rollouts, and give the policy's entropy after each."""
    optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)
    for update in range(updates):
        remaining = 1 - update / updates
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * remaining
        views, choices, old, advantages, returns = next(games)
        # One pass: new games cost less than a second pass over old ones.
        for batch, policy, value in network.minibatches(views):
            ratio = (policy.gather(1, choices[batch]) - old[batch]).exp()[:, 0]
            clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
            gain = torch.min(ratio * advantages[batch], clipped * advantages[batch]).mean()
            entropy = -(policy.exp() * policy).sum(1).mean()
            value_loss = (value - returns[batch]).square().mean()
            loss = VALUE_WEIGHT * value_loss - gain - ENTROPY * remaining * entropy
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), MAX_GRAD_NORM)
            optimizer.step()
        yield entropy.item()


def main(
    learn: Learner,
    out: str,
    about: str | None,
    new_network: Callable[[], Network] = Network,
    rollouts: Callable[..., Iterator[Rollout]] = rollouts,
    load: Callable[[Path], kc_env.BatchAgent] = Player,
) -> None:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("steps", type=int, nargs="?", default=100 * GAMES * ROLLOUT)
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--size", help="a smaller game, such as small or medium")
    parser.add_argument("--out", type=Path, default=out)
    parser.add_argument("--deals", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rules = {"players": args.players, "size": args.size}
    args.out.parent.mkdir(parents=True, exist_ok=True)

    start = time.perf_counter()
    torch.manual_seed(args.seed)
    network, updates = new_network(), max(1, args.steps // (GAMES * ROLLOUT))
    games = rollouts(network, args.seed, **rules)
    for update, entropy in enumerate(learn(network, games, updates), start=1):
        if update % 25 == 0 or update == updates:
            torch.save(network.state_dict(), args.out)
            player = load(args.out)
            share = kc_eval.evaluate(player, "heuristic", deals=500, **rules).share
            print(f"{update * GAMES * ROLLOUT:>10,} steps: {share:.1%}, entropy {entropy:.2f}")

    print(f"{updates * GAMES * ROLLOUT:,} steps in {time.perf_counter() - start:.0f} s")
    result = kc_eval.evaluate(player, "heuristic", deals=args.deals, seed=1, **rules)
    print(f"share: {result.share:.1%} ({result.low:.1%} to {result.high:.1%})")
    if args.size and args.players == 2:
        print(f"exploitability: {kc_eval.exploitability(player, size=args.size).share:.2%}")


if __name__ == "__main__":
    main(ppo, "runs/selfplay.pt", __doc__)
