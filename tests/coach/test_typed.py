"""Positions as people type them."""

import csv
import io
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzing
from kc_agents import advise
from kc_env import FormatError, OptionError, parse_position
from kc_env.parsing.sheet import GAME_WORDS, MAX_LENGTH
from kc_play.reports import advice_as_text
from kc_play.rulebook import rulebook
from kc_play.settings import HOUSE_RULES, Settings

FIXTURES = Path(__file__).parents[1] / "fixtures"
CROSS, ENDING, SOLITAIRE = (
    (FIXTURES / f"{name}.txt").read_text()
    for name in ("cross-position", "cross-ending", "solitaire-position")
)
TOPS = "hand: 10H 9C 3D\nN: JS\nE: 6D\nS: 8H\nW: 4C\nopponents: 2"
LATE = TOPS + "\nNW: KH..2S\nNE: KS..QD"
TITLES = [
    "Kings in the Corner",
    "Kings in the corner (solitaire), 3 May",
    "Corner Kings",
    "Game 3: me vs Grandma",
    "Position 3 (Jo to move)",
    "Game #3, Jack and Jill",
    "Scrapbook, Q3 2024",
    "Game 2 of the evening",
    "Example 1",
    "Played at Jack's on May 3rd, 2024, 9:30 pm",
    "Table 9",
    "Table 10",
    "3 May, at Jack's, 9:30 pm",
    "Friday's match",
    "My game\n=======\nat Sue's",
    "# notes: none",
    "2024-05-03",
    "Title: Šárka's 🃏",
    "Game: Kings in the Corner",
    "Exported: 03/05/2024 21:30",
    "Pile,Card 1,Card 2",
    "Saved 2024-05-03T10:00:00Z",
    "Position as of Friday",
    "Sheet1,,,\n,,,",
    "sep=,",
    "```text",
    "♠ Family night ♥",
]


def test_the_clean_files():
    view = parse_position(CROSS)
    assert view.hand == ("KS", "10H", "9C", "3D") and view.hand_sizes == (4, 9)
    assert view.piles["E"] == ("6D", "5S") and view.piles["NE"] == () and view.stock_size == 32
    view = parse_position(ENDING)
    assert (view.rules.draw, view.rules.kings, view.idle_turns) == ("end", "forced", 1)
    assert len(view.piles["NW"]) == 8 and view.piles["NW"][::7] == ("KH", "6C")
    view = parse_position(SOLITAIRE)
    assert (view.shown, view.board["d1"], view.board["c1"]) == ("7H", "9H", None)
    assert (view.to_come["5"], view.to_come["7"], view.stock_size) == (2, 2, 36)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("10H 9C 3D KS", "t♥, 9♣️, 3 of diamonds and the King of Spades"),
        ("10H 9C 3D KS", "10H 9C,\n3D KS"),
        ("10H 9C 3D KS", "\n  10H 9C\n  3D KS"),
        ("10H 9C 3D KS", '["10H", "9C", "3D", "KS"]'),
        ("hand:", "My hand ="),
        ("N: JS", "north\tjs  # since my last turn"),
        ("N: JS", "Piles:\n- **North:** J♠"),
        ("NW:", "North-West corner:"),
        ("NW:", "northwest pile -"),
        ("NW:", "NW："),
        ("KH QC", "KH..QC"),
        ("KH QC", "KH … QC"),
        ("KH QC", "KH-QC"),
        ("KH QC", "king of hearts to queen of clubs"),
        ("W: 4C", "W: 4C\nNE: empty\nSE: -\n\nSW:"),
        (": 9", ": nine cards"),
        (": 9", ": 9\nstock: 32\nplayers: 2\nidle turns: 0\nplayed this turn: no"),
        (": 9", ": 9\nhouse rules: draw=start, kings=optional"),
        (": 9", ": 9\nvariant: plays=optional"),
        ("opponents: 9", "Opponent has 9 cards"),
        ("opponents: 9", "2 players\nopponents - 9.0"),
        ("\nE:", "; E:"),
        ("hand:", "Kings in the Corner: 2-player game\nhand:"),
        (": ", ","),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \xa0\n\n"),
    ],
)
def test_other_spellings_of_a_cross_position(clean, typed):
    assert clean in CROSS
    assert parse_position(CROSS.replace(clean, typed)) == parse_position(CROSS)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("row ", ""),
        ("row 1", "board:\n   a b c d\nRow 1"),
        ("shown: 7H", "Next card: 7♥"),
        (" .", " -"),
        ("KS 2D . 9H", "KS,2D,,9H"),
        ("row 1: KS 2D . 9H", "row 1,KS,2D,,9H"),
        ("row 1: KS 2D . 9H", "| row 1 | KS | 2D | | 9H |"),
        ("row 3: . 4S 2C 3H", "row 3: ,4S,2C,3H"),
        ("row 3: . 4S 2C 3H", "row 3:,,4S,2C,3H"),
        ("row 3: . 4S 2C 3H", "3. . 4S 2C 3H"),
        ("KS 2D . 9H", "| KS | 2D | (q) | 9H |"),
        ("row 1: KS 2D . 9H", "a1: KS\nb1: 2D\nd1: 9H"),
        ("10H 3S 7D 5C 5H", "T, 3+7, 5 and 5"),
    ],
)
def test_other_spellings_of_a_solitaire(clean, typed):
    assert clean in SOLITAIRE
    assert parse_position(SOLITAIRE.replace(clean, typed)) == parse_position(SOLITAIRE)


