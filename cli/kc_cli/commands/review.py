"""`kc review`."""

import json
from typing import Annotated

from kc_cli.commands.replay import RecordFile
from kc_cli.compiling import quick_start
from kc_cli.options import Json, flag, switch


def review(
    file: RecordFile = None,
    seat: Annotated[int | None, flag("N", "Whose moves to judge. [default: the record's]")] = None,
    count: Annotated[int | None, flag("N", "The expert's budget for each move.")] = None,
    plain: Annotated[
        bool, switch("--plain", "Put the graph into words, for a screen reader.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show where a game was won or lost: the chance to win, and the costliest moves."""
    with quick_start():
        import kc_agents
        from kc_play import reports
        from kc_play.terminal.replaying import read_record

    found = kc_agents.review(read_record(file), seat, count=count)
    if as_json:
        print(json.dumps(reports.review_as_dict(found), indent=2))
    else:
        reports.say(reports.review_as_text(found, plain))
