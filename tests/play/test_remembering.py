"""An agent with memory at a table."""

import remembering
from kc_env import CrossGame
from kc_env.stepper import Lineup, Stepper
from kc_play.library import Library
from kc_play.pool import AgentPool
from kc_play.storage import data_folder

NAME = f"{remembering.__file__}:Elephant"


def play_on(table, moves):
    for _ in range(moves):
        if table.awaits == "computer":
            assert table.apply(table.computer_job()())
        elif table.turn is not None:
            table.move(0, table.view(0).legal_moves()[0], table.revision)


def in_a_batch(record):
    """The moves of the same deal in a stepper, which carries the memory from move to move."""
    stepper = Stepper([(Lineup(record.rules, [None, NAME], seat=record.seat), 1)])
    stepper.deal([0], [0], [CrossGame(deck=record.deck)._state["deck"][0]])
    while not stepper.over[0]:
        stepper.play([0], [stepper.view(0).legal_moves()[0].code])
    return stepper.record(0).moves


def test_it_plays_as_in_a_batch_after_a_resume_and_from_an_earlier_move():
    table = Library(data_folder(), AgentPool()).new({"opponents": (NAME,)})
    play_on(table, 12)
    library = Library(data_folder(), AgentPool())
    table = library.open(table.id)
    play_on(table, 300)
    assert table.game.outcome and table.record().moves == in_a_batch(table.record())
    again = library.play_from(table, 4)
    assert 4 <= len(again.game.moves) < len(table.game.moves)
    play_on(again, 300)
    assert again.record().moves == table.record().moves
