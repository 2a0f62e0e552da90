"""Advice, whose every reason is checked against the oracle."""

import re
from collections import Counter
from itertools import product
from textwrap import wrap

import pytest

import kc_agents
import oracle
from kc_agents import Expert, advise
from kc_agents.coach import cross, solitaire
from kc_env import AgentError, CrossGame, IllegalMoveError, SolitaireGame, parse_position
from kc_play import coaching
from layouts import after
from tables import CROSS_RULES, SOLITAIRE_RULES, new_game, walk

RANK_WORDS = "aces twos threes fours fives sixes sevens eights nines tens jacks queens"
ZONES = {"jack": "J", "queen": "Q", "king": "K", "centre": "."}


def hidden(model):
    return model.stock + [c for hand in model.hands if hand is not model.hand for c in hand]


def fewest_elsewhere(model):
    return min(len(hand) for hand in model.hands if hand is not model.hand)


def of_kind(cards, colour, ranks):
    kind = (RANK_WORDS.split().index(ranks) + 1, colour == "black")
    return [card for card in cards if (oracle.rank(card), oracle.is_black(card)) == kind]


def has_place(card, model):
    piles = model.piles
    return any(
        oracle.fits(card, p) or (not p and name in oracle.SIDES) for name, p in piles.items()
    )


def sources(model):
    return {move.split()[0] for move in model.legal_moves()}


def keeps_blocked(model, move, then, colour, ranks):
    waiting = of_kind(hidden(model), colour, ranks)
    opening = [after(model, m) for m in model.legal_moves() if m != "end"]
    return (
        move == "end"
        and waiting
        and not has_place(waiting[0], then)
        and not sources(model) & set(oracle.SIDES)
        and any(has_place(waiting[0], opened) for opened in opening)
    )


def blocks(model, move, then, result, mine, fewest):
    came = "lose" if model.seat not in then.winners else "draw" if then.winners[1:] else "win"
    counts = (int(mine), int(fewest)) == (len(model.hand), fewest_elsewhere(model))
    return then.blocked and result == came and counts


def leaves_no_pile(model, move, then, colour, ranks):
    waiting = of_kind(hidden(model), colour, ranks)
    return waiting and has_place(waiting[0], model) and not has_place(waiting[0], then)


def goes_out(model, move, then):
    """Whether the turn can end the game. Its length is checked in test_way_out.py."""
    return then.winners == [model.seat] or any(
        goes_out(model, move, after(then, m)) for m in then.legal_moves() if m != "end"
    )


CROSS_CLAIMS = {
    r"goes out(?: in \d+ moves)?": lambda model, *rest: (
        len(model.hand) > 3 or goes_out(model, *rest)
    ),
    r"gives up going out this turn": lambda model, move, then: (
        len(model.hand) > 3
        or (goes_out(model, move, model) and (move == "end" or not goes_out(model, move, then)))
    ),
    r"lets the other hand go out": lambda model, move, then: (
        move == "end" and not model.stock and (len(then.hand) > 3 or goes_out(then, move, then))
    ),
    r"blocks the game, which you (\w+) with (\d+) cards? to (\d+)": blocks,
    r"frees the side (\w)": lambda model, _, then, side: model.piles[side] and not then.piles[side],
    r"keeps the (\w+) (\w+) blocked": keeps_blocked,
    r"holds back (.+)": lambda model, move, _, cards: (
        move == "end" and set(cards.split()) <= sources(model)
    ),
    r"is the only move": lambda model, move, _: model.legal_moves() == [move],
    r"leaves the table as it is": lambda model, _, then: model.piles == then.piles,
    r"lets (\w) move onto it, which frees a side": lambda _, move, then, side: (
        f"{side} {move.split()[1]}" in then.legal_moves()
    ),
    r"makes a place for your (\w+)": lambda _, move, then, card: (
        f"{card} {move.split()[1]}" in then.legal_moves()
    ),
    r"leaves no pile for the (\w+) (\w+)": leaves_no_pile,
    r"fills the last empty side": lambda model, _, then: (
        [all(m.piles[side] for side in oracle.SIDES) for m in (model, then)] == [False, True]
    ),
    r"sheds a card on which no unseen card fits": lambda model, move, _: (
        not any(oracle.fits(card, move.split()[:1]) for card in hidden(model))
    ),
    r"leaves you (\d+) cards? to (\d+)": lambda model, _, then, mine, fewest: (
        (int(mine), int(fewest)) == (len(then.hand), fewest_elsewhere(model))
    ),
}


