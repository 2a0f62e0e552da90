"""Equilibria and exact exploitability, against published values and a brute-force search."""

import json
import pickle
import zlib
from collections import defaultdict
from itertools import permutations

import numpy as np
import pytest

import kc_agents
import kc_eval
import oracle
from kc_env import AgentError, BatchAgent, CrossGame, CrossView, MixedAgent, OptionError
from kc_eval.exact import response
from remembering import Elephant

ONE_SIDE = {"suits": 2, "sides": 1}
HOUSE_RULES = [{}, {"draw": "end"}, {"kings": "forced"}, {"draw": "end", "plays": "forced"}]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def scrambled(*things):
    return zlib.crc32(repr(things).encode())


class Arbitrary:
    """Its move depends on every field of the view, so it treats no two positions alike."""

    def choose(self, view):
        moves = view.legal_moves()
        return moves[self.number(view) % len(moves)]

    def number(self, view):
        return scrambled(str(view), view.drawn, view.has_played)


class Remembering(Arbitrary):
    def number(self, view):
        return scrambled(view.information_state)


class RemembersEarly(Arbitrary):
    """It reads the history in some views only, and hides any error that comes of it."""

    def number(self, view):
        try:
            return scrambled(view.history) if view.stock_size else super().number(view)
        except BaseException:
            return 0


class TwoMoves(MixedAgent):
    def __init__(self, chooser):
        self.chooser = chooser

    def probabilities(self, view):
        chances = defaultdict(float, {"end" if self.may_end(view) else view.legal_moves()[0]: 0.3})
        chances[self.chooser.choose(view)] += 0.7
        return chances

    def may_end(self, view):
        return view.legal_moves()[-1].is_end


class InBatches(BatchAgent):
    def __init__(self, agent):
        self.agent = agent

    def probabilities_batch(self, views):
        table = np.zeros((len(views), 449))
        for row, view in zip(table, (CrossView(each) for each in views[:, None]), strict=True):
            for move, chance in self.agent.probabilities(view).items():
                row[view.check(move).code] += chance
        return table


class ByDraws(BatchAgent):
    """It reads nothing of the history but its own draws."""

    def choose_with_history(self, histories, seeds):
        drawn = (histories.draws + 1).sum(axis=1)
        legal = (CrossView(each).legal_moves() for each in histories.views[:, None])
        return [moves[n % len(moves)].code for moves, n in zip(legal, drawn, strict=True)]

    def probabilities_batch(self, views):
        raise AssertionError("it would be shown no history")


def brute_force(agent, seat, rules):
    """A best response's share, from every order of the deck and every history, with no merging."""

    def after(game, move):
        game = game.copy()
        game.play(move)
        return game

    def chances(view):
        return (
            agent.probabilities(view)
            if hasattr(agent, "probabilities")
            else {agent.choose(view): 1}
        )

    def value(games):
        total, sets = 0.0, defaultdict(list)
        for game, weight in games:
            if game.outcome:
                total += weight * (seat in game.outcome.winners) / len(game.outcome.winners)
            else:
                sets[game.view(seat).information_state].append((game, weight))
        for same in sets.values():
            if same[0][0].seat == seat:
                moves = same[0][0].legal_moves()
                total += max(value([(after(g, move), w) for g, w in same]) for move in moves)
            else:
                total += value(
                    [
                        (after(g, move), w * p)
                        for g, w in same
                        for move, p in chances(g.view()).items()
                    ]
                )
        return total

    decks = list(permutations(oracle.small_deck(3, 2)))
    return value([(CrossGame(deck=deck, **rules), 1 / len(decks)) for deck in decks])


@pytest.mark.parametrize(("size", "share"), [("tiny", 0.666667), ("small", 0.539286)])
def test_the_equilibrium_has_the_value_that_a_separate_program_found(size, share):
    assert kc_eval.solve(size=size).share == pytest.approx(share, abs=5e-7)


@pytest.mark.parametrize(
    ("rules", "share"),
    [
        ({"ranks": 3, "suits": 2, "hand_size": 1, "sides": 2, "draw": "end"}, 0.919444444),
        ({"size": "small", "plays": "forced"}, 0.542857143),
        ({"size": "small", "plays": "forced", "draw": "end"}, 0.554960317),
    ],
    ids=str,
)
def test_house_rules_have_the_values_of_a_perfect_recall_program_on_the_oracle(rules, share):
    assert kc_eval.solve(**rules).share == pytest.approx(share, abs=1e-8)


