"""An environment's whole step in one kernel, so that each game is read while it is in the cache."""

from collections.abc import Callable
from types import ModuleType

from kc_env.batch.ledger import settle_game
from kc_env.batch.table import CALLER, REDEAL, player_to_move
from kc_env.batch.turns import pay, play_game
from kc_env.catalog import GameSpec
from kc_env.encodings.cross import match
from kc_env.encodings.encoding import NO_MOVE, observe_game
from kc_env.kernels.jit import Array, kernel, kernel_maker

# What the step of one game returns, if not the player to move.
OVER, REFUSED, WAITS_FOR_AN_AGENT = -1, -2, -3


@kernel_maker
def many_games(game: GameSpec, code: ModuleType) -> Callable[..., None]:
    rules, scoring, bots = game.kernels, game.scoring, game.bots

    @kernel
    def step(
        first: int,
        stop: int,
        states: Array,
        tables: Array,
        views: Array,
        log: Array,
        rewards: Array,
        seat_rewards: Array,
        moves: Array,
        whole_matches: bool,
        ended: Array,
        observations: Array,
        masks: Array,
        paid: Array,
    ) -> None:
        """Play the moves and the bots' replies, and write what is then seen."""
        for i in range(max(first, 0), stop):  # an index known not to be negative needs no check
            state, table = states[i], tables[i]
            play_game(rules, scoring, bots, state, table, views[i], log[i], moves[i], whole_matches)
            paid[i] = rewards[i] = pay(rules, scoring, state, table, seat_rewards[i])
            ended[i] = state["ending"] != 0
            observe_game(code, views[i], observations[i], masks[i])

    return step


@kernel_maker
def many_with_accounts(game: GameSpec, code: ModuleType, is_match: bool) -> Callable[..., None]:
    rules, scoring, bots = game.kernels, game.scoring, game.bots
    match_start = sum(field.size for field in code.FIELDS)

    @kernel
    def step(
        first: int,
        stop: int,
        states: Array,
        tables: Array,
        views: Array,
        log: Array,
        rewards: Array,
        seat_rewards: Array,
        moves: Array,
        whole_matches: bool,
        ended: Array,
        observations: Array,
        masks: Array,
        kind: int,
        accounts: Array,
        paid: Array,
        seats: Array,
        paid_by_seat: Array,
        scores: Array,
        points: Array,
    ) -> None:
        """The step of `many_games`, with a ledger's statement and a match's entries."""
        for i in range(max(first, 0), stop):
            state, table, view = states[i], tables[i], views[i]
            play_game(rules, scoring, bots, state, table, view, log[i], moves[i], whole_matches)
            rewards[i] = pay(rules, scoring, state, table, seat_rewards[i])
            ended[i], is_new = state["ending"] != 0, moves[i] == REDEAL
            paid[i], seats[i] = settle_game(
                scoring,
                kind,
                state,
                table,
                view,
                accounts[i],
                is_new,
                True,
                paid_by_seat[i],
                scores[i],
                points[i],
            )
            observe_game(code, view, observations[i], masks[i])
            if is_match:
                match.observe(view, observations[i], match_start)

    return step


@kernel_maker
def one_game(game: GameSpec, code: ModuleType) -> Callable[..., int]:
    rules, scoring, bots = game.kernels, game.scoring, game.bots

    @kernel
    def step(
        states: Array,
        tables: Array,
        views: Array,
        log: Array,
        rewards: Array,
        seat_rewards: Array,
        action: int,
        observation: Array,
        mask: Array,
    ) -> int:
        """Play an action, `FORFEIT` or `REDEAL`, and the replies, and write what is then seen."""
        state, table, view = states[0], tables[0], views[0]
        move = action if action < 0 else code.decode(view, action)
        if move == NO_MOVE:
            return REFUSED
        play_game(rules, scoring, bots, state, table, view, log[0], move, True)
        rewards[0] = pay(rules, scoring, state, table, seat_rewards[0])
        if table["mover"] != CALLER:
            return WAITS_FOR_AN_AGENT
        observe_game(code, view, observation, mask)
        return OVER if state["ending"] else player_to_move(state, table)

    return step
