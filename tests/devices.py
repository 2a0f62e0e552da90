"""Environments that between them launch every loop that a device runs."""

CROSS, MATCH, SOLITAIRE = "KingsCorner-v0", "KingsCornerMatch-v0", "KingsCornerSolitaire-v0"

ARRANGEMENTS = [
    (CROSS, {}),
    (CROSS, {"players": 4, "opponent": ["self", "random", "patient"], "reward": "points"}),
    (CROSS, {"opponent": "self", "encoding": "cards", "history": 3, "max_episode_steps": 30}),
    (MATCH, {"players": 3, "target": 5, "plays": "forced", "reward": "shaped", "seat": 2}),
    (MATCH, {"encoding": "cards", "target": 3, "history": 1}),
    (SOLITAIRE, {}),
    (SOLITAIRE, {"encoding": "cards", "removal": "optional", "reward": "shaped", "history": 2}),
]
