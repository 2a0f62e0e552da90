"""Keeping an agent as it was, for a run or a dataset that must meet it again later.

Weights are copied, under their digest. A user's code cannot be, so it is only checked.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from kc_agents.loading import paths
from kc_agents.loading.digests import combined
from kc_agents.loading.names import is_built_in
from kc_env.core import files
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError

FOLDER = "agents"
"""Where a run, a sweep or a dataset keeps its copies."""
_DIGITS = 16


def copies_of(name: str, agent: BatchAgent) -> dict[str, bytes]:
    """The files to keep for an agent that was just loaded by this name, by their new names."""
    if is_built_in(name) or (weights := paths.find_weights(name)) is None:
        return {}
    suffixes = {".zip" if paths.is_zip(weights) else ".safetensors": weights}
    if statistics := paths.find_statistics(name):
        suffixes[".pkl"] = statistics
    copies = {}
    for suffix, path in suffixes.items():
        with files.reading(path) as file:
            copies[f"{FOLDER}/{str(agent.sha256)[:_DIGITS]}{suffix}"] = file.read()
    if combined(hashlib.sha256(copy).hexdigest() for copy in copies.values()) != agent.sha256:
        raise AgentError(f"{name} changed while it was being loaded: try again")
    return copies


def find_copy(sha256: str, folders: Iterable[Path]) -> str | None:
    """The name that loads the copy with this digest, if one of these folders keeps it."""
    for folder in folders:
        stem = folder / FOLDER / sha256[:_DIGITS]
        for weights in (stem.with_suffix(".safetensors"), stem.with_suffix(".zip")):
            if weights.is_file():
                statistics = stem.with_suffix(".pkl")
                return f"{weights}:normalize={statistics}" if statistics.exists() else str(weights)
    return None


def check_unchanged(name: str, agent: BatchAgent, sha256: str, since: str) -> None:
    if agent.sha256 != sha256:
        raise AgentError(
            f"{name} has changed since {since}: its digest was {sha256[:12]}, and is "
            f"{str(agent.sha256)[:12]}. Put its files back as they were, or start afresh"
        )
