"""A match: cross games scored in penalty points until someone reaches a target."""

from dataclasses import dataclass, replace
from typing import Any, Self

from kc_env.core.cards import KING, rank_of
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import whole_number
from kc_env.cross.game import CrossGame
from kc_env.cross.rules import MAX_SEATS
from kc_env.cross.scoring import KING_PENALTY, WORST_HAND
from kc_env.cross.totals import TARGET, leader, valid_target


def penalty(hand: tuple[str, ...]) -> int:
    """What a hand costs when a game ends: 10 for a king and 1 for any other card."""
    return sum(KING_PENALTY if rank_of(card) == KING else 1 for card in hand)


@dataclass(frozen=True)
class Match:
    """The score sheet: a row for each game, of each player's penalty.

    Players keep their numbers while the seats rotate, so that each in turn moves first.
    """

    players: int = 2
    target: int = TARGET
    sheet: tuple[tuple[int, ...], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "players", whole_number("players", self.players, 2, MAX_SEATS))
        object.__setattr__(self, "target", valid_target(self.target))
        if not isinstance(self.sheet, tuple | list):
            raise OptionError(f"sheet must hold a row for each game, not {brief(self.sheet)}")
        rows = (tuple(row) if isinstance(row, list) else row for row in self.sheet)
        object.__setattr__(self, "sheet", tuple(rows))
        for row in self.sheet:
            if not isinstance(row, tuple) or len(row) != self.players:
                raise OptionError(f"a game has {self.players} scores, not {brief(row)}")
            for score in row:
                whole_number("a game's score", score, 0, WORST_HAND)

    @property
    def totals(self) -> tuple[int, ...]:
        return tuple(sum(row[player] for row in self.sheet) for player in range(self.players))

    @property
    def winner(self) -> int | None:
        """The lowest scorer, once anyone has reached the target. A tie for lowest plays on."""
        return leader(self.totals, self.target)

    def seat_of(self, player: int) -> int:
        """Where a player sits in the next game to be scored."""
        player = whole_number("player", player, 0, self.players - 1)
        return (player - len(self.sheet)) % self.players

    @property
    def scores(self) -> tuple[int, ...]:
        """The totals by the seats of the next game, as `CrossGame` takes them."""
        totals = self.totals
        return tuple(totals[player] for player in sorted(range(self.players), key=self.seat_of))

    def next_game(self, **options: Any) -> CrossGame:
        """The next game, which knows the totals. `options` are its seed or deck and house rules."""
        if self.winner is not None:
            raise OptionError("the match is over")
        return CrossGame(self.players, scores=self.scores, target=self.target, **options)

    def after(self, game: CrossGame) -> Self:
        """The match with one more finished game on its sheet."""
        if self.winner is not None:
            raise OptionError("the match is over")
        if not isinstance(game, CrossGame) or game.outcome is None or game.players != self.players:
            raise OptionError(f"this match scores only finished games of {self.players} players")
        if game.target is not None and (game.scores, game.target) != (self.scores, self.target):
            raise OptionError(
                f"that game began at {game.scores} in a match to {game.target}, "
                f"and this match to {self.target} stands at {self.scores}"
            )
        row = tuple(penalty(game.view(self.seat_of(p)).hand) for p in range(self.players))
        return replace(self, sheet=(*self.sheet, row))
