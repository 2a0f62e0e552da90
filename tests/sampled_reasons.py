"""Fifty hints drawn at random. Run this file, with a seed, to print them for a reader to judge."""

import random
import re
import sys

import kc_agents
from claims import Shown, check
from kc_env import CrossGame, SolitaireGame
from kc_env.parsing.phrases import in_words
from kc_play.reports import recommendation
from tables import new_oracle

GIVERS = ("heuristic", "sharp", "medium", "ppo", "expert")
SUITS = str.maketrans("SCHD", "♠♣♥♦")


def sampled_hints(count=50, seed=0):
    """Each is a view with a choice, and the hint's words, which have been checked to be true."""
    chance = random.Random(seed)
    for _ in range(count):
        deal = chance.randrange(10**6)
        if chance.random() < 0.3:
            game, giver, level = SolitaireGame(seed=deal), "expert", "counter"
        else:
            plays = chance.choice(["optional", "optional", "forced"])
            game = CrossGame(chance.choice([2, 2, 3, 4]), seed=deal, plays=plays)
            giver, level = chance.choice(GIVERS), chance.choice(GIVERS[:-1])
        player, choices = kc_agents.load(level, game.name), []
        while not game.outcome:
            choices += [len(game.moves)] * (len(game.legal_moves()) > 1)
            game.play(player.choose(game.view(), seed=len(game.moves)))
        record, made = game.record(), chance.choice(choices)
        view, model = record.replay(made).view(), new_oracle(record.replay(0))
        for move in record.moves[:made]:
            model.play(move)
        advice = kc_agents.advise(giver, view)
        best = advice.moves[0]
        check(best.reason, Shown(model, str(best.move), (*map(str, advice.turn[1:]),)))
        yield view, recommendation(best.move, view, best.reason)


if __name__ == "__main__":
    hints = sampled_hints(seed=int(sys.argv[1]) if sys.argv[1:] else 0)
    for number, (view, words) in enumerate(hints, start=1):
        text = f"{in_words(view.rules)}\n\n```text\n{view}\n```\n\nHint: {words}\n"
        text = re.sub(r"\b(10|[2-9AJQK])[SCHD]\b", lambda card: card[0].translate(SUITS), text)
        print(f"## {number}. The {view.game} game\n\n{text}")
