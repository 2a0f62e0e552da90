"""Who plays at a stepper's tables, and under which rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kc_env.batch.players import Bot, Player, as_agent
from kc_env.batch.table import ANY_SEAT, CALLER, FIRST_AGENT, TABLE
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import whole_number
from kc_env.core.position import Rules
from kc_env.cross.totals import valid_target
from kc_env.kernels.jit import Array

MAX_GAMES = 10_000_000
MAX_AGENTS = 127  # a table numbers them in a byte


@dataclass(frozen=True)
class Lineup:
    """Who plays under which rules.

    `players` are in order of play, with None for each one whose moves the caller makes.
    Player 0 takes `seat`, or a seat drawn anew for every episode. With a `target`, an episode is a
    match of the cross game, and results go by the seats in which the players began it.
    """

    rules: Rules
    players: Sequence[Player | None]
    seat: int | None = None
    target: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.rules, Rules):
            raise OptionError(
                f"rules must be a game's, such as CrossGame().rules, not {brief(self.rules)}"
            )
        seats = self.rules.seats
        if isinstance(self.players, str) or not isinstance(self.players, Sequence):
            raise OptionError(f"players must be a list of {seats}, not {brief(self.players)}")
        if len(self.players) != seats:
            raise OptionError(f"a table of {seats} needs {seats} players, not {len(self.players)}")
        if self.seat is not None:
            whole_number("seat", self.seat, 0, seats - 1)
        if self.target is not None:
            valid_target(self.target)
            if seats == 1:
                raise OptionError(f"the {self.rules.game} game has no matches, and so no target")


def valid_counts(lineups: Sequence[tuple[Lineup, int]]) -> list[int]:
    """How many games each lineup has, once they are known to be of one game and not too many."""
    pairs = lineups if isinstance(lineups, Sequence) else ()
    if not pairs or not all(_is_pair(pair) for pair in pairs):
        raise OptionError(f"lineups must be a list of (Lineup, count), not {brief(lineups)}")
    if len({lineup.rules.game for lineup, _ in lineups}) > 1:
        raise OptionError(
            "a stepper plays one game: its lineups mix the cross game and the solitaire"
        )
    counts = [whole_number("the number of games", count, 0, MAX_GAMES) for _, count in lineups]
    whole_number("the number of games", sum(counts), 1, MAX_GAMES)
    return counts


def _is_pair(pair: object) -> bool:
    return isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], Lineup)


class Roster:
    """Numbers the players of one stepper. One that sits at several tables is loaded once."""

    def __init__(self, game: str) -> None:
        self._game = game
        self._numbers: dict[object, int] = {}
        self.agents: list[BatchAgent] = []
        """The players that are not compiled."""

    def table(self, lineup: Lineup) -> Array:
        """An array of one table that seats this lineup."""
        table = np.zeros(1, TABLE)
        table["wanted_seat"] = ANY_SEAT if lineup.seat is None else lineup.seat
        for place, player in enumerate(lineup.players):
            key = player if isinstance(player, str) else id(player)
            if key not in self._numbers:
                self._numbers[key] = self._admit(player)
            table["lineup"][0, place] = number = self._numbers[key]
            if number <= FIRST_AGENT:
                self.agents[FIRST_AGENT - number].check_rules(lineup.rules)
        return table

    def _admit(self, player: Player | None) -> int:
        if player is None:
            return CALLER
        agent = as_agent(player, self._game)
        if type(agent) is Bot:
            return agent.number
        if len(self.agents) == MAX_AGENTS:
            raise OptionError(f"a stepper seats at most {MAX_AGENTS} different agents")
        self.agents.append(agent)
        return FIRST_AGENT - (len(self.agents) - 1)
