"""An agent's games as a Minari dataset, for offline learning.

Minari's `DataCollector` would need JAX, and its other writers keep every episode in memory.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium
import minari
import numpy as np
from minari.data_collector.episode_buffer import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import create_namespace, list_local_namespaces
from minari.storage.datasets_root_dir import get_dataset_path

from kc_agents.loading import pins
from kc_agents.loading.names import NETWORKS, load, load_as_of
from kc_env.core import files
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import FormatError, OptionError, brief
from kc_env.core.options import valid_seed, whole_number
from kc_env.envs import CROSS_ID, MATCH_ID, SOLITAIRE_ID
from kc_env.kernels import streams

MAX_DEALS = 10_000_000


def save_dataset(
    agent: BatchAgent,
    dataset_id: str,
    progress: Callable[[int, int], None],
    match: int | None = None,
    deals: int = 1000,
    seed: int = 0,
    **options: Any,
) -> Path:
    """Play `deals` episodes, write their dataset whole or not at all, and return its folder.

    `options` are the environment's. The deals are training deals, so an agent that learns from
    them never meets them in an evaluation.
    """
    seeds = streams.training_seeds(valid_seed(seed), whole_number("deals", deals, 1, MAX_DEALS))
    namespace = _namespace(dataset_id)
    env_id = CROSS_ID if agent.game == "cross" else SOLITAIRE_ID
    if match:
        env_id, options["target"] = MATCH_ID, match
    name = options.get("opponent")
    opponent = None if name is None else load(name, agent.game)
    loaded: dict[str, Any] = {"opponent": opponent} if opponent else {}
    env = gymnasium.make(env_id, **options | loaded)
    env_spec, copies = replace(gymnasium.spec(env_id), kwargs=options), {}
    if opponent and opponent.sha256:
        copies = pins.copies_of(str(name), opponent)
        pinned = {"digests": {name: opponent.sha256}, "shipped": NETWORKS[agent.game][-1]}
        env_spec = replace(
            env_spec,
            entry_point=f"{__name__}:recovered_env",
            vector_entry_point=None,
            kwargs={"env_id": env_id, **pinned, **options},
        )
    metadata = {
        "dataset_id": dataset_id,
        "minari_version": minari.__version__,
        "algorithm_name": agent.name,
        "agent_sha256": agent.sha256,
        "opponent_sha256": opponent and opponent.sha256,
        "description": f"{deals:,} episodes of Kings in the Corner, played by {agent.name}",
    }

    def episodes() -> Iterator[EpisodeBuffer]:
        for done, deal in enumerate(seeds, start=1):
            yield _episode(agent, env, int(deal))
            progress(done, deals)

    try:
        folder = _unused_folder(dataset_id)
        with TemporaryDirectory(prefix=".", dir=get_dataset_path().absolute()) as hidden:
            draft = Path(hidden, "dataset")
            draft.mkdir()
            box: Any = env.observation_space
            # TorchRL knows uint8 and not int8, and no observation is negative.
            observations = gymnasium.spaces.Box(box.low, box.high, dtype=np.uint8)
            storage = MinariStorage.new(draft / "data", observations, env.action_space, env_spec)
            for file, content in copies.items():
                files.write_whole(draft / "data" / file, content)
            storage.update_metadata(metadata)
            storage.update_episodes(episodes())
            if namespace and namespace not in list_local_namespaces():
                create_namespace(namespace)
            draft.rename(_unused_folder(dataset_id))  # another export may have finished meanwhile
    except OSError as error:
        cause = error.strerror or error
        raise FormatError(f"cannot write the dataset {dataset_id}: {cause}") from None
    return folder


def recovered_env(
    env_id: str, digests: dict[str, str], shipped: str, opponent: Any, **options: Any
) -> gymnasium.Env[Any, Any]:
    """A dataset's environment, with the opponent that it was played against.

    Stored datasets name this function. The copy of the opponent is looked for by its digest, so a
    dataset can be moved, renamed or combined with others.
    """
    if isinstance(opponent, str) and opponent in digests:
        name, sha256 = opponent, digests[opponent]
        folders = (copies.parent for copies in get_dataset_path().rglob(pins.FOLDER))
        opponent = load_as_of(shipped, pins.find_copy(name, sha256, folders) or name, "cross")
        pins.check_unchanged(name, opponent, sha256, "the dataset was made")
    return gymnasium.make(env_id, opponent=opponent, **options).unwrapped


def _namespace(dataset_id: str) -> str | None:
    try:
        return parse_dataset_id(dataset_id)[0]
    except (ValueError, TypeError):  # the second, for an id without a version
        raise OptionError(
            f"a Minari id looks like kings-corner/ppo-v0, not {brief(dataset_id)}"
        ) from None


def _unused_folder(dataset_id: str) -> Path:
    if (folder := get_dataset_path(dataset_id)).exists():
        raise FormatError(f"the dataset {dataset_id} is already in {folder}: choose another id")
    return folder


def _episode(agent: BatchAgent, env: gymnasium.Env[Any, Any], deal: int) -> EpisodeBuffer:
    table: Any = env.unwrapped
    observation, info = env.reset(seed=deal)
    observations, masks, actions, rewards = [observation], [info["action_mask"]], [], []
    for step in count():
        move = agent.choose(table.view(), seed=int(streams.spawn(deal, 1, first=step)[0]))
        actions.append(table.move_to_action(move))
        observation, reward, is_over, _, info = env.step(actions[-1])
        observations.append(observation)
        masks.append(info["action_mask"])
        rewards.append(reward)
        if is_over:
            break
    return EpisodeBuffer(
        seed=deal,
        observations=[each.astype(np.uint8) for each in observations],
        actions=actions,
        rewards=rewards,
        terminations=[False] * step + [True],
        truncations=[False] * len(actions),
        infos={"action_mask": np.array(masks)},
    )
