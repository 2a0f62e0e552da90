"""`view.sample` and `view.history`."""

import copy
import pickle
from collections import Counter
from pathlib import Path

import pytest
from scipy.stats import chisquare

import kc_env
import oracle
from kc_env import CrossGame, IllegalMoveError, OptionError, SolitaireGame
from kc_env.core.cards import CARD_NAMES
from tables import ALL_RULES, FORCED_PLAYS, label, new_game, walk

FIXTURES = Path(__file__).parents[1] / "fixtures"
every_rule = pytest.mark.parametrize("rules", ALL_RULES + FORCED_PLAYS[:2], ids=label)


def typed(name):
    return kc_env.parse_position((FIXTURES / f"{name}-position.txt").read_text(encoding="utf-8"))


def stock_of(game, view):
    """The face-down cards, top first."""
    count = view.stock_size - bool(getattr(view, "shown", None))
    return [CARD_NAMES[card] for card in game._state["deck"][0, 52 - count :]]


def finish(game):
    while not game.outcome:
        game.play(game.legal_moves()[0])
    return game


def played(game, moves):
    for _ in range(moves):
        game.play(game.legal_moves()[0])
    return game


@every_rule
def test_a_sample_agrees_with_every_view_of_a_game(rules):
    for seed in range(3):
        game = new_game(rules, seed=seed)
        for _ in walk(game, seed):
            view = game.view(len(game.moves) % game.players)
            sample = view.sample(len(game.moves))
            assert sample.view(view.seat) == view and sample.view().history == view.history
            assert (sample.rules, sample.seat, sample.outcome) == (rules, game.seat, game.outcome)
            assert type(sample.view())(sample.view().array) == sample.view()  # passes the checks


@every_rule
def test_a_sample_plays_on_as_the_oracle_does(rules):
    view = played(new_game(rules, seed=1), 6).view()
    sample = view.sample(0)
    if rules.game == "cross":
        model = oracle.Cross(oracle.DECK, **vars(rules))
        model.hands = [list(sample.view(seat).hand) for seat in range(rules.players)]
        model.piles = {name: list(pile) for name, pile in view.piles.items()}
        model.seat, model.acted, model.stock = view.turn, view.has_played, stock_of(sample, view)
        everything = [*model.hands, *model.piles.values(), model.stock]
        assert sorted(card for cards in everything for card in cards) == sorted(oracle.DECK)
    else:
        model = oracle.Solitaire([view.shown, *stock_of(sample, view)], **vars(rules))
        model.board = view.board
    while not model.over:
        assert sorted(map(str, sample.legal_moves())) == sorted(model.legal_moves())
        model.play(str(sample.play(sample.legal_moves()[0])))
    assert sample.outcome


def test_each_unseen_card_lands_in_each_place_as_often_as_chance_says():
    view, samples = played(CrossGame(3, seed=2), 12).view(1), 6000
    counts = {card: Counter() for card in view.unseen}
    pairs = 0
    for seed in range(samples):
        game = view.sample(seed)
        first, stock = game.view(0).hand, stock_of(game, view)
        places = (first, game.view(2).hand, stock[:1], stock[1:-1], stock[-1:])
        for place, cards in enumerate(places):
            for card in cards:
                counts[card][place] += 1
        pairs += view.unseen[0] in first and view.unseen[1] in first
    unseen, held = len(view.unseen), len(first)
    expected = [samples * len(cards) / unseen for cards in places]
    for count in counts.values():
        assert chisquare([count[place] for place in range(5)], expected).pvalue > 0.01 / unseen
    together = samples * held * (held - 1) / (unseen * (unseen - 1))
    assert abs(pairs - together) < 4 * together**0.5


def test_each_rank_comes_next_in_the_solitaire_as_often_as_chance_says():
    view, samples = typed("solitaire"), 4000
    stocks = [stock_of(view.sample(seed), view) for seed in range(samples)]
    to_come = {rank: count for rank, count in view.to_come.items() if count}
    expected = [samples * count / sum(to_come.values()) for count in to_come.values()]
    for stock in stocks:
        assert Counter(card[:-1] for card in stock) == to_come
        assert not {view.shown, *view.board.values()} & set(stock)
    for place in (0, -1):
        seen = Counter(stock[place][:-1] for stock in stocks)
        assert chisquare([seen[rank] for rank in to_come], expected).pvalue > 0.005


def test_a_sample_knows_nothing_of_the_true_hidden_cards():
    game = CrossGame(seed=4)
    deck = list(game.deck)
    deck[1], deck[-1] = deck[-1], deck[1]  # one of seat 1's cards, and the last of the stock
    assert CrossGame(deck=deck).view().sample(4).view(1) == game.view().sample(4).view(1)
    assert game.view().sample(4).view(1).hand != game.view(1).hand
    assert len({game.view().sample().view(1) for _ in range(5)}) == 5


@pytest.mark.parametrize("name", ["cross", "solitaire"])
@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_typed_positions_sample_plays_copies_and_pickles(name, clone):
    view = typed(name)
    game = view.sample(seed=2**64 - 1)
    twin = clone(game)
    assert view.history == () and game.view() == view
    assert finish(game).outcome and twin.view() == view
    assert finish(twin).view().history == game.view().history != ()


def test_a_sample_keeps_the_match():
    sample = CrossGame(seed=1, scores=(3, 20), target=30).view().sample(0)
    assert (sample.scores, sample.target) == ((3, 20), 30)


def test_a_sample_has_no_deal_and_undoes_only_its_own_moves():
    view = played(SolitaireGame(seed=1), 3).view()
    game = view.sample(0)
    for read in (lambda: game.deck, game.record, lambda: game.is_winnable):
        with pytest.raises(OptionError, match="sampled from a view was never dealt"):
            read()
    second = played(game, 1).view()
    played(game, 1).undo()
    assert game.seed is None and game.view() == second and len(game.moves) == 4
    game.undo()
    assert game.view() == view
    with pytest.raises(IllegalMoveError, match="no move to undo"):
        game.undo()
    with pytest.raises(OptionError, match="seed must be"):
        view.sample(-1)


@every_rule
def test_the_history_is_every_move_with_its_seat(rules):
    for seed in range(3):
        game, seats = new_game(rules, seed=seed), []
        first = game.view()
        for _ in walk(game, seed):
            expected = tuple(zip(seats, game.moves, strict=True))
            assert all(game.view(seat).history == expected for seat in range(game.players))
            seats.append(game.seat)
        assert first.history == ()


def test_views_compare_without_their_histories_and_pickle_with_them():
    view = played(CrossGame(seed=1), 5).view()
    bare = kc_env.CrossView(view.array)
    assert (bare, hash(bare), bare.history) == (view, hash(view), ())
    assert pickle.loads(pickle.dumps(view)).history == view.history != ()
