import hashlib
import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file

import kc_agents
from evaluating import write_run, write_weights
from kc_agents.loading import names
from kc_agents.policy import weights
from kc_env import AgentError, CrossGame, SolitaireGame
from kc_eval import evaluate

OWN = """
import sys
from helper import first

class Mine:
    def choose(self, view):
        print("thinking")
        return first(view)

class Named(Mine):
    name = "deep thought"

class Patience(Mine):
    game = "solitaire"

instance = Mine()
def factory(): return Mine()
def function(view): return str(first(view))

def illegal(view): return "KS N" if "KS" not in view.hand else "AS NW"
def nonsense(view): return None
def raising(view): raise RuntimeError("out of\\nideas")
def leaving(view): sys.exit(0)
def broken(): raise OSError("no weights")
number = 3

class Nth:
    def __init__(self, n=0, backwards=False, label=None):
        self.n, self.backwards, self.label = n, backwards, label
    def choose(self, view):
        return view.legal_moves()[:: -1 if self.backwards else 1][self.n]
def make_nth(n, backwards=False): return Nth(n, backwards)
def nth(view, n, backwards=False): return Nth(n, backwards).choose(view)

def remembering(view):
    assert len(view.history) >= view.seat
    return first(view)

def late(view):
    import latecomer
    return view.legal_moves()[latecomer.N]
"""


@pytest.fixture
def own(folder):
    (folder / "agents.py").write_text(OWN)
    (folder / "helper.py").write_text("def first(view): return view.legal_moves()[0]")
    return folder


@pytest.mark.parametrize(
    "name", ["random", "heuristic", "patient", "sharp", "ppo", "ppo-v1", " PPO "]
)
def test_a_built_in_agent_plays_and_pickles(name):
    agent, view = kc_agents.load(name), CrossGame(seed=1).view()
    assert (agent.name, agent.game) == (name.strip().lower(), "cross")
    assert pickle.loads(pickle.dumps(agent)).choose(view, seed=1) == agent.choose(view, seed=1)


def test_a_run_loads_as_its_best_weights_or_else_its_latest(folder):
    def played(agent):
        return [record.moves for record in evaluate(agent, deals=2, keep="all").records]

    latest = write_weights(folder / "run" / "latest.safetensors", seed=1)
    assert played("run") == played(latest)
    best = write_weights(folder / "run" / "best.safetensors", seed=2)
    assert played("run/") == played(best) != played(latest)
    assert [kc_agents.load(path).name for path in ("run/", best)] == ["run", "run/best"]


def test_a_built_in_name_wins_over_a_folder(folder):
    write_run(folder / "heuristic")
    assert evaluate("heuristic", deals=1).agent.sha256 is None
    assert evaluate("./heuristic", deals=1).agent.sha256 is not None


def test_the_game_is_found_from_the_agents_or_the_rules(kc, own):
    write_run(own / "alone", "solitaire")
    for arguments in (
        ["alone"],
        ["alone/best.safetensors"],
        ["random", "--opponent", "alone"],
        ["random", "--win", "faces"],
        ["agents:Patience"],
        ["agents:Mine", "--opponent", "alone"],
    ):
        assert json.loads(kc("eval", *arguments, "--deals", 1, "--json").out)["game"] == "solitaire"
    assert kc_agents.load("alone", None).choose(SolitaireGame(seed=1).view())


@pytest.mark.parametrize("module", ["agents", "agents.py"])
@pytest.mark.parametrize("attribute", ["Mine", "instance", "factory", "function"])
def test_a_users_own_agent_plays(own, module, attribute):
    agent, view = kc_agents.load(f"{module}:{attribute}"), CrossGame(seed=3).view()
    assert agent.name == f"{module}:{attribute}"
    assert agent.choose(view) == view.legal_moves()[0]


