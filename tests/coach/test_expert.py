import pickle
import random
from types import SimpleNamespace

import numpy as np
import pytest

import calibration
import kc_agents
import oracle
from kc_agents import Expert
from kc_agents.policy.choices import candidates
from kc_agents.search.appraisal import MIN_CHANCE
from kc_agents.search.cross import hidden as search_deals
from kc_agents.search.cross.calibration import search_sharpness, sharpen, sharpness
from kc_agents.search.cross.opponents import EXPERTS
from kc_env import (
    AgentError,
    CrossGame,
    IllegalMoveError,
    OptionError,
    SolitaireGame,
    parse_position,
)
from kc_env.core.cards import CARDS, FULL_DECK, KINGS
from kc_env.cross import rules as kernels
from kc_env.cross.going_out import can_go_out
from kc_env.cross.view import CrossRules
from kc_env.kernels import streams
from tables import ALL_RULES, CROSS_RULES, label, live_views, new_game, new_oracle, walk

FORCED_PLAYS = [
    CrossRules(2, plays="forced"),
    CrossRules(3, "end", plays="forced"),
    CrossRules(4, plays="forced"),
]


@pytest.fixture(scope="module")
def views():
    return live_views(CROSS_RULES + FORCED_PLAYS, range(1, 3))[::12].copy()


def deal_hidden(views, deals):
    return search_deals.deal_hidden(views, EXPERTS.clues(views), deals)


def unseen_by(model):
    if isinstance(model, oracle.Solitaire):
        return [card for card in model.stock if card != model.shown]
    held = [card for hand in model.hands if hand is not model.hand for card in hand]
    if model.plays == "forced":  # another hand would have had to play other cards
        return model.stock
    # Under forced kings, a seat that held one could not have ended its turn.
    return [c for c in held + model.stock if model.kings == "optional" or not oracle.is_king(c)]


@pytest.mark.parametrize("rules", ALL_RULES + FORCED_PLAYS, ids=label)
def test_redealing_the_hidden_cards_never_changes_the_choice(rules):
    game, chance, tried = new_game(rules, seed=4), random.Random(0), 0
    one, other = (Expert(rules.game, count=8) for _ in range(2))
    for model in walk(game, seed=1):
        if len(game.legal_moves()) > 1 and tried < 4 and chance.random() < 0.4:
            hidden = unseen_by(model)
            swapped = dict(zip(hidden, chance.sample(hidden, len(hidden)), strict=True))
            twin = new_game(rules, deck=[swapped.get(card, card) for card in game.deck])
            for move in game.moves:
                twin.play(move)
            assert one.choose(game.view(), seed=1) == other.choose(twin.view(), seed=2)
            tried += twin.deck != game.deck
    assert tried


def test_an_imagined_deal_agrees_with_the_view_and_depends_on_nothing_else(views):
    states = deal_hidden(views, range(6))
    assert (deal_hidden(views[::-1].copy(), range(4, 6))[::-1] == states[:, 4:]).all()
    seen = np.zeros(1, kernels.VIEW)
    for view, deals in zip(views, states, strict=True):
        for state in deals:
            kernels.redact(state, int(view["seat"]), seen[0])
            seen["drawn"] = view["drawn"]
            assert seen[0] == view
            stock = (1 << state["deck"][CARDS - state["stock"] :].astype(np.int64)).tolist()
            assert sum([*stock, *state["hands"], *state["piles"]]) == FULL_DECK


def test_every_unseen_card_is_as_likely_to_be_held_by_a_seat_that_has_not_moved():
    view = CrossGame(seed=0).view()
    hands = deal_hidden(view.array, range(4000))[0]["hands"][:, 1]
    held = np.array([(hands >> card & 1).mean() for card in range(CARDS)])
    assert np.sort(held)[-len(view.unseen) :] == pytest.approx(7 / len(view.unseen), abs=0.025)


def test_a_seat_that_has_moved_is_dealt_no_way_out_and_no_forced_king():
    view = parse_position(
        "hand: 2S 2C\nN: 9S\nE: 7H\nS: 5C..3C\nW: JD..3D\nNW: KH..10S\nopponents: 1\nkings: forced"
    )
    hands = deal_hidden(view.array, range(300))[0]["hands"][:, 1]
    assert len(set(hands)) > 20 and not (hands & KINGS).any()
    assert not any(can_go_out(hand, view.array["piles"][0]) for hand in hands)


@pytest.mark.parametrize("rules", FORCED_PLAYS[::2], ids=label)
def test_under_forced_plays_the_last_seat_to_move_is_dealt_no_card_with_a_place(rules):
    game, checked = new_game(rules, seed=6), 0
    for model in walk(game, seed=1):
        if len(game.moves) > 12 and not (model.over or model.acted):
            view, last = game.view().array, (model.seat - 1) % rules.players
            for hand in deal_hidden(view, range(20))[0]["hands"][:, last]:
                assert not kernels.with_a_place(hand, view["piles"][0])
            checked += 1
    assert checked > 3


@pytest.mark.parametrize("rules", FORCED_PLAYS, ids=label)
def test_under_forced_plays_the_expert_plays_whole_games_by_the_rules(untrained, rules):
    expert, game = Expert(count=2, policy=untrained), new_game(rules, seed=2)
    model = new_oracle(game)
    while not model.over:
        model.play(str(game.play(expert.choose(game.view()))))
    assert game.outcome.winners == tuple(model.winners)