@pytest.mark.parametrize("text", [CROSS, ENDING, SOLITAIRE], ids=["cross", "ending", "solitaire"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(("colon", "padding"), [("", 0), ("", 9), (":", 0), (":", 9)])
def test_a_position_saved_from_a_spreadsheet(text, delimiter, quoting, colon, padding):
    rows = [["Friday's game"], []]
    for label, value in (line.split(": ") for line in text.splitlines()):
        rows.append([label + colon, *("" if cell == "." else cell for cell in value.split())])
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=delimiter, quoting=quoting)
    writer.writerows(row + [""] * (padding - len(row)) for row in [*rows, []])
    assert parse_position(saved.getvalue()) == parse_position(text)


@pytest.mark.parametrize(
    "typed",
    [
        "plays: forced\nscores: 3 20\ntarget: 30",
        "rules: plays=forced, target=30\nscore: 3-20",
        "variant: plays forced\nmatch to 30; scores: 3 20",
    ],
)
def test_forced_plays_and_a_match_may_be_given(typed):
    for text in (f"{typed}\n{CROSS}", CROSS + typed):
        view = parse_position(text)
        assert (view.rules.plays, view.scores, view.target) == ("forced", (3, 20), 30)


@pytest.mark.parametrize("text", [CROSS + "plays: forced\nscores: 3 20", ENDING, SOLITAIRE])
def test_a_typed_position_can_be_dealt_out_to_a_game(text):
    view = parse_position(text)
    sampled = view.sample(seed=0).view()
    assert (str(sampled), sampled.rules) == (str(view), view.rules)


def test_your_score_comes_first_in_whichever_seat_you_are():
    view = parse_position(CROSS + "my seat: 1\nscores: 3 20")
    assert (view.seat, view.hand_sizes, view.scores) == (1, (9, 4), (20, 3))


def test_a_match_has_the_defaults_of_a_game():
    assert parse_position(CROSS).target is parse_position(CROSS + "Scores").target is None
    assert parse_position(CROSS + "scores: 3 20").target == 25
    assert parse_position(CROSS + "target: 50").scores == (0, 0)


@pytest.mark.parametrize(
    "line",
    [
        "top right corner KD QS",
        "KD and QS are in the top right corner",
        "Kings in the Corner: KD",
        "a red king is out",
        "taken out: 10 3 7 5 5",
        "taken out 10",
        "taken out: T",
        "taken out: 3-7-10",
        "Bob has nine cards",
        "Game 3: Bob leads by 12",
        "Hand 3 of hearts",
        "first to 50",
        "we draw last",
        "never play every card you can",
        "play every card you can, except aces",
        "queens must be played",
        "Match 9",
        "Match 10",
        "Match ten",
        "Hand 3, Friday night",
        "North table",
        "Should I play the KS?",
        "socres: 3 20",
        "Solitaire 2",
        "No. 4",
        "The table as we left it",
        "Play what you can",
        "house style: forced",
        "moved already: yes",
        "```NE: KD..",
        "NEKD",
        "AS is on the table",
        "AS the top card",
        "Corner has AS I think",
        "She played AS we think",
        "Bob took AS it seems",
        "She played AS an hour ago",
        "north-east KX",
        "game: cross, forced",
    ],
)
def test_a_first_line_with_cards_counts_or_rules_is_no_title(line):
    for text in (CROSS, SOLITAIRE):
        with pytest.raises(FormatError, match=r"line \d: "):
            parse_position(f"{line}\n{text}")
        assert parse_position(f"# {line}\n{text}") == parse_position(text)


@pytest.mark.parametrize(
    "line",
    [
        "Can I win if the NE corner has KD QS?",
        "Should I play with kings forced?",
        "Q on the top right corner",
        "Bob has thirteen cards",
        "first to fifty",
        "Game 50 points",
        "Pick up a card last",
        "out already: tens",
        "Compulsory play",
        "No holding back",
        "Grandma leads 10:20",
    ],
)
def test_cards_counts_and_rules_in_words_are_no_title_either(line):
    for text in (CROSS, SOLITAIRE):
        with pytest.raises(FormatError, match=r"line [12]: "):
            parse_position(f"{line}\n{text}")


def test_a_count_of_opponents_is_not_taken_for_a_hand():
    with pytest.raises(FormatError, match="'2; 8 9' is not clear"):
        parse_position(CROSS.replace(": 9", ": 2; 8 9"))


def test_a_rule_on_the_first_line_is_read():
    assert parse_position(f"variant: kings=forced\n{CROSS}").rules.kings == "forced"


def printed_rules():
    """Each wording that a menu or the rules summary has, with the settings that it stands for."""
    for game, rules in HOUSE_RULES.items():
        for rule, values in rules.items():
            summaries = {v: rulebook(Settings(game=game, **{rule: v})).rule_lines for v in values}
            said = {v: set(re.split(r"(?<=\.) ", " ".join(text))) for v, text in summaries.items()}
            for value, words in values.items():
                own = said[value] - set().union(*(said[v] for v in values if v != value))
                for line in (words, f"{rule.title()}: {words}", f"{rule} {words}", *sorted(own)):
                    yield game, rule, value, line


@pytest.mark.parametrize(("game", "rule", "value", "line"), list(printed_rules()))
def test_a_rule_reads_in_the_words_that_the_product_prints(game, rule, value, line):
    later = CROSS.replace(": 9", ": 13").replace("KH QC", "KH..JH; NE: KD QS")  # for any hand size
    text = later if game == "cross" else SOLITAIRE
    labelled = f"{rule}: {value}" if value else ""
    for typed in (f"{line}\n{text}", f"{text}{line}", f"Friday\nrules: {line}\n{text}"):
        assert parse_position(typed) == parse_position(text + labelled)


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (CROSS, ""),
        (CROSS, "draw: end; kings: forced; scores: 3 20; target: 30"),
        (CROSS, "plays: forced"),
        (CROSS, "rules: hand_size=5"),
        (CROSS, "plays: forced; kings: forced"),
        (SOLITAIRE, ""),
        (SOLITAIRE, "win: faces; removal: optional"),
    ],
)
def test_a_hint_states_its_rules_in_lines_that_read_back(text, rules):
    view = parse_position(text + rules)
    said = advice_as_text(advise("random", view), view, "random").splitlines()
    assert said[1].startswith("Rules: ")
    assert parse_position("\n".join([*said[1:3], text])) == view


