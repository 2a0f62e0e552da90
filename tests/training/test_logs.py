"""A run's logs stay whole, and never end it."""

import errno
import os
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.summary.writer.record_writer import RecordWriter

from kc_env import FormatError
from kc_training.runs import run as running
from training_runs import After, rows, same_weights, stop_after


class Killed(BaseException):
    pass


def kill(*_):
    raise Killed


def logged(folder):
    """The steps in each CSV file."""
    progress, evaluations = rows(folder / "progress.csv"), rows(folder / "evaluations.csv")
    return {row["time/total_timesteps"] for row in progress}, [row["steps"] for row in evaluations]


def lock(monkeypatch, name):
    """As Windows refuses to replace a file that a spreadsheet has open."""

    def replace(draft, target, replace=Path.replace):
        if target.name == name:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace)


@pytest.mark.parametrize("name", ["progress.csv", "evaluations.csv", "curves.png"])
def test_a_locked_log_ends_no_run_and_loses_no_row(train, whole, monkeypatch, capsys, curves, name):
    curves()
    with monkeypatch.context() as patch:
        run = train(callback=After(8, lambda: lock(patch, name)))
    assert same_weights(run, whole)
    assert capsys.readouterr().err.count(f"{name}: Permission denied; going on") == 1
    assert logged(train(recipe=None, steps=None, resume=True).path) == logged(whole.path)


@pytest.mark.parametrize("name", ["best.safetensors", "latest.safetensors"])
def test_locked_weights_stop_a_run_only_after_its_checkpoint(
    train, whole, monkeypatch, tmp_path, name
):
    with monkeypatch.context() as patch, pytest.raises(FormatError, match="Permission denied"):
        lock(patch, name)
        train()
    assert (tmp_path / "run" / "checkpoint.safetensors").exists()
    run = train(recipe=None, steps=None, resume=True)
    assert same_weights(run, whole)
    assert logged(run.path) == logged(whole.path)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_failure_of_tensorboard_or_of_the_plot_ends_no_run(train, whole, monkeypatch, capsys):
    def no_space(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(running, "draw_curves", lambda *_: 1 / 0)
    fill = After(8, lambda: monkeypatch.setattr(RecordWriter, "write", no_space))
    assert same_weights(train(callback=fill), whole)
    assert len(capsys.readouterr().err.splitlines()) == 2


def test_a_kill_between_the_checkpoint_and_the_logs_loses_no_row(train, whole, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        train(callback=After(8, lambda: patch.setattr(running.CsvLog, "save", kill)))
    assert logged(train(recipe=None, steps=None, resume=True).path) == logged(whole.path)


def test_a_log_that_a_spreadsheet_has_saved_goes_on_and_a_damaged_one_is_kept(train, whole):
    folder = train(callback=stop_after(8)).path
    text = (folder / "evaluations.csv").read_text().replace(",", ";").replace(".", ",")
    (folder / "evaluations.csv").write_text(text, "utf-16")
    (folder / "progress.csv").write_text("my notes")
    train(recipe=None, steps=None, resume=True)
    shares = [
        [row["share"] for row in rows(each / "evaluations.csv")] for each in (folder, whole.path)
    ]
    assert shares[0] == shares[1]
    assert [path.read_text() for path in folder.glob("progress.damaged-*")] == ["my notes"]


def test_tensorboards_steps_only_rise_after_a_kill(train, tmp_path, monkeypatch):
    train(recipe="quick", steps=2000, callback=stop_after(2))
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(running.Run, "_save", lambda _: None)
        train(recipe=None, steps=None, resume=True, callback=After(20, kill))
    run = train(recipe=None, steps=None, resume=True)
    for purge in False, True:  # as the files have them, and as TensorBoard shows them
        events = EventAccumulator(str(run.path / "tensorboard"), purge_orphaned_data=purge).Reload()
        for tag in events.Tags()["scalars"]:
            steps = [event.step for event in events.Scalars(tag)]
            assert steps == sorted(set(steps)), tag
        assert {str(event.step) for event in events.Scalars("time/fps")} == logged(run.path)[0]
