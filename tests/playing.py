"""What the tests of the terminal game share."""

import errno
import io
import json
import sys
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from unittest.mock import patch

from kc_cli.main import main
from kc_env import CrossGame, SolitaireGame
from kc_play.library import Library
from kc_play.opening import open_table
from kc_play.pool import AgentPool
from kc_play.storage import data_folder, last_record_path
from kc_play.terminal.session import Session
from tables import walk

POOL = AgentPool()
_FLAGS = ("resume", "seed", "deck", "record", "number", "daily", "learn", "watching", "plain")
WORKED_EXAMPLE = (
    "QS AS 8H AH 5C AD 5D 3S 2H 3C 2D 3H AC 3D KH 9S KD 9D 2S 4C 2C 4S 4H 4D 5S 5H "
    "6S 6C 6H 6D 7S 7C 7H 7D 8S 8C 8D 9C 9H 10S 10C 10H 10D JS JC JH JD QC QH QD KS KC"
)


def library():
    """The data folder as another process would open it."""
    return Library(data_folder(), POOL)


def come_back(hints=None, **choices):
    """A session as `kc play` opens it in a terminal. Other flags are given with the choices."""
    flags = {name: choices.pop(name) for name in _FLAGS if name in choices}
    games = Library(data_folder())
    return Session(games, open_table(games, choices, hints=hints, **flags), hints)


def sit(hints="heuristic", **choices):
    """The same, by default against the heuristic."""
    if choices.get("game") != "solitaire" or choices.get("watching"):
        choices.setdefault("opponents", ["heuristic"])
    return come_back(hints, **choices)


def own_view(session):
    return session.table.view(session.table.host_seat or 0)


def agents(session):
    return [player.agent or "you" for player in session.snapshot().players]


def advance(session, move=None):
    """Make the person's move, by default the last of the legal ones, or else the computer's."""
    table = session.table
    if table.awaits == "computer":
        table.apply(table.computer_job()())
    else:
        table.uncover(table.revision)
        session.move(move or table.game.legal_moves()[-1], table.revision)


def finish(session):
    while session.table.awaits:
        advance(session)


def until_own_turn(session):
    while session.table.awaits == "computer":
        advance(session)


def next_game(session):
    session.table.next_game(session.table.revision)


def hint_of(session, expert=False):
    return session.hint_job(session.table.revision, expert)()


@contextmanager
def full_disk():
    """Every file that is written fails as it does when there is no room."""
    with patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        yield


def last_record():
    return last_record_path(data_folder())


def won_solitaire():
    """A solitaire that was won by looking at the stock."""
    for seed in range(1, 300, 3):
        game = SolitaireGame(seed=seed)
        if game.is_winnable and list(walk(game, seed)) and game.outcome.winners:
            return game
    raise AssertionError("no deal was won")


def about_to_lose_unmoved():
    """A record for the second seat, in which the first is one card from going out at once."""
    for seed in count():
        game = CrossGame(seed=seed)
        while plays := [move for move in game.legal_moves() if not move.is_end]:
            game.play(plays[0])
        if game.outcome:
            break
    record = game.record()
    return replace(record, moves=record.moves[:-1], seat=1)


def stored(path):
    return json.loads(path.read_text())


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def run_play(monkeypatch, capsys, flags, lines="", typed=False):
    """`kc play --plain`, in process: its exit status, stdout and stderr."""
    data = lines if isinstance(lines, bytes) else lines.encode()
    pipe = io.TextIOWrapper(io.BufferedReader(io.BytesIO(data)), encoding="utf-8")
    monkeypatch.setattr(sys, "stdin", Keyboard(lines) if typed else pipe)
    monkeypatch.setattr(sys, "argv", ["kc", "play", "--plain", *map(str, flags)])
    try:
        main()
    except SystemExit as stop:
        return stop.code, *capsys.readouterr()
