"""The docs' tables of spellings and members, and their sample record, are true."""

import re
from contextlib import suppress
from pathlib import Path

import pytest

from kc_env import CrossGame, CrossMove, NotationError, Record, SolitaireGame, SolitaireMove
from kc_env.core.cards import CARD_NAMES
from kc_env.core.notation import parse_card

DOCS = Path(__file__).parents[2] / "docs"


def rows(page, heading):
    """The code spans of each row of the first table under a heading."""
    section = (DOCS / page).read_text(encoding="utf-8").split(heading)[1]
    table = re.search(r"(\|.*\n)+", section)[0]
    return [re.findall("`(.*?)`", row) for row in table.splitlines()[2:]]


def read(text):
    for parse in (lambda card: CARD_NAMES[parse_card(card)], CrossMove.parse):
        with suppress(NotationError):
            return str(parse(text))
    return str(SolitaireMove.parse(text))


@pytest.mark.parametrize("row", rows("rules.md", "### Accepted spellings"), ids=lambda row: row[0])
def test_each_listed_spelling_is_accepted(row):
    assert {read(spelling) for spelling in row} == {row[0]}


def test_each_listed_member_of_a_view_exists():
    both, cross, solitaire = rows("games.md", "## Views")
    for game, (name, *members) in ((CrossGame(), cross), (SolitaireGame(), solitaire)):
        assert type(game.view()).__name__ == name
        assert all(hasattr(game.view(), member.split("(")[0]) for member in both + members)


def test_the_sample_record_loads():
    page = (DOCS / "formats.md").read_text(encoding="utf-8").split("## Game records")[1]
    assert Record.from_json(page.split("```json")[1].split("```")[0]).replay().seat == 1
