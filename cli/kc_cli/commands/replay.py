"""`kc replay`."""

import sys
from typing import Annotated

import typer

from kc_cli.options import flag, switch
from kc_cli.outputs import check_outputs

RecordFile = Annotated[
    str | None,
    typer.Argument(
        metavar="[RECORD]",
        help="A record, an id from kc games, or - for standard input. [default: your last game]",
    ),
]


def replay(
    file: RecordFile = None,
    seat: Annotated[
        int | None, flag("N", "Whose hand to show. [default: the record's, or the mover]")
    ] = None,
    everything: Annotated[
        bool, switch("--all", "Print every move without waiting, as into a pipe.")
    ] = False,
    gif: Annotated[str | None, flag("FILE", "Write an animation.")] = None,
    delay: Annotated[float, flag("SECONDS", "How long the animation shows each move.")] = 1.0,
) -> None:
    """Show a saved game move by move, or write it as a GIF."""
    from kc_play.terminal import replaying

    check_outputs(gif=gif)
    record = replaying.read_record(file)
    scenes = replaying.scenes(record, seat)
    if gif is not None:
        replaying.write_gif(scenes, gif, delay)
        print(f"Wrote {gif}.", file=sys.stderr)
    else:
        at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
        replaying.show(record, scenes, waiting=at_terminal and not everything and file != "-")
