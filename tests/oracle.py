"""Both games and the cross heuristic, written naively from the rules page.

Cards, places and moves are the strings that the product prints. Nothing here is shared with
the engines, so that the two can check each other.
"""

from itertools import combinations

RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
SUITS = ["S", "C", "H", "D"]
DECK = [rank + suit for rank in RANKS for suit in SUITS]
SIDES = ["N", "E", "S", "W"]
CORNERS = ["NW", "NE", "SE", "SW"]
SLOTS = [column + row for row in "1234" for column in "abcd"]
MARKS = dict(zip(SLOTS, "KQQKJ..JJ..JKQQK", strict=True))


def rank(card):
    return RANKS.index(card[:-1]) + 1


def is_black(card):
    return card[-1] in "SC"


def is_king(card):
    return rank(card) == 13


def is_face(card):
    return rank(card) > 10


def fits(card, pile):
    return bool(pile) and rank(card) == rank(pile[-1]) - 1 and is_black(card) != is_black(pile[-1])


def small_deck(ranks, suits):
    kept = SUITS if suits == 4 else ["S", "H"]
    return [card for card in DECK if rank(card) > 13 - ranks and card[-1] in kept]


class Cross:
    """The cross game. Piles are lists with the first (highest) card first."""

    def __init__(
        self,
        deck,
        players=2,
        draw="start",
        kings="optional",
        plays="optional",
        ranks=13,
        suits=4,
        hand_size=7,
        sides=4,
    ):
        assert sorted(deck) == sorted(small_deck(ranks, suits))
        self.players, self.draw, self.kings, self.plays = players, draw, kings, plays
        self.stock = list(deck)
        self.hands = [[] for _ in range(players)]
        for _ in range(hand_size):
            for hand in self.hands:
                hand.append(self.stock.pop(0))
        self.piles = {place: [] for place in SIDES[:sides] + CORNERS[:suits]}
        for side in SIDES[:sides]:
            while not self.piles[side]:
                card = self.stock.pop(0)
                place = next(c for c in CORNERS if not self.piles[c]) if is_king(card) else side
                self.piles[place].append(card)
        self.seat = 0
        self.idle_turns = 0
        self.acted = False
        self.winners = []
        self.blocked = False
        if draw == "start":
            self.take_card()

    @property
    def hand(self):
        return self.hands[self.seat]

    @property
    def over(self):
        return bool(self.winners)

    def take_card(self):
        if self.stock:
            self.hand.append(self.stock.pop(0))

    def legal_moves(self):
        if self.over:
            return []
        moves = []
        for place, pile in self.piles.items():
            for card in self.hand:
                if fits(card, pile) or (not pile and (place in SIDES or is_king(card))):
                    moves.append(f"{card} {place}")
            for side in SIDES:
                if side != place and self.piles.get(side):
                    first = self.piles[side][0]
                    if fits(first, pile) or (not pile and place in CORNERS and is_king(first)):
                        moves.append(f"{side} {place}")
        holds_a_king = any(map(is_king, self.hand))
        can_play = any(move.split()[0] in self.hand for move in moves)
        if not ((self.kings == "forced" and holds_a_king) or (self.plays == "forced" and can_play)):
            moves.append("end")
        return moves

    def play(self, move):
        assert move in self.legal_moves(), move
        if move == "end":
            self.end_turn()
            return
        source, place = move.split()
        self.acted = True
        if source in SIDES:
            self.piles[place] += self.piles[source]
            self.piles[source] = []
        else:
            self.hand.remove(source)
            self.piles[place].append(source)
            if not self.hand:
                self.winners = [self.seat]

    def end_turn(self):
        idle = not self.acted and not self.stock
        if self.draw == "end":
            self.take_card()
        self.idle_turns = self.idle_turns + 1 if idle else 0
        if self.idle_turns == self.players:
            fewest = min(map(len, self.hands))
            self.winners = [seat for seat, hand in enumerate(self.hands) if len(hand) == fewest]
            self.blocked = True
            return
        self.seat = (self.seat + 1) % self.players
        self.acted = False
        if self.draw == "start":
            self.take_card()

    def heuristic(self):
        empty_sides = sum(self.piles.get(side) == [] for side in SIDES)
        offers = []
        for move in self.legal_moves():
            if move == "end":
                continue
            source, place = move.split()
            from_hand = source not in SIDES
            card = source if from_hand else self.piles[source][0]
            if not self.piles[place] and place in CORNERS:
                step = 1 if from_hand else 2
            elif not from_hand:
                if len(self.hand) <= empty_sides:
                    continue
                step = 3
            else:
                step = 4 if self.piles[place] else 5
            order = (step, -rank(card), SUITS.index(card[-1]), (CORNERS + SIDES).index(place))
            offers.append((order, move))
        return min(offers)[1] if offers else "end"


