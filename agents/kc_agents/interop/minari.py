"""An agent's games as a Minari dataset, for offline learning."""

import warnings
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import gymnasium
import minari
from minari.dataset.minari_dataset import parse_dataset_id
from minari.storage.datasets_root_dir import get_dataset_path

from kc_env.core.agent import BatchAgent
from kc_env.core.errors import FormatError, OptionError, brief
from kc_env.core.options import valid_seed, whole_number
from kc_env.kernels import streams

MAX_DEALS = 10_000_000


class _MaskOnly(minari.StepDataCallback):
    """Minari needs the same keys in every step's info, and the mask is what a learner needs."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        step = super().__call__(*arguments, **keywords)
        step["info"] = {"action_mask": step["info"]["action_mask"]}
        return step


def save_dataset(
    agent: BatchAgent,
    env: gymnasium.Env[Any, Any],
    dataset_id: str,
    deals: int,
    seed: int,
    progress: Callable[[int, int], None],
) -> Path:
    """Play `deals` episodes in `env`, and give the folder of their dataset.

    The deals are training's, so that what learns from them never meets them in an evaluation.
    """
    seeds = streams.training_seeds(valid_seed(seed), whole_number("deals", deals, 1, MAX_DEALS))
    try:
        folder = _vacant_folder(dataset_id)
        with closing(minari.DataCollector(env, _MaskOnly, record_infos=True)) as collector:
            for done, deal in enumerate(seeds.tolist(), start=1):
                _play_episode(agent, collector, deal)
                progress(done, deals)
            _vacant_folder(dataset_id)  # another export may have finished meanwhile
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "`.*` is set to None")  # author, e-mail and link
                description = f"{deals:,} episodes of Kings in the Corner, played by {agent.name}"
                collector.create_dataset(
                    dataset_id, algorithm_name=agent.name, description=description
                )
    except OSError as error:
        cause = error.strerror or error
        raise FormatError(f"cannot write the dataset {dataset_id}: {cause}") from None
    return folder


def _vacant_folder(dataset_id: str) -> Path:
    try:
        parse_dataset_id(dataset_id)
    except (ValueError, TypeError):  # the second, for one without a version
        raise OptionError(
            f"a Minari id looks like kings-corner/ppo-v0, not {brief(dataset_id)}"
        ) from None
    if (folder := get_dataset_path(dataset_id)).exists():
        raise FormatError(f"the dataset {dataset_id} is already in {folder}: choose another id")
    return folder


def _play_episode(agent: BatchAgent, env: gymnasium.Env[Any, Any], deal: int) -> None:
    table: Any = env.unwrapped
    env.reset(seed=deal)
    is_over, moves = False, 0
    while not is_over:
        move = agent.choose(table.view(), seed=int(streams.spawn(deal, 1, first=moves)[0]))
        _, _, is_over, _, _ = env.step(table.move_to_action(move))
        moves += 1
