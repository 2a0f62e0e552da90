"""Train sb3-contrib's stock MaskablePPO, keep its best model, and evaluate that on fresh deals.

python maskable_ppo.py [STEPS] [--game solitaire]
kc eval runs/stock/best_model.zip
"""

import argparse
import time
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecMonitor

import kc_eval
from kc_env.envs.sb3 import SB3VecEnv

GAMES, ROLLOUT, EVALUATIONS = 256, 32, 8
SETTINGS = {  # the id, the reward, the discount and the first entropy bonus
    # So much entropy keeps it trying to end turns early, until it learns to hold cards back.
    "cross": ("KingsCorner-v0", "win", 1.0, 0.08),
    # Wins are too rare to learn from. Discounted, the shaped reward pays for staying alive.
    "solitaire": ("KingsCornerSolitaire-v0", "shaped", 0.95, 0.02),
}


class FallingEntropy(BaseCallback):
    """SB3 takes a schedule for the learning rate, but not for the entropy bonus."""

    def __init__(self, first: float, steps: int) -> None:
        super().__init__()
        self.first, self.steps = first, steps

    def _on_step(self) -> bool:
        assert isinstance(self.model, MaskablePPO)
        self.model.ent_coef = self.first * max(0, 1 - self.num_timesteps / self.steps)
        return True


def main(steps: int, game: str, out: Path, deals: int, seed: int) -> None:
    start = time.perf_counter()
    env_id, reward, gamma, entropy = SETTINGS[game]
    torch.distributions.Distribution.set_default_validate_args(False)  # the checks are slow
    model = MaskablePPO(
        "MlpPolicy",
        VecMonitor(SB3VecEnv(env_id, num_envs=GAMES, reward=reward)),
        policy_kwargs={
            "net_arch": {"pi": [128, 128], "vf": [64, 64]},
            "activation_fn": torch.nn.ReLU,
        },
        n_steps=ROLLOUT,
        batch_size=512,
        n_epochs=1,
        learning_rate=lambda remaining: 2e-3 * max(0, remaining),
        gamma=gamma,
        gae_lambda=0.85,
        seed=seed,
    )
    # SB3's own EvalCallback ignores masks, and would forfeit nearly every game.
    evaluation = MaskableEvalCallback(
        VecMonitor(SB3VecEnv(env_id, num_envs=GAMES)),
        n_eval_episodes=1000,
        eval_freq=max(ROLLOUT, steps // GAMES // EVALUATIONS),  # in steps of the whole batch
        best_model_save_path=str(out),
    )
    model.learn(steps, callback=[FallingEntropy(entropy, steps), evaluation])
    print(f"{model.num_timesteps:,} steps in {time.perf_counter() - start:.0f} s")
    result = kc_eval.evaluate(str(out / "best_model.zip"), "heuristic", deals=deals)
    print(f"share: {result.share:.2%} ({result.low:.2%} to {result.high:.2%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", type=int, nargs="?", default=2_000_000)
    parser.add_argument("--game", choices=SETTINGS, default="cross")
    parser.add_argument("--out", type=Path, default="runs/stock")
    parser.add_argument("--deals", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
