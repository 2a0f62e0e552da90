"""What is done on a device before and after the stepper plays, as loops for a launcher."""

from types import ModuleType

from kc_env.batch.table import FORFEIT
from kc_env.batch.turns import may_play
from kc_env.encodings import history
from kc_env.encodings.cross import match
from kc_env.encodings.encoding import observe_game
from kc_env.encodings.fields import NO_MOVE
from kc_env.kernels.jit import Array, kernel, kernel_maker
from kc_env.kernels.launchers import Loop


@kernel_maker
def checker(rules: ModuleType) -> Loop:
    @kernel
    def check(
        first: int,
        stop: int,
        states: Array,
        tables: Array,
        views: Array,
        games: Array,
        moves: Array,
        playable: Array,
    ) -> None:
        for j in range(first, stop):
            i = games[j]
            playable[j] = may_play(rules, states[i], tables[i], views[i], moves[j])

    return check


@kernel_maker
def decoder(code: ModuleType) -> Loop:
    @kernel
    def decode(
        first: int,
        stop: int,
        views: Array,
        actions: Array,
        done: Array,
        if_done: int,
        moves: Array,
        illegal: Array,
    ) -> None:
        for i in range(first, stop):
            move = code.decode(views[i], actions[i])
            illegal[i] = move == NO_MOVE and not done[i]
            moves[i] = if_done if done[i] else FORFEIT if illegal[i] else move

    return decode


@kernel_maker
def observer(code: ModuleType) -> Loop:
    @kernel
    def observe(first: int, stop: int, views: Array, observations: Array, masks: Array) -> None:
        for i in range(first, stop):
            observe_game(code, views[i], observations[i], masks[i])

    return observe


@kernel
def observe_match(first: int, stop: int, views: Array, observations: Array, start: int) -> None:
    for i in range(first, stop):
        match.observe(views[i], observations[i], start)


@kernel
def observe_history(
    first: int,
    stop: int,
    states: Array,
    tables: Array,
    views: Array,
    log: Array,
    rows: Array,
    observations: Array,
    start: int,
) -> None:
    for i in range(first, stop):
        moves = log[i][: tables[i]["moves"]]
        history.observe(states[i], views[i]["seat"], moves, rows, observations[i][start:])
