"""The cross game for OpenSpiel. Importing this module registers it as `kings_corner`.

    game = pyspiel.load_game("kings_corner", {"size": "tiny"})

The parameters are the game's rule options. A player is a seat, and an action is a move's code.
Chance turns up one card at a time, and its action is the card's number, `4 * rank + suit`. A win
returns 1, and the returns add up to 0.

The observation is the `cards` encoding of a seat's view. The information state has perfect recall:
it is the seat's dealt hand, the first table, the seat's draws in order, and every move.

All the rules are the engine's. This module only finds out from it when a card is needed.
"""

import struct
from dataclasses import asdict
from functools import lru_cache
from math import ceil, prod
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy

from kc_env.batch import players
from kc_env.batch.probabilities import Probabilities
from kc_env.core.arrays import blank
from kc_env.core.bits import members
from kc_env.core.calls import MOVER, calls
from kc_env.core.cards import CARD_NAMES, CARDS
from kc_env.core.errors import AgentError, IllegalMoveError, OptionError, brief
from kc_env.core.mixed import MixedAgent
from kc_env.core.options import whole_number
from kc_env.core.rules import Rules
from kc_env.cross import rules as engine
from kc_env.cross.deduction import possible_deck
from kc_env.cross.moves import CrossMove
from kc_env.cross.options import CrossRules
from kc_env.cross.rules import CORNERS, END, MAX_SEATS, MOVES, PILE_NAMES, PILES, SIDE_SOURCE
from kc_env.cross.view import CrossView, card_names
from kc_env.encodings.encoding import Encoding
from kc_env.kernels.jit import Array

__all__ = ["KingsCornerGame", "KingsCornerState", "as_agent", "as_policy"]

_ENGINE = calls(engine)
# OpenSpiel fills in every default, so an option that a size can set has one that means "not given".
_NOT_GIVEN = {"size": "", "draw": "", "plays": ""} | dict.fromkeys(CrossRules.sizes["tiny"], -1)
_MOVE_NAMES = tuple(str(CrossMove(code)) for code in range(MOVES))
_CACHED = 2**16  # states; OpenSpiel's algorithms meet each one by many histories
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)

_GAME_TYPE = pyspiel.GameType(
    short_name="kings_corner",
    long_name="Kings in the Corner",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_SEATS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=asdict(CrossRules()) | _NOT_GIVEN,
)


class KingsCornerGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = params or {}
        given = {name: value for name, value in params.items() if value != _NOT_GIVEN.get(name)}
        self.rules = rules = CrossRules.from_options(given)
        info = pyspiel.GameInfo(
            num_distinct_actions=MOVES,
            max_chance_outcomes=CARDS,
            num_players=rules.players,
            min_utility=-1 / (rules.players - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=rules.longest_game,
        )
        super().__init__(_GAME_TYPE, info, params | asdict(rules))
        state, cards = rules.blank(), list(members(rules.cards))
        state["deck"][0, -len(cards) :] = cards
        self._before_deal = state.tobytes(), CARDS - len(cards)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(),)  # OpenSpiel's own would skip `__init__`

    def new_initial_state(self) -> "KingsCornerState":
        return KingsCornerState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.rules.cards.bit_count()

    def make_py_observer(self, kind: Any = None, params: Any = None) -> Any:
        if params:
            raise OptionError(f"an observer takes no parameters, not {brief(params)}")
        single = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if kind is not None and not (kind.public_info and kind.private_info == single):
            raise OptionError("an observer shows the public information and one seat's own")
        return (_InformationState if kind and kind.perfect_recall else _Observation)(self.rules)

    def state_of(self, view: CrossView, seed: int) -> "KingsCornerState":
        """A state drawn uniformly from those in which a seat has this view, with its history."""
        if view.rules != self.rules:
            raise OptionError(f"the view has {view.rules}, and the game has {self.rules}")
        cards, state = iter(possible_deck(view, seed)), KingsCornerState(self)
        for move in [*(move.code for _, move in view.history), None]:
            while state.is_chance_node():
                state.apply_action(next(cards))
            if move is not None:
                state.apply_action(move)
        return state


