"""Advice: its ranking, its turn and its chances. test_reasons.py checks its words."""

from itertools import islice

import pytest

import kc_agents
from coach_times import largest_hands
from kc_agents import Expert, advise
from kc_agents.coach import cross
from kc_agents.policy.choices import candidates
from kc_env import (
    AgentError,
    CrossGame,
    FormatError,
    IllegalMoveError,
    OptionError,
    SolitaireGame,
    parse_position,
)
from kc_env.cross.view import CrossRules
from tables import CROSS_RULES, SOLITAIRE_RULES, label, new_game, walk

FORCED_PLAYS = CrossRules(3, plays="forced")


@pytest.mark.parametrize("name", ["expert:count=8", "ppo", "heuristic", "random"])
@pytest.mark.parametrize(
    "rules", [CROSS_RULES[0], CROSS_RULES[-1], FORCED_PLAYS, SOLITAIRE_RULES[1]], ids=label
)
def test_advice_ranks_every_legal_move_and_its_turn_can_be_played(name, rules):
    agent, game = kc_agents.load(name, rules.game), new_game(rules, seed=2)
    for _ in walk(game, seed=1):
        if game.outcome or len(game.moves) % 8:
            continue
        view, advice = game.view(), advise(agent, game.view())
        moves, chances = zip(*((r.move, r.chance) for r in advice.moves), strict=True)
        assert sorted(map(str, moves)) == sorted(map(str, view.legal_moves()))
        assert moves[0] == advice.turn[0] == agent.choose(view, seed=0)
        if isinstance(agent, Expert):
            assert list(chances) == sorted(chances, reverse=True)
        elif name != "ppo":
            assert set(chances) == {None}
        twin = game.copy()
        for move in advice.turn:
            assert twin.seat == view.seat
            twin.play(move)
        assert twin.outcome or twin.seat != view.seat or twin.view().shown


def test_a_users_own_agent_gives_advice():
    class Passer:
        def choose(self, view):
            return "end"

    advice = advise(Passer(), CrossGame(seed=12).view())
    assert str(advice.moves[0].move) == "end" and advice.turn == (advice.moves[0].move,)


def test_the_largest_hand_gets_a_whole_turn():
    expert, longest = kc_agents.load("expert:count=4"), 0
    views = (game.view() for game in largest_hands())
    searched = (view for view in views if candidates("cross", view.array).counts[0] > 1)
    for view in islice(searched, 4):
        assert len(view.hand) >= 22
        *plays, last = advise(expert, view).turn
        for move in plays:
            view = cross.after(view, view.check(move))
        assert cross.after(view, view.check(last)) is None
        longest = max(longest, len(plays))
    assert longest > 5


def test_moves_that_are_alike_get_one_chance():
    view = parse_position(
        "hand: KS 2C 2S 9D 9H\nN: 5S\nE: 5C\nS: JS\nW: JC\nNW: KH..10S\nopponents: 7"
    )
    chances = {str(ranked.move): ranked.chance for ranked in advise("expert", view).moves}
    assert chances["KS NE"] == chances["KS SE"] == chances["KS SW"]


def test_advice_needs_a_view_with_a_move_to_make():
    game = CrossGame(seed=1)
    with pytest.raises(AgentError, match=r"game\.view\(\)"):
        advise("expert", game)
    with pytest.raises(IllegalMoveError, match="another's turn"):
        advise("expert", game.view(1))
    with pytest.raises(AgentError, match="plays the cross game"):
        advise(Expert(), SolitaireGame(seed=1).view())


@pytest.mark.parametrize("name", ["heuristic", "sharp", "medium", "ppo", "expert:count=4"])
def test_every_level_can_give_its_own_move_with_a_chance(name):
    agent, game = kc_agents.load(name), CrossGame(seed=3)
    for _ in walk(game, seed=1):
        if game.outcome or len(game.moves) % 6:
            continue
        plain, advice = advise(agent, game.view()), advise(agent, game.view(), estimate=True)
        assert advice.turn == plain.turn and advice.turn[0] == agent.choose(game.view(), seed=0)
        assert 0 <= advice.moves[0].chance <= 1
        assert plain.moves[0].chance in (None, advice.moves[0].chance)


def test_an_estimate_is_for_the_turn_that_is_shown():
    """The heuristic's first move here keeps a way out open, which the rest of its turn misses."""
    view = misses_a_way_out().view()
    assert advise("expert", view).moves[0].chance == 1
    assert advise("heuristic", view, estimate=True).moves[0].chance < 1


def test_advice_asked_for_again_in_mid_turn_goes_on_as_it_was_shown():
    longest = 0
    for seed in range(8):
        game = CrossGame(seed=seed)
        turn = advise("random", game.view()).turn
        for done, move in enumerate(turn):
            assert advise("random", game.view()).turn == turn[done:]
            game.play(move)
        longest = max(longest, len(turn))
    assert longest > 2


def misses_a_way_out():
    game, heuristic = CrossGame(seed=17), kc_agents.load("heuristic")
    for _ in range(3):
        game.play(heuristic.choose(game.view()))
    return game


def test_a_turn_that_misses_the_way_out_is_not_said_to_take_it():
    view = misses_a_way_out().view()
    advice = advise("heuristic", view)
    assert advice.turn[-1].is_end and cross.wins_in(view, advice.turn[0]) == 10
    assert "all your cards" not in advice.moves[0].reason


@pytest.mark.parametrize(("players", "hand_size"), [(2, 1), (3, 5), (4, 10), (2, 20)])
def test_hints_reviews_and_typed_positions_work_with_any_hand_size(untrained, players, hand_size):
    game, expert = (
        CrossGame(players, seed=3, hand_size=hand_size),
        Expert(count=2, policy=untrained),
    )
    while not game.outcome and len(game.moves) < 12:
        typed = parse_position(f"hand size: {hand_size}\n{game.view()}")
        assert (str(typed), typed.rules) == (str(game.view()), game.rules)
        game.play(advise(expert, typed).turn[0])
    assert kc_agents.review(game.record(), count=1, policy=untrained).moves


def test_a_smaller_deck_is_refused():
    game = CrossGame(seed=0, size="small")
    for ask in (lambda: advise("heuristic", game.view()), lambda: kc_agents.review(game.record())):
        with pytest.raises(OptionError, match="need the full deck and four sides"):
            ask()
    for line in ("size: small", "ranks: 12", "suits: 2", "sides: 3"):
        with pytest.raises(FormatError, match="line 1: only a game with the full deck"):
            parse_position(f"{line}\n{CrossGame(seed=0).view()}")