def free_slots(model):
    return Counter(oracle.MARKS[slot] for slot, card in model.board.items() if not card)


def leaves_room(model, move, then, free, zone, to_come, clearable):
    card = then.board[move]
    ranks = Counter(oracle.rank(other) for other in then.cards())
    own = oracle.rank(card)
    all_go = ranks[5] % 2 == 0 if own == 5 else own == 10 or ranks[own] <= ranks[10 - own]
    return (
        oracle.MARKS[move] == ZONES[zone]
        and free_slots(then)[ZONES[zone]] == int(free.replace("no", "0"))
        and sum(coming[0] == ZONES[zone] for coming in then.stock) == int(to_come)
        and all_go == bool(clearable)
    )


SOLITAIRE_CLAIMS = {
    r"wins the game": lambda *models: models[-1].result == "won",
    r"fills the board, with nothing to remove": lambda _, __, then: (
        len(then.cards()) == 16 and then.result == "lost"
    ),
    r"leaves the other removals for later": lambda _, move, then: move == "end" and then.removals(),
    r"frees (.+)": lambda model, _, then, slots: (
        free_slots(then) - free_slots(model)
        == {ZONES[zone]: int(count) for count, zone in re.findall(r"(\d) (\w+) slot", slots)}
    ),
    r"takes no face card's slot": lambda _, move, __: oracle.MARKS[move] == ".",
    r"puts the (last )?(\w+) in its place": lambda model, move, then, last, zone: (
        oracle.MARKS[move] == model.shown[0] == ZONES[zone]
        and bool(last) != any(card[0] == ZONES[zone] for card in then.stock)
    ),
    r"leaves (\w+) (\w+) slots? free, with (\d) to come(, and can be cleared again)?": leaves_room,
}


@pytest.mark.parametrize(
    ("coach", "claims", "rule_sets", "seeds"),
    [
        (cross, CROSS_CLAIMS, CROSS_RULES, range(1, 3)),
        (solitaire, SOLITAIRE_CLAIMS, SOLITAIRE_RULES, (1, 14, 34)),
    ],
    ids=["cross", "solitaire"],
)
def test_every_reason_is_true_of_the_position(coach, claims, rule_sets, seeds):
    given = set()
    for rules, seed in product(rule_sets, seeds):
        game = new_game(rules, seed=seed)
        for model in walk(game, seed):
            view = game.view()
            moves = view.legal_moves()
            for move in moves[:: -max(1, len(moves) // 3)]:
                reason = coach.reason(view, move)
                ((claim, match),) = [(c, m) for c in claims if (m := re.fullmatch(c, reason))]
                then = after(model, str(move))
                assert claims[claim](model, str(move), then, *match.groups()), (view, move, reason)
                given.add(claim)
    assert given == set(claims)


@pytest.mark.parametrize("name", ["expert:count=8", "ppo", "heuristic", "random"])
@pytest.mark.parametrize("rules", [CROSS_RULES[0], CROSS_RULES[-1], SOLITAIRE_RULES[1]], ids=str)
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


def test_a_hand_of_thirty_gets_a_whole_turn_and_a_hint_that_fits_two_lines(benchmark_script):
    expert, longest = kc_agents.load("expert:count=4"), 0
    for view, _ in zip(benchmark_script("coach_times").large_hands([]), range(4), strict=False):
        assert len(view.hand) == 30 and len(wrap(coaching.hint(expert, view).text, 78)) <= 2
        *plays, last = advise(expert, view).turn
        for move in plays:
            view = cross.after(view, view.check(move))
        assert cross.after(view, view.check(last)) is None
        longest = max(longest, len(plays))
    assert longest > 5


def test_moves_that_are_alike_get_one_chance():
    view = parse_position("hand: KS 2C 2S 9D 9H\nN: 5S\nE: 5C\nS: JS\nW: JC\nopponents: 7")
    chances = {str(ranked.move): ranked.chance for ranked in advise("expert", view).moves}
    assert chances["KS NW"] == chances["KS NE"] == chances["KS SE"] == chances["KS SW"]


def test_advice_needs_a_view_with_a_move_to_make():
    game = CrossGame(seed=1)
    with pytest.raises(AgentError, match=r"game\.view\(\)"):
        advise("expert", game)
    with pytest.raises(IllegalMoveError, match="another's turn"):
        advise("expert", game.view(1))
    with pytest.raises(AgentError, match="plays the cross game"):
        advise(Expert(), SolitaireGame(seed=1).view())
