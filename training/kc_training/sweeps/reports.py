"""A sweep's result as tables, a spreadsheet and a figure."""

from collections.abc import Callable

from kc_env.core import files
from kc_eval.reports import groups
from kc_eval.reports.spreadsheet import groups_csv
from kc_eval.reports.tables import TextTable
from kc_training.runs.console import nonessential
from kc_training.sweeps.results import Setting, Sweep


def write_reports(sweep: Sweep) -> None:
    settings = [setting.as_group() for setting in sweep.settings]
    form = {"format": sweep.FORMAT, "version": sweep.VERSION}
    columns = [
        {"status": each.status, "budget": each.budget, "seeds": len(each.trials), **form}
        for each in sweep.settings
    ]
    notes = [_status(each) if each.status != "finished" else "" for each in sweep.settings]
    reports: dict[str, Callable[[], str | bytes]] = {
        "results.json": sweep.to_json,
        "results.csv": lambda: groups_csv("setting", settings, columns),
        "results.png": lambda: groups.figure(settings, _measured(sweep), "png", notes),
    }
    for name, report in reports.items():
        with nonessential(sweep.path / name):
            files.write_whole(sweep.path / name, report())


def tables(sweep: Sweep) -> list[TextTable]:
    count = len(sweep.settings[0].trials)
    seeds = f"{count} seeds" if count > 1 else "one seed"
    note = f"The {_measured(sweep)}, over {seeds} with {sweep.deals:,} deals each."
    settings = [each.as_group() for each in sweep.settings]
    statuses = [_status(each) for each in sweep.settings]
    table = groups.groups_table("Setting", settings, "Training", statuses, note)
    return [table, *groups.differences_tables(sweep.differences)]


def _measured(sweep: Sweep) -> str:
    return groups.measure(sweep.opponent, sweep.game == "solitaire")


def _status(setting: Setting) -> str:
    return f"stopped at {setting.budget:.0%}" if setting.status == "stopped" else setting.status
