import json
from functools import partial

import pytest

import kc_agents
from kc_cli.main import main
from kc_env import CrossGame, OptionError, Record, SolitaireGame, parse_position
from kc_env.catalog import spec
from kc_play.reports import percent
from kc_play.terminal.replaying import read_record
from kc_play.words import block_warning
from playing import (
    WORKED_EXAMPLE,
    about_to_lose_unmoved,
    agents,
    come_back,
    finish,
    last_record,
    library,
    run_play,
    stored,
    won_solitaire,
)

EASY = ["--opponent", "heuristic", "--hints", "heuristic"]
EXAMPLE = [*EASY, "--deck", WORKED_EXAMPLE]


@pytest.fixture
def kc(monkeypatch, capsys):
    return partial(run_play, monkeypatch, capsys)


def test_the_worked_example(kc):
    status, out, _ = kc(EXAMPLE, "moves\nhint\n8H E\nq of spades to north-west\n")
    assert status == 0
    assert "Sides. N: 9S. E: 9D. S: 2S. W: 4C." in out
    assert "Your hand: QS 8H 5C 5D 2C 2H 2D AC." in out
    assert "You drew 2C." in out
    assert "Moves: QS NW, QS NE, 8H N, end." in out
    assert "Hint: QS to the north-west corner" in out
    assert "8H is red and so is 9D." in out
    assert "Corners. NW: KH QS." in out
    assert out.isascii() and "\x1b" not in out


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_seed_deals_the_engines_game_with_the_person_first(kc, players):
    status, out, _ = kc([*EASY, "--seed", 12, "--players", players], "end\n" * 50)
    record, game = Record.load(last_record()), CrossGame(players, seed=12)
    assert status == 0
    assert f"Your hand: {' '.join(game.view(0).hand)}." in out
    assert (record.deck, record.seat, record.names[0]) == (game.deck, 0, "you")
    assert 0 not in record.replay().outcome.winners
    assert " wins " in out and "kc review" in out


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"hnit", "'hnit' is not a move"),
        (b"QS", "Say where QS goes"),
        (b"KS N", "KS is not in your hand"),
        (b"NW N", "corner piles never move"),
        (b"undo", "Taking back is off"),
        (b"review", "once it is over"),
        (b"x" * 100_000 + b" end", "too long"),
        (b"x" * 201, "too long"),
        (b"bad \xff\xfe\x00 bytes", "is not a move"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_a_bad_line_gets_its_reason_and_another_prompt(kc, line, reason):
    status, out, _ = kc(EXAMPLE, line + b"\nQS NW\n")
    assert status == 0
    assert out.count(reason) == 1
    assert out.count("> ") == 3
    assert "You play QS to NW." in out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_saved_on_windows_plays_like_a_clean_one(kc, encoding):
    script = "Q♠ NW\r\n\r\nEND\r\n".encode(encoding)
    assert kc(EXAMPLE, script) == kc(EXAMPLE, "QS NW\n\nend\n")


def test_rules_follow_the_house_rules_and_quit_stops(kc):
    status, out, _ = kc([*EASY, "--kings", "forced"], "rules\nhelp\nquit\nend\n")
    assert status == 0
    assert "any card but a king" in out and "end: end your turn." in out
    assert out.count("> ") == 3


def test_a_scripted_game_repeats_and_leaves_the_saved_game_alone(kc, data_folder):
    flags = ["--opponent", "random", "--seed", 5, "--match", 60]
    first = kc(flags, "end\n" * 200)
    kc([*EASY, "--players", 4, "--draw", "end"], "0\n1\n")
    kept = {path: path.read_bytes() for path in data_folder.rglob("*.json")}
    assert kc(flags, "end\n" * 200) == first
    assert "the match with the lowest score" in first[1]
    assert {path: path.read_bytes() for path in kept} == kept
    assert len(list(data_folder.glob("tables/*.json"))) == 1
    assert not (data_folder / "wins.json").exists()


def test_a_game_left_at_the_end_of_input_comes_back(kc):
    _, before, _ = kc(["--game", "solitaire"], "a1\nb1\na2\n")
    _, after, _ = kc(["--game", "solitaire"])
    assert "Your saved game is back." in after
    assert after.split("\n\n")[-1] in before


def test_no_block_is_announced_under_forced_plays():
    position = "hand: 8H\nN: 9S\nE: AC\nS: AH\nW: AD\nNW: KH..2S\nNE: KD..2C\nopponents: 23\n"
    assert "block" in block_warning(parse_position(position))
    assert block_warning(parse_position(position + "plays: forced")) is None


def test_a_blocked_ending_is_announced_and_explained(kc, tmp_path):
    game = CrossGame(seed=2)
    while game.view().stock_size or not game.view().idle_turns:
        game.play("end")
    Record(**vars(game.record()) | {"seat": game.seat}).save(tmp_path / "late.json")
    _, out, _ = kc([*EASY, "--from", tmp_path / "late.json"], "end\n")
    assert "1 more turn with no move will block the game" in out
    assert "fewest cards (you have 23, Computer has 23). The game is blocked" in out


def test_a_solitaire_is_won(kc):
    game = won_solitaire()
    status, out, _ = kc(
        ["--game", "solitaire", "--seed", game.seed], "\n".join(map(str, game.moves))
    )
    assert status == 0
    assert "You win in 74 moves" in out


@pytest.mark.parametrize("winnable", [True, False])
def test_a_lost_solitaire_says_why_and_whether_it_could_be_won(kc, winnable):
    seed = next(seed for seed in range(50) if SolitaireGame(seed=seed).is_winnable == winnable)
    _, out, _ = kc(["--game", "solitaire", "--seed", seed, "--watch", "--opponent", "random"])
    assert "loses: every slot marked for" in out or "loses: the board is full" in out
    assert ("could have been won" in out, "No play could win" in out) == (winnable, not winnable)


def test_watching_seats_one_agent_each_and_counts_nothing(kc, data_folder):
    status, out, _ = kc(["--watch", "--opponent", "easy,patient", "--opponent", "random"])
    assert status == 0
    assert sorted(Record.load(last_record()).names) == ["heuristic", "patient", "random"]
    assert "Computer 3 is random." in out and "Your hand" not in out
    assert [path.name for path in data_folder.iterdir()] == ["records"]


def test_a_game_in_which_you_never_moved_offers_no_review(kc, tmp_path):
    about_to_lose_unmoved().save(tmp_path / "game.json")
    status, out, _ = kc([*EASY, "--from", tmp_path / "game.json"], "review\n\n", typed=True)
    assert status == 0
    assert "Type new or quit" in out and "You lost, and made 0 moves." in out


def test_a_typed_game_is_counted_and_offers_what_can_follow(kc, data_folder):
    game = won_solitaire()
    lines = [*map(str, game.moves), "undo", str(game.moves[-1]), ""]
    flags = ["--game", "solitaire", "--seed", game.seed]
    status, out, _ = kc(flags, "\n".join(lines) + "\n", typed=True)
    assert status == 0
    assert out.count("Type review, new, undo or quit") == 2
    counts = stored(data_folder / "wins.json")["counts"]
    assert counts == {"solitaire": {"won": 1, "drawn": 0, "lost": 0}}


@pytest.mark.parametrize(
    ("game", "asked", "giver"),
    [("cross", 1, "ppo"), ("cross", 2, "expert"), ("solitaire", 1, "expert")],
)
def test_a_hint_is_the_levels_and_a_second_one_the_experts(kc, game, asked, giver):
    view, opponents = spec(game).game(seed=12).view(), "ppo" if game == "cross" else None
    best = kc_agents.advise(giver, view, estimate=True, opponents=opponents).moves[0]
    said = kc(["--game", game, "--seed", 12], "hint\n" * asked)[1].split("> ")[asked]
    assert f"{best.reason.partition(', ')[2]}. Chance to win: {percent(best.chance)} with " in said
    assert f"To follow it, type: {best.move}\n" in said
    assert ("type hint again" in said) == (giver != "expert")


def test_a_hint_tells_holding_cards_from_having_no_move(kc):
    def hint_where(condition):
        views = ((seed, CrossGame(seed=seed).view()) for seed in range(2000))
        seed = next(seed for seed, view in views if condition(view))
        return kc(["--seed", seed, "--hints", "patient"], "hint\n")[1]

    patient = kc_agents.load("patient")
    assert "Hint: there is no move" in hint_where(lambda view: len(view.legal_moves()) == 1)
    holding = hint_where(lambda view: len(view.legal_moves()) > 1 and patient.choose(view).is_end)
    assert "Hint: end your turn. That " in holding and "Chance" not in holding


def test_a_finished_game_is_reviewed_on_request(kc):
    game = SolitaireGame(seed=1)
    while not game.outcome:
        game.play(game.legal_moves()[-1])
    lines = "".join(f"{line}\n" for line in (*game.moves, "review", "quit"))
    status, out, _ = kc(["--game", "solitaire", "--seed", 1], lines, typed=True)
    assert status == 0
    assert f"lost, and made {len(game.moves)} moves" in out
    assert out.isascii(), "a screen reader is given a graph"


def test_a_typo_after_the_game_gets_another_prompt(kc):
    game = SolitaireGame(seed=1)
    while not game.outcome:
        game.play(game.legal_moves()[-1])
    after = ("reveiw", "x" * 5000, "hint", "moves", "score", "")
    lines = "".join(f"{line}\n" for line in (*game.moves, *after))
    status, out, _ = kc(["--game", "solitaire", "--seed", 1], lines, typed=True)
    _, typo, long, hint, moves, score, _ = out.split("press Enter to leave: ")
    assert status == 0
    assert typo.startswith("The game is over") and hint.startswith("The game is over")
    assert "too long" in long and "none" in moves and "Solitaire: 0 won, 0 drawn, 1 lost" in score


def test_the_solitaire_counts_no_end_as_a_move_and_undo_names_the_cards(kc):
    def stopping_early(seed):
        game = SolitaireGame(seed=seed, removal="optional")
        while not game.outcome and not any(move.is_end for move in game.moves):
            moves = game.legal_moves()
            game.play(next((move for move in moves if move.is_end), moves[0]))
        return game

    game = next(game for game in map(stopping_early, range(200)) if not game.outcome)
    flags = ["--removal", "optional", "--seed", game.seed]
    _, out, _ = kc(flags, "\n".join([*map(str, game.moves), *["undo"] * 3]))
    stopped, resumed = out.split("You stop removing.")[1].split("You go back to removing.")
    assert len(game.moves) == 18 and "Moves: 17." in stopped
    assert (
        f"You put back {game.record().replay(16).view().board[game.moves[16].slots[0]]}" in resumed
    )
    assert f"You take back {game.deck[15]} from {game.moves[15]}." in resumed


def test_a_turn_with_only_a_pile_to_move_says_so(kc):
    def kinds(seed):
        return {(bool(m.card), m.is_end) for m in CrossGame(seed=seed).legal_moves()}

    seed = next(seed for seed in range(2000) if kinds(seed) == {(False, False), (False, True)})
    assert "No card fits, but a pile can move." in kc([*EASY, "--seed", seed])[1]


def test_a_deck_comes_from_a_file_and_a_finished_record_is_dealt_again(kc, tmp_path):
    (tmp_path / "deck.txt").write_text(WORKED_EXAMPLE.replace(" ", ",\r\n"), "utf-16")
    played = kc([*EASY, "--deck", tmp_path / "deck.txt"], "end\n" * 50)
    assert played == kc(EXAMPLE, "end\n" * 50)
    assert played == kc([*EASY, "--from", last_record()], "end\n" * 50)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--players", 5], "players must be 2, 3 or 4, not 5"),
        (["--opponent", "nobody"], "there is no agent or file 'nobody'"),
        (["--opponent", "easy", "--hints", "nobody"], "there is no agent or file 'nobody'"),
        (["--opponent", "easy,easy", "--players", 4], "2 opponents do not fill 3 seats"),
        ([*EASY, "--deck", WORKED_EXAMPLE[:-3]], "has 51 and lacks KC"),
        ([*EASY, "--deck", "missing.txt"], "cannot read missing.txt"),
        ([*EASY, "--seed", -1], "seed must be"),
        ([*EXAMPLE, "--seed", 1], "only one of"),
        (["--game", "solitaire", "--players", 3], "--players belongs to the cross game"),
        (["--resume", "nosuchid"], "no game has the id 'nosuchid'"),
        (["--resume", "../settings"], "no game has the id"),
        (["--resume", "a", "--players", 3], "cannot take --players"),
        (["--watch", "--opponent", "human"], "no opponent can be human"),
        (["--players", 4, "--hand-size", 12], "could run out in the deal"),
        (["--game", "poker"], "game must be one of 'cross', 'solitaire'"),
        (["--match", 10**6], "match must be a whole number from 0 to 1,000"),
    ],
)
def test_a_wrong_option_exits_2_with_its_cause_and_changes_nothing(kc, data_folder, flags, cause):
    status, out, err = kc(flags)
    assert (status, out) == (2, "")
    assert cause in err and err.count("\n") == 1
    assert not data_folder.exists()


