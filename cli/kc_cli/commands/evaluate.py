"""`kc eval`."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kc_cli import options, results

if TYPE_CHECKING:
    from kc_env import Record

_SAVED = re.compile(r"(\d+)-(win|draw|loss)\.json")


def evaluate(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=options.AGENT_HELP)],
    opponent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="Who takes the other seats; repeat it for one per seat. In the solitaire, who "
            "plays the same deals for comparison. [default: heuristic]",
        ),
    ] = None,
    game: results.Game = None,
    players: options.Players = None,
    draw: options.Draw = None,
    kings: options.Kings = None,
    win: options.Win = None,
    removal: options.Removal = None,
    deals: results.Deals = 10_000,
    seed: results.Seed = 0,
    workers: results.Workers = None,
    ray: results.Ray = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
    csv: results.Csv = None,
    html: results.Html = None,
    save_games: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write records of games, for kc replay.")
    ] = None,
    keep: Annotated[
        str | None,
        typer.Option(metavar="all|wins|draws|losses", help="Which games to save. [default: all]"),
    ] = None,
    keep_limit: Annotated[
        int | None, typer.Option(metavar="N", help="The most games to save. [default: 100]")
    ] = None,
) -> None:
    """Measure an agent's share of the games, with a 95% interval."""
    import kc_eval
    from kc_env import OptionError

    keeping = options.given(keep=keep, keep_limit=keep_limit)
    if keeping and not save_games:
        raise OptionError(
            "--keep and --keep-limit choose games for --save-games DIR: give that too"
        )
    if save_games:
        keeping.setdefault("keep", "all")
    results.check_outputs(csv, html, folder=save_games)
    with results.progress_bar() as progress:
        result = kc_eval.evaluate(
            agent,
            opponent or "heuristic",
            game=game,
            deals=deals,
            seed=seed,
            workers=workers,
            ray=ray,
            trust=trust,
            progress=progress,
            **keeping,
            **options.given(players=players, draw=draw, kings=kings, win=win, removal=removal),
        )
    with results.shown(result, as_json):
        results.write_reports(result, csv, html)
        if save_games:
            _save(result.records, save_games.expanduser())


def _save(records: tuple[Record, ...], folder: Path) -> None:
    """Number the games on from those already in the folder, so that none is overwritten."""
    from kc_env.core.errors import printable

    taken = [int(found[1]) for path in folder.glob("*") if (found := _SAVED.fullmatch(path.name))]
    for number, record in enumerate(records, start=max(taken, default=0) + 1):
        outcome = record.replay().outcome
        assert outcome is not None
        won = "win" if len(outcome.winners) == 1 else "draw"
        record.save(
            folder / f"{number:04}-{won if record.seat in outcome.winners else 'loss'}.json"
        )
    count = f"{len(records):,} game{'' if len(records) == 1 else 's'}"
    print(f"kc: saved {count} in {printable(str(folder))}", file=sys.stderr)
