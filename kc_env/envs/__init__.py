"""The environments: adapters from the batch stepper to Gymnasium, SB3 and PettingZoo.

`kc_env.envs.sb3` and `kc_env.envs.aec` import their libraries, so they are loaded only on request.
"""

import gymnasium

GAME_OF_ID = {"KingsCorner-v0": "cross", "KingsCornerSolitaire-v0": "solitaire"}


def register() -> None:
    for env_id, game in GAME_OF_ID.items():
        gymnasium.register(
            env_id,
            entry_point=f"kc_env.envs.single:{game.title()}Env",
            vector_entry_point=f"kc_env.envs.vector:{game.title()}VectorEnv",
        )