def test_forced_plays_are_dealt_explained_and_saved(kc):
    _, out, _ = kc([*EXAMPLE, "--plays", "forced"], "end\nrules\n")
    assert "Every card that can be played must be" in out and "You must play every card" in out
    kc([*EASY, "--plays", "forced"], "0\n1\n")
    _, out, _ = kc([], "rules\n")
    assert "Your saved game is back." in out and "You must play every card" in out


def test_a_game_can_be_played_without_a_letter_and_a_stray_number_plays_nothing(kc):
    _, out, _ = kc(EXAMPLE, "3\n0\n3\n1\n")
    assert "1: QS NW. 2: QS NE. 3: 8H N. 4: end. 5: hint." in out
    assert out.count("You play") == 1 and "You play 8H to N." in out


def test_the_hands_are_shown_at_the_end(kc):
    _, out, _ = kc([*EASY, "--seed", 12], "end\n" * 50)
    assert f"You held {' '.join(Record.load(last_record()).replay().view(0).hand)}." in out


@pytest.mark.parametrize("flag", ["--opponent", "--hints"])
@pytest.mark.parametrize("deed", ["return view.legal_moves()[0]", "raise ValueError(self.name)"])
def test_an_escape_code_in_a_name_stays_text(kc, tmp_path, flag, deed):
    file = tmp_path / "odd.py"
    file.write_text(f"class A:\n    name = 'a\\x1b[2Jb'\n    def choose(self, view): {deed}\n")
    other = "--hints" if flag == "--opponent" else "--opponent"
    _, out, err = kc([other, "easy", flag, f"{file}:A", "--seed", 1], "hint\nend\n")
    assert "\x1b" not in out + err
    assert ("a\\x1b[2Jb" in out) == (flag == "--opponent" or "raise" in deed)