@pytest.mark.parametrize("attribute", ["Nth", "make_nth", "nth"])
@pytest.mark.parametrize(
    ("arguments", "place"),
    [(":n=1,backwards=false", 1), (":n=0:backwards=True", -1), ("(1, backwards=True)", -2)],
)
def test_a_users_own_agent_takes_arguments(own, attribute, arguments, place):
    name, view = f"agents.py:{attribute}{arguments}", CrossGame(seed=1).view()
    assert len(view.legal_moves()) > 2
    agent = pickle.loads(pickle.dumps(kc_agents.load(name)))
    assert (agent.name, agent.choose(view)) == (name, view.legal_moves()[place])


@pytest.mark.parametrize("text", ["runs/a.py:b", "C:\\nets\\best.pt", "007", "exit()"])
def test_an_argument_that_is_no_literal_is_text(own, text):
    assert kc_agents.load(f"agents.py:Nth:label={text},n=1").agent.agent.label == text


def test_sys_path_is_left_alone_yet_an_agent_can_import_as_it_plays(own, monkeypatch):
    (own / "latecomer.py").write_text("N = -1")
    (own / "elsewhere").mkdir()
    monkeypatch.chdir(own / "elsewhere")
    before = sys.path.copy()
    assert evaluate(f"{own}/agents.py:late", deals=2).games == 4
    with pytest.raises(AgentError):
        kc_agents.load("absent:Mine")
    assert sys.path == before


def test_an_agent_from_a_file_sees_the_history(own):
    assert evaluate("agents.py:remembering", players=3, deals=2).games == 6


def test_each_agent_gets_the_modules_of_its_own_folder(folder):
    for name, index in (("a", 0), ("b", -1)):
        (folder / name).mkdir()
        (folder / name / "model.py").write_text(f"N = {index}")
        bot = "import model\ndef bot(view): return view.legal_moves()[model.N]"
        (folder / name / "bot.py").write_text(bot)
    agents, view = [kc_agents.load(f"{n}/bot.py:bot") for n in "ab"], CrossGame(seed=1).view()
    expected = [view.legal_moves()[0], view.legal_moves()[-1]]
    assert [agent.choose(view) for agent in agents] == expected
    assert [agent.choose(view) for agent in pickle.loads(pickle.dumps(agents))] == expected


def test_an_agent_gets_its_own_modules_even_if_it_imports_them_as_it_plays(folder):
    for name, index in (("a", 0), ("b", -1)):
        (folder / name).mkdir()
        (folder / name / "model.py").write_text(f"N = {index}")
        bot = "def bot(view):\n import model\n return view.legal_moves()[model.N]"
        (folder / name / "bot.py").write_text(bot)
    agents, view = [kc_agents.load(f"{n}/bot.py:bot") for n in "ab"], CrossGame(seed=1).view()
    expected = [view.legal_moves()[0], view.legal_moves()[-1]]
    assert [agent.choose(view) for agent in agents * 2] == expected * 2


@pytest.mark.parametrize("name", ["ppo", "sharp", "medium", "expert", "expert:count=2"])
def test_a_built_in_agent_has_the_digest_of_its_network(name):
    wanted = hashlib.sha256(names.weights_file("ppo-v2").read_bytes()).hexdigest()
    assert kc_agents.load(name).sha256 == wanted


def test_a_result_has_the_digests_of_what_played_and_not_of_what_is_there_now(kc, folder):
    agent = kc_agents.load(write_run(folder / "run", seed=1))
    played = hashlib.sha256((folder / "run/best.safetensors").read_bytes()).hexdigest()
    out = kc("eval", "random", "--opponent=run", "--deals=1", "--csv=r.csv").out
    assert played[:12] in out
    assert played in (folder / "r.csv").read_text()
    write_run(folder / "run", seed=2)
    assert evaluate(agent, deals=1).agent.sha256 == played != evaluate("run", deals=1).agent.sha256