@pytest.mark.parametrize("line", ["dealt 5 cards", "Each player is dealt 5 cards.", "hand size 5"])
def test_the_hand_size_reads_in_words(line):
    assert parse_position(f"{line}\n{CROSS}").rules.hand_size == 5


def test_a_hint_obeys_a_rule_on_the_first_line():
    view = parse_position(f"play every card you can\n{CROSS}")
    assert view.rules.plays == "forced"
    assert "end" not in [str(ranked.move) for ranked in advise("heuristic", view).moves]


@pytest.mark.parametrize("number", [1, 9, 10, 25, 100])
def test_a_numbered_match_is_never_guessed_to_be_a_title_or_a_target(number):
    with pytest.raises(FormatError, match=r"line 1: .* a title or a target: .* put # before it"):
        parse_position(f"Match {number}\n{CROSS}")
    assert parse_position(f"Match to {number}\n{CROSS}").target == number


@pytest.mark.parametrize("title", TITLES)
def test_a_title_is_passed_over(title):
    for text in (CROSS, SOLITAIRE):
        assert parse_position(f"{title}\n{text.lower()}") == parse_position(text)


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([CROSS, ENDING, SOLITAIRE]), st.randoms())
def test_neither_the_order_of_lines_nor_the_case_of_letters_matters(text, rng):
    lines = text.splitlines()
    rng.shuffle(lines)
    mixed = "\n".join(rng.choice((str.lower, str.upper, str.title))(line) for line in lines)
    assert parse_position(mixed) == parse_position(text)