@pytest.mark.parametrize(
    "rules",
    [
        *({"size": "small"} | house for house in HOUSE_RULES),
        {"ranks": 4, "hand_size": 1, "draw": "end", "kings": "forced", **ONE_SIDE},
        {"ranks": 4, "suits": 2, "hand_size": 2, "sides": 2, "plays": "forced"},
    ],
    ids=str,
)
def test_a_best_response_takes_only_the_equilibrium_from_the_solved_agent(rules):
    solution = kc_eval.solve(**rules)
    found = kc_eval.exploitability(pickle.loads(pickle.dumps(solution.agent)), **rules)
    assert found.seats == pytest.approx((solution.share, 1 - solution.share), abs=1e-7)
    assert found.share == pytest.approx(0.5, abs=1e-7)


@pytest.mark.parametrize(
    ("agent", "house"),
    [
        slow(Arbitrary(), HOUSE_RULES[0]),
        (Arbitrary(), HOUSE_RULES[1]),  # its last draw is still a secret once the stock is gone
        slow(Remembering(), HOUSE_RULES[1]),
        (Remembering(), HOUSE_RULES[3]),
        slow(RemembersEarly(), HOUSE_RULES[2]),
        (RemembersEarly(), {"plays": "forced"}),
        (TwoMoves(Arbitrary()), HOUSE_RULES[3]),
        slow(TwoMoves(Remembering()), HOUSE_RULES[0]),
        (Elephant(), HOUSE_RULES[3]),
        slow(Elephant(), HOUSE_RULES[0]),
        slow(TwoMoves(Elephant()), HOUSE_RULES[3]),
        (ByDraws(), HOUSE_RULES[3]),
    ],
)
def test_exploitability_is_what_a_brute_force_search_finds(agent, house, monkeypatch):
    monkeypatch.setattr(response, "_BATCH", 50)
    rules = {"size": "tiny"} | house
    expected = [brute_force(agent, seat, rules) for seat in range(2)]
    assert kc_eval.exploitability(agent, **rules).seats == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("draw", [slow("start"), "end"])
def test_merging_turns_and_draws_changes_nothing_for_an_agent_without_memory(draw):
    class Pretending(Arbitrary):
        def number(self, view):
            return super().number(view) + 0 * len(view.history if view.stock_size else ())

    rules = {"ranks": 4, "hand_size": 1, "draw": draw, "kings": "forced", **ONE_SIDE}
    merged, walked = (kc_eval.exploitability(each(), **rules) for each in (Arbitrary, Pretending))
    assert merged.seats == pytest.approx(walked.seats, abs=1e-12)


def test_probabilities_count_the_same_one_by_one_in_a_batch_and_from_a_file(folder):
    class Uniform(MixedAgent):
        def probabilities(self, view):
            return dict.fromkeys(view.legal_moves(), 1 / len(view.legal_moves()))

    (folder / "mine.py").write_text(
        "class Mine:\n"
        "    def choose(self, view): raise NotImplementedError\n"
        "    def probabilities(self, view):\n"
        "        return {str(m): 1 / len(view.legal_moves()) for m in view.legal_moves()}\n"
    )
    expected = kc_eval.exploitability("random", size="tiny").seats
    for agent in (Uniform(), InBatches(Uniform()), "mine.py:Mine"):
        assert kc_eval.exploitability(agent, size="tiny").seats == pytest.approx(expected)


def test_an_agent_that_plays_by_chance_and_gives_no_probabilities_is_refused():
    class Dice:
        chance = np.random.default_rng(0)

        def choose(self, view):
            return view.legal_moves()[self.chance.integers(len(view.legal_moves()))]

    class Seeded(BatchAgent):
        choose_batch = staticmethod(kc_agents.load("random").choose_batch)

    for agent in (Dice(), Seeded()):
        with pytest.raises(AgentError, match="chose different moves for the same view"):
            kc_eval.exploitability(agent, size="tiny")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"end": 0.5}, "add up to 0.5, not 1"),
        ({"end": float("nan")}, "the probability nan"),
        ({"end": "1"}, "the probability '1'"),
        ({"AS N": 1}, "may choose 'AS N': AS is not in your hand"),
        ([1.0], "must map moves to probabilities"),
    ],
)
def test_bad_probabilities_are_refused(given, message):
    class Bad(MixedAgent):
        def probabilities(self, view):
            return given

    with pytest.raises(AgentError, match=message):
        kc_eval.exploitability(Bad(), size="tiny")
    with pytest.raises(AgentError, match=message):
        Bad().choose(CrossGame(size="tiny", seed=0).view())


