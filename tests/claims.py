"""Every claim that a reason can make, with a check of it against the oracle."""

import re
from collections import Counter
from typing import NamedTuple

import oracle
from layouts import after

RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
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
    word = rank.replace("sixes", "six").removesuffix("s")
    kind = (RANK_WORDS.split().index(word) + 1, colour == "black")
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


def would_give_a_place(shown, card, colour, rank):
    model = shown.model
    waiting = of_kind(unseen(model), colour, rank)
    is_held = shown.move == "end" and card in playable(model)
    return is_held and not has_place(waiting[0], model) and oracle.fits(waiting[0], [card])


def leaves_pile(shown, side):
    can_move = any(move.split()[0] == side for move in shown.model.legal_moves())
    return shown.move == "end" and can_move and is_full(shown.then)


def follows(shown, source):
    """Whether a card or a pile can go on the card just played, and does if the turn is shown."""
    move = f"{source} {shown.place}"
    return move in shown.then.legal_moves() and (not shown.sequel or move in shown.sequel)


def frees_side(shown, side, card):
    is_freed = shown.model.piles[side] and not shown.then.piles[side]
    return is_freed and (not card or f"{card} {side}" in shown.sequel)


def leaves_no_pile(shown, *kind):
    card = of_kind(unseen(shown.model), *kind)[0]
    return has_pile(card, shown.model) and not any(
        has_place(card, m) for m in (shown.then, shown.last)
    )


def opens_a_pile(shown, *kind):
    card = of_kind(unseen(shown.model), *kind)[0]
    return [has_pile(card, m) for m in (shown.model, shown.then, shown.last)] == [False, True, True]


def leaves_you(shown, is_of_turn, *sizes):
    is_same = shown.then.hand == shown.last.hand
    return sizes == counts(shown.last.hand, shown.model) and is_same != bool(is_of_turn)


def starts(shown, place, card):
    is_there = (shown.place in oracle.CORNERS) == (place == "corner")
    return (
        is_there and not shown.model.piles[shown.place] and shown.then.piles[shown.place][0] == card
    )


def is_ending(shown):
    """Whether a proof is possible. What is proved is held against minimax in test_ending.py."""
    return shown.model.players == 2 and not shown.model.stock and not shown.target


CROSS = {
    r"goes out(?: in (\d+) moves)?": goes_out,
    r"gives up going out this turn": gives_up,
    r"lets the other hand go out": lets_out,
    r"blocks the game, which you (\w+) with (\d+) cards? to (\d+)": blocks,
    r"blocks the game, which adds (\d+) points? to your score": lambda s, cost: (
        s.target and s.then.blocked and int(cost) == points(s.model.hand)
    ),
    r"(wins|loses) the match": decides_match,
    r"(?:wins by force|draws with best play|loses to best play)": is_ending,
    r"is the only move": lambda s: s.model.legal_moves() == [s.move],
    r"leaves pile (\w) where it is, so that the others get no empty side": leaves_pile,
    r"holds back (\w+), which would give the others a place for a (\w+) (\w+)": would_give_a_place,
    r"holds back (.+), to play the whole hand in one turn later": holds_back,
    r"holds back (.+), so that the others get no new card to play on": holds_back,
    r"keeps your lead of (\d+) cards? to (\d+), which wins if the game is blocked": lambda s, *n: (
        s.move == "end" and n == counts(s.model.hand, s.model) and int(n[0]) < int(n[1])
    ),
    r"frees the side (\w)(?: for your (\w+))?": frees_side,
    r"lets (\w) move onto it, freeing a side": follows,
    r"makes a place for your (\w+)": follows,
    r"sheds a king, worth 10 points": lambda s: s.target and oracle.is_king(s.source),
    r"leaves no pile for the (\w+) (\w+)": leaves_no_pile,
    r"fills the last empty side": lambda s: (
        list(map(is_full, (s.model, s.then, s.last))) == [False, True, True]
    ),
    r"sheds (\w+), which no unseen card fits": lambda s, card: (
        card == s.source and not any(oracle.fits(other, [card]) for other in unseen(s.model))
    ),
    r"(starts a turn that )?leaves you (\d+) cards? to (\d+)": leaves_you,
    r"opens a pile to the (\w+) (\w+)": opens_a_pile,
    r"covers (\w+)": lambda s, card: s.model.piles[s.place][-1] == card,
    r"starts a (corner|side) with (\w+)": starts,
}


def free_slots(model):
    return Counter(oracle.MARKS[slot] for slot, card in model.board.items() if not card)


def leaves_room(shown, free, zone, to_come, clearable):
    last = shown.last
    ranks = Counter(oracle.rank(card) for card in last.cards())
    own = oracle.rank(last.board[shown.move])
    all_go = ranks[5] % 2 == 0 if own == 5 else own == 10 or ranks[own] <= ranks[10 - own]
    return (
        oracle.MARKS[shown.move] == ZONES[zone]
        and free_slots(last)[ZONES[zone]] == int(free.replace("no", "0"))
        and sum(coming[0] == ZONES[zone] for coming in last.stock) == int(to_come)
        and all_go == bool(clearable)
    )


def frees_slots(shown, slots):
    freed = {ZONES[zone]: int(count) for count, zone in re.findall(r"(\d) (\w+) slot", slots)}
    return free_slots(shown.then) - free_slots(shown.model) == freed


def puts_face(shown, is_last, zone):
    is_at_home = oracle.MARKS[shown.move] == shown.model.shown[0] == ZONES[zone]
    return is_at_home and bool(is_last) != any(c[0] == ZONES[zone] for c in shown.then.stock)


SOLITAIRE = {
    r"wins the game": lambda s: s.then.result == "won",
    # That is held against an exhaustive search in tests/solitaire/test_search.py.
    r"makes the win certain": lambda s: s.last.result != "lost",
    r"fills the board, with nothing to remove": lambda s: (
        len(s.then.cards()) == 16 and s.then.result == "lost"
    ),
    r"leaves the other removals for later": lambda s: s.move == "end" and s.then.removals(),
    r"frees ([^,]+)": frees_slots,
    r"clears ([^,]+)": lambda s, cards: (
        set(cards.split(" and ")) == set(s.model.cards()) - set(s.then.cards())
    ),
    r"takes no face card's slot": lambda s: oracle.MARKS[s.move] == ".",
    r"takes a (\w+) slot, and lets the removing begin": lambda s, zone: (
        oracle.MARKS[s.move] == ZONES[zone] and s.then.removing
    ),
    r"puts the (last )?(\w+) in its place": puts_face,
    r"leaves (\w+) (\w+) slots? free, with (\d) to come(, and can be cleared again)?": leaves_room,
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