MADE_OF_FILES = """
from pathlib import Path
from parts import first
SECOND = int(Path(__file__).with_name("second.txt").read_text())

class Mine:
    def __init__(self, path):
        self.third = int(Path(path).read_text())
        with open("log.txt", "a") as log:
            log.write("loaded")

    def choose(self, view):
        import late
        return view.legal_moves()[first.N + SECOND + self.third]
"""


@pytest.mark.parametrize("module", ["mine", "mine.py"])
@pytest.mark.parametrize("changed", ["parts/first.py", "second.txt", "third.pt", "late.py"])
def test_the_digest_of_a_users_agent_covers_its_code_and_data(folder, module, changed):
    texts = {"mine.py": MADE_OF_FILES, "parts/first.py": "N = 0", "late.py": "N = 0"}
    texts["parts/__init__.py"] = ""
    (folder / "parts").mkdir()
    for file, text in (texts | {"second.txt": "0", "third.pt": "0", "other.py": ""}).items():
        (folder / file).write_text(text)
    name, view = f"{module}:Mine:path=third.pt", CrossGame(seed=1).view()
    before = kc_agents.load(name)
    (folder / "other.py").write_text("unused = 1")
    assert pickle.loads(pickle.dumps(before)).sha256 == kc_agents.load(name).sha256
    (folder / changed).write_text((folder / changed).read_text().replace("0", "+1"))
    after = kc_agents.load(name)
    assert after.sha256 != before.sha256
    assert after.choose(view) == view.legal_moves()[changed != "late.py"]
    assert before.choose(view) == view.legal_moves()[0]


def test_the_digest_covers_weights_that_a_library_opens_by_itself(folder):
    (folder / "mine.py").write_text(
        "from safetensors.numpy import load_file\n"
        "PLACE = load_file('net.safetensors')['place'][0]\n"
        "def bot(view): return view.legal_moves()[PLACE]"
    )
    agents, view = [], CrossGame(seed=1).view()
    for places in ([0], [1, 1]):
        save_file({"place": np.array(places)}, "net.safetensors")
        agents.append(kc_agents.load("mine.py:bot"))
    assert [agent.choose(view) for agent in agents] == list(view.legal_moves()[:2])
    assert agents[0].sha256 != agents[1].sha256


def test_a_network_of_one_game_only_says_so_in_the_other(monkeypatch):
    monkeypatch.setitem(names.NETWORKS, "cross", ("ppo-v1", "ppo-v2"))
    assert names.weights_file("ppo").name == "cross-ppo-v2.safetensors"
    assert names.weights_file("ppo", "solitaire").name == "solitaire-ppo-v1.safetensors"
    with pytest.raises(AgentError, match="ppo-v2 plays the cross game, not the solitaire"):
        kc_agents.load("ppo-v2", "solitaire")


def test_what_an_agent_prints_stays_out_of_the_json(kc, own):
    ran = kc("eval", "agents:Named", "--deals", 1, "--json")
    assert json.loads(ran.out)["agent"]["name"] == "deep thought"
    assert "thinking" in ran.err


def test_two_files_of_one_name_are_two_agents(folder):
    for name, index in (("a", 0), ("b", -1)):
        (folder / name).mkdir()
        (folder / name / "bot.py").write_text(f"def bot(view): return view.legal_moves()[{index}]")
    view = CrossGame(seed=3).view()
    chosen = [kc_agents.load(f"{name}/bot.py:bot").choose(view) for name in "ab"]
    assert chosen == [view.legal_moves()[0], view.legal_moves()[-1]]
    assert chosen[0] != chosen[1]


def test_agents_travel_without_their_files(own, tmp_path_factory, monkeypatch):
    write_run(own / "run")
    agents = [kc_agents.load(name) for name in ("agents:Mine", "agents.py:function", "run")]
    expected = [str(agent.choose(CrossGame(seed=3).view())) for agent in agents]
    packed = pickle.dumps(agents)
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    shutil.rmtree(own)
    script = (
        "import pickle, sys, kc_env; view = kc_env.CrossGame(seed=3).view()\n"
        "moves = [str(agent.choose(view)) for agent in pickle.load(sys.stdin.buffer)]\n"
        "print(moves, 'torch' in sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", script], input=packed, capture_output=True)
    assert ran.stdout.decode().endswith(f"{expected} False\n"), ran.stderr