def penalty(hand):
    return sum(10 if is_king(card) else 1 for card in hand)


class Match:
    """A match to a target. Players keep their numbers, and player 0 moves first in game 0."""

    def __init__(self, players, target):
        self.target, self.totals = target, [0] * players
        self.order = list(range(players))  # who sits in each seat
        self.winner, self.ties = None, 0

    def score(self, game):
        """Add a finished game, and return each player's points."""
        assert game.over and self.winner is None
        points = [penalty(game.hands[self.order.index(player)]) for player in sorted(self.order)]
        self.totals = [total + more for total, more in zip(self.totals, points, strict=True)]
        self.order.append(self.order.pop(0))
        if any(total >= self.target for total in self.totals):
            lowest = [p for p, total in enumerate(self.totals) if total == min(self.totals)]
            self.winner = lowest[0] if len(lowest) == 1 else None
            self.ties += len(lowest) > 1
        return points


class Solitaire:
    """The solitaire. The shown card, while placing, is the first of the stock."""

    def __init__(self, deck, win="clear", removal="all"):
        self.win, self.removal = win, removal
        self.stock = list(deck)
        self.board = dict.fromkeys(SLOTS)
        self.removed = []
        self.removing = False
        self.result = None

    @property
    def over(self):
        return self.result is not None

    @property
    def shown(self):
        return self.stock[0] if self.stock and not self.removing else None

    def cards(self):
        return [card for card in self.board.values() if card]

    def placements(self):
        card = self.stock[0]
        return [
            slot
            for slot in SLOTS
            if not self.board[slot] and (not is_face(card) or MARKS[slot] == card[0])
        ]

    def removals(self):
        taken = [slot for slot in SLOTS if self.board[slot]]
        tens = [f"remove {slot}" for slot in taken if rank(self.board[slot]) == 10]
        pairs = [
            f"remove {one} {other}"
            for one, other in combinations(taken, 2)
            if rank(self.board[one]) + rank(self.board[other]) == 10
        ]
        return tens + pairs

    def legal_moves(self):
        if self.over:
            return []
        if not self.removing:
            return self.placements()
        may_stop = self.removal == "optional" and self.stock and len(self.cards()) < 16
        return self.removals() + (["end"] if may_stop else [])

    def play(self, move):
        assert move in self.legal_moves(), move
        if move == "end":
            self.removing = False
        elif self.removing:
            for slot in move.split()[1:]:
                self.removed.append(self.board[slot])
                self.board[slot] = None
            self.removing = bool(self.removals())
        else:
            self.board[move] = self.stock.pop(0)
            self.removing = len(self.cards()) == 16 or not self.stock
        self.judge()

    def judge(self):
        faces = sum(map(is_face, self.cards()))
        cleared = not self.stock and len(self.cards()) == 12
        if faces == 12 and (cleared or self.win == "faces"):
            self.result = "won"
        elif not (self.removals() if self.removing else self.stock and self.placements()):
            self.result = "lost"
