"""Training runs: their folders, evaluations, logs, checkpoints and resuming."""
