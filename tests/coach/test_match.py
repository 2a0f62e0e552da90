"""The expert, hints and reviews in a game of a match."""

import json
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

import kc_agents
import thrown_matches
from kc_agents import Expert, advise, review
from kc_agents.policy.choices import candidates, losing_ways_out
from kc_agents.policy.features.cross.match_result import LOST, OPEN, WON, match_result
from kc_env import CrossGame, CrossMove, Encoding, Histories, Match, parse_position
from kc_env.cross.match import penalty
from kc_env.cross.totals import leader
from kc_play import hints, reports
from tables import walk

# Nothing more can be played than KS, and `end` blocks the game with the fewest cards.
BLOCK = """hand: KS 2D
N: AS
E: AC
S: AH
W: AD
NW: KH..3H
NE: KD..3D
opponents: 24
idle: 1
"""
LAST_CARD = "plays 8H on 9S, and that is your last card"
WAY_OUT = "hand: 8H\nN: 9S\nE: AC\nS: AH\nW: AD\nNW: KH..2S\nNE: KD..2C\nopponents: {}\n"


def in_match(text, *scores):
    return parse_position(f"{text}scores: {' '.join(map(str, scores))}\ntarget: 100")


def test_a_block_that_wins_the_game_is_not_taken_where_it_loses_the_match(sees_scores):
    """The other hand holds a king too, so a block makes it 95 + 11 to 70 + 33."""
    expert = Expert(count=4, policy=sees_scores)
    single, match = (
        advise(expert, view) for view in (parse_position(BLOCK), in_match(BLOCK, 95, 70))
    )
    assert (str(single.turn[0]), single.moves[0].chance, single.for_match) == ("end", 1, False)
    end = match.moves[-1]
    assert match.for_match and match.turn[0].card == "KS"
    assert (str(end.move), end.chance) == ("end", 0)
    assert (
        end.reason
        == "ends the game, and your cards add 11 points to your score, which loses the match"
    )
    assert all(0 < ranked.chance < 1 for ranked in match.moves[:-1])
    assert expert.choose(in_match(BLOCK, 95, 70)) == match.turn[0]
    assert advise(expert, in_match(BLOCK, 80, 70)).moves[0].chance == 1


def test_going_out_is_worth_what_it_does_to_the_match(sees_scores):
    expert = Expert(count=8, policy=sees_scores)

    def best(*scores):
        sizes = " ".join("5" * (len(scores) - 1))
        advice = advise(expert, in_match(WAY_OUT.format(sizes), *scores))
        assert str(advice.turn[0]) == "8H N"
        return advice.moves[0].chance, advice.moves[0].reason

    assert best(90, 95) == (1, f"{LAST_CARD}, which wins the match")
    out = advise(expert, in_match(WAY_OUT.format("5 5"), 90, 95, 0)).moves[-1]
    assert (str(out.move), out.chance, out.reason) == (
        "8H N",
        0,
        f"{LAST_CARD}, which loses the match",
    )
    (behind, reason), (ahead, _) = best(40, 0), best(0, 0)
    assert 0 < behind < 0.5 < ahead < 1 and reason == LAST_CARD


def test_a_hint_does_not_go_out_into_a_lost_match():
    view = parse_position(WAY_OUT.format("3 3") + "scores: 9 23 0")
    first, *others = advise("expert", view).moves
    (out,) = (ranked for ranked in others if str(ranked.move) == "8H N")
    assert first.chance > 0.01 > out.chance
    assert str(advise("expert", parse_position(WAY_OUT.format("3 3"))).turn[0]) == "8H N"


@pytest.mark.parametrize("name", ["ppo-v1", "ppo-v2", "sharp", "medium", "expert", "old expert"])
def test_no_built_in_network_goes_out_into_a_lost_match(name):
    agent = Expert(count=2, policy="ppo-v1") if name == "old expert" else kc_agents.load(name)
    text = WAY_OUT.format("3 3").replace("2S", "3H").replace("2C", "3D")  # no pile can move
    lost, won = (in_match(text, own, 98, 10) for own in (40, 5))
    seeds = np.arange(1, 400_000, 20_000, dtype=np.uint64)
    for view, move in ((lost, "end"), (won, "8H N")):
        chosen = agent.choose_batch(view.array.repeat(len(seeds)), seeds)
        assert {str(CrossMove(code)) for code in chosen.tolist()} == {move}
        assert str(agent.choose(view)) == str(advise(agent, view).turn[0]) == move
    assert advise(agent, lost).moves[0].reason.endswith("all your cards now would lose the match")


def can_go_on(game, move):
    """By brute force, whether a turn that continues with this move can leave the game open."""
    then = game.copy()
    then.play(move)
    return not then.outcome and (move.is_end or any(can_go_on(then, m) for m in then.legal_moves()))


@pytest.mark.parametrize("rule", [{}, {"kings": "forced"}, {"plays": "forced"}], ids=str)
def test_where_going_out_loses_the_candidates_are_the_moves_that_let_the_game_go_on(rule):
    encoding, kinds = Encoding(), set()
    for seed in range(60):
        game = CrossGame(3, seed=seed, scores=(60, 99, 0), target=100, **rule)
        while not game.outcome:
            view = game.view()
            if len(view.hand) < 5 and losing_ways_out(view.array)[0]:
                moves = [CrossMove(code) for code in candidates("cross", view.array).moves.tolist()]
                wanted = [move for move in view.legal_moves() if can_go_on(game, move)]
                actions = [{encoding.move_to_action(view, m) for m in ms} for ms in (moves, wanted)]
                assert actions[0] == actions[1] if wanted else len(moves) == 1
                kinds.add((bool(wanted), len(wanted) < len(view.legal_moves())))
            game.play(kc_agents.load("heuristic").choose(view))
    assert {(True, True), (True, False)} <= kinds


