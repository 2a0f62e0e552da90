"""Self-play games in which some seats have an aid: a memory, or a sight of every hand.

A small network learns little from bare cards, so each aid comes as features of each move, in the
terms in which the network reads its own hand. benchmarks/worth_of_aids.py trains on them.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

import kc_agents
from kc_agents.policy.choices import candidates
from kc_agents.policy.features.cross import outlook
from kc_env.core.bits import highest, size
from kc_env.core.cards import CARDS, KINDS, KINGS, NO_CARD
from kc_env.cross.going_out import cards_left, playable, roots, top_cards
from kc_env.cross.piles import fitting
from kc_env.cross.rules import END, MAX_SEATS, SIDE_SOURCE, source_of, unseen
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.stepper import Lineup, Stepper

AIDS = NONE, MEMORY, SIGHT = range(3)
MOVE_KINDS = END // 16 + 1  # as in training/scripts/selfplay_gru.py
_OTHERS, _NEVER = MAX_SEATS - 1, 99
# Columns for each other seat. Those of an aid that the mover lacks stay 0.
_BY_MEMORY, _BY_SIGHT, _NEIGHBOURS = 3, 8, 3
_PROSPECTS = _BY_MEMORY + _BY_SIGHT
_OF_POSITION, _OF_MOVE = _PROSPECTS + 2 * KINDS, 2 * _PROSPECTS + 2 * _NEIGHBOURS


class Known(NamedTuple):
    """What the mover knows in each of some games."""

    views: Array
    aids: Array
    hands: Array
    """With sight: the other hands, in turn order."""
    lacks: Array
    """With memory: for each other seat and kind, the part of its hand that it has held since it
    last ended a turn without playing that kind, though a pile took it."""
    heard: Array
    """With memory: the moves of each kind that each seat has made since the mover's last choice."""

    @staticmethod
    def unaided(views: Array) -> "Known":
        aids, hands = np.full(len(views), NONE), np.zeros((len(views), _OTHERS), np.int64)
        heard = np.zeros((len(views), MAX_SEATS * MOVE_KINDS), np.int8)
        return Known(views, aids, hands, np.zeros((*hands.shape, KINDS), np.float32), heard)

    def take(self, rows: Array) -> "Known":
        return Known(*(column[rows] for column in self))

    def features(self) -> kc_agents.Features:
        """The shipped networks' features of a single game, and then those of the aids."""
        plain = kc_agents.features(self.views, "features-v2")
        positions = np.zeros((len(self.views), _OTHERS, _OF_POSITION), np.float32)
        moves = np.zeros((len(plain.codes), _OTHERS, _OF_MOVE), np.float32)
        _describe(*self[:4], plain.counts, plain.codes, positions, moves)
        flags = np.eye(len(AIDS), dtype=np.float32)[self.aids]
        own_positions = plain.positions[:, : plain.position_fields["match"].start]
        own_moves = plain.moves[:, : plain.move_fields["match"].start]
        return replace(
            plain,
            positions=np.hstack([own_positions, flags, positions.reshape(len(positions), -1)]),
            moves=np.hstack([own_moves, moves.reshape(len(moves), -1)]),
        )


class AidedGames:
    """Games that stop only where the mover has a choice. `aids` has each seat's."""

    def __init__(self, lineups: list[tuple[Lineup, int]]) -> None:
        self.stepper = Stepper(lineups)
        shape = len(self.stepper), MAX_SEATS
        self.aids = np.zeros(shape, np.int64)
        self._draws_since = np.zeros((*shape, KINDS), np.int8)
        self._heard = np.zeros((*shape, MAX_SEATS, MOVE_KINDS), np.int8)

    def deal(self, games: Array, seeds: Array | None = None) -> None:
        self.stepper.deal(games, seeds)
        self._draws_since[games], self._heard[games] = _NEVER, 0
        self._play_forced(games)

    def play(self, games: Array, moves: Array) -> None:
        self._heard[games, self.stepper.views["seat"][games]] = 0
        self._play(games, moves)
        self._play_forced(games)

    def known(self, games: Array) -> Known:
        views = self.stepper.views.take(games)
        seats, players = views["seat"][:, None], views["players"][:, None]
        aids, others = self.aids[games, seats[:, 0]], np.arange(1, MAX_SEATS)
        at = games[:, None], (seats + others) % players
        hands = self.stepper.states["hands"][at] * ((aids == SIGHT)[:, None] & (others < players))
        sizes = np.take_along_axis(views["hand_sizes"], at[1], 1)[..., None].astype(np.float32)
        remembers = ((aids == MEMORY)[:, None] & (others < players))[..., None]
        lacks = np.maximum(0, 1 - self._draws_since[at] / sizes) * remembers
        heard = self._heard[games, seats[:, 0]].reshape(len(games), -1) * (aids == MEMORY)[:, None]
        return Known(views, aids, hands, lacks, heard)

    def _play(self, games: Array, moves: Array) -> None:
        _note(self.stepper.views, games, moves, self._draws_since, self._heard)
        self.stepper._play(games, moves)

    def _play_forced(self, games: Array) -> None:
        while len(games := games[self.stepper.views["ending"][games] == 0]):
            choices = candidates("cross", self.stepper.views.take(games))
            is_forced = choices.counts == 1
            self._play(games := games[is_forced], choices.firsts[is_forced])


