"""Every claim that a reason can make, with a check of it against the oracle."""

import re
from collections import Counter
from typing import NamedTuple

import oracle
from layouts import after

RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
RANKS = ["A", *map(str, range(2, 11)), "J", "Q", "K"]
ZONES = {"jack": "J", "queen": "Q", "king": "K", "centre": "."}
SEARCHED = 3  # the most cards in a hand whose ways out are looked for by brute force


class Shown(NamedTuple):
    """A move in an oracle, and the rest of its turn where the advice shows that."""

    model: object
    move: str
    sequel: tuple = ()
    scores: tuple = ()
    target: int = 0

    @property
    def then(self):
        return after(self.model, self.move)

    @property
    def last(self):
        """The oracle once all that is shown has been played, short of the `end` of a play."""
        last = self.then
        for move in self.sequel:
            last = last if move == "end" else after(last, move)
        return last

    @property
    def source(self):
        return self.move.split()[0]

    @property
    def place(self):
        return self.move.split()[-1]


def unseen(model):
    return model.stock + [c for hand in model.hands if hand is not model.hand for c in hand]


def counts(hand, model):
    """The size of a hand and of the smallest of the mover's opponents, as a reason writes them."""
    fewest = min(len(other) for other in model.hands if other is not model.hand)
    return str(len(hand)), str(fewest)


def of_kind(cards, colour, rank):
    kind = (RANK_WORDS.split().index(rank) + 1, colour == "black")
    return [card for card in cards if (oracle.rank(card), oracle.is_black(card)) == kind]


def has_pile(card, model):
    return any(oracle.fits(card, pile) for pile in model.piles.values())


def is_full(model):
    return all(model.piles[side] for side in oracle.SIDES)


def has_place(card, model):
    return has_pile(card, model) or not is_full(model)


def playable(model):
    return {move.split()[0] for move in model.legal_moves()} & set(model.hand)


def can_go_out(model, seat):
    moves = (move for move in model.legal_moves() if move != "end")
    return not model.hands[seat] or any(can_go_out(after(model, move), seat) for move in moves)


def goes_out(shown, count):
    """The length of a way out that is not shown is checked in test_way_out.py."""
    seat = shown.model.seat
    if shown.sequel or not count:
        return not shown.last.hands[seat] and int(count or 1) == 1 + len(shown.sequel)
    return len(shown.model.hand) > SEARCHED or can_go_out(shown.then, seat)


def gives_up(shown):
    model, seat = shown.model, shown.model.seat
    if not shown.last.hands[seat]:
        return False
    if len(model.hand) > SEARCHED:
        return True
    return can_go_out(model, seat) and (shown.move == "end" or not can_go_out(shown.then, seat))


def lets_out(shown):
    then = shown.then
    is_next = shown.move == "end" and not shown.model.stock and then.players == 2
    return is_next and (len(then.hand) > SEARCHED or can_go_out(then, then.seat))


def blocks(shown, result, *sizes):
    model, winners = shown.model, shown.then.winners
    came = "lose" if model.seat not in winners else "draw" if winners[1:] else "win"
    return shown.then.blocked and result == came and sizes == counts(model.hand, model)


def points(hand):
    return sum(10 if oracle.is_king(card) else 1 for card in hand)


def decides_match(shown, result):
    seat, hands = shown.model.seat, shown.then.hands
    own = points(hands[seat]) if shown.move == "end" else 0
    totals = [s + (own if i == seat else points(hands[i])) for i, s in enumerate(shown.scores)]
    is_over = max(totals) >= shown.target and totals.count(min(totals)) == 1
    return is_over and (totals[seat] == min(totals)) == (result == "wins")


def holds_back(shown, names):
    cards, more = re.findall(r"\w+[SCHD]\b", names), re.search(r"(\d+) more", names)
    held = playable(shown.model)
    is_all = len(cards) + int(more[1] if more else 0) == len(held)
    return shown.move == "end" and set(cards) <= held and is_all


def keeps_lead(shown, names, *sizes):
    is_ahead = sizes == counts(shown.model.hand, shown.model) and int(sizes[0]) < int(sizes[1])
    return holds_back(shown, names) and is_ahead and not shown.model.stock


def would_give_a_place(shown, card, colour, rank):
    model = shown.model
    waiting = of_kind(unseen(model), colour, rank)
    is_held = shown.move == "end" and card in playable(model)
    assert not of_kind(model.hand, colour, rank)
    return is_held and not has_place(waiting[0], model) and oracle.fits(waiting[0], [card])


def would_add_a_place(shown, card, colour, rank):
    model = shown.model
    waiting = of_kind(unseen(model), colour, rank)[0]
    return card in playable(model) and has_place(waiting, model) and oracle.fits(waiting, [card])


def side_with(model, first):
    return next(side for side in oracle.SIDES if model.piles[side][:1] == [first])


