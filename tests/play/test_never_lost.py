"""Whatever players do, in whatever order, every game opens at its last acknowledged move.

A move is acknowledged when the table that took it says that it is saved. Two front ends share the
folder, each with a library of its own, as two processes do.
"""

import random
from contextlib import ExitStack, suppress

import pytest

from kc_play.opening import open_table
from kc_play.stored_table import StaleRevisionError
from kc_play.terminal.session import Session
from playing import full_disk, library

STEPS = {
    "move": 12,
    "finish": 1,
    "new": 2,
    "change": 2,
    "switch": 3,
    "close": 1,
    "kill": 1,
    "disk": 2,
    "tick": 2,
}
CHANGES = [
    {"players": 2},
    {"players": 3},
    {"match": 30},
    {"match": 0},
    {"plays": "forced"},
    {"game": "solitaire"},
    {"game": "cross"},
]


def history(table):
    return [(game["deck"], game["moves"]) for game in table.save.games]


def moves_in(games):
    return [move for deck, moves in games for move in (deck, *moves)]


class Household:
    def __init__(self, seed):
        self.chance, self.outage = random.Random(seed), None
        self.acknowledged = {}
        """For each table, the decks and moves that were last said to be saved."""
        open_table(library(), {"opponents": ["easy"]})
        self.sessions = [self.start(), self.start()]

    def start(self):
        return Session(games := library(), open_table(games, {}))

    def move(self, session):
        table = session.table
        if table.awaits == "computer":
            table.apply(table.computer_job()())
        elif table.awaits:
            session.move(self.chance.choice(table.game.legal_moves()), table.revision)
        elif table.match_goes_on:
            table.next_game(table.revision)
        else:
            return
        self.note(table)

    def note(self, table):
        if table.is_saved:
            earlier, now = moves_in(self.acknowledged.get(table.id, [])), moves_in(history(table))
            assert now[: len(earlier)] == earlier, "an acknowledged move was replaced"
            self.acknowledged[table.id] = history(table)

    def step(self, name, number):
        session = self.sessions[number]
        if name == "move":
            self.move(session)
        elif name == "finish":
            while session.table.awaits:
                self.move(session)
        elif name == "new":
            session.new_game()
        elif name == "change":
            session.change(**self.chance.choice(CHANGES))
        elif name == "switch":
            other = self.sessions[1 - number].table
            known = [*self.acknowledged, *[other.id] * 3 * other.is_saved]
            session.resume(self.chance.choice(known or [session.table.id]))
        elif name in ("close", "kill"):
            if name == "close":
                session.close()
            self.sessions[number] = self.start()
        elif name == "tick":
            session.keep_up()
            self.note(session.table)
        elif self.outage:
            self.outage = self.outage.close()
        else:
            self.outage = ExitStack()
            self.outage.enter_context(full_disk())

    def check(self):
        games = library()
        listed = {listing.id for listing in games.listings()[0]}
        for id, acknowledged in self.acknowledged.items():
            saved, earlier = moves_in(history(games.open(id))), moves_in(acknowledged)
            assert id in listed and saved[: len(earlier)] == earlier
        assert not games.storage.take_notices()


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 30))]
)
def test_every_game_opens_at_its_last_acknowledged_move(seed):
    household = Household(seed)
    chance = household.chance
    try:
        for number, name in enumerate(chance.choices(list(STEPS), list(STEPS.values()), k=150)):
            with suppress(StaleRevisionError):  # the other front end has moved
                household.step(name, chance.randrange(2))
            if number % 50 == 49:
                household.check()
    finally:
        if household.outage:
            household.outage.close()
    assert len(household.acknowledged) > 2
