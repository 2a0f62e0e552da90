"""The environments: adapters from the batch stepper to Gymnasium, SB3 and PettingZoo.

`kc_env.envs.sb3` and `kc_env.envs.aec` import their libraries, so they are loaded only on request.
"""

import gymnasium

CROSS_ID = "KingsCorner-v0"
MATCH_ID = "KingsCornerMatch-v0"
SOLITAIRE_ID = "KingsCornerSolitaire-v0"
GAME_OF_ID = {CROSS_ID: "cross", MATCH_ID: "cross", SOLITAIRE_ID: "solitaire"}


def register() -> None:
    for env_id, name in ((CROSS_ID, "Cross"), (MATCH_ID, "Match"), (SOLITAIRE_ID, "Solitaire")):
        gymnasium.register(
            env_id,
            entry_point=f"kc_env.envs.single:{name}Env",
            vector_entry_point=f"kc_env.envs.vector:{name}VectorEnv",
        )