def leaves_pile(shown, first):
    side = side_with(shown.model, first)
    can_move = any(move.split()[0] == side for move in shown.model.legal_moves())
    return shown.move == "end" and can_move and is_full(shown.then)


def lands(shown, place):
    pile = shown.model.piles[shown.place]
    empty = "in a corner" if shown.place in oracle.CORNERS else "on an empty side"
    return place == (f"on {pile[-1]}" if pile else empty)


def follows(shown, source):
    """Whether a card or a pile can go on the card just played, and does if the turn is shown."""
    move = f"{source} {shown.place}"
    return move in shown.then.legal_moves() and (not shown.sequel or move in shown.sequel)


def frees_side(shown, card):
    side = shown.source
    is_freed = shown.model.piles[side] and not shown.then.piles[side]
    return is_freed and (not card or f"{card} {side}" in shown.sequel)


def leaves_no_pile(shown, *kind):
    card = of_kind(unseen(shown.model), *kind)[0]
    return has_pile(card, shown.model) and not any(
        has_place(card, m) for m in (shown.then, shown.last)
    )


def child_of_kind(shown, *kind):
    """A card of this kind, which must be the kind that fits the card that was played."""
    card = of_kind([rank + suit for rank in RANKS for suit in "SH"], *kind)[0]
    assert oracle.fits(card, [shown.source])
    return card


def already_fits(shown, colour, rank, top):
    is_on_top = any(pile[-1:] == [top] for pile in shown.model.piles.values())
    return is_on_top and oracle.fits(child_of_kind(shown, colour, rank), [top])


def is_ending(shown):
    """Whether a proof is possible. What is proved is held against minimax in test_ending.py."""
    return shown.model.players == 2 and not shown.model.stock and not shown.target


PLACE = r"(on \w+[SCHD]|in a corner|on an empty side)"
KEEPS = r"keeps (.+), because played cards help the others"
CROSS = {
    rf"plays (\w+) {PLACE}": lambda s, card, place: card == s.source and lands(s, place),
    rf"puts the pile that starts with (\w+) {PLACE}": lambda s, first, place: (
        side_with(s.model, first) == s.source and lands(s, place)
    ),
    r"ends your turn": lambda s: s.move == "end",
    r"that is your last card": lambda s: goes_out(s, None),
    r"because you can play all your cards this turn, in (\d+) moves": goes_out,
    r"misses a way to play all your cards this turn": gives_up,
    r"then the other player can play every card": lets_out,
    r"ends the game, and you (\w+): the fewest cards win, and it is (\d+) to (\d+)": blocks,
    r"ends the game, and your cards add (\d+) points? to your score": lambda s, cost: (
        s.target and s.then.blocked and int(cost) == points(s.model.hand)
    ),
    r"which (wins|loses) the match": decides_match,
    r"from there you can win whatever the other player does": is_ending,
    r"then the other player can force a win": is_ending,
    r"is all you can do, because none of your cards fits on a pile": lambda s: (
        s.model.legal_moves() == [s.move]
    ),
    r"leaves the pile that starts with (\w+) alone: moving it makes an empty side, "
    r"which you would have to fill or give away": leaves_pile,
    rf"{KEEPS}: they could get rid of a (\w+) (\w+) on (\w+)": lambda s, names, *c: (
        holds_back(s, names) and would_give_a_place(s, c[2], *c[:2])
    ),
    rf"{KEEPS}: (\w+) would be one more place for a (\w+) (\w+)": lambda s, names, *c: (
        holds_back(s, names) and would_add_a_place(s, *c)
    ),
    r"saves (.+) for later, since an ace blocks its pile for you too": lambda s, names: (
        holds_back(s, names) and all(card[0] == "A" for card in playable(s.model))
    ),
    r"saves (.+) for later, when you may be able to play all your cards at once": holds_back,
    r"keeps (.+): you have the fewest cards, (\d+) to (\d+), so you win if nobody plays again": (
        keeps_lead
    ),
    r"so you get an empty side for (?:your (\w+)|any card you like)": frees_side,
    r"so you can move the pile that starts with (\w+) onto it and get an empty side": (
        lambda s, first: follows(s, side_with(s.then, first))
    ),
    r"so you can play your (\w+) on top of it": follows,
    r"so this king cannot cost you 10 points when the game ends": lambda s: (
        s.target and oracle.is_king(s.source)
    ),
    r"which covers the only pile where the others could put a (\w+) (\w+)": leaves_no_pile,
    r"so the others cannot use that empty side": lambda s: (
        list(map(is_full, (s.model, s.then, s.last))) == [False, True, True]
    ),
    r"so you get rid of a card, and nobody can play on an ace": lambda s: s.source[0] == "A",
    r"which is safe: nobody else has a (\w+) (\w+) to put on it": lambda s, *kind: (
        child_of_kind(s, *kind) and not of_kind(unseen(s.model), *kind)
    ),
    r"so you get rid of a card safely: a (\w+) (\w+) can already go on (\w+)": already_fits,
    r"so you can get rid of (\d+) cards this turn, starting with this one": lambda s, count: (
        len(s.model.hand) - len(s.last.hand) == int(count)
    ),
    r"so you are one card closer to winning, with (\d+) left to play": lambda s, count: (
        len(s.then.hand) == int(count) == len(s.model.hand) - 1
    ),
}


