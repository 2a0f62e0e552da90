"""Write an agent, seat it as an environment's opponent, and evaluate it against the heuristic.

python own_agent.py [DEALS]
"""

import sys

import gymnasium as gym
import numpy as np

import kc_env
import kc_eval


class Eager:
    """An agent needs only `choose`. This one plays a card if it can, and never moves a pile."""

    def choose(self, view: kc_env.CrossView) -> kc_env.CrossMove | str:
        return next((move for move in view.legal_moves() if move.card), "end")


def main(deals: int) -> None:
    env = gym.make("KingsCorner-v0", opponent=Eager())
    rng, wins = np.random.default_rng(0), 0
    for seed in range(deals):
        (_, info), terminated = env.reset(seed=seed), False
        while not terminated:
            action = kc_env.sample_actions(info["action_mask"], rng)
            _, reward, terminated, _, info = env.step(action)
        wins += reward == 1
    print(f"random actions won {wins} of {deals} games against Eager")

    result = kc_eval.evaluate(Eager(), "heuristic", deals=deals)
    print(
        f"Eager took {result.share:.1%} from the heuristic ({result.low:.1%} to {result.high:.1%})"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
