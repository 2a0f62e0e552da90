"""Keeping an agent as it was, for a run or a dataset that must meet it again later.

Weights are copied, under their digest. A user's code cannot be, so it is only checked.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

from kc_agents.loading import paths
from kc_agents.loading.digests import combined
from kc_agents.loading.names import is_built_in, split_expert
from kc_env.core import files
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, FormatError

FOLDER = "agents"
"""Where a run, a sweep or a dataset keeps its copies."""
FORMAT, VERSION = "kings-corner-agents", 1
_FILE = "agents.json"
_DIGITS = 16


def copies_of(name: str, agent: BatchAgent) -> dict[str, bytes]:
    """The files to keep for an agent that was just loaded by this name, by their new names."""
    name, _ = paths.split_temperature(split_expert(name)[1])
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


def find_copy(name: str, sha256: str, folders: Iterable[Path]) -> str | None:
    """What to load in place of `name`: the copy with this digest, if a folder has it."""
    for folder in folders:
        stem = folder / FOLDER / sha256[:_DIGITS]
        for weights in (stem.with_suffix(".safetensors"), stem.with_suffix(".zip")):
            if weights.is_file():
                statistics = stem.with_suffix(".pkl")
                options = f":normalize={statistics}" if statistics.exists() else ""
                temperature = paths.split_temperature(name)[1]
                return f"{split_expert(name)[0]}{weights}{options}{temperature}"
    return None


def check_unchanged(name: str, agent: BatchAgent, sha256: str, since: str) -> None:
    if agent.sha256 != sha256:
        raise AgentError(
            f"{name} has changed since {since}: its digest was {sha256[:12]}, and is "
            f"{str(agent.sha256)[:12]}. Put its files back as they were, or start afresh"
        )


def record_digests(folder: Path, digests: dict[str, str]) -> None:
    """Add the agents that a run's or a sweep's folder has no record of yet."""
    if digests.keys() - (recorded := recorded_digests(folder)).keys():
        document = {"format": FORMAT, "version": VERSION, "sha256": digests | recorded}
        files.write_whole(folder / _FILE, json.dumps(document, indent=2) + "\n")


def recorded_digests(folder: Path) -> dict[str, str]:
    if not (path := folder / _FILE).exists():
        return {}
    document = files.parse_json(files.read_text(path), str(path))
    files.check_format(document, str(path), FORMAT, VERSION)
    digests = document.get("sha256")
    if not isinstance(digests, dict) or not all(
        isinstance(each, str) and re.fullmatch("[0-9a-f]{64}", each) for each in digests.values()
    ):
        raise FormatError(f"{path} is damaged: sha256 must give a digest for each agent's name")
    return digests