def test_a_pile_by_its_ends_gets_the_advice_of_the_pile_in_full():
    text = "hand: QD 9S 8D 5H 2S 2C AD\nN: 10H\nE: 4S\nS: 4C\nW: JH\nopponents: 8\nNW: KH{}6C"
    runs = ("..", " QS JD 10S 9H 8S 7H ", " QC JD 10C 9D 8C 7D ")
    first, *others = (advise("expert:count=16", parse_position(text.format(run))) for run in runs)
    assert others == [first, first]


@pytest.mark.parametrize(
    ("text", "clean", "typed", "cause"),
    [
        (CROSS, "JS", "10H", "line 2: 10H is given twice, here and on line 1"),
        (CROSS, "3D", "9C", "line 1: 9C is given twice"),
        (CROSS, "5S", "5D", "line 3: E is not a run: 5D is red and so is 6D"),
        (CROSS, "5S", "4S", "line 3: E is not a run: 4S is not one rank below 6D"),
        (CROSS, "KH QC", "QC KH", "line 6: KH is above QC"),
        (CROSS, "KH QC", "QC", "line 6: NW is a corner and starts with a king, not QC"),
        (CROSS, "KH QC", "KH..6H", "line 6: no run leads from KH to 6H"),
        (CROSS, "KH QC", "KH..", "line 6: give both ends"),
        (ENDING, "5C", "9D", "line 6: the run down to 6C needs a red 9, but"),
        (CROSS, "3D", "1D", "line 1: '1d' is not a card"),
        (CROSS, "3D", "3", "line 1: '3' lacks a suit"),
        (CROSS, "hand:", "hnad:", "line 1: .*did you mean hand"),
        (CROSS, "hand: 10H", "N: 2H\nhand: 10H", "line 3: N was already given on line 1"),
        (CROSS, "hand:", "NE KX\nhand:", "line 1: 'kx' is not a card"),
        (CROSS, "hand:", "kings: forsed\nhand:", "line 1: kings must be one of"),
        (CROSS, "N: JS", "JS", "line 2: 'js' has no label"),
        (CROSS, "hand: 10H 9C 3D KS\n", "", "the hand must have a card"),
        (CROSS, "opponents: 9\n", "", "opponents must give one to three"),
        (CROSS, ": 9", ": 9 9 9 9", "line 7: opponents must give one to three"),
        (CROSS, "s: 9", ": 9\nopponent: 9", "line 8: opponent was already given on line 7"),
        (CROSS, ": 9", ": 9\nplays: optional\nplay every card you can", "plays was already"),
        (CROSS, ": 9", ": -9", "line 7: '-9' is not a count"),
        (CROSS, ": 9", ": 42", "line 7: the opponents cannot hold 42 cards: only 41"),
        (CROSS, ": 9", ": 9\nstock: 30", "line 8: stock is 30, but the other lines make it 32"),
        (CROSS, ": 9", ": 9\nidle: 1", "line 8: no turn is idle until the stock is gone"),
        (CROSS, ": 9", ": 9\nplayed: maybe", "line 8: played must be yes or no"),
        (CROSS, ": 9", ": 9\nshown: 2H", "line 8: shown has no place in a position of the cross"),
        (ENDING, "idle: 1", "idle: 2", "line 12: 2 idle turns block the game"),
        (CROSS, "KH QC", "Kd 9d", r"line 6: NW is not a run: .* write KD\.\.9D"),
        (CROSS, "KH QC", "KH ->", "line 6: give both ends"),
        (CROSS, "JS", "?", r"line 2: '\?' is not a card"),
        (CROSS, "JS", "♠", "line 2: '♠' is not a card"),
        (CROSS, "3D", "3D..6D", "line 1: dots leave cards out"),
        (CROSS, "N: JS", "N: JS\n,QD", "line 3: ',qd' does not start with a label"),
        (CROSS, ": 9", ": 1 (9 cards)", "line 7: .* one size for each opponent"),
        (CROSS, ": 9", ": 1, 9 cards", "line 7: .* one size for each opponent"),
        (CROSS, ": 9", ": 8-9", "line 7: '8-9' is not a count: give one size for each"),
        (CROSS, ": 9", ": 8/9", "line 7: '8/9' is not a count"),
        (CROSS, ": 9", ": 9+", r"line 7: '9\+' is not a count"),
        (CROSS, ": 9", ": 2 have 9", "line 7: 'have' is not a count"),
        (CROSS, "s: 9", " 1, 9", "line 7: .* one size for each opponent"),
        (CROSS, ": 9", ": 9\nseat 2 holds 7", "line 8: the lines do not say who sits where"),
        (CROSS, ": 9", ": 9\nplayed: ✓", "line 8: played must be yes or no"),
        (CROSS, ": 9", ": 9\nkings: ?", "line 8: kings must be one of"),
        (CROSS, ": 9", ": 9\nrules: kings!=forced", "line 8: .* is not a list of rules"),
        (CROSS, ": 9", ": 9\nscores: 3", "line 8: scores must hold a total for each of 2"),
        (CROSS, ": 9", ": 9\nscores: 3 -20", "line 8: '-20' is not a score"),
        (CROSS, ": 9", ": 9\nscores: 3 99999", "line 8: a score must be a whole number from 0"),
        (CROSS, ": 9", ": 9\nscores: 3 25", "line 8: a score of 25 has already ended a match"),
        (CROSS, ": 9", ": 9\ntarget: 0", "line 8: a match's target must be a whole number"),
        (CROSS, ": 9", ": 9\ntarget: lots", "line 8: 'lots' is not a target"),
        (TOPS, "", "", "a stock of 43, .* were only the top cards typed"),
        (CROSS, ": 9", ": 7", "add the card that you drew, or the line draw: end"),
        (CROSS, ": 9", ": 29", "no hand can have grown past 18, and one has 29"),
        (CROSS, ": 9", ": 9 6", "an opponent has had no turn yet"),
        (TOPS, "W: 4C", "NW: KH", "four cards besides kings on the table: is a pile missing"),
        (LATE, "opponents: 2", "opponents: 1\ndraw: end", "have they yet to draw"),
        (LATE, "9C 3D", "\nplayed: no", "line 2: .* this turn has had a play"),
        (LATE, "W: 4C", "plays: forced\nplayed: no", "line 6: .* cannot have left W empty"),
        (SOLITAIRE, "10H ", "", "line 6: cards leave only once all 16 slots are full"),
        (SOLITAIRE, "3H", "6H", "line 6: a ten or a pair that is still on the board"),
        (SOLITAIRE, ": KS 2D . 9H", ",KS,2D,9H", "line 2: a row has 4 slots, not 3"),
        (SOLITAIRE, " KS 2D . 9H", "\t2D\t2H\t9H", "line 2: a row has 4 slots, not 3"),
        (SOLITAIRE, "KS 2D . 9H", ",2D,,9H,", "line 2: a row has 4 slots"),
        (SOLITAIRE, "KS 2D . 9H", "KS,2D,,2H,9H", "line 2: a row has 4 slots, not 5"),
        (SOLITAIRE, "KS 2D . 9H", "KS-2D 9H", "line 2: a row has 4 slots, not 3"),
        (SOLITAIRE, "2D .", "2D ?", r"line 2: '\?' is not a card"),
        (SOLITAIRE, "removed:", "c1: 2H\nremoved:", "line 6: c1 is also given by its row"),
        (SOLITAIRE, "3S 7D", "3..7", "line 6: .* is not a card"),
        (SOLITAIRE, "7H", "2D", "line 2: 2D is given twice"),
        (SOLITAIRE, "2D .", "2D", "line 2: a row has 4 slots, not 3"),
        (SOLITAIRE, "2D", "JS", "line 2: JS is on b1, not a jack slot"),
        (SOLITAIRE, " 5H", "", "line 6: cards leave in pairs"),
        (SOLITAIRE, "10H", "QS", "line 6: a queen is never removed"),
        (SOLITAIRE, "10H", "10 10 10 10 10", "line 6: with these, rank 10 has over 4"),
        (SOLITAIRE, "shown: 7H\n", "", "the card to be placed is missing"),
        (SOLITAIRE.replace("4: .", "4: AS"), "7H", "KH", "line 1: the game is lost: KH has no"),
        (CROSS, CROSS, "", "holds no position"),
        (CROSS, CROSS, (FIXTURES / "cross-record-v1.json").read_text(), "is a saved game"),
        (CROSS, CROSS, "\n" * (MAX_LENGTH + 1), "too long: the limit is 100,000"),
        (CROSS, "JS", "JS" + "." * 5000, "line 2: that is too long"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_impossible_position_is_refused_with_its_line_and_cause(text, clean, typed, cause):
    assert clean in text
    with pytest.raises(FormatError, match=cause) as caught:
        parse_position(text.replace(clean, typed), name="table.txt")
    assert re.match(r"table\.txt\b", str(caught.value))


def test_the_game_may_be_insisted_on():
    with pytest.raises(FormatError, match="of the cross game, not the solitaire game"):
        parse_position(CROSS, game="solitaire")
    with pytest.raises(OptionError, match="chess"):
        parse_position(CROSS, game="chess")
    with pytest.raises(FormatError, match="must be text"):
        parse_position(CROSS.encode())


@pytest.mark.slow
@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([CROSS, ENDING, SOLITAIRE]), st.integers(0, 150), st.text(max_size=12))
def test_any_text_anywhere_is_read_or_is_a_format_error(text, place, noise):
    try:
        assert parse_position(text[:place] + noise + text[place:]).legal_moves()
    except FormatError as error:
        assert str(error).isprintable()


def test_a_short_fuzzing_run():
    games = random.Random(0).sample(list(fuzzing.moments(range(1))), 100)
    for attempt, cases in (("position", 600), ("move", 600), ("record", 150)):
        accepted, _ = fuzzing.fuzz(getattr(fuzzing, f"try_{attempt}"), games, range(cases))
        assert 0 < accepted < cases


def test_the_pages_examples_of_first_lines_are_true():
    page = (Path(__file__).parents[2] / "docs" / "positions.md").read_text("utf-8")
    examples = re.findall(r"^\| `(.*)` \| (a title|read|refused) \|$", page, re.M)
    assert len(examples) == 8 and GAME_WORDS in " ".join(page.split())
    for line, fate in examples:
        try:
            is_same = parse_position(f"{line}\n{CROSS}") == parse_position(CROSS)
            assert fate == ("a title" if is_same else "read")
        except FormatError:
            assert fate == "refused"
    assert parse_position(page.split("```text")[1].split("```")[0]) == parse_position(SOLITAIRE)
