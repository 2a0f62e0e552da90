"""Train sb3-contrib's stock MaskablePPO against the heuristic, and keep its best model.

python maskable_ppo.py [STEPS]
kc eval runs/stock/best_model.zip
"""

import sys

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.vec_env import VecMonitor

from kc_env.envs.sb3 import SB3VecEnv

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
GAMES, ROLLOUT = 64, 32

env = VecMonitor(SB3VecEnv("KingsCorner-v0", num_envs=GAMES, opponent="heuristic"))
# SB3's own EvalCallback ignores masks, and would forfeit nearly every game.
evaluation = MaskableEvalCallback(
    VecMonitor(SB3VecEnv("KingsCorner-v0", num_envs=100)),
    n_eval_episodes=500,
    eval_freq=max(ROLLOUT, STEPS // GAMES // 10),  # counted in steps of the whole batch
    best_model_save_path="runs/stock",
)
model = MaskablePPO("MlpPolicy", env, n_steps=ROLLOUT, batch_size=512, n_epochs=3, seed=0)
model.learn(STEPS, callback=evaluation)
print(f"best mean reward: {evaluation.best_mean_reward:+.3f}")
