"""Running a round's trials on Ray Tune.

Files travel through Ray's object store and not through Tune's storage, which must be shared.
"""

import logging
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ray
from ray import tune

from kc_env.core.errors import KingsCornerError, one_line
from kc_eval.cluster import ClusterError
from kc_eval.packing import PackedAgents, unpack
from kc_training.sweeps.trial import Job, TrialFolder, work

_ATTEMPTS = 3  # of a trial whose worker or node dies; one that kills them all must not loop
_SETTINGS = {
    "RAY_AIR_NEW_OUTPUT": "0",  # the newer output prints a banner even when told to be silent
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # each run keeps its own logs
    "TUNE_FORCE_TRIAL_CLEANUP_S": "1",  # Ctrl-C would otherwise wait for the next checkpoint
    "TUNE_GLOBAL_CHECKPOINT_S": "3600",  # Tune's own state is never read
}


class Worker(tune.Trainable):  # type: ignore[misc]
    """Trains one trial after another. Each step goes as far as the next checkpoint."""

    def setup(
        self, config: dict[str, Any], jobs: Mapping[str, tuple[Job, Any]], rounds: "Rounds"
    ) -> None:
        self._jobs, self._rounds = jobs, rounds
        self.reset_config(config)

    def reset_config(self, config: dict[str, Any]) -> bool:
        self._steps = self._work(*self._jobs[config["name"]])
        return True

    def step(self) -> dict[str, Any]:
        return next(self._steps)

    def _work(self, job: Job, start: Any) -> Iterator[dict[str, Any]]:
        scratch, rounds = Path(self.logdir, "run"), self._rounds
        threads, device = int(rounds.needs["CPU"]), "cuda" if rounds.needs["GPU"] else "cpu"
        try:
            agents = dict(zip(rounds.names, unpack(rounds.packed), strict=True))
            for contents, done in work(job, ray.get(start), agents, scratch, threads, device):
                if done:
                    shutil.rmtree(scratch)
                yield {"parts": list(contents.items()), "done": done}
        except Exception as error:
            cause = str(error) if isinstance(error, KingsCornerError) else one_line(error)
            yield {"failure": cause, "done": True}


class _Collector(tune.Callback):  # type: ignore[misc]
    """On the driver: writes what the workers send, and notes how each trial ends."""

    def __init__(self, folders: Mapping[str, TrialFolder], ended: Callable[[str], None]) -> None:
        self.folders, self.ended = folders, ended
        self.finished: set[str] = set()
        self.failures: dict[str, str] = {}
        self.lost: set[str] = set()
        self.error: Exception | None = None

    def on_trial_result(self, trial: Any, result: dict[str, Any], **_: Any) -> None:
        name = trial.config["name"]
        try:
            self.folders[name].write(dict(result.pop("parts", ())))  # or Tune would keep them all
            if "failure" in result:
                self.failures[name] = result["failure"]
            elif result["done"]:
                self.finished.add(name)
                self.ended(name)
        except Exception as error:
            self.error = error  # Tune raises only its text
            raise

    def on_trial_error(self, trial: Any, **_: Any) -> None:
        self.lost.add(trial.config["name"])

    def __reduce__(self) -> tuple[Any, ...]:
        """Tune pickles its callbacks with its own state, and a progress bar does not pickle."""
        return tune.Callback, ()


@dataclass(frozen=True)
class Rounds:
    """What all of a sweep's rounds share: its agents by name, and the resources of a trial."""

    names: list[str]
    packed: PackedAgents
    needs: dict[str, float]

    def run(
        self,
        jobs: Mapping[str, Job],
        folders: Mapping[str, TrialFolder],
        ended: Callable[[str], None],
    ) -> dict[str, str]:
        collector, waiting = _Collector(folders, ended), list(jobs)
        # Tune's own retries would go back to the round's start, and these to the last checkpoint.
        for _ in range(_ATTEMPTS):
            starts = {name: (jobs[name], ray.put(folders[name].read())) for name in waiting}
            trainable = tune.with_parameters(Worker, jobs=starts, rounds=self)
            collector.lost.clear()
            _fit(tune.with_resources(trainable, self.needs), waiting, collector)
            over = collector.finished | collector.failures.keys()
            if not (waiting := [name for name in waiting if name not in over]):
                break
            if not collector.lost.issuperset(waiting):
                raise KeyboardInterrupt  # Tune caught it, and returned early
        return collector.failures | dict.fromkeys(waiting, f"its worker died {_ATTEMPTS} times")


def _fit(trainable: Any, names: list[str], collector: _Collector) -> None:
    with tempfile.TemporaryDirectory() as storage, _contained():
        tuner = tune.Tuner(
            trainable,
            param_space={"name": tune.grid_search(names)},
            tune_config=tune.TuneConfig(reuse_actors=True, trial_dirname_creator=str),
            run_config=tune.RunConfig(
                storage_path=storage,
                callbacks=[collector],
                checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
                verbose=0,
            ),
        )
        try:
            tuner.fit()
        except Exception as error:
            raise collector.error or ClusterError(f"Ray Tune failed: {one_line(error)}") from None


@contextmanager
def _contained() -> Iterator[None]:
    """Silence Tune's advice on its own storage, and put back the signal handler that it leaves."""
    logger, usual = logging.getLogger("ray.tune"), signal.getsignal(signal.SIGINT)
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with patch.dict(os.environ, _SETTINGS):
            yield
    finally:
        logger.setLevel(level)
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, usual)