@pytest.mark.parametrize("players", [3, pytest.param(4, marks=pytest.mark.slow)])
def test_no_match_is_thrown_away_by_going_out(players):
    count = thrown_matches.count
    careful, careless = (count(name, players, matches=40) for name in ("ppo-v2", "heuristic"))
    assert careful["certain"] == 0 < careless["certain"]


def test_a_hint_repeats_the_scores_and_says_whether_it_weighed_them():
    view = parse_position(WAY_OUT.format(5) + "scores: 3 24")
    for name, aim in ("ppo", "the match"), ("ppo-v1", "this game alone"):
        advice = advise(name, view)
        assert advice.moves[0].chance == 1
        assert reports.advice_as_text(advice, view, name).splitlines()[2:4] == [
            "In this match to 25 you have 3, against 24.",
            f"It plays for {aim}, and each chance is to win that.",
        ]


def test_the_only_move_is_said_to_go_out():
    view = parse_position(
        WAY_OUT.format(5).replace("2S", "3H").replace("2C", "3D") + "plays: forced"
    )
    assert len(view.legal_moves()) == 1
    assert "that is your last card." in hints.hint(kc_agents.load("heuristic"), view).text


def test_a_result_is_certain_exactly_when_every_deal_of_the_hidden_cards_gives_it():
    piles = "N: AS\nE: AC\nS: AH\nW: AD\nNW: KH..2S\nNE: KD..2C\n"
    found = set()
    for scores in product((79, 88, 98), (78, 87, 89, 98), (80, 99)):
        view = in_match(f"hand: 2D\n{piles}opponents: 2 1\n", *scores)
        some = view.unseen[:5]  # both of the kings, and enough of the rest
        totals = (
            (scores[0] + 1, scores[1] + penalty(pair), scores[2] + penalty((card,)))
            for pair, card in product(combinations(some, 2), some)
            if card not in pair
        )
        results = {{0: WON, None: OPEN}.get(leader(each, 100), LOST) for each in totals}
        result = match_result(view.array[0], view.array["hand"][0])
        assert result == (results.pop() if len(results) == 1 else OPEN)
        found.add(result)
    assert found == {WON, LOST, OPEN}


@pytest.mark.parametrize("name", ["ppo-v1", "expert"])
def test_a_network_that_sees_no_scores_treats_the_game_as_a_single_one(name):
    agent = Expert(count=4, policy="ppo-v1") if name == "expert" else name
    for text in (BLOCK, WAY_OUT.format(5)):
        assert advise(agent, in_match(text, 95, 70)) == advise(agent, parse_position(text))


def test_single_games_and_matches_in_one_batch_get_the_moves_that_they_get_alone(sees_scores):
    views = []
    for scores in (None, (20, 3, 11)):
        game = CrossGame(3, seed=2, scores=scores)
        views += [game.view() for _ in walk(game, seed=1) if not game.outcome][::9]
    expert = Expert(count=4, policy=sees_scores)
    together = expert.choose_with_history(Histories.of(views), np.zeros(len(views), np.uint64))
    assert together.tolist() == [expert.choose(view).code for view in views]


@pytest.mark.parametrize("plays", ["optional", "forced"])
def test_the_expert_plays_a_match_to_its_end(sees_scores, plays):
    expert, match = Expert(count=1, policy=sees_scores), Match(2, 10)
    while match.winner is None:
        game = match.next_game(seed=len(match.sheet), plays=plays)
        while not game.outcome:
            game.play(expert.choose(game.view()))
        match = match.after(game)
    assert max(match.totals) >= 10


@pytest.mark.parametrize("sees", [True, False])
def test_a_hint_says_whether_it_plays_for_the_match(kc, match_weights, sees):
    typed = f"{BLOCK}scores: 3 20\ntarget: 25".encode()
    command = ("hint", "-", "--agent", match_weights if sees else "ppo-v1")
    hint = json.loads(kc(*command, "--json", stdin=typed)[1])
    assert (hint["scores"], hint["target"], hint["for_match"]) == ([3, 20], 25, sees)
    assert ("plays for the match" in kc(*command, stdin=typed)[1]) == sees


def test_a_review_says_whether_it_judges_the_match(sees_scores):
    game, heuristic = CrossGame(seed=3, scores=(3, 12), target=100), kc_agents.load("heuristic")
    while not game.outcome:
        game.play(heuristic.choose(game.view()))
    record = replace(game.record(), seat=game.outcome.winners[0])
    for policy, sees in ((sees_scores, True), ("ppo-v1", False)):
        found = review(record, count=2, policy=policy)
        assert found.for_match == reports.review_as_dict(found)["for_match"] == sees
        assert (found.moves[-1].chance < 1) == sees  # going out wins no more than this game
        for plain in (True, False):
            assert ("to win the match" in reports.review_as_text(found, plain)) == sees
