"""A first evening: the questions, the guided deal, the Rules page and the ladder of levels."""

from itertools import pairwise

import numpy as np
import pytest

import kc_agents
import kc_eval
from kc_env import CrossGame, IllegalMoveError, SolitaireGame, parse_position
from kc_play import guide, offers
from kc_play.levels import LEVELS, easiest, ladder
from kc_play.rulebook import rulebook
from kc_play.settings import Settings
from piloting import at_table, click, in_event_loop, screen_text, shown, until, until_my_turn
from playing import advance, come_back, finish, run_play, sit, until_own_turn

PARTNERS = dict(zip("A23456789", "98765432A", strict=True))


def test_every_way_through_the_guided_deal_teaches_each_move_and_goes_out():
    computer, ends, seen = kc_agents.load(guide.OPPONENT), 0, set()
    games = [guide.guided_deal().replay()]
    while games:
        game = games.pop()
        if game.outcome:
            assert game.outcome.winners == (0,)
            ends += 1
        elif (position := str(game.view())) not in seen:
            seen.add(position)
            moves = [computer.choose(game.view())] if game.seat else guide.step_in(game).moves
            for move in moves:
                games.append(after := game.copy())
                after.play(move)
    assert ends > 1

    session, taught = come_back(learn=True), []
    while (snapshot := session.snapshot()).taught:
        play, piles = snapshot.taught, snapshot.position.piles
        assert all(card in snapshot.status for card in play.cards)
        taught.append((play.kind, len(play.target or ""), bool(piles.get(play.target))))
        advance(session, play.text)
    card, king, pile, side = (
        ("card", 1, True),
        ("card", 2, False),
        ("pile", 1, True),
        ("card", 1, False),
    )
    assert taught == [card, king, ("card", 2, True), pile, side, ("end", 0, False)]
    assert len(session.table.game.record().replay(5).legal_moves()) == 1  # as its words say


def test_the_guided_deal_refuses_other_moves_outlives_a_restart_and_is_not_counted():
    session = come_back(learn=True)
    for move, why in ("KS NW", "Not yet"), ("end", "Not yet"), ("8S N", "is black and so is"):
        with pytest.raises(IllegalMoveError, match=f"{why}.*pick your red 8H"):
            advance(session, move)
    advance(session, "8h north")
    session = come_back()
    assert session.snapshot().badge == "2 of 7: A king"
    while legal := session.snapshot().legal:
        advance(session, legal[-1].text)
        until_own_turn(session)
    ended = session.snapshot()
    assert ended.ending.result == "won" and not ended.action("review")
    assert not any(any(results.values()) for results in ended.counts.values())
    session.new_game()
    assert (session.snapshot().asks, session.snapshot().badge) == ("level", "")


def test_a_change_of_level_leaves_the_guided_deal():
    session = come_back(learn=True)
    session.change(opponents=("ppo",))
    assert (session.snapshot().level, session.snapshot().taught) == ("hard", None)


def test_the_guided_deal_is_played_line_by_line(monkeypatch, capsys):
    moves = "8H N\nKS SE\nQH SE\nW N\nJD W\nend\nKD NW\n9D W\n8S W\n5S N\n4D N\n"
    status, out, _ = run_play(monkeypatch, capsys, ["--learn"], f"rules\nstrategy\nlevels\n{moves}")
    assert status == 0 and "Type: W N" in out and guide.FAREWELL in out
    assert "Stock: The face-down" in out and "Hold cards back." in out and "Hard, 4 of 5." in out


@in_event_loop
async def test_a_first_start_leads_through_the_guided_deal_to_the_family_game():
    session = come_back()
    assert (session.snapshot().level, session.snapshot().asks) == ("easy", "game")
    async with at_table(session) as pilot:
        await shown(pilot, "Learn to play", "Cross", "Solitaire")
        await pilot.press("enter")
        while legal := session.snapshot().legal:
            await until(pilot, lambda: pilot.app.snapshot.legal == legal)
            play = legal[0]
            spots = [play.source or play.cards[0], play.target] if play.target else []
            await (click(pilot, *spots) if spots else pilot.press("e"))
            await until_my_turn(pilot)
        await shown(pilot, "Play a real game", "Close (Esc)")
        await pilot.press("n")
        await shown(pilot, "Hard   4 of 5  Holds cards back", "* Turning it on is recommended")
        await pilot.press("p")
        await shown(pilot, "Hard   3 of 3  The same as Sharp")
        await pilot.press("h")
    again = come_back().snapshot()
    assert (again.level, again.settings.plays, again.asks) == ("hard", "forced", None)
    assert Settings().plays == "optional"


