"""What the network is told about a position of the solitaire and about each move in it.

Zones and pairs of ranks are counted by their kind and never named, so what is learned about one
holds for all. A position is described as it will stand before the next draw: a shown card is put on
a likely slot, and a clearing that cannot be stopped is finished. That is told by a `change`, the
set of slots to fill or to clear, since kernels cannot copy a view.
Trained weights depend on every number here: a change needs a new `VERSION` beside this one.
"""

from math import log

from kc_agents.policy.features.rows import Layout, add_at, put, put_at, put_steps
from kc_agents.policy.features.solitaire.candidates import must_clear, touched_slots
from kc_agents.policy.features.solitaire.outlook import (
    ZONE_STATES,
    add_wait,
    chance_in_race,
    chance_to_fill,
    pair_index,
)
from kc_env.core.bits import lowest, only_lowest, size
from kc_env.core.cards import FIVE, JACK, NO_CARD, TEN
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.solitaire.odds import at_most, chance_to_stay
from kc_env.solitaire.rules import (
    BOARD,
    CENTRE,
    END,
    REMOVE,
    ZONE_OF,
    ZONE_SLOTS,
    ZONES,
    open_slots,
    partner,
)

VERSION = 1

_WAITS, _BLOCKED_STATES, _COUNTS = 8, 10, 5

# Both kinds of row start with the board. A move's row has its difference from the position's.
_BOARD = Layout(
    zones_now=ZONE_STATES,  # how many marked zones are in each state
    zones_cleared=ZONE_STATES,  # the same, once the cards that are sure to leave have left
    blockers=_COUNTS * _WAITS,  # number cards, by their zone's face cards to come and their wait
    blocked_zones=2 * _BLOCKED_STATES,  # by state: cards that outlast a clearing, and the race
    filling_risk=1,
    filling_failure=1,
    filling_risk_cleared=1,
    race_risks=1,
    worst_race_risk=1,
    staying=1,
    stalling_risk=1,
    matching_draws=1,
    passing_draws=1,
    marked_copies=1,  # beyond the first of each rank
    free_centre_steps=4,
    leaving_centre_steps=4,
)
POSITION = Layout(
    **_BOARD.sizes,
    pairs_to_come=ZONE_STATES,
    fives_to_come=_COUNTS,
    tens_to_come_steps=4,
    stock=1,
    stock_inverse=1,
    stock_fours_steps=8,
    free=1,
    free_steps=8,
    cleared_steps=9,
    last_cards_steps=4,  # they come without another clearing
    faces_to_come=1,
    win_on_faces=1,
    win_on_faces_nearness=1,
    removal_optional=1,
    removing=1,
    number_shown=1,
)
MOVE = Layout(
    **_BOARD.sizes,
    kind=3,  # place, remove, end
    pair=1,
    in_centre=1,
    in_zones=ZONE_STATES,
    wait=1 + _WAITS,  # this and the rest are of a number card that is placed
    chance_to_stay=1,
    ten=1,
    copies_in_zone=1,
    copies_in_centre=1,
    copies=1,
)
_BOARD_AT, _AT, _MOVE_AT, _BOARD_SIZE = _BOARD.spans, POSITION.spans, MOVE.spans, _BOARD.size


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
    for zone in range(ZONES * must_clear(view)):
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
            change = only_lowest(slots)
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
        faces = (
            to_come[JACK + zone] if zone < CENTRE else 0
        )  # 0 stands for the centre in `blockers`
        while kinds:
            kind = lowest(kinds) >> 2
            add_at(row, _BOARD_AT.blockers, faces * _WAITS + kind, 1)
            kinds -= 1 << 4 * kind
        if zone < CENTRE:
            room = size(cleared & ZONE_SLOTS[zone])
            add_at(row, _BOARD_AT.zones_now, pair_index(faces, size(free & ZONE_SLOTS[zone])), 1)
            add_at(row, _BOARD_AT.zones_cleared, pair_index(faces, room), 1)
            if waits:
                race, at = _risk(chance_in_race(faces, waits)), 2 * pair_index(faces - 1, room)
                add_at(row, _BOARD_AT.blocked_zones, at, stays)
                add_at(row, _BOARD_AT.blocked_zones, at + 1, 2 * race)
                races, worst, staying = races + race, max(worst, race), staying + stays

    marked = BOARD ^ ZONE_SLOTS[CENTRE]
    matching = passing = copies = 0
    for rank in range(TEN + 1):
        matching += to_come[rank] * (_lacking(view, change, rank, BOARD) == 0)
        passing += to_come[rank] * (_lacking(view, change, rank, marked) == 0)
        copies += max(0, size(_slots(view, change, rank) & marked) - 1)
    filling = _chance_to_fill(view, free)
    stalling = at_most(0, matching, min(stock, size(free)), stock) if cleared == free else 0.0
    put(row, _BOARD_AT.filling_risk, 2 * _risk(filling))
    put(row, _BOARD_AT.filling_failure, 2 * (1 - filling))
    put(row, _BOARD_AT.filling_risk_cleared, 2 * _risk(_chance_to_fill(view, cleared)))
    put(row, _BOARD_AT.race_risks, 2 * races)
    put(row, _BOARD_AT.worst_race_risk, 2 * worst)
    put(row, _BOARD_AT.staying, staying)
    put(row, _BOARD_AT.stalling_risk, _risk(1 - stalling))
    put(row, _BOARD_AT.matching_draws, 3 * matching / max(1, stock))
    put(row, _BOARD_AT.passing_draws, 3 * passing / max(1, stock))
    put(row, _BOARD_AT.marked_copies, copies)
    put_steps(row, _BOARD_AT.free_centre_steps, size(free & ~marked), 1)
    put_steps(row, _BOARD_AT.leaving_centre_steps, size((cleared ^ free) & ~marked), 1)
    return int(cleared)


