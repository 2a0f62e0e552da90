"""A learner's life on disk: run folders, evaluations, checkpoints and resuming."""