def test_an_escape_code_in_the_folders_name_stays_text(kc, tmp_path, monkeypatch):
    folder = tmp_path / "a\x1b[2Jb"
    folder.mkdir()
    (folder / "settings.json").write_text("{")
    monkeypatch.setenv("KC_DATA_DIR", str(folder))
    _, out, err = kc(EASY, "end\nnew\n")
    assert "a\\x1b[2Jb" in err and "\x1b" not in out + err


def test_an_opponent_that_ends_the_program_is_named_with_status_2(kc, tmp_path):
    (tmp_path / "quitter.py").write_text("import sys\ndef agent(view): sys.exit()\n")
    status, _, err = kc(["--opponent", f"{tmp_path}/quitter.py:agent", "--seed", 1], "end\n")
    assert (status, "quitter.py:agent" in err) == (2, True)


def test_pass_and_play_shows_a_hand_only_once_its_player_asks(kc):
    flags, game = ["--opponent", "human", "--seed", 12], CrossGame(seed=12)
    first = f"Your hand: {' '.join(game.view().hand)}."
    game.play("end")
    second = f"Your hand: {' '.join(game.view().hand)}."
    _, out, _ = kc(flags, "ok\nend\n\n\n", typed=True)
    assert first in out and second not in out and out.count("Pass to Player 2") == 3
    assert "Seed" not in out
    for script in "ok\nend\nok\n", "\nend\n\n", "end\nmoves\n":
        _, out, _ = kc(flags, script)
        assert out.index(first) < out.index("Pass to Player 2") < out.index(second)