def free_slots(model):
    return Counter(oracle.MARKS[slot] for slot, card in model.board.items() if not card)


def to_come(model, zone):
    return sum(card[0] == ZONES[zone] for card in model.stock if card != model.shown)


def frees_slots(shown, slots):
    found = re.findall(r"(a|two) (\w+) slot", slots)
    freed = {ZONES[zone]: 1 + (count == "two") for count, zone in found}
    return free_slots(shown.then) - free_slots(shown.model) == freed


def pairs_with(shown, partner):
    """Whether the board has a partner for every card of this one's rank."""
    ranks, own = Counter(map(oracle.rank, shown.then.cards())), oracle.rank(shown.model.shown)
    all_go = ranks[5] % 2 == 0 if own == 5 else ranks[own] <= ranks[10 - own]
    return all_go and partner in shown.model.cards() and own + oracle.rank(partner) == 10


def stays_free(shown, zone):
    return free_slots(shown.then)[ZONES[zone]] > 0


def leaves_removal(shown, cards):
    left = [set(s.split()[1:]) for s in shown.model.legal_moves()]
    slots = {slot for slot, card in shown.model.board.items() if card in cards.split(" and ")}
    return shown.move == "end" and slots in left


SOLITAIRE = {
    r"puts (\w+) on a (\w+) slot": lambda s, card, zone: (
        card == s.model.shown and oracle.MARKS[s.move] == ZONES[zone]
    ),
    r"removes ([^,]+)": lambda s, cards: (
        set(cards.split(" and ")) == set(s.model.cards()) - set(s.then.cards())
    ),
    r"which wins the game": lambda s: s.then.result == "won",
    # That is held against an exhaustive search in tests/solitaire/test_search.py.
    r"from there you can win whatever cards come": lambda s: s.last.result != "lost",
    r"the only one left, and the game is lost: nothing can be removed": lambda s: (
        len(s.then.cards()) == 16 and s.then.result == "lost"
    ),
    r"leaves (.+) for later, so you are sure to have something to remove next time": leaves_removal,
    r"to free ([^,]+) for new cards": frees_slots,
    r"because no jack, queen or king will need a centre slot": lambda s: (
        oracle.MARKS[s.move] == "."
    ),
    r"then you can remove cards to make room": lambda s: s.then.removing,
    r"because a (\w+) may only go on a \1 slot": lambda s, zone: s.model.shown[0] == ZONES[zone],
    r"because the centre is full, and the next (\w+) will still have a free slot": lambda s, zone: (
        oracle.MARKS[s.move] == ZONES[zone] and stays_free(s, zone) and not stays_free(s, "centre")
    ),
    r"because a (\w+) slot is safer to use: fewer \1s than (\w+)s are still to come": (
        lambda s, zone, rival: (
            oracle.MARKS[s.move] == ZONES[zone] and to_come(s.model, zone) < to_come(s.model, rival)
        )
    ),
    r"because a ten is easy to remove": lambda s: s.model.shown[:2] == "10",
    r"because it makes ten with (\w+)": pairs_with,
    r"so it will not block this (\w+) slot for long": lambda s, zone: (
        oracle.MARKS[s.move] == ZONES[zone]
    ),
    r"because the centre is full, and this keeps a slot free for the next (\w+)": lambda s, zone: (
        stays_free(s, zone) and not stays_free(s, "centre")
    ),
    r"because the next (\w+) will still have a free slot, and this saves the centre": (
        lambda s, zone: stays_free(s, zone) and stays_free(s, "centre")
    ),
    r"because this saves the centre for a later card": lambda s: stays_free(s, "centre"),
}


def check(reason, shown):
    """Assert that a reason is made of known claims and that each is true. Gives their patterns."""
    claims, made, rest = CROSS if isinstance(shown.model, oracle.Cross) else SOLITAIRE, [], reason
    while rest:
        matches = {c: m for c in claims if (m := re.match(f"{c}(?:, (?:and |but )?|$)", rest))}
        assert len(matches) == 1, (reason, rest)
        ((claim, match),) = matches.items()
        assert claims[claim](shown, *match.groups()), (reason, claim, vars(shown.model), shown[1:])
        made.append(claim)
        rest = rest[match.end() :]
    return made
