"""A result as CSV: a row for each figure, with the same columns for every result."""

import csv
import io
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from typing import Any, TypeAlias

from kc_eval.comparing.comparison import Comparison
from kc_eval.comparing.seeds import Group
from kc_eval.reports.tables import label, written
from kc_eval.results import Entrant, Evaluation, Tournament
from kc_eval.statistics import Estimate

COLUMNS = (
    *("agent", "opponent", "measure", "value", "low", "high"),
    *("deals", "game", "rules", "seed", "sha256", "release", "format", "version"),
    "opponent_sha256",
)
_OTHER_MEASURES = (
    *("games", "wins", "draws", "losses", "cards_left", "blocked"),
    *("winnable", "winnable_won", "difference", "games_per_match"),
)

_Figure: TypeAlias = tuple[Entrant, tuple[Entrant, ...], str, Estimate | float | None]


def csv_report(result: Evaluation | Tournament | Comparison) -> str:
    """The text of a CSV file. A name that a spreadsheet would run gets an apostrophe in front."""
    if isinstance(result, Comparison):
        rest = {"steps": result.steps, "format": result.FORMAT, "version": result.VERSION}
        columns = [{"seeds": len(group.shares), **rest} for group in result.groups]
        return groups_csv("group", result.groups, columns)
    rules = " ".join(f"{rule}={value}" for rule, value in result.rules.to_dict().items())
    if result.match:
        rules += f" match={result.match}"
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    figures = _of_tournament(result) if isinstance(result, Tournament) else _of_evaluation(result)
    for agent, opponents, measure, figure in figures:
        if figure is not None:
            names = as_text(label(agent)), as_text(" & ".join(map(label, opponents)))
            numbers = astuple(figure) if isinstance(figure, Estimate) else (figure, None, None)
            setting = result.deals, result.game, rules, result.seed, agent.sha256, result.release
            form = result.FORMAT, result.VERSION
            digests = " & ".join(opponent.sha256 or "none" for opponent in opponents)
            writer.writerow([*names, measure, *numbers, *setting, *form, digests])
    return text.getvalue()


def groups_csv(title: str, groups: Sequence[Group], columns: Sequence[Mapping[str, Any]]) -> str:
    """A row for each group, which ends with its own `columns`."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([title, *map(as_text, groups[0].values), "share", "low", "high", *columns[0]])
    for group, others in zip(groups, columns, strict=True):
        texts = (as_text(written(value)) for value in (group.name, *group.values.values()))
        writer.writerow([*texts, group.share, group.low, group.high, *others.values()])
    return text.getvalue()


def as_text(cell: str) -> str:
    formula = unicodedata.normalize("NFKC", cell).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula else cell


def _of_evaluation(result: Evaluation) -> Iterator[_Figure]:
    figures: dict[str, Estimate | float | None] = {
        "share": Estimate(result.share, result.low, result.high),
        **{f"seat_{number}": share for number, share in enumerate(result.seats)},
    }
    figures |= {measure: getattr(result, measure) for measure in _OTHER_MEASURES}
    return ((result.agent, result.opponents, *figure) for figure in figures.items())


def _of_tournament(result: Tournament) -> Iterator[_Figure]:
    for agent, row in zip(result.agents, result.table, strict=True):
        for opponent, share in zip(result.agents, row, strict=True):
            yield agent, (opponent,), "share", share
    for agent, rating in zip(result.agents, result.ratings, strict=True):
        yield agent, (), "rating", rating