class KingsCornerState(pyspiel.State):  # type: ignore[misc]
    """The engine's state, in whose deck the cards that chance has not chosen yet lie in any order.

    OpenSpiel clones a state by deep copies, so the attributes are bytes and numbers.
    """

    def __init__(self, game: KingsCornerGame) -> None:
        super().__init__(game)
        self._now, self._next_place = game._before_deal
        self._at_deal = b""
        """The state as the deal left it, once the deal is complete."""
        self._moves = b""
        self._player = _CHANCE

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == _TERMINAL

    def returns(self) -> list[float]:
        seats = range(self.num_players())
        if not self.is_terminal():
            return [0.0 for _ in seats]
        winners = _array(self._now)["winners"].item()
        shares = ((winners >> seat & 1) / winners.bit_count() for seat in seats)
        return [(len(seats) * share - 1) / (len(seats) - 1) for share in shares]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        cards = sorted(_array(self._now)["deck"][0, self._next_place :].tolist())
        return [(card, 1 / len(cards)) for card in cards]

    def view(self, seat: int | None = None) -> CrossView:
        """What a seat knows, by default the seat to move. Before a draw, the turn has not ended."""
        if not self._at_deal:
            raise OptionError("there is no view until the deal is complete")
        state = _array(self._now)
        seat = state["turn"].item() if seat is None else seat
        seat = whole_number("seat", seat, 0, state["players"].item() - 1)
        codes = self._codes()[: -1 if self._player == _CHANCE else None]
        draws = CrossView._draws_in(state, seat)
        return CrossView._trusted(_redacted(state, seat), CrossView._moves_of(codes), draws)

    def resample_from_infostate(self, player: int, sampler: Any) -> "KingsCornerState":
        """A state drawn uniformly from those that this player cannot tell from this one."""
        if self._player == _CHANCE:
            raise OptionError("a chance node cannot be resampled")
        game: KingsCornerGame = self.get_game()
        return game.state_of(self.view(player), int(sampler() * 2**53))

    def _legal_actions(self, player: int) -> list[int]:
        return list(_legal_moves(self._now))

    def _action_to_string(self, player: int, action: int) -> str:
        return CARD_NAMES[action] if player == _CHANCE else _MOVE_NAMES[action]

    def _apply_action(self, action: int) -> None:
        if self._player != _CHANCE:
            if action not in _legal_moves(self._now):
                self.view().check(CrossMove(action))  # raises, with the reason
            self._moves += struct.pack("h", action)
            after, player, taken = _after(self._now, action)
        else:
            self._now = _with_card_at(self._now, action, self._next_place)
            self._next_place += 1
            after, player, taken = _after(self._now, END if self._at_deal else None)
        if taken > self._next_place:  # the engine took a card that chance has not chosen yet
            self._player = _CHANCE
        else:
            self._now, self._at_deal, self._player = after, self._at_deal or after, player

    def _codes(self) -> list[int]:
        return memoryview(self._moves).cast("h").tolist()

    def _moves_in_words(self) -> str:
        return "moves: " + ", ".join([_MOVE_NAMES[code] for code in self._codes()])

    def __str__(self) -> str:
        state = _array(self._now)
        rules = CrossRules.of(state)
        chosen = rules.deck_in(state[0])[: self._next_place - CARDS or None]
        return f"deck: {' '.join(chosen)}\n{self._moves_in_words()}"


def _array(state: bytes) -> Array:
    return np.ndarray(1, engine.STATE, bytearray(state))


@lru_cache(_CACHED)
def _legal_moves(state: bytes) -> tuple[int, ...]:
    codes = np.empty(MOVES, np.int16)
    count = _ENGINE.legal_moves(_redacted(_array(state), MOVER), codes)
    return tuple(sorted(codes[:count].tolist()))


@lru_cache(_CACHED)
def _after(before: bytes, move: int | None) -> tuple[bytes, int, int]:
    """The state after a move, or the deal for None, its player, and where its stock begins."""
    state = _array(before)
    if move is None:
        _ENGINE.deal(state)
    else:
        _ENGINE.play(state, move)
    player = _TERMINAL if state["ending"].item() else state["turn"].item()
    return state.tobytes(), player, CARDS - state["stock"].item()


def _with_card_at(before: bytes, card: int, place: int) -> bytes:
    state = _array(before)
    rest = state["deck"][0, place:]
    if card not in (cards := rest.tolist()):
        raise IllegalMoveError(f"card {brief(card)} is not in the stock")
    rest[cards.index(card)], rest[0] = cards[0], card
    return state.tobytes()


def _recall(at_deal: bytes, now: bytes, seat: int) -> tuple[int, list[int], bytes]:
    """The hand that a seat was dealt, the first table, and the seat's draws."""
    first, draws = _array(at_deal), CrossView._draws_in(_array(now), seat)
    hand = first["hands"][0, seat].item() & ~sum(1 << card for card in draws)
    return hand, first["piles"][0].tolist(), draws


@lru_cache(_CACHED)
def _recall_in_words(at_deal: bytes, now: bytes, seat: int) -> str:
    hand, table, draws = _recall(at_deal, now, seat)
    piles = zip(PILE_NAMES, table, strict=True)
    turned_up = (f"{CARD_NAMES[pile.bit_length() - 1]} {name}" for name, pile in piles if pile)
    return (
        f"seat {seat}\ndealt: {' '.join(card_names(hand))}\ntable: {', '.join(turned_up)}\n"
        f"draws: {' '.join(CARD_NAMES[card] for card in draws)}"
    )


def _redacted(state: Array, seat: int) -> Array:
    view = blank(engine.VIEW)
    _ENGINE.redact(state, seat, view)
    return view


