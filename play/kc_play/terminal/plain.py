"""The line-by-line game, for pipes and screen readers: plain sentences, and no drawing."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from typing import TextIO

from kc_env import CrossView, KingsCornerError, SolitaireView
from kc_env.core import notation
from kc_env.core.notation import MAX_MOVE_LENGTH
from kc_env.solitaire.view import MARKS
from kc_play import advising, words
from kc_play.saves import RESULTS
from kc_play.session import Session
from kc_play.summary import rules_summary

_MOVES = {
    "cross": [
        "QS NW: play a card to a pile. The sides are N E S W and the corners NW NE SE SW.",
        "W N: move a whole side pile onto another pile.",
        "end: end your turn.",
    ],
    "solitaire": [
        "b2: place the card. Columns a to d run left to right, and rows 1 to 4 top to bottom.",
        "remove a1: remove a ten.",
        "remove a1 c3: remove a pair.",
        "end: stop removing, where the house rule allows it.",
        "undo: take back a move.",
    ],
}
_COMMANDS = [
    "hint: suggest a move.",
    "moves: list the legal moves.",
    "table: describe the table again.",
    "score: give your win counts and the match's score sheet.",
    "rules: sum up the rules.",
    "new: start a new game.",
    "quit: leave.",
]
_SHORT = {"?": "help", "h": "hint", "q": "quit", "exit": "quit", "u": "undo", "show": "table"}
_MARK_NAMES = {"K": "free for a king", "Q": "free for a queen", "J": "free for a jack", "": "free"}


class PlainGame:
    """Plays a session through standard input and output, until its game or match is over."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._typed = sys.stdin is not None and sys.stdin.isatty()
        self._lines = _lines(sys.stdin or io.StringIO())
        self._told = 0
        self._commands: dict[str, Callable[[], object]] = {
            "hint": self._hint,
            "moves": self._list_moves,
            "table": self._describe,
            "score": self._score,
            "rules": lambda: print(*rules_summary(session.settings), sep="\n"),
            "help": lambda: print(*_MOVES[session.game.name], *_COMMANDS, sep="\n"),
            "review": lambda: advising.say(session.reviewing(plain=True)()),
            "undo": self._undo,
            "new": self._new_game,
        }

    def run(self) -> None:
        session = self.session
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace", line_buffering=True)
        self._introduce()
        while True:
            if session.awaits_computer:
                session.play(session.thinking()())
                self._tell()
            elif session.awaits_person:
                if not self._obey(self._ask("> ")):
                    return
            elif not self._after_game():
                return

    def _ask(self, prompt: str) -> str:
        """The next line. The end of the input is as good as `quit`."""
        print(prompt, end="", flush=True)
        line = next(self._lines, None)
        if line is None or not self._typed:
            print()
        return "quit" if line is None else line

    def _obey(self, line: str) -> bool:
        """Carry out a line, and say whether to go on."""
        if len(line) > MAX_MOVE_LENGTH:
            print(f"That line is too long: the limit is {MAX_MOVE_LENGTH} characters.")
            return True
        word = _word(line)
        try:
            if word in self._commands:
                self._commands[word]()
            elif word != "quit" and self.session.game.outcome:
                print(words.sentence(self.session.why_not_now()))
            elif word and word != "quit":
                self.session.play(line)
                self._tell()
        except KingsCornerError as error:
            print(words.sentence(str(error)))
        return word != "quit"

    def _after_game(self) -> bool:
        """Offer what can follow a finished game, and say whether to go on."""
        session = self.session
        if self._typed and not session.watching:
            offers = ["review", *["new"] * (not session.match_goes_on)]
            offers += ["undo"] * (session.game.name == "solitaire")
            default = "play the next game" if session.match_goes_on else "leave"
            line = self._ask(f"Type {', '.join(offers)} or quit, or press Enter to {default}: ")
            if line.strip():
                return self._obey(line)
        elif session.record_path:
            print("To see where the game was won or lost, run: kc review")
        return session.match_goes_on and self._obey("new")

    def _introduce(self) -> None:
        session = self.session
        title = "Kings in the Corner" + " solitaire" * (session.game.name == "solitaire")
        print(f"{title}. {session.deal_name}.")
        for line in words.cast(session.names, session.agent_names):
            print(line)
        if session.match and not session.game.outcome:
            print(words.match_standing(session.match, session.names))
        if not session.watching:
            print("Type a move, or hint, rules, help or quit.")
        # Of a resumed game, only what came after the person's last move is news.
        own = [number for number, entry in enumerate(session.log) if entry.player == 0]
        self._told = own[-1] + 1 if own else 0
        self._tell()
        if session.watching:
            self._describe()

    def _tell(self) -> None:
        """Say what has happened since last time, and then what the person faces."""
        session = self.session
        for notice in session.take_notices():
            print(f"kc: {notice}", file=sys.stderr)
        for entry in session.log[self._told :]:
            print(entry.text)
        self._told = len(session.log)
        if session.awaits_person:
            self._describe()

    def _describe(self) -> None:
        session, view = self.session, self.session.view
        print()
        if isinstance(view, CrossView):
            self._describe_cross(view)
        elif isinstance(view, SolitaireView):
            cells = [f"{s} {card or _MARK_NAMES[MARKS[s]]}" for s, card in view.board.items()]
            for row in range(4):
                print(f"{', '.join(cells[4 * row : 4 * row + 4])}.")
            print(f"Stock: {view.stock_size}. Moves: {words.move_count(session.game)}.")
        if warning := words.block_warning(view):
            print(warning)
        if session.awaits_person:
            print(words.task(view))

    def _describe_cross(self, view: CrossView) -> None:
        session = self.session
        piles = [f"{name}: {' '.join(pile) or 'empty'}." for name, pile in view.piles.items()]
        print("Sides.", *piles[4:])
        print("Corners.", *piles[:4])
        held = (
            f"{name} holds {words.counted(view.hand_sizes[session.seat_of(player)], 'card')}."
            for player, name in enumerate(session.names)
            if name != words.YOU
        )
        print(f"Stock: {view.stock_size}.", *held)
        if not session.watching:
            print(f"Your hand: {' '.join(view.hand)}.")

    def _list_moves(self) -> None:
        print(f"Moves: {', '.join(map(str, self.session.view.legal_moves())) or 'none'}.")

    def _hint(self) -> None:
        hint = self.session.hinting()()
        print(hint.text, f"To follow it, type: {hint.move}", sep="\n")

    def _score(self) -> None:
        session = self.session
        if match := session.match:
            for number, row in enumerate(match.sheet, start=1):
                print(f"Game {number}: {words.holdings(session.names, row)}.")
            print(words.match_standing(match, session.names))
        for column, results in session.tally.counts.items():
            print(f"{column.title()}: {', '.join(f'{results[how]} {how}' for how in RESULTS)}.")
        if not session.tally.counts:
            print("No finished game has been counted yet.")

    def _undo(self) -> None:
        self.session.undo()
        self._tell()

    def _new_game(self) -> None:
        self.session.new_game()
        print()
        self._introduce()


def _word(line: str) -> str:
    word = notation.tidy(line, MAX_MOVE_LENGTH).strip(" .!\x1a")
    return _SHORT.get(word, word)


def _lines(stream: TextIO) -> Iterator[str]:
    """Lines in any encoding. Of an over-long one, only enough is kept to show that it is."""
    if isinstance(stream, io.TextIOWrapper):
        encoding = None
        if isinstance(stream.buffer, io.BufferedReader) and not stream.isatty():
            encoding = json.detect_encoding(stream.buffer.peek(4)[:4])
        stream.reconfigure(encoding=encoding, errors="replace", newline=None)
    while line := stream.readline(MAX_MOVE_LENGTH + 1):
        yield line.removesuffix("\n")
        while line and not line.endswith("\n") and len(line) > MAX_MOVE_LENGTH:
            line = stream.readline(MAX_MOVE_LENGTH + 1)
