"""The PPO learner: its networks, its games, its rollouts and its updates."""
