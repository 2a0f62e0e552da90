"""The `kc` command, and nothing else."""
