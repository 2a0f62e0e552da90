"""The stepper's work on one game, for either game's `rules`, `scoring` and `bots`."""

from types import ModuleType

import numpy as np

from kc_env.batch.table import (
    ANY_SEAT,
    CALLER,
    FORFEIT,
    NEXT_GAME,
    RANDOM,
    REDEAL,
    Games,
    episode_seed,
    player_to_move,
    seat_of,
    starting_seat,
)
from kc_env.kernels.jit import Array, Struct, per_game
from kc_env.kernels.simd import like, scratch
from kc_env.kernels.streams import EVALUATION, STRIDE, below, mix


@per_game
def _prepare(rules: ModuleType, state: Struct, table: Struct, next_seed: bool) -> None:
    """Shuffle the deck for a new episode, and draw player 0's seat."""
    if next_seed:
        table["seed_stream"] += STRIDE
        table["seed"] = episode_seed(table["seed_stream"])
    table["move_stream"] = rules.shuffle(state, table["seed"]) + STRIDE
    table["seat"] = table["wanted_seat"]
    if table["seat"] == ANY_SEAT:
        table["seat"] = below(mix(table["move_stream"]), state["players"])
    table["moves"] = table["last_player"] = table["games"] = table["rotation"] = 0


@per_game
def _prepare_next_game(rules: ModuleType, state: Struct, table: Struct) -> None:
    """Shuffle for a match's next game. Its seed follows from the last game's alone."""
    seed = table["seed"]
    table["seed"] = mix(seed + STRIDE) & ~EVALUATION | seed & EVALUATION
    table["move_stream"] = rules.shuffle(state, table["seed"]) + STRIDE
    table["moves"] = 0
    table["games"] += 1
    table["rotation"] = (table["rotation"] + 1) % state["players"]


@per_game
def deal_game(
    rules: ModuleType,
    scoring: ModuleType,
    state: Struct,
    table: Struct,
    next_seed: bool,
    decks: Array,
    row: int,
) -> None:
    """Start an episode, from a row of `decks` if there are any. `play_game` must follow."""
    _prepare(rules, state, table, next_seed)
    scoring.clear_scores(state)
    if len(decks):
        top = len(state["deck"]) - decks.shape[1]  # a smaller deck fills the last places
        for place in range(decks.shape[1]):
            state["deck"][top + place] = decks[row, place]
    rules.deal(state)


@per_game
def random_move(rules: ModuleType, view: Struct, seed: np.uint64) -> int:
    legal = scratch()
    return int(legal[below(mix(seed), rules.legal_moves(view, legal))])


@per_game
def may_play(rules: ModuleType, games: Games, i: int, move: int) -> bool:
    """Whether the caller may make this move. A finished game takes any move, and ignores it."""
    state, table = games.states[i], games.tables[i]
    if not table["move_stream"] or state["ending"]:
        return bool(table["move_stream"] and REDEAL < move < rules.MOVES)
    movers_view = like(games.views[i])
    rules.redact(state, state["turn"], movers_view)
    return bool(table["mover"] == CALLER and rules.is_legal(movers_view, move))


@per_game
def play_game(
    rules: ModuleType,
    scoring: ModuleType,
    bots: ModuleType,
    games: Games,
    i: int,
    move: int,
    whole_matches: bool,
) -> bool:
    """Make a move in game `i`, then the bots' replies, and write its view and its rewards.

    Return whether the game now waits for an agent that is not compiled. Without `whole_matches`,
    a match stops at the end of each of its games.
    """
    state, table, view, log = games.states[i], games.tables[i], games.views[i], games.log[i]
    if table["mover"] == CALLER and (move >= 0 or move == FORFEIT) and not state["ending"]:
        table["last_player"] = player_to_move(state, table)
    if move == FORFEIT and not state["ending"]:
        rules.forfeit(state)
    mover, needs_live_game = CALLER, move == REDEAL
    may_start_next = whole_matches or (move == NEXT_GAME and state["ending"] != 0)
    while True:
        if move == REDEAL or state["ending"]:
            if move != REDEAL and may_start_next and scoring.goes_on(state):
                may_start_next = whole_matches
                scoring.carry_scores(state)
                _prepare_next_game(rules, state, table)
            elif needs_live_game:
                scoring.clear_scores(state)
                _prepare(rules, state, table, True)
            else:
                break
            rules.deal(state)
        elif move >= 0:
            if table["moves"] < len(log):
                log[table["moves"]] = move
            table["moves"] += 1
            table["move_stream"] += STRIDE
            rules.play(state, move)
            if state["ending"]:
                continue
        mover = table["lineup"][player_to_move(state, table)]
        if mover > RANDOM:
            bots_view = like(view)  # on the stack, so only what the bot reads is worked out
            rules.redact(state, state["turn"], bots_view)
            move = bots.choose(mover - 1, bots_view)
            continue
        rules.redact(state, state["turn"], view)
        if mover != RANDOM:
            break
        move = random_move(rules, view, ~table["move_stream"])
    if state["ending"]:
        mover = CALLER
        rules.redact(state, seat_of(state, table, table["last_player"]), view)
    table["mover"] = mover
    games.rewards[i] = _pay(rules, scoring, state, table, games.seat_rewards[i])
    return mover != CALLER


@per_game
def _pay(
    rules: ModuleType, scoring: ModuleType, state: Struct, table: Struct, seat_rewards: Array
) -> float:
    """Write every seat's reward, and return that of the player for whom the caller moved last."""
    if table["winners"]:  # or else they are all 0 already
        for seat in range(rules.MAX_SEATS):
            seat_rewards[seat] = 0
    reward, table["winners"] = 0.0, 0
    if state["ending"]:
        winners = scoring.winners(state)
        for seat in range(state["players"]):
            start = starting_seat(state, table, seat)
            seat_rewards[start] = scoring.reward(state, seat)
            table["winners"] |= (winners >> seat & 1) << start
        reward = scoring.reward(state, seat_of(state, table, table["last_player"]))
    return reward
