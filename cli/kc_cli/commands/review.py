"""`kc review`."""

import json
import sys
from contextlib import redirect_stdout
from typing import Annotated

from kc_cli.commands.replay import RecordFile
from kc_cli.compiling import quick_start
from kc_cli.options import Json, Opponents, Winnable, flag, switch


def review(
    file: RecordFile = None,
    seat: Annotated[int | None, flag("N", "Whose moves to judge. [default: the record's]")] = None,
    count: Annotated[int | None, flag("N", "The expert's budget for each move.")] = None,
    opponents: Opponents = None,
    winnable: Winnable = False,
    plain: Annotated[
        bool, switch("--plain", "Put the graph into words, for a screen reader.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show where a game was won or lost: the chance to win, the mistakes, and what to work on."""
    with quick_start():
        import kc_agents
        from kc_play import coach, reports
        from kc_play.pool import opponents_named
        from kc_play.terminal.replaying import read_record, table_of

    record, known, note = read_record(file), {}, ""
    if table := table_of(file):
        note = coach.review_note(table)
        after_own = 0 if seat is None else seat - (record.seat or 0)
        known = coach.circumstances(
            table, (table.save.own_seat + after_own) % record.rules.seats, record
        )
    if opponents:
        with redirect_stdout(sys.stderr):  # a user's agent may print
            known["opponents"] = opponents_named(opponents)
    if winnable:
        known["winnable"] = True
    found = kc_agents.review(record, seat, count=count, **known)
    if as_json:
        print(json.dumps(reports.review_as_dict(found), indent=2))
    else:
        reports.say(reports.review_as_text(found, plain, note))