def test_only_ok_or_its_number_uncovers_a_hand_at_a_keyboard(kc):
    flags = ["--opponent", "human", "--seed", 12]
    _, out, _ = kc(flags, "ok\nend\nend\nhelp\ntable\nmoves\ngames\nhint\n", typed=True)
    assert out.count("Your hand") == 1 and "It is Player 2's turn." in out
    assert kc(flags, "0\n1\n", typed=True)[1].count("Your hand") == 1


@pytest.mark.parametrize("leaving", ["end", "new", "quit"])
def test_a_hand_is_cleared_from_a_shared_screen_however_it_is_left(kc, monkeypatch, leaving):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    flags = ["--opponent", "human", "--deck", WORKED_EXAMPLE]
    _, out, _ = kc(flags, f"ok\n8H N\n{leaving}\n", typed=True)
    _, screen = out.split("\x1b[2J")
    assert "Your hand" not in screen
    assert ("Player 1 plays 8H to N." in screen) == (leaving == "end")


def test_a_shared_game_is_not_reviewed_or_replayed_while_it_is_under_way():
    session = come_back(opponents=["human"])
    with pytest.raises(OptionError, match="under way"):
        read_record(session.table.id)
    finish(session)
    assert read_record(session.table.id) == session.table.record()


def test_a_game_is_listed_resumed_reviewed_and_deleted_from_a_shell(kc, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["kc", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    assert run("games", "--json") == (0, "[]\n")
    kc([*EASY, "--hand-size", 10], "end\nnew\n")
    left, fresh = json.loads(run("games", "--json")[1])
    assert (left["state"], fresh["state"]) == ("under way", "not started")
    assert run("games")[1].startswith(f"{left['id']}  ")
    _, out, _ = kc(["--resume", f" {left['id'].upper()}"], "rules\n" + "end\n" * 50)
    assert "Your saved game is back." in out and "dealt 10" in out and " wins " in out
    assert json.loads(run("review", left["id"], "--json", "--count", "8")[1])["outcome"]
    assert run("games", "--delete", left["id"], "--delete", "nosuchid")[0] == 2
    assert [
        game["id"] for game in json.loads(run("games", "--delete", left["id"], "--json")[1])
    ] == [fresh["id"]]


def test_games_are_listed_resumed_and_deleted_at_the_prompt(kc):
    kc(EASY, "end\n")
    id = come_back().table.id
    _, out, _ = kc([], f"new\ngames\nresume {id}\nend\ndelete {id}\n")
    assert f"{id}: " in out and out.count("You play nothing.") == 1 and f"Deleted {id}." in out
    assert not library().has(id)


@pytest.mark.parametrize(
    ("flag", "names"),
    [
        ("a.py:A:depth=3,style=bold", ["bold 3"]),
        ("a.py:A(3, 'bold')", ["bold 3"]),
        ("a.py:A:depth=3, style=bold,easy", ["bold 3", "heuristic"]),
        ("easy,a.py:A:style=shy,depth=1", ["heuristic", "shy 1"]),
        ("a.py:A(1, 'x'),a.py:A(2, 'y')", ["x 1", "y 2"]),
    ],
)
def test_an_opponents_arguments_are_not_split_at_their_commas(
    kc, tmp_path, monkeypatch, flag, names
):
    (tmp_path / "a.py").write_text(
        "class A:\n"
        "    def __init__(self, depth, style): self.name = f'{style} {depth}'\n"
        "    def choose(self, view): return 'end'\n"
    )
    monkeypatch.chdir(tmp_path)
    assert kc(["--opponent", flag], "end\n")[0] == 0
    monkeypatch.chdir(tmp_path.parent)
    back = come_back()
    assert agents(back) == ["you", *names] and not back.take_notices()
