"""What the network is told about a position of the solitaire and about each move in it.

Zones and pairs of ranks are counted by their kind and never named, so what is learned about one
holds for all. A position is described as it will stand before the next draw: a shown card is put on
a likely slot, and a clearing that cannot be stopped is finished. That is told by a `change`, the
set of slots to fill or to clear, since kernels cannot copy a view.
Trained weights depend on every number here: a change needs a new `VERSION` beside this one.
"""

from math import log

from kc_agents.policy.features.rows import put, put_steps
from kc_agents.policy.features.solitaire_outlook import (
    ZONE_STATES,
    add_wait,
    chance_in_race,
    chance_to_fill,
    pair_index,
)
from kc_env.core.bits import lowest, size
from kc_env.core.cards import FIVE, JACK, NO_CARD, TEN
from kc_env.encodings.solitaire.compact import encode
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.solitaire.odds import at_most, chance_to_stay
from kc_env.solitaire.rules import (
    BOARD,
    CENTRE,
    END,
    REMOVE,
    REMOVED,
    ZONE_OF,
    ZONE_SLOTS,
    ZONES,
    legal_moves,
    open_slots,
    partner,
)

VERSION = 1

# Both kinds of row start with the board. A move's row has its difference from the position's.
_WAITS, _BLOCKED_STATES = 8, 10
_NOW, _CLEARED = 0, ZONE_STATES
_BLOCKERS = _CLEARED + ZONE_STATES
_RISKS = _BLOCKERS + 5 * _WAITS
_PROSPECTS = _RISKS + 2 * _BLOCKED_STATES
_BOARD = _PROSPECTS + 18
POSITION, MOVE = _BOARD + 62, _BOARD + 34


@kernel
def _touched(move: int) -> int:
    """The slots that a move fills or clears."""
    if move < REMOVE:
        return 1 << move
    return (
        0 if move == END else int(1 << REMOVED[move - REMOVE, 0] | 1 << REMOVED[move - REMOVE, 1])
    )


@kernel
def _must_clear(view: Struct) -> bool:
    return bool(view["removing"] and not (view["removal_optional"] and view["stock"]))


@kernel
def _next_to_go(view: Struct) -> tuple[int, bool]:
    """Slots of which one must be cleared sooner or later, and whether it is all one how."""
    slots, choice = view["slots"], 0
    if slots[TEN]:
        return int(slots[TEN]), True
    for rank in range(TEN):
        copies, partners = size(slots[rank]), size(slots[partner(rank)])
        if rank == FIVE and copies % 2:
            choice = slots[rank] if copies > 1 else choice
        elif copies and copies == partners:
            return int(slots[rank]), True
        elif 0 < copies < partners:
            choice = 1 << lowest(slots[rank])
    return choice, False


@kernel
def candidates(view: Struct, moves: Array) -> int:
    """Write the moves that the network chooses among, and count them.

    Of moves that are alike up to symmetry only the first is kept. Where everything must go, the
    order cannot matter, so only the choice of which copy goes is offered, for one rank at a time.
    """
    count = legal_moves(view, moves)
    wanted, is_forced = _next_to_go(view) if _must_clear(view) else (BOARD, False)
    kept = 0
    actions = len(moves) // 2  # the back half of `moves` is free: no position has so many
    for i in range(count):
        action, fresh = encode(view, moves[i]), moves[i] == END or _touched(moves[i]) & wanted != 0
        for j in range(kept):
            fresh &= moves[actions + j] != action
        if fresh:
            moves[kept], moves[actions + kept] = moves[i], action
            kept += 1
    return min(kept, 1) if is_forced else kept


@kernel
def _slots(view: Struct, change: int, rank: int) -> int:
    placed = change & view["free"] if rank == view["shown"] >> 2 else 0
    return int(view["slots"][rank] & ~change | placed)


@kernel
def _rank_on(view: Struct, slot: int) -> int:
    """The rank of a slot's card, or of the shown one if the slot is yet to be filled."""
    return int((view["shown"] if view["board"][slot] == NO_CARD else view["board"][slot]) >> 2)


@kernel
def _stock(view: Struct) -> int:
    return int(view["stock"] - (view["shown"] != NO_CARD))


@kernel
def _numbers(view: Struct, change: int) -> int:
    """The slots that hold number cards."""
    taken = BOARD ^ view["free"] ^ change
    for zone in range(CENTRE):
        taken ^= _slots(view, change, JACK + zone)
    return int(taken)


