"""Play three-handed games through PettingZoo: the heuristic in one seat, random actions in two.

python pettingzoo_loop.py [GAMES]
"""

import sys
from collections import Counter

import numpy as np

import kc_agents
import kc_env
from kc_env.envs import aec

GAMES = int(sys.argv[1]) if len(sys.argv) > 1 else 1000

env = aec.CrossAECEnv(players=3)
heuristic, rng = kc_agents.load("heuristic"), np.random.default_rng(0)
wins = Counter(dict.fromkeys(env.possible_agents, 0))
for game in range(GAMES):
    env.reset(seed=game)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        if terminated or truncated or observation is None:
            wins[agent] += reward == 1
            env.step(None)
        elif agent == "player_0":
            env.step(env.move_to_action(heuristic.choose(env.view())))
        else:  # your policy goes here; a central critic would read env.state()
            env.step(kc_env.sample_actions(observation["action_mask"], rng))
for agent, count in wins.items():
    print(f"{agent} won {count} of {GAMES}")
