"""Train RLlib's PPO with action masking on the cross game, and evaluate what it learned.

python training/scripts/rllib_ppo.py [STEPS] [--opponent NAME] [--ray ADDRESS] [--runners N]
"""

import argparse
from typing import Any

import gymnasium as gym
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune import register_env
from torch import Tensor, nn

import kc_env
import kc_eval

BATCH = 2048


def make_env(options: dict[str, Any]) -> gym.Env[Any, Any]:
    # The prefix makes a worker import kc_env, which registers the id.
    return gym.make("kc_env:KingsCorner-v0", observation_key="observations", **options)


class MaskedModule(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    """An actor and a critic on one trunk. An illegal action's logit is too low to be drawn."""

    def setup(self) -> None:
        high = torch.tensor(self.observation_space["observations"].high)
        self.register_buffer("scale", 1 / high.float().clamp(min=1))
        self.trunk = nn.Sequential(
            nn.Linear(len(high), 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU()
        )
        self.actor, self.critic = nn.Linear(128, int(self.action_space.n)), nn.Linear(128, 1)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Tensor]:
        summary = self.trunk(batch[Columns.OBS]["observations"] * self.scale)
        logits = self.actor(summary).masked_fill(batch[Columns.OBS]["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits, Columns.EMBEDDINGS: summary}

    def compute_values(self, batch: dict[str, Any], embeddings: Tensor | None = None) -> Any:
        if embeddings is None:
            embeddings = self._forward(batch)[Columns.EMBEDDINGS]
        return self.critic(embeddings).squeeze(-1)


class ModuleAgent(kc_env.BatchAgent):
    """A module as an agent, which plays its likeliest action."""

    name = "rllib"

    def __init__(self, module: MaskedModule) -> None:
        self.module, self.encoding = module, kc_env.Encoding("cross")

    def choose_batch(self, views: Any, seeds: Any) -> Any:
        observations, masks = map(torch.from_numpy, self.encoding.observe(views))
        batch = {Columns.OBS: {"observations": observations, "action_mask": masks}}
        logits = self.module.forward_inference(batch)[Columns.ACTION_DIST_INPUTS]
        return self.encoding.decode(views, logits.argmax(dim=1).numpy())


def main(
    steps: int, opponent: str = "heuristic", ray: str = "local", runners: int = 0, deals: int = 5000
) -> None:
    config = (
        PPOConfig()
        # With illegal="raise", a mask that is not applied stops the run at once.
        .environment("kings-corner", env_config={"opponent": opponent, "illegal": "raise"})
        .env_runners(num_env_runners=runners, num_envs_per_env_runner=32)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        .training(
            train_batch_size_per_learner=BATCH,
            minibatch_size=256,
            num_epochs=3,
            lr=1e-3,
            gamma=1.0,
            lambda_=0.9,
            vf_loss_coeff=0.5,
            clip_param=0.2,
            use_kl_loss=False,
        )
        .debugging(seed=0)
    )
    with kc_eval.connect(ray, cpus=runners + 1 if ray == "local" else None):
        register_env("kings-corner", make_env)
        algorithm = config.build_algo()

        def report(done: int) -> None:
            result = kc_eval.evaluate(ModuleAgent(algorithm.get_module()), opponent, deals=deals)
            interval = f"{result.low:.1%} to {result.high:.1%}"
            print(f"{done:,} steps: {result.share:.1%} against {opponent} ({interval})", flush=True)

        try:
            report(0)
            batches = -(-steps // BATCH)
            for batch in range(1, batches + 1):
                algorithm.train()
                if batch % 10 == 0 or batch == batches:
                    report(batch * BATCH)
        finally:
            algorithm.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", type=int, nargs="?", default=100_000)
    parser.add_argument("--opponent", default="heuristic", help="heuristic or random")
    parser.add_argument("--ray", default="local", help="local, auto or host:port")
    parser.add_argument("--runners", type=int, default=0, help="processes that play; 0 plays here")
    main(**vars(parser.parse_args()))
