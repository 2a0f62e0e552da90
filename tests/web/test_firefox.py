"""A game of each kind in Firefox, by click, drag, tap and keyboard in turn."""

import pytest

from kc_env import SolitaireGame
from web.firefox import PATH, firefox_tab
from web.hosting import POOL, lay

WAYS = ["click", "drag", "tap", "type"]

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not PATH, reason="Firefox is not installed")]


def test_a_cross_game(address, tmp_path):
    lay(7, players=3)
    with firefox_tab(tmp_path / "profile", address, 1000, 600) as tab:
        end = tab.finish(WAYS)
        assert tab.status == end["ending"]["text"] and tab.problems == []


def test_a_solitaire_on_a_narrow_screen(address, tmp_path):
    game, agent = SolitaireGame(seed=30), POOL.get("heuristic", "solitaire")

    def pick(snapshot):
        move = str(game.play(agent.choose(game.view(), seed=0)))
        return next(play for play in snapshot["legal"] if play["text"] == move)

    lay(30, game="solitaire")
    with firefox_tab(tmp_path / "profile", address, 390, 700) as tab:
        assert tab.finish(WAYS, pick)["ending"]["result"] == "won" and tab.problems == []