@pytest.mark.parametrize("game", ["cross", "solitaire"])
def test_arrays_that_are_no_batch_of_live_views_are_refused(game):
    rules = next(rules for rules in ALL_RULES if rules.game == game)
    expert, finished = Expert(game, count=1), new_game(rules, seed=1)
    live, seeds = live_views([rules], [1])[:3], streams.spawn(0, 3)
    list(walk(finished, seed=1))
    with pytest.raises(OptionError, match="seed"):
        expert.choose_batch(live, seeds[:1])
    with pytest.raises(OptionError):
        expert.choose_batch(np.zeros(3), seeds)
    with pytest.raises(IllegalMoveError, match="over"):
        expert.choose_batch(finished.view().array, seeds[:1])


def test_the_quick_search_for_a_move_finds_the_best_of_the_full_one(untrained, views):
    expert, choices = Expert(count=8, policy=untrained), candidates("cross", views)
    views = views[choices.counts > 1]
    choices = candidates("cross", views)
    found = expert.appraise(views, choices)
    best = choices.best(found.scores)
    assert (
        choices.moves[best].tolist()
        == expert.choose_batch(views, streams.spawn(0, len(views))).tolist()
    )
    assert (found.chances <= found.chances[best][choices.owners]).all()
    estimates = found.chances[found.noise > 0]
    assert np.mean((estimates >= MIN_CHANCE) & (estimates <= 1 - MIN_CHANCE)) > 0.98


def test_a_sure_win_by_blocking_is_taken_and_is_the_only_certainty(untrained):
    view = parse_position(
        "hand: 2S 7D\nN: 8C\nE: AS\nS: AC\nW: AH\nNW: KS..4H\nNE: KH QS\nopponents: 17 17\nidle: 2"
    )
    best, *others = kc_agents.advise(Expert(policy=untrained), view).moves
    assert (str(best.move), best.chance) == ("end", 1)
    assert others and all(0 < ranked.chance < 1 for ranked in others)


@pytest.mark.parametrize(("players", "sharper"), [(2, 0.801), (3, 0.811), (4, 0.793)])
def test_a_lead_counts_for_more_and_an_even_share_stays(players, sharper):
    given = np.array([MIN_CHANCE, 1 / players, 0.75, 1 - MIN_CHANCE])
    sizes = np.full(4, players)
    chances = sharpen(given, sizes, sharpness(kc_agents.load("ppo-v1"), False, sizes))
    assert chances == pytest.approx([MIN_CHANCE, 1 / players, sharper, 1 - MIN_CHANCE], abs=5e-4)


@pytest.mark.parametrize(("players", "with_stock", "without"), [(2, 1.16, 1.16), (4, 1.08, 0.724)])
def test_a_lead_counts_for_less_at_a_full_table_with_no_stock(players, with_stock, without):
    game = CrossGame(players, seed=0)
    first = game.view().array
    while game.view().stock_size:
        game.play("end")
    views = np.concatenate([first, game.view().array], dtype=kernels.VIEW)
    factors = search_sharpness(kc_agents.load("ppo-v2"), views)
    assert factors == pytest.approx([with_stock, without], abs=5e-4)


def test_the_calibration_benchmark_pairs_each_chance_with_its_own_seat(untrained):
    seeds = streams.evaluation_seeds(0, 12)
    said, got = calibration.play(Expert(count=2, policy=untrained), CROSS_RULES[0], seeds)[:2]
    games, tenths = np.nonzero(~np.isnan(said))
    assert len(games) > 12 and (abs(10 * said[games, tenths] - tenths - 0.5) <= 0.5).all()
    is_proved = (said == 0) | (said == 1)
    assert is_proved.any() and (said == got)[is_proved].all()


@pytest.mark.parametrize("game", [CrossGame(seed=1), SolitaireGame(seed=1)], ids=repr)
def test_a_timed_search_goes_as_far_as_its_clock_allows(game, monkeypatch):
    """The clock here runs a millisecond for each unit of count."""
    counts, run = [], Expert._run
    clock = SimpleNamespace(perf_counter=lambda: sum(counts) / 1000)
    monkeypatch.setattr("kc_agents.search.agent.time", clock)
    monkeypatch.setattr(Expert, "_run", lambda *given: (counts.append(given[-1]), run(*given))[1])
    assert Expert(game.name, seconds=0.2).choose(game.view()) in game.legal_moves()
    assert sum(counts) <= 200 and max(counts) >= 100


def test_budgets_by_name_survive_pickling():
    for name, budget in (("expert:count=9", (9, None)), ("Expert: seconds = 0.5", (None, 0.5))):
        expert = pickle.loads(pickle.dumps(kc_agents.load(name)))
        assert (None if expert.seconds else expert.count, expert.seconds) == budget
        assert expert.name == name.lower().replace(" ", "")


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"count": 0}, OptionError, "count must be"),
        ({"count": 10**7}, OptionError, "1,000,000"),
        ({"count": 2.5}, OptionError, "count must be"),
        ({"seconds": float("nan")}, OptionError, "seconds must be"),
        ({"seconds": True}, OptionError, "seconds must be"),
        ({"seconds": 601}, OptionError, "at most 600"),
        ({"seconds": 1, "count": 1}, OptionError, "not both"),
        ({"policy": "heuristic"}, AgentError, "heuristic gives none"),
        ({"game": "chess"}, OptionError, "chess"),
    ],
)
def test_a_bad_option_is_refused(options, error, cause):
    with pytest.raises(error, match=cause):
        Expert(**options)


@pytest.mark.parametrize("name", ["expert:count=many", "expert:depth=3", "expert:count="])
def test_a_bad_budget_in_a_name_is_refused(name):
    with pytest.raises(AgentError, match="is not a budget"):
        kc_agents.load(name)
