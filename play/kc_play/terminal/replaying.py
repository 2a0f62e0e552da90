"""A record as a run of scenes, which are printed, stepped through or animated."""

import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from kc_env import CrossGame, OptionError, Record, SolitaireGame
from kc_env.core import files
from kc_env.core.errors import printable
from kc_env.core.game import Game
from kc_env.core.options import whole_number
from kc_env.core.position import View
from kc_play import coach, words
from kc_play.library import Library
from kc_play.pool import exists
from kc_play.positions import play_of
from kc_play.storage import data_folder, last_record_path
from kc_play.stored_table import NoTableError
from kc_play.table import Table

_LONGEST_NAME = 40
_SHORTEST_DELAY, _LONGEST_DELAY = 0.02, 60  # browsers slow down a GIF that asks for less
_KEYS = "Enter for the next move, b to go back, a move's number to jump to it, q to quit"


@dataclass(frozen=True)
class Scene:
    """A position, the move that led to it, and the result if it is the record's last."""

    view: View[Any]
    heading: str
    closing: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.heading, str(self.view), self.closing]))


def read_record(file: str | None) -> Record:
    """The record that a command is given: a file, `-` for stdin, or the id of one of your games.

    By default it is the game that was finished last.
    """
    if file == "-":
        name = "standard input"
        return Record.from_json(
            files.read_stream(sys.stdin.buffer, name) if sys.stdin else "", name
        )
    if (path := last_record_path(data_folder()) if file is None else file) is None:
        raise OptionError("no game has been finished yet: name a record, or play with kc play")
    if file and not exists(file) and (library := Library(data_folder())).has(file):
        table = library.read(file)
        if not table.game.outcome and coach.finished_games(table):
            return Record.from_dict(table.save.games[-2])
        if not table.game.outcome and table.save.is_shared:
            raise OptionError(f"the game {table.id} is under way, and its hands stay covered")
        return table.record()
    return Record.load(path)


def table_of(file: str | None) -> Table | None:
    """The table at which the game that `read_record` gives was played, if it is one of yours."""
    if file is None:
        path = last_record_path(data_folder())
        file = path.name.partition(".")[0] if path else None
    elif file == "-" or exists(file):
        return None
    library = Library(data_folder())
    with suppress(NoTableError):
        return library.read(file) if file and library.has(file) else None
    return None


def scenes(record: Record, seat: int | None = None) -> list[Scene]:
    """The deal and then every move, as a seat saw them; failing any seat, as the mover did."""
    seat = record.seat if seat is None else whole_number("seat", seat, 0, record.rules.seats - 1)
    game, names = record.replay(0), _names(record)
    found = [(game.view(seat), "The deal.")]
    for number, text in enumerate(record.moves, start=1):
        before = game.view()
        deed = words.deed(names[before.seat], play_of(game.play(text), before))
        found.append((game.view(seat), f"{number}. {deed}"))
    return [*(Scene(*scene) for scene in found[:-1]), Scene(*found[-1], _closing(game, names))]


def _given_names(record: Record) -> list[str]:
    names = [printable(name.strip())[:_LONGEST_NAME] for name in record.names]
    return [words.YOU if name.lower() == "you" else name for name in names]


def _names(record: Record) -> list[str]:
    """What to call each seat: its player's name, if that tells it from the others."""
    names, seats = _given_names(record), record.rules.seats
    if len(set(filter(None, names))) == seats:
        return names
    return [f"Seat {seat}" for seat in range(seats)] if seats > 1 else ["The player"]


def _closing(game: Game[Any, Any], names: Sequence[str]) -> str:
    if game.outcome and isinstance(game, CrossGame):
        return words.cross_ending(game, names)
    if game.outcome and isinstance(game, SolitaireGame):
        return words.solitaire_ending(game, names[0])
    return "The record stops here, with the game unfinished."


def show(record: Record, scenes: Sequence[Scene], *, waiting: bool) -> None:
    """Print every scene, or else one at a time as the keyboard asks for them."""
    for stream in (sys.stdout, sys.stdin if waiting else None):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    facts = [f"{option}={value}" for option, value in record.rules.to_dict().items()]
    if record.scores:
        facts += [f"match={record.target}", f"scores={'-'.join(map(str, record.scores))}"]
    facts += [] if record.seed is None else [f"seed={record.seed}"]
    print(f"A {record.game} game of {words.counted(len(record.moves), 'move')}: {', '.join(facts)}")
    for seat, name in enumerate(_given_names(record)):
        print(f"Seat {seat}: {name}")
    if not waiting:
        print(*(f"\n{scene}" for scene in scenes), sep="\n")
        return
    print(f"Press {_KEYS}.")
    place: int | None = 0
    while place is not None:
        print(f"\n{scenes[place]}")
        place = _ask(place, last=len(scenes) - 1)


def _ask(place: int, last: int) -> int | None:
    """The scene to show next, or None to stop."""
    while True:
        try:
            answer = input(f"{place}/{last}> ").strip().lower()
        except EOFError:
            print()
            return None
        if answer in ("q", "quit", "exit"):
            return None
        if answer in ("", "n", "next"):
            return place + 1 if place < last else None
        if answer in ("b", "back"):
            return max(place - 1, 0)
        with suppress(ValueError):
            if 0 <= int(answer) <= last:
                return int(answer)
        print(f"Press {_KEYS}. The moves run from 0 to {last}.")


def write_gif(scenes: Sequence[Scene], path: str, delay: float) -> None:
    """Write the scenes, with the last held for longer."""
    from kc_env.render import animation

    if not _SHORTEST_DELAY <= delay <= _LONGEST_DELAY:
        raise OptionError(
            f"--delay must be from {_SHORTEST_DELAY} to {_LONGEST_DELAY} seconds, not {delay:g}"
        )
    frames: list[tuple[View[Any], str | None]] = [(scene.view, scene.heading) for scene in scenes]
    if scenes[-1].view.is_over:
        frames.append((scenes[-1].view, None))  # its own heading gives the result
    animation.write_gif(frames, path, delay)