@in_event_loop
async def test_the_rules_have_pictures_and_words_and_lead_to_advice():
    async with at_table(sit(seed=12), is_ascii=True, has_colour=False) as pilot:
        await pilot.press("r")
        await shown(pilot, "|8H | on |9S | makes")
        await pilot.press("end")
        await shown(pilot, "Hold back Keep a card")
        assert screen_text(pilot).isascii()
        await pilot.press("h")
        await shown(pilot, "Look for a way to go out.")


def test_each_picture_of_the_cross_game_shows_a_legal_move():
    pictures = [rule.picture[0] for rule in rulebook(Settings()).rules if rule.picture]
    assert len(pictures) == 4
    for mover, _, place, _, result in pictures:
        is_pile, is_empty = " " in mover, place.startswith("[")
        view = parse_position(
            f"hand: 2C {'' if is_pile else mover}\nN: {'empty' if is_empty else place}\n"
            f"E: AS\nS: AH\nW: {mover if is_pile else 'AD'}\nopponents: 7\n"
            "SE: KD QS JH 10S 9H 8S 7H"
        )
        target = "NW" if place == "[K]" else "N"
        (game := view.sample(0)).play(f"{'W' if is_pile else mover} {target}")
        assert result.startswith(" ".join(game.view().piles[target]))


def test_advice_to_hold_back_is_given_only_where_the_rules_allow_it():
    def tips(**rules):
        return [tip for tip, _ in rulebook(Settings(**rules)).advice]

    assert {"Hold cards back.", "Keep your kings."} <= set(tips())
    assert "Keep your kings." not in tips(kings="forced") + tips(match=25)
    assert not {"Hold cards back.", "Keep your kings."} & set(tips(plays="forced"))


def test_the_hints_mostly_use_the_centre_as_the_solitaires_advice_says():
    player, centre = kc_agents.load("ppo", "solitaire"), {"b2", "b3", "c2", "c3"}
    used = {True: [], False: []}
    for game in (SolitaireGame(seed=seed) for seed in range(20)):
        while not game.outcome:
            view, legal = game.view(), set(map(str, game.legal_moves()))
            move = game.play(player.choose(view, 0))
            if not view.is_removing and legal & centre and legal - centre:
                partners = {PARTNERS.get(card[:-1]) for card in view.board.values() if card}
                will_leave = view.shown[:-1] in {"10", *partners}
                used[will_leave].append(str(move) in centre)
    assert np.mean(used[True]) < 0.5 < np.mean(used[False])


@pytest.mark.parametrize("plays", ["optional", "forced"])
def test_each_rung_of_the_ladder_beats_the_one_below(plays):
    """The expert is left out, as it takes minutes to measure."""
    rungs = [[level.agent for level in rung if level.name != "expert"] for rung in ladder(plays)]
    rungs = list(filter(None, rungs))
    for lower, higher in pairwise(rungs):
        shares = [kc_eval.evaluate(a, lower[0], deals=600, plays=plays).share for a in higher]
        assert min(shares) > 0.52 and np.ptp(shares) == 0


def test_forced_plays_are_recommended_with_the_levels_that_do_hold_back():
    views = [CrossGame(seed=seed).view() for seed in range(12)]
    views = [view for view in views if any(move.card for move in view.legal_moves())]
    for offer in offers.levels("optional"):
        agent = kc_agents.load(LEVELS[offer.value].agent)
        assert offer.wants_forced == any(agent.choose(view, 0).is_end for view in views)
    assert not any(offer.wants_forced for offer in offers.levels("forced"))


def test_a_game_counts_under_the_easiest_level_by_its_own_rules():
    assert easiest("optional", "sharp", "medium") == "sharp"
    assert easiest("forced", "sharp", "medium") == "medium"


def test_a_first_solitaire_asks_which_deals_and_a_loss_says_how_usual_that_is():
    session = come_back(game="solitaire")
    assert session.snapshot().asks == "deals"
    session.change(winnable=False)
    assert session.snapshot().asks is None
    finish(session)
    assert "7 or 8 random deals in 100" in session.snapshot().ending.text
