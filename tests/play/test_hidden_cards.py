"""Nothing that a seat or a watcher is sent depends on a card that is hidden from them.

Each generated game has a twin, in which the cards that one reader cannot see are shuffled. The same
moves are made at both tables, and the reader must be sent the same bytes, refusals and hints too.
"""

import random
from dataclasses import replace

import pytest

from kc_env import KingsCornerError
from kc_env.core.cards import CARD_NAMES
from kc_play import coach, snapshot
from kc_play.deals import deal
from kc_play.saves import Save, Seat
from kc_play.settings import HOUSE_RULES, Settings
from kc_play.table import Reply, Table
from kc_play.web import messages
from playing import library

LOOKS = 3  # moments in each game at which the twins are compared
PILES = ["N", "E", "S", "W", "NW", "NE", "SE", "SW"]
SLOTS = [column + row for column in "abcd" for row in "1234"]


def generated(chance):
    """Settings, seats and a game that stops at random, before its end."""
    game = "solitaire" if chance.random() < 0.1 else "cross"
    rules = {rule: chance.choice(list(values)) for rule, values in HOUSE_RULES[game].items()}
    settings = Settings(game, players=chance.randint(2, 4), **rules)
    seats = [Seat("here")]
    for number in range(1, settings.rules.seats):
        guest = Seat("guest", f"Name {number}", secret=str(number))
        computer = Seat("computer", agent=chance.choice(["heuristic", "ppo"]))
        seats.append(chance.choice([Seat("here"), guest, guest, computer, computer]))
    chance.shuffle(seats)
    played = deal(settings, chance.getrandbits(32)).replay()
    for _ in range(chance.randrange(80)):
        ahead = played.copy()
        ahead.play(chance.choice(played.legal_moves()))
        if ahead.outcome:
            break
        played = ahead
    return settings, seats, played


def twin_of(game, place, chance):
    """A record of the same moves, with the cards that a seat (or anyone) has not seen shuffled."""
    view, record = game.view(place or 0), game.record()
    stock = set(game.deck[52 - view.stock_size + (game.name != "cross") :])
    hidden = stock
    if game.name == "cross":
        hidden = {*view.unseen, *(view.hand if place is None else ())}
    # Under a rule that forces plays, a turn that has ended says something about that hand.
    for cards in [hidden] * 5 + [stock]:
        others = iter(chance.sample(sorted(cards), len(cards)))
        deck = tuple(next(others) if card in cards else card for card in game.deck)
        try:
            (twin := replace(record, deck=deck, seed=None)).replay()
        except KingsCornerError:
            continue
        return twin
    raise AssertionError("the stock cannot make a move illegal")


def sent(table, seat, attempts, hints):
    """All that the server would answer this reader now."""
    is_host = seat is not None and table.save.seats[seat].kind == "here"
    if is_host and table.turn == seat:
        table.uncover(table.revision)
    acting, said = table.host_seat if is_host else seat, []
    if acting == table.turn:
        attempts = [text for text in attempts if is_refused(table, text)]
    asks = [lambda: coach.review_job(table, seat or 0)]
    asks += [lambda e=e: coach.hint_job(table, acting, table.revision, e)() for e in hints]
    asks += [lambda m=m: table.move(acting, m, table.revision) for m in attempts]
    for ask in asks:
        try:
            said.append(replace(ask(), revision=0))
        except KingsCornerError as error:
            said.append(str(error))
    seen = snapshot.host_snapshot(table) if is_host else snapshot.guest_snapshot(table, seat)
    seen = replace(seen, version=0, revision=0)  # these two come from the clock
    return messages.answer(snapshot=messages.sendable(seen), said=said).body


def differences(seed):
    """Compare a game with its twins, for one seat and for a watcher."""
    chance, games = random.Random(seed), library()
    settings, seats, game = generated(chance)
    person = chance.choice([n for n, seat in enumerate(seats) if seat.kind != "computer"])
    hints = [False, True][: (seed % 4 == 0) + (seed % 40 == 0)]
    for reader in [person, None][: len(seats)]:
        tables = []
        for record in game.record(), twin_of(game, reader, chance):
            start = [replace(record, moves=()).to_dict()]
            save = Save(settings, [replace(seat) for seat in seats], start, hints=True)
            tables.append(Table("twin", save, games.storage, games.pool))
            tables[-1].is_kept = False
        own = [n for n, (s, _) in enumerate(game.view().history) if s == reader]
        looks = {len(game.moves), *chance.sample(own, min(len(own), LOOKS - 1))}
        for number, move in enumerate([*game.moves, None]):
            if number in looks:
                attempts = [f"{chance.choice(CARD_NAMES)} {chance.choice(PILES)}" for _ in range(8)]
                if game.name != "cross":
                    attempts = [f"remove {card}" for card in chance.sample(CARD_NAMES, 8)] + SLOTS
                one, other = (sent(table, reader, [*attempts, "end"], hints) for table in tables)
                if one != other:
                    yield seed, reader, one, other
            for table in tables if move else ():
                if agent := seats[table.turn].agent:
                    assert table.apply(Reply(table.revision, agent, move))
                else:
                    table.move(table.turn, move, table.revision)


def is_refused(table, text):
    try:
        table.game.view().check(text)
    except KingsCornerError:
        return True
    return False


@pytest.mark.parametrize(
    "seeds", [range(1, 25), pytest.param(range(25, 1025), marks=pytest.mark.slow)], ids=len
)
def test_nothing_sent_depends_on_a_hidden_card(seeds):
    for seed in seeds:
        assert next(differences(seed), None) is None


def test_the_comparison_finds_a_leak_of_one_bit(monkeypatch):
    def keys_for(table):
        return [table.game.deck[-1] < table.game.deck[-2]]

    monkeypatch.setattr(snapshot, "keys_for", keys_for)
    assert any(next(differences(seed), None) for seed in range(1, 4))
