"""Where Stable-Baselines3's logger writes a run's metrics: `progress.csv` and TensorBoard."""

import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter, TensorBoardOutputFormat
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter
from torch.utils.tensorboard import FileWriter, SummaryWriter

from kc_training.runs.folder import CsvLog, writing


class ToLog(KVWriter):
    def __init__(self, log: CsvLog) -> None:
        self.log = log

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        keys = sorted(key for key in key_values if "csv" not in (key_excluded[key] or ()))
        if keys:
            self.log.add({"time/total_timesteps": step} | {key: key_values[key] for key in keys})

    def close(self) -> None:
        """The log is saved with each checkpoint."""


class _Events(RecordWriter):  # type: ignore[misc]
    """An event file that is written by the caller's thread.

    TensorBoard's own has a thread for that, which answers a full disk with a traceback.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        name = f"events.out.tfevents.{int(time.time())}.{secrets.token_hex(4)}"
        super().__init__((folder / name).open("wb"))
        self.add_event(Event(wall_time=time.time(), file_version="brain.Event:2"))

    def add_event(self, event: Event) -> None:
        self.write(event.SerializeToString())


class _Summaries(SummaryWriter):
    file_writer: Any
    all_writers: Any

    def _get_file_writer(self) -> Any:
        if self.file_writer is None:
            self.file_writer = FileWriter.__new__(FileWriter)
            self.file_writer.event_writer = _Events(Path(self.log_dir))
            self.all_writers = {self.log_dir: self.file_writer}
        return self.file_writer


class ToTensorBoard(TensorBoardOutputFormat):
    def __init__(self, folder: Path) -> None:
        self.folder, self._is_closed = folder, False
        with writing(folder):
            self.writer = _Summaries(str(folder))

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        with writing(self.folder):
            super().write(key_values, key_excluded, step)

    def close(self) -> None:
        with suppress(OSError):  # every write was flushed, so this could only repeat its error
            super().close()
