"""The engines agree with the naive oracle at every move, under every house rule."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from kc_env import IllegalMoveError, Outcome
from kc_env.batch.players import Bot
from kc_env.catalog import spec
from tables import (
    ALL_RULES,
    CROSS_RULES,
    FORCED_PLAYS,
    SMALL_RULES,
    label,
    new_game,
    new_oracle,
    walk,
)

HEURISTIC = Bot("heuristic", "cross")


def check_cross(game, model):
    view = game.view()
    assert game.seat == view.seat == view.turn == model.seat
    assert sorted(view.hand) == sorted(model.hand)
    assert view.piles == {name: tuple(pile) for name, pile in model.piles.items()}
    assert view.hand_sizes == tuple(map(len, model.hands))
    assert view.has_played == model.acted
    assert view.idle_turns == (0 if model.acted else model.idle_turns)
    on_table = [card for pile in view.piles.values() for card in pile]
    assert sorted([*view.hand, *view.unseen, *on_table]) == sorted(game.deck)
    assert len(on_table) + sum(view.hand_sizes) + view.stock_size == len(game.deck)
    assert type(view)(view.array) == view  # it passes the checks on users' arrays
    if model.over:
        reason = "blocked" if model.blocked else "went out"
        assert game.outcome == Outcome(tuple(model.winners), reason)
    else:
        assert str(HEURISTIC.choose(view, 0)) == model.heuristic()


def check_solitaire(game, model):
    view = game.view()
    assert view.board == model.board
    on_board = [card for card in view.board.values() if card]
    assert len(on_board) + len(model.removed) + view.stock_size == 52
    if model.over:
        assert game.outcome.winners == ((0,) if model.result == "won" else ())
        assert game.is_winnable or model.result == "lost"
    else:
        assert (view.shown, view.is_removing) == (model.shown, model.removing)
        below = [card[:-1] for card in model.stock if card != model.shown]
        assert view.to_come == {rank: below.count(rank) for rank in oracle.RANKS}


def check(game, model):
    assert sorted(map(str, game.legal_moves())) == sorted(model.legal_moves())
    assert game.view().stock_size == len(model.stock)
    assert (game.outcome is not None) == game.view().is_over == model.over
    assert len(game.moves) <= spec(game.name).kernels.LONGEST_GAME
    (check_cross if game.name == "cross" else check_solitaire)(game, model)


@pytest.mark.parametrize("rules", ALL_RULES + FORCED_PLAYS, ids=label)
@settings(max_examples=4, deadline=None, derandomize=True, database=None)
@given(deck=st.permutations(oracle.DECK), seed=st.integers(0, 2**32))
def test_any_deck_plays_as_the_oracle_does(rules, deck, seed):
    game = new_game(rules, deck=deck)
    for model in walk(game, seed):
        check(game, model)


@pytest.mark.parametrize("rules", SMALL_RULES, ids=label)
def test_a_smaller_game_plays_as_the_oracle_does(rules):
    for seed in range(12):
        game = new_game(rules, seed=seed)
        for model in walk(game, seed):
            check(game, model)


@pytest.mark.parametrize("rules", ALL_RULES, ids=label)
def test_every_ending_comes_as_in_the_oracle(rules):
    wanted = {"went out", "blocked"}
    if rules.game == "solitaire":
        wanted = {"cleared" if rules.win == "clear" else "faces placed"}
        wanted |= {"no slot", "nothing to remove"}
    for seed in range(200):
        game = new_game(rules, seed=seed)
        for model in walk(game, seed):
            check(game, model)
        wanted.discard(game.outcome.reason)
        if not wanted:
            return
    pytest.fail(f"no game ended with {wanted}")


@pytest.mark.parametrize("rules", CROSS_RULES + FORCED_PLAYS + SMALL_RULES, ids=label)
def test_the_heuristic_plays_itself_as_in_the_oracle(rules):
    for seed in range(3):
        game = new_game(rules, seed=seed)
        model = new_oracle(game)
        while not model.over:
            model.play(str(game.play(model.heuristic())))
            check(game, model)


@pytest.mark.parametrize("rules", ALL_RULES[::3] + FORCED_PLAYS[:2] + SMALL_RULES, ids=label)
def test_the_check_on_one_move_agrees_with_the_list_of_moves(rules):
    kernels = spec(rules.game).kernels
    game = new_game(rules, seed=1)
    for _ in walk(game, 1):
        view = game.view().array[0]
        legal = [code for code in range(-1, kernels.MOVES + 1) if kernels.is_legal(view, code)]
        assert legal == sorted(move.code for move in game.legal_moves())


@pytest.mark.parametrize("rules", FORCED_PLAYS, ids=label)
def test_under_forced_plays_a_refused_end_names_a_play_and_the_bots_never_hold_back(rules):
    game, refusals = new_game(rules, seed=2), 0
    for model in walk(game, 2):
        if model.over or "end" in model.legal_moves():
            continue
        with pytest.raises(IllegalMoveError, match="every card that can be played") as raised:
            game.play("end")
        card, _, _, pile = str(raised.value).split()[-4:]
        assert card in model.hand and f"{card} {pile}" in model.legal_moves()
        assert str(Bot("patient").choose(game.view(), 0)) == model.heuristic()
        refusals += 1
    assert refusals > 5