@kernel
def _describe_position(view: Struct, row: Array) -> None:
    change = _finished(view, 0) if view["shown"] == NO_CARD else _likely_placement(view)
    cleared = _describe_board(view, change, row)
    to_come, stock, free = view["to_come"], _stock(view), size(view["free"] ^ change)
    for rank in range(FIVE):
        low, high = to_come[rank], to_come[partner(rank)]
        add_at(row, _AT.pairs_to_come, pair_index(max(low, high), min(low, high)), 0.7)
    put_at(row, _AT.fives_to_come, to_come[FIVE], 1)
    put_steps(row, _AT.tens_to_come_steps, to_come[TEN], 1)
    put(row, _AT.stock, stock / 20)
    put(row, _AT.stock_inverse, 4 / (stock + 2))
    put_steps(row, _AT.stock_fours_steps, -stock // 4, -8)
    put(row, _AT.free, free / 6)
    put_steps(row, _AT.free_steps, -free, -7)
    put_steps(row, _AT.cleared_steps, -size(cleared), -8)
    put_steps(row, _AT.last_cards_steps, free - stock, -3)
    faces = to_come[JACK] + to_come[JACK + 1] + to_come[JACK + 2]
    put(row, _AT.faces_to_come, faces / 6)
    put(row, _AT.win_on_faces, view["win_on_faces"])
    put(row, _AT.win_on_faces_nearness, view["win_on_faces"] * 4 / (faces + 2))
    put(row, _AT.removal_optional, view["removal_optional"])
    put(row, _AT.removing, view["removing"])
    put(row, _AT.number_shown, view["shown"] != NO_CARD and view["shown"] >> 2 < JACK)


@kernel
def _describe_move(view: Struct, move: int, row: Array) -> None:
    touched = touched_slots(move)
    change = _finished(view, touched)
    _describe_board(view, change, row)
    put_at(row, _MOVE_AT.kind, (move >= REMOVE) + (move == END), 1)
    put(row, _MOVE_AT.pair, size(touched) == 2)
    put(row, _MOVE_AT.in_centre, size(touched & ZONE_SLOTS[CENTRE]))
    for zone in range(CENTRE):
        room = size((view["free"] ^ change) & ZONE_SLOTS[zone])
        state = pair_index(view["to_come"][JACK + zone], room)
        add_at(row, _MOVE_AT.in_zones, state, size(touched & ZONE_SLOTS[zone]))
    rank = view["shown"] >> 2
    if move < REMOVE and rank < JACK:
        zone = ZONE_OF[move]
        before = _before(view, change, zone) | ZONE_SLOTS[zone] ^ touched
        lacking = _lacking(view, change, rank, before)
        wait = 1 + _wait(lacking, view["to_come"][partner(rank)]) if lacking else 0
        put_at(row, _MOVE_AT.wait, wait, 1)
        put(row, _MOVE_AT.chance_to_stay, chance_to_stay(view))
        put(row, _MOVE_AT.ten, rank == TEN)
        put(row, _MOVE_AT.copies_in_zone, size(view["slots"][rank] & ZONE_SLOTS[zone]))
        put(row, _MOVE_AT.copies_in_centre, size(view["slots"][rank] & ZONE_SLOTS[CENTRE]))
        put(row, _MOVE_AT.copies, size(view["slots"][rank]))


@kernel
def describe(view: Struct, moves: Array, position: Array, rows: Array) -> None:
    """Fill the zeroed `position`, and one of the zeroed `rows` for each of `moves`."""
    _describe_position(view, position)
    for i, move in enumerate(moves):
        row = rows[i]
        _describe_move(view, move, row)
        for j in range(_BOARD_SIZE):
            row[j] -= position[j]