@pytest.mark.parametrize("row", [np.full(449, 1 / 449), np.zeros(449), np.full(449, np.nan), [1]])
def test_a_bad_batch_of_probabilities_is_refused(row):
    class Bad(BatchAgent):
        def probabilities_batch(self, views):
            return np.tile(row, (len(views), 1))

    with pytest.raises(AgentError, match="probabilities"):
        kc_eval.exploitability(Bad(), size="tiny")


def test_a_mixed_agent_draws_its_moves_from_its_seeds():
    agent, view = TwoMoves(kc_agents.load("heuristic")), CrossGame(seed=1).view()
    ends = [agent.choose(view, seed).is_end for seed in range(1000)]
    assert ends[:50] == [agent.choose(view, seed).is_end for seed in range(50)]
    assert np.mean(ends) == pytest.approx(0.3, abs=0.04)


def test_the_solved_agent_is_named_and_takes_its_share_in_play():
    result = kc_eval.evaluate("solved", "solved", size="small", deals=1500)
    assert result.seats[0].low < kc_eval.solve(size="small").share < result.seats[0].high
    assert kc_eval.evaluate("solved", "heuristic", size="small", deals=500).low > 0.5
    with pytest.raises(AgentError, match="too large to solve"):
        kc_eval.evaluate("solved", deals=1)


def test_an_agent_with_too_many_histories_is_refused_with_an_estimate_of_them(monkeypatch):
    class Counting(TwoMoves):
        questions = 0

        def probabilities(self, view):
            self.questions += bool(view.information_state)
            return super().probabilities(view)

    agent, rules = Counting(Arbitrary()), CrossGame(size="tiny", kings="forced").rules
    monkeypatch.setattr(response, "MAX_QUESTIONS", 100)
    with pytest.raises(OptionError, match="reads the history: it has about") as refused:
        response.best_response(agent, rules, 0)
    estimate = int(str(refused.value).split("about ")[1].split()[0].replace(",", ""))
    monkeypatch.setattr(response._Walk, "_refuse_too_many_questions", lambda *_: None)
    agent.questions = 0
    response.best_response(agent, rules, 0)
    assert estimate == pytest.approx(agent.questions, rel=0.3)


def test_the_commands_print_the_shares(kc):
    flags = ("--ranks", 4, "--suits", 2, "--hand-size", 2, "--sides", 1)
    assert json.loads(kc("solve", *flags, "--json").out)["share"] == pytest.approx(0.5392857)
    printed = kc("solve", *flags, "--plays", "forced").out
    assert printed.endswith("kc eval solved --size small --plays forced\n")
    found = json.loads(kc("exploit", "heuristic", "--exact", "--size", "tiny", "--json").out)
    assert found["share"] == pytest.approx(7 / 12) == np.mean(found["seats"])
    assert "exactly 50.0000%" in kc("exploit", "solved", "--exact", "--size", "tiny").out


def test_what_an_agent_prints_stays_out_of_the_json(kc, folder):
    (folder / "loud.py").write_text(
        "print('loading')\n"
        "def choose(view):\n"
        "    print('choosing')\n"
        "    return view.legal_moves()[0]\n"
    )
    ran = kc("exploit", "loud.py:choose", "--exact", "--size", "tiny", "--json")
    assert json.loads(ran.out)["share"] > 0.5 and "loading\nchoosing" in ran.err


@pytest.mark.parametrize("arguments", ["play --size small", "play --sides 2", "serve --ranks 5"])
def test_the_front_ends_say_that_they_play_only_the_full_game(kc, arguments):
    assert "only the full-size game" in kc(*arguments.split()).refusal


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve", "too large to solve: it has about 3.2e60 deals"),
        ("solve --ranks 7 --suits 2 --hand-size 5 --sides 1", "it has 6,054,048 deals"),
        ("solve --size large --players 3", "could run out in the deal"),
        ("solve --ranks 4 --suits 2 --hand-size 1 --sides 1 --players 3", "for two players"),
        ("exploit heuristic --exact", "too large for an exact best response"),
        ("exploit ppo --exact --size small", "agent ppo"),
        ("exploit heuristic --exact --size small --match 25", "leave out --match"),
        ("exploit heuristic --exact --size small --minutes 1", "leave out --minutes"),
    ],
)
def test_the_commands_refuse_what_has_no_exact_answer(kc, arguments, cause):
    assert cause in kc(*arguments.split()).refusal
