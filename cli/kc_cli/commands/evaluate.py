"""`kc eval`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kc_cli import options, results
from kc_cli.outputs import check_outputs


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
    plays: options.Plays = None,
    win: options.Win = None,
    removal: options.Removal = None,
    match: results.Match = None,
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
        int | None,
        typer.Option(metavar="N", help="The most games, or matches, to save. [default: 100]"),
    ] = None,
) -> None:
    """Measure an agent's share of the games or matches, with a 95% interval."""
    import kc_eval
    from kc_env import OptionError
    from kc_env.core.errors import printable
    from kc_eval.saving import save_records

    keeping = options.given(keep=keep, keep_limit=keep_limit)
    if keeping and not save_games:
        raise OptionError(
            "--keep and --keep-limit choose games for --save-games DIR: give that too"
        )
    if save_games:
        keeping.setdefault("keep", "all")
    check_outputs(csv=csv, html=html, folder=save_games)
    with results.progress_bar("matches" if match else "games") as progress:
        result = kc_eval.evaluate(
            agent,
            opponent or "heuristic",
            game=game,
            match=match,
            deals=deals,
            seed=seed,
            workers=workers,
            ray=ray,
            trust=trust,
            progress=progress,
            **keeping,
            **options.given(players=players, draw=draw, kings=kings, plays=plays),
            **options.given(win=win, removal=removal),
        )
    with results.shown(result, as_json):
        results.write_reports(result, csv, html)
        if save_games:
            save_records(result.records, save_games)
            saved = len(result.records)
            count = f"{saved:,} game{'' if saved == 1 else 's'}"
            print(f"kc: saved {count} in {printable(str(save_games))}", file=sys.stderr)