@kernel
def _note(views: Array, games: Array, moves: Array, draws_since: Array, heard: Array) -> None:
    """Keep what every seat sees of these moves, which are about to be made."""
    for i in range(len(games)):
        game, view = games[i], views[games[i]]
        seat, players = view["seat"], view["players"]
        for hearer in range(players):
            heard[game, hearer, (seat - hearer + players) % players, moves[i] // 16] += 1
        if moves[i] == END:
            taken = fitting(top_cards(view["piles"])) | KINGS
            for kind in range(KINDS):
                draws = min(_NEVER, draws_since[game, seat, kind] + (view["drawn"] != NO_CARD))
                draws_since[game, seat, kind] = 0 if outlook.count_of(taken, kind) else draws


@kernel
def _prospects_by_memory(
    hidden: int, held: int, lacks: Array, firsts: int, tops: int, out: Array
) -> None:
    taken, likely = fitting(tops) | KINGS, hidden
    possible = playable_cards = declined = 0.0
    for kind in range(KINDS):
        copies, fits = outlook.count_of(hidden, kind), outlook.count_of(taken, kind) > 0
        possible += copies * (1 - lacks[kind])
        playable_cards += fits * copies * (1 - lacks[kind])
        declined += fits * copies * lacks[kind]
        if lacks[kind] > 0.5:
            likely &= ~(0b11 << 2 * kind)
    out[0], out[1] = declined / 4, held * playable_cards / max(possible, held) / 2
    out[2] = (
        outlook.expected_roots(likely if size(likely) >= held else hidden, held, firsts, tops) / 4
    )


@kernel
def _prospects_by_sight(
    theirs: int, stock: int, hand: int, firsts: int, tops: int, spaces: int, out: Array
) -> None:
    left, played = cards_left(theirs, firsts, tops, spaces), playable(theirs, tops)
    outs = outlook.draws(theirs, firsts, tops, spaces, stock)[2] / max(1, size(stock))
    later = outlook.tops_after_playing(theirs, played, tops)
    out[0], out[1], out[2], out[3] = left / 4, left == 0, left == 1, outs if left else 1.0
    out[4], out[5] = size(roots(theirs, firsts, tops)) / 4, size(played) / 4
    out[6], out[7] = cards_left(hand, firsts, later, spaces) / 4, size(playable(hand, later)) / 4


@kernel
def _prospects(
    view: Struct, aid: int, other: int, hands: Array, lacks: Array, move: int, out: Array
) -> None:
    """What the aid says of another seat's prospects after a move. `END` changes nothing."""
    firsts, tops, spaces = outlook.table_of(view)
    hand, firsts, tops, spaces = outlook.after(
        view["hand"], firsts, tops, spaces, view["piles"], move
    )
    if aid == MEMORY:
        held = view["hand_sizes"][(view["seat"] + 1 + other) % view["players"]]
        _prospects_by_memory(unseen(view), held, lacks[other], firsts, tops, out)
    else:
        stock = unseen(view) ^ hands[0] ^ hands[1] ^ hands[2]
        _prospects_by_sight(hands[other], stock, hand, firsts, tops, spaces, out[_BY_MEMORY:])


@kernel
def _describe(
    views: Array,
    aids: Array,
    hands: Array,
    lacks: Array,
    counts: Array,
    codes: Array,
    positions: Array,
    moves: Array,
) -> None:
    first = 0
    for i in range(len(views)):
        view = views[i]
        for other in range((view["players"] - 1) * (aids[i] != NONE)):
            now = positions[i, other]
            _prospects(view, aids[i], other, hands[i], lacks[i], END, now)
            by_kind = now[_PROSPECTS:]
            for kind in range(KINDS):
                by_kind[kind] = lacks[i, other, kind] * outlook.count_of(unseen(view), kind) / 2
                by_kind[KINDS + kind] = outlook.count_of(hands[i, other], kind) / 2
            for j in range(first, first + counts[i]):
                row = moves[j, other]
                _prospects(view, aids[i], other, hands[i], lacks[i], codes[j], row)
                for column in range(_PROSPECTS):
                    row[_PROSPECTS + column] = 2 * (row[column] - now[column])
                if codes[j] != END:
                    _copy_neighbours(view, codes[j], by_kind, row[2 * _PROSPECTS :])
        first += counts[i]


@kernel
def _copy_neighbours(view: Struct, move: int, by_kind: Array, out: Array) -> None:
    """What each aid says of the kind that is moved, of its child and of its parent."""
    card = source_of(move)
    if card >= CARDS:
        card = highest(view["piles"][card - SIDE_SOURCE])
    for place in range(_NEIGHBOURS):
        kind = outlook.relative(card >> 1, place - 1)
        if 0 <= kind < KINDS:
            out[place], out[_NEIGHBOURS + place] = 2 * by_kind[kind], 2 * by_kind[KINDS + kind]