def test_an_agent_that_cannot_travel_is_named():
    class Rooted:
        def __init__(self):
            self.ideas = (idea for idea in ())

        def choose(self, view):
            return view.legal_moves()[0]

    with pytest.raises(AgentError, match="agent Rooted cannot be sent to a worker"):
        evaluate(Rooted(), workers=2)


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ("agents:illegal", "chose '"),
        ("agents:nonsense", "chose None"),
        ("agents:raising", "raised RuntimeError: out of ideas"),
        ("agents:leaving", "tried to end the program"),
        ("agents:broken", "OSError: no weights"),
        ("agents:number", "3 has no choose(view) method"),
        ("agents:Nth:m=1", "unexpected keyword argument 'm'"),
        ("agents:nth:m=1", "unexpected keyword argument 'm'"),
        ("agents:Nth:n=1,n=2", "n is given twice"),
        ("agents:Nth:1", "cannot read the arguments"),
        ("agents:Nth(exit())", "cannot read the arguments"),
        ("agents:Nth(n=1", "cannot read the arguments"),
        ("agents:instance:n=1", "only a class or a function takes arguments"),
        ("agents:Absent", "no attribute 'Absent'"),
        ("agents.py:Absent", "agents.py has no attribute 'Absent'"),
        ("absent:Mine", "No module named 'absent'"),
        ("absent.py:Mine", "there is no file absent.py"),
        ("typo.py:Mine", "SyntaxError"),
        ("agents.py", "as in agents.py:MyAgent"),
        ("heurstic", "did you mean heuristic?"),
        ("runs/absent", "there is no agent or file"),
        ("empty", "not a run folder"),
        ("~nobody-at-all/run", "there is no agent or file"),
        ("~mine.py:Mine", "there is no file"),
    ],
)
@pytest.mark.parametrize("seat", [[], ["heuristic", "--opponent"]])
def test_a_faulty_agent_is_named_with_its_fault(kc, own, seat, agent, cause):
    (own / "typo.py").write_text("def (")
    (own / "empty").mkdir()
    refusal = kc("eval", *seat, agent, "--deals", 2).refusal
    assert agent in refusal
    assert cause in refusal


@pytest.mark.parametrize("name", ["", "x" * 5000, "a\0b"])
def test_a_name_that_no_file_could_have_is_refused(name):
    with pytest.raises(AgentError, match="there is no agent or file"):
        kc_agents.load(name)


def test_a_faulty_weights_file_is_named_with_its_fault(kc, folder, monkeypatch):
    whole = write_weights(folder / "whole.safetensors").read_bytes()
    (folder / "cut.safetensors").write_bytes(whole[: len(whole) // 2])
    (folder / "empty.safetensors").touch()
    (folder / "model.pt").write_bytes(pickle.dumps({"weights": [1, 2]}))
    save_file({"w": np.zeros(3)}, folder / "foreign.safetensors")
    write_weights(folder / "other.safetensors", "solitaire")
    with monkeypatch.context() as patch:
        patch.setattr(
            weights.Network, "encoding", property(lambda _: "features-v99", lambda *_: None)
        )
        write_weights(folder / "newer.safetensors")
    for file, cause in {
        "cut.safetensors": "cut short",
        "empty.safetensors": "cut short",
        "model.pt": "not a safetensors file",
        "foreign.safetensors": "not a kings-corner-weights file",
        "other.safetensors": "for the solitaire game, not the cross game",
        "newer.safetensors": "features-v99",
    }.items():
        refusal = kc("eval", file, "--players", 2).refusal
        assert file in refusal
        assert cause in refusal
