"""What the tests of the terminal game share."""

import io
import json
import sys
from dataclasses import replace
from itertools import count

from kc_cli.main import main
from kc_env import CrossGame, SolitaireGame
from kc_play.opening import open_session
from kc_play.storage import data_folder, last_record_path
from tables import walk

WORKED_EXAMPLE = (
    "QS AS 8H AH 5C AD 5D 3S 2H 3C 2D 3H AC 3D KH 9S KD 9D 2S 4C 2C 4S 4H 4D 5S 5H "
    "6S 6C 6H 6D 7S 7C 7H 7D 8S 8C 8D 9C 9H 10S 10C 10H 10D JS JC JH JD QC QH QD KS KC"
)


def sit(seed=None, deck=None, hints="heuristic", watching=False, **choices):
    """A session as `kc play` opens it in a terminal, by default against the heuristic."""
    if choices.get("game") != "solitaire" or watching:
        choices.setdefault("opponents", ["heuristic"])
    return open_session(
        data_folder(), choices, seed=seed, deck=deck, hints=hints, watching=watching
    )


def advance(session, move=None):
    """Make the person's move, by default the last of the legal ones, or else the computer's."""
    if session.awaits == "computer":
        session.apply(session.computer_job()())
    else:
        session.submit(move or session.live.view.legal_moves()[-1], session.revision)


def finish(session):
    while session.awaits:
        advance(session)


def until_own_turn(session):
    while session.awaits == "computer":
        advance(session)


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