class _Observation:
    """A seat's view. It is blank during the deal."""

    def __init__(self, rules: CrossRules) -> None:
        self._encoding = Encoding("cross", "cards")
        self.tensor = np.zeros(self._encoding.size, np.float32)
        self.dict = {name: self.tensor[place] for name, place in self._encoding.slices.items()}

    def set_from(self, state: KingsCornerState, player: int) -> None:
        self.tensor[:] = 0
        if state._at_deal:
            self.tensor[:] = self._encoding.observe(_redacted(_array(state._now), player))[0][0]

    def string_from(self, state: KingsCornerState, player: int) -> str:
        if not state._at_deal:
            return "dealing"
        view = state.view(player)
        return f"{view}\nturn: seat {view.turn}, who has {'' if view.has_played else 'not '}played"


class _InformationState:
    """All that a seat has seen. The tensor has entries only for the game's own cards and piles."""

    def __init__(self, rules: CrossRules) -> None:
        self._cards = {card: index for index, card in enumerate(members(rules.cards))}
        self._piles = {PILE_NAMES.index(name): i for i, name in enumerate(rules.pile_names)}
        cards, piles = len(self._cards), len(self._piles)
        self._sources = self._cards | {
            SIDE_SOURCE + CORNERS + i: cards + i for i in range(rules.sides)
        }
        most_draws = ceil((cards - rules.sides) / rules.players) - rules.hand_size
        shapes = {
            "seat": (rules.players,),
            "dealt": (cards,),
            "first_table": (piles, cards),
            "draws": (most_draws, cards),
            "move_sources": (rules.longest_game, len(self._sources) + 1),  # the last is `end`
            "move_targets": (rules.longest_game, piles),
        }
        ends = np.cumsum([prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {name: part.reshape(shape) for (name, shape), part in parts}

    def set_from(self, state: KingsCornerState, player: int) -> None:
        self.tensor[:] = 0
        self.dict["seat"][player] = 1
        if not state._at_deal:
            return
        hand, table, draws = _recall(state._at_deal, state._now, player)
        self.dict["dealt"][[self._cards[card] for card in members(hand)]] = 1
        for pile, row in self._piles.items():
            self.dict["first_table"][row, [self._cards[card] for card in members(table[pile])]] = 1
        for row, card in enumerate(draws):
            self.dict["draws"][row, self._cards[card]] = 1
        for row, code in enumerate(state._codes()):
            self.dict["move_sources"][row, -1 if code == END else self._sources[code // PILES]] = 1
            if code != END:
                self.dict["move_targets"][row, self._piles[code % PILES]] = 1

    def string_from(self, state: KingsCornerState, player: int) -> str:
        if not state._at_deal:
            return f"seat {player}\ndealing"
        return f"{_recall_in_words(state._at_deal, state._now, player)}\n{state._moves_in_words()}"


class _AgentPolicy(Policy):  # type: ignore[misc]
    def __init__(self, game: KingsCornerGame, agent: players.Player) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._probabilities = Probabilities(players.as_agent(agent, "cross"))
        self._probabilities.agent.check_rules(game.rules)

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        actions = state.legal_actions() if player_id is None else state.legal_actions(player_id)
        if len(actions) < 2:
            return dict.fromkeys(actions, 1.0)
        chances = self._probabilities.of_view(state.view())
        return {action: chances.get(action, 0.0) for action in actions}


class _PolicyAgent(MixedAgent):
    def __init__(self, policy: Any, game: KingsCornerGame, name: str) -> None:
        self.policy, self._game, self.name = policy, game, name

    def check_rules(self, rules: Rules) -> None:
        if rules != self._game.rules:
            raise AgentError(f"agent {self.name} is a policy for {self._game}, not for {rules}")

    def probabilities(self, view: CrossView) -> dict[CrossMove, float]:
        """The policy is shown a state with made-up hidden cards, so it cannot look at real ones."""
        chances = self.policy.action_probabilities(self._game.state_of(view, seed=0))
        return {CrossMove(action): chance for action, chance in dict(chances).items()}


def as_policy(game: KingsCornerGame, agent: players.Player) -> Any:
    """An agent, or its name, as an OpenSpiel policy. If it plays by chance, it must say how."""
    return _AgentPolicy(_checked(game), agent)


def as_agent(
    policy: Any, game: KingsCornerGame | None = None, name: str = "openspiel"
) -> MixedAgent:
    """An OpenSpiel policy as an agent. A policy that has no `game` attribute needs the game."""
    return _PolicyAgent(policy, _checked(game or getattr(policy, "game", None)), name)


def _checked(game: object) -> KingsCornerGame:
    if not isinstance(game, KingsCornerGame):
        raise OptionError(f'the game must be pyspiel.load_game("kings_corner"), not {brief(game)}')
    return game


pyspiel.register_game(_GAME_TYPE, KingsCornerGame)