@kernel
def _before(view: Struct, change: int, zone: int) -> int:
    """The slots of the zones that need clearing more than this one: the least room comes first."""
    if zone == CENTRE:
        return int(BOARD ^ ZONE_SLOTS[CENTRE])
    free, to_come, slots = view["free"] ^ change, view["to_come"], 0
    for other in range(CENTRE):
        roomier = size(free & ZONE_SLOTS[other]) - size(free & ZONE_SLOTS[zone])
        if (roomier, to_come[JACK + zone], other) < (0, to_come[JACK + other], zone):
            slots |= ZONE_SLOTS[other]
    return slots


@kernel
def _lacking(view: Struct, change: int, rank: int, before: int) -> int:
    """How many more partners a card needs, if its copies on the slots `before` go first."""
    if rank == TEN:
        return 0
    copies = _slots(view, change, rank)
    partners = size(copies) & ~1 if rank == FIVE else size(_slots(view, change, partner(rank)))
    return max(0, size(copies & before) + 1 - partners)


@kernel
def _wait(lacking: int, partners: int) -> int:
    """Numbers the kinds of wait, by the partners that a card lacks and those that are to come."""
    return partners - 1 if lacking == 1 else partners + 2 if lacking == 2 else _WAITS - 1


@kernel
def _survey(view: Struct, change: int, zone: int) -> tuple[int, int, float, int]:
    """A zone's number cards: the slots of those sure to leave, and about the others, four bits
    for each kind of wait, how many should outlast the next clearing, and their race's waits."""
    stock, before = _stock(view), _before(view, change, zone)
    draws = min(stock, size(view["free"] ^ change))
    cards = _numbers(view, change) & ZONE_SLOTS[zone]
    leaving, kinds, staying, waits = 0, 0, 0.0, 0
    while cards:
        slot = lowest(cards)
        rank = _rank_on(view, slot)
        lacking = _lacking(view, change, rank, before)
        if lacking:
            partners = view["to_come"][partner(rank)]
            kinds += 1 << 4 * _wait(lacking, partners)
            staying += at_most(lacking - 1, partners, draws, stock)
            waits = add_wait(waits, partners // lacking)
        else:
            leaving |= 1 << slot
        before |= 1 << slot
        cards ^= 1 << slot
    return leaving, kinds, staying, waits


@kernel
def _finished(view: Struct, change: int) -> int:
    """The change, with the rest of the clearing if the player cannot stop it."""
    rest = 0
    for zone in range(ZONES * _must_clear(view)):
        rest |= _survey(view, change, zone)[0]
    return change | rest


@kernel
def _chance_to_fill(view: Struct, free: int) -> float:
    faces = view["to_come"][JACK:]
    return chance_to_fill(
        pair_index(faces[0], size(free & ZONE_SLOTS[0])),
        pair_index(faces[1], size(free & ZONE_SLOTS[1])),
        pair_index(faces[2], size(free & ZONE_SLOTS[2])),
        size(free & ZONE_SLOTS[CENTRE]),
        _stock(view) - faces[0] - faces[1] - faces[2],
    )


@kernel
def _likely_placement(view: Struct) -> int:
    """The change that puts the shown card where the two small games of `outlook` like it best."""
    best, most = 0, -1.0
    for zone in range(ZONES):
        slots = open_slots(view) & ZONE_SLOTS[zone]
        if slots:
            change = slots & -slots
            worth = _chance_to_fill(view, view["free"] ^ change)
            for other in range(CENTRE):
                waits = _survey(view, change, other)[3]
                worth *= chance_in_race(view["to_come"][JACK + other], waits)
            if worth > most:
                best, most = change, worth
    return best


@kernel
def _risk(chance: float) -> float:
    return -log(0.02 + 0.98 * chance)


@kernel
def _describe_board(view: Struct, change: int, row: Array) -> int:
    """Write all that depends on where the cards lie, and return the slots that will be free."""
    free, to_come, stock = view["free"] ^ change, view["to_come"], _stock(view)
    cleared, races, worst, staying = free, 0.0, 0.0, 0.0
    for zone in range(ZONES):
        leaving, kinds, stays, waits = _survey(view, change, zone)
        cleared |= leaving
        faces = to_come[JACK + zone] if zone < CENTRE else 0  # stands for the centre in _BLOCKERS
        while kinds:
            kind = lowest(kinds) >> 2
            row[_BLOCKERS + faces * _WAITS + kind] += 1
            kinds -= 1 << 4 * kind
        if zone < CENTRE:
            room = size(cleared & ZONE_SLOTS[zone])
            row[_NOW + pair_index(faces, size(free & ZONE_SLOTS[zone]))] += 1
            row[_CLEARED + pair_index(faces, room)] += 1
            if waits:
                race, at = _risk(chance_in_race(faces, waits)), 2 * pair_index(faces - 1, room)
                row[_RISKS + at] += stays
                row[_RISKS + at + 1] += 2 * race
                races, worst, staying = races + race, max(worst, race), staying + stays

    marked = BOARD ^ ZONE_SLOTS[CENTRE]
    matching = passing = rivals = 0
    for rank in range(TEN + 1):
        matching += to_come[rank] * (_lacking(view, change, rank, BOARD) == 0)
        passing += to_come[rank] * (_lacking(view, change, rank, marked) == 0)
        rivals += max(0, size(_slots(view, change, rank) & marked) - 1)
    filling = _chance_to_fill(view, free)
    stalling = at_most(0, matching, min(stock, size(free)), stock) if cleared == free else 0.0
    at = put(row, _PROSPECTS, 2 * _risk(filling))
    at = put(row, at, 2 * (1 - filling))
    at = put(row, at, 2 * _risk(_chance_to_fill(view, cleared)))
    at = put(row, at, 2 * races)
    at = put(row, at, 2 * worst)
    at = put(row, at, staying)
    at = put(row, at, _risk(1 - stalling))
    at = put(row, at, 3 * matching / max(1, stock))
    at = put(row, at, 3 * passing / max(1, stock))
    at = put(row, at, rivals)
    at = put_steps(row, at, size(free & ~marked), 1, 4)
    put_steps(row, at, size((cleared ^ free) & ~marked), 1, 4)
    return int(cleared)


@kernel
def _describe_position(view: Struct, row: Array) -> None:
    change = _finished(view, 0) if view["shown"] == NO_CARD else _likely_placement(view)
    cleared = _describe_board(view, change, row)
    to_come, stock, free = view["to_come"], _stock(view), size(view["free"] ^ change)
    for rank in range(FIVE):
        low, high = to_come[rank], to_come[partner(rank)]
        row[_BOARD + pair_index(max(low, high), min(low, high))] += 0.7
    at = _BOARD + ZONE_STATES
    row[at + to_come[FIVE]] = 1
    at = put_steps(row, at + 5, to_come[TEN], 1, 4)
    at = put(row, at, stock / 20)
    at = put(row, at, 4 / (stock + 2))
    at = put_steps(row, at, -stock // 4, -8, 8)
    at = put(row, at, free / 6)
    at = put_steps(row, at, -free, -7, 8)
    at = put_steps(row, at, -size(cleared), -8, 9)
    at = put_steps(row, at, free - stock, -3, 4)  # the last cards come without another clearing
    faces = to_come[JACK] + to_come[JACK + 1] + to_come[JACK + 2]
    at = put(row, at, faces / 6)
    at = put(row, at, view["win_on_faces"])
    at = put(row, at, view["win_on_faces"] * 4 / (faces + 2))
    at = put(row, at, view["removal_optional"])
    at = put(row, at, view["removing"])
    put(row, at, view["shown"] != NO_CARD and view["shown"] >> 2 < JACK)


@kernel
def _describe_move(view: Struct, move: int, row: Array) -> None:
    touched = _touched(move)
    change = _finished(view, touched)
    _describe_board(view, change, row)
    row[_BOARD + (move >= REMOVE) + (move == END)] = 1
    at = put(row, _BOARD + 3, size(touched) == 2)
    at = put(row, at, size(touched & ZONE_SLOTS[CENTRE]))
    for zone in range(CENTRE):
        room = size((view["free"] ^ change) & ZONE_SLOTS[zone])
        row[at + pair_index(view["to_come"][JACK + zone], room)] += size(touched & ZONE_SLOTS[zone])
    at += ZONE_STATES
    rank = view["shown"] >> 2
    if move < REMOVE and rank < JACK:
        zone = ZONE_OF[move]
        before = _before(view, change, zone) | ZONE_SLOTS[zone] ^ touched
        lacking = _lacking(view, change, rank, before)
        row[at + (1 + _wait(lacking, view["to_come"][partner(rank)]) if lacking else 0)] = 1
        at = put(row, at + 1 + _WAITS, chance_to_stay(view))
        at = put(row, at, rank == TEN)
        at = put(row, at, size(view["slots"][rank] & ZONE_SLOTS[zone]))
        at = put(row, at, size(view["slots"][rank] & ZONE_SLOTS[CENTRE]))
        put(row, at, size(view["slots"][rank]))


@kernel
def describe(view: Struct, moves: Array, position: Array, rows: Array) -> None:
    """Fill the zeroed `position`, and one of the zeroed `rows` for each of `moves`."""
    _describe_position(view, position)
    for i, move in enumerate(moves):
        row = rows[i]
        _describe_move(view, move, row)
        for j in range(_BOARD):
            row[j] -= position[j]
