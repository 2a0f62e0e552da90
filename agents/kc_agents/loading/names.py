"""Finding an agent by its name or its path."""

import os
import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TypeAlias

from kc_agents.exact.agent import Solved
from kc_agents.loading import paths
from kc_agents.loading.code import import_agent
from kc_agents.loading.digests import digest, stamps
from kc_agents.loading.zips import load_zip
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.blend import MEDIUM_LAPSES, Blend
from kc_agents.policy.guide import Predictor
from kc_agents.policy.sampling import with_temperature
from kc_agents.policy.sharp import Sharp
from kc_agents.search.agent import SearchAgent, read_budget
from kc_env.batch.players import Bot, as_agent, bot_names
from kc_env.catalog import GAMES, spec
from kc_env.core.agent import Agent, BatchAgent
from kc_env.core.errors import AgentError, brief
from kc_env.core.files import PathLike

AgentLike: TypeAlias = str | os.PathLike[str] | Agent

SHIPPED = Path(__file__).parents[1] / "shipped"
NETWORKS = {"cross": ("ppo-v1", "ppo-v2"), "solitaire": ("ppo-v1",)}
"""Each game's shipped networks, oldest first. `ppo` names the last."""
_NAMED_SINCE_V1 = ("sharp", *NETWORKS["cross"][1:])  # in an older run, these name folders
_EXPERT_WITH_BUDGET = re.compile(r"\s*expert\s*:.*=", re.IGNORECASE)
_EXPERT_OVER = re.compile(
    r"\s*expert\s*(?P<budget>:[^:,]*)??[:,]\s*policy\s*=(?P<policy>.*)", re.IGNORECASE
)
_CODE = re.compile(
    r"(?P<module>.+?\.py|\w+(\.\w+)*):(?P<attribute>\w+(\.\w+)*)(?P<arguments>([(:].*)?)"
)


def load(agent: AgentLike, game: str | None = "cross", *, trust: bool = False) -> BatchAgent:
    """The agent that a name or a path stands for. Whatever is returned can be pickled.

    `agent` is a built-in name, a run folder, a weights file, a MaskablePPO zip, or your own code as
    `module:attribute` or `file.py:attribute`, with any arguments as in `file.py:Class:depth=3`.
    A network samples its moves if `:temperature=1` follows its name, and the expert searches over
    it as `expert:policy=NAME`.

    A built-in name wins over a path: write `./ppo` for a folder of that name. With `game=None`,
    the game is the one that the agent was made for, and the cross game if it plays both. `trust`
    lets a zip with a custom policy run its pickled code.
    """
    if game is not None:
        spec(game)
    if not isinstance(agent, str | os.PathLike):
        return as_agent(agent, game or getattr(agent, "game", "cross"))
    return _named(agent, game, "ppo", trust)


def _named(agent: PathLike, game: str | None, network: str, trust: bool) -> BatchAgent:
    """`network` is the shipped one by which `ppo`, `sharp`, `medium` and `expert` play."""
    if isinstance(agent, str) and (over := _EXPERT_OVER.fullmatch(agent)):
        policy = _named(over["policy"].strip(), game, network, trust)
        budget = read_budget(f"expert{over['budget']}") if over["budget"] else {}
        expert = Expert(policy.game, policy=policy, **budget)
        expert.name += f":policy={policy.name}"
        return expert
    if isinstance(agent, str) and (sampler := _sampler(agent, game, network, trust)):
        return sampler
    if games := _games_of_name(agent):
        return _built_in(str(agent).strip().lower(), game or games[0], network)
    text = os.fspath(agent)
    if _EXPERT_WITH_BUDGET.match(text):
        return Expert(game or "cross", policy=network, **read_budget(text))
    if (path := paths.find_weights(text)) is not None:
        return _from_file(path, text, game, trust)
    if text.strip().lower() == Solved.name:  # after paths, since it is newer than users' folders
        return as_agent(Solved(), game or "cross")
    if code := _CODE.fullmatch(text):
        return import_agent(code["module"], code["attribute"], code["arguments"], game)
    raise _unknown(text, game or "cross")


class Expert(SearchAgent):
    """The search over `policy`: weights from `kc train`, or any agent that has `predict(views)`.

    It searches for `seconds` a move, or to a `count`. With a count its move depends on the view
    alone.
    """

    def __init__(
        self,
        game: str = "cross",
        *,
        seconds: float | None = None,
        count: int | None = None,
        policy: AgentLike = "ppo",
    ) -> None:
        agent = load(policy, spec(game).name)
        guide = agent if isinstance(agent, PolicyAgent) else Predictor(agent)
        super().__init__(guide, seconds=seconds, count=count)
        self.sha256 = agent.sha256


def load_together(
    agents: Sequence[AgentLike], game: str | None = None, *, trust: bool = False
) -> list[BatchAgent]:
    """Agents for one game: by default, that of the first one which plays only one.

    An agent that is named twice is loaded once.
    """
    keys = [agent if isinstance(agent, str | os.PathLike) else id(agent) for agent in agents]
    loaded: dict[object, BatchAgent] = {}
    for key, agent in sorted(
        zip(keys, agents, strict=True), key=lambda pair: _game_uncertainty(pair[1])
    ):
        if key not in loaded:
            loaded[key] = load(agent, game, trust=trust)
            game = loaded[key].game
    return [loaded[key] for key in keys]


def load_as_of(network: str | None, agent: str, game: str) -> BatchAgent:
    """`load`, with `ppo`, `sharp`, `medium` and `expert` playing by this shipped network."""
    network = network or NETWORKS[game][-1]
    if network == "ppo-v1" and agent in _NAMED_SINCE_V1 and paths.find_weights(agent):
        return load(Path(agent), game)
    return _named(agent, game, network, trust=False)


def split_expert(agent: str) -> tuple[str, str]:
    """The `expert:policy=` that a name starts with, which is empty if it has none, and the rest."""
    over = _EXPERT_OVER.fullmatch(agent)
    return (agent[: over.start("policy")], over["policy"].strip()) if over else ("", agent)


def is_built_in(agent: str) -> bool:
    expert, policy = split_expert(agent)
    if expert:
        return bool(_games_of_name(policy))
    return bool(_games_of_name(agent) or _EXPERT_WITH_BUDGET.match(agent))


def built_in_names(game: str) -> tuple[str, ...]:
    levels = ("sharp", "medium") if game == "cross" else ()
    return (*bot_names(game), *levels, "ppo", *NETWORKS[game], "expert")


def weights_file(agent: AgentLike, game: str = "cross") -> Path | None:
    """The file that holds this agent's weights, if it is named by one."""
    if not isinstance(agent, str | os.PathLike):
        return None
    if _games_of_name(agent):
        name = str(agent).strip().lower()
        return _shipped_file(name, game) if name in ("ppo", *NETWORKS[game]) else None
    return paths.find_weights(os.fspath(agent))


def _shipped_file(name: str, game: str) -> Path:
    version = NETWORKS[game][-1] if name == "ppo" else name
    return SHIPPED / f"{game}-{version}.safetensors"


def _games_of_name(agent: AgentLike) -> list[str]:
    """The games that have a built-in agent of this name."""
    name = agent.strip().lower() if isinstance(agent, str) else None
    if name != agent and name is not None and os.path.exists(str(agent)):  # noqa: PTH110
        return []  # a folder called PPO
    return [game for game in GAMES if name in built_in_names(game)]


def _game_uncertainty(agent: AgentLike) -> int:
    """0 if the agent belongs to one game, 1 if it may, and 2 if it plays both."""
    agent = paths.split_temperature(agent)[0] if isinstance(agent, str) else agent
    if len(_games_of_name(agent)) > 1 or (
        isinstance(agent, str) and _EXPERT_WITH_BUDGET.match(agent)
    ):
        return 2
    if isinstance(agent, str | os.PathLike):
        return int(_CODE.fullmatch(os.fspath(agent)) is not None)
    return int(not isinstance(agent, BatchAgent))


def _built_in(name: str, game: str, network: str) -> BatchAgent:
    if name not in built_in_names(game):
        raise AgentError(
            f"agent {name} plays the {_games_of_name(name)[0]} game, not the {game} game"
        )
    if name == "expert":
        return Expert(game, policy=network)
    if name in bot_names(game):
        return Bot(name, game)
    file = _shipped_file(name if name in NETWORKS[game] else network, game)
    policy = PolicyAgent.load(file, game, name)
    policy.sha256 = digest([file])
    agent: BatchAgent = policy
    if name == "sharp":
        agent = Sharp(policy)
    elif name == "medium":
        agent = Blend(policy, Bot("heuristic"), MEDIUM_LAPSES, name)
    agent.sha256 = policy.sha256
    return agent


def _sampler(text: str, game: str | None, network: str, trust: bool) -> BatchAgent | None:
    """The agent for a name that ends in a temperature, unless that is an argument of user code."""
    name, suffix = paths.split_temperature(text)
    path = None if not suffix or is_built_in(name) else paths.find_weights(name)
    if not suffix or (path is None and not is_built_in(name) and _CODE.fullmatch(text)):
        return None
    temperature = paths.temperature_in(suffix)
    if path is not None:
        return _from_file(path, name, game, trust, temperature)
    if not is_built_in(name):
        raise _unknown(name, game or "cross")
    games = _games_of_name(name)
    policy = _built_in(name.strip().lower(), game or games[0], network) if games else None
    if not isinstance(policy, PolicyAgent):
        raise AgentError(f"only a plain network, such as ppo, takes a temperature, not {name}")
    return with_temperature(policy, temperature)


def _from_file(
    path: Path, text: str, game: str | None, trust: bool, temperature: float = 0
) -> BatchAgent:
    name, statistics = paths.name_of(text, path), paths.find_statistics(text)
    if path.suffix == ".py":
        raise AgentError(f"say which agent in {path} is meant, as in {path}:MyAgent")
    if not path.is_file():
        raise AgentError(f"cannot load agent {name}: {path} is not an ordinary file")
    before = stamps(filter(None, (path, statistics)))
    if paths.is_zip(path):
        agent = load_zip(path, name, game, trust, statistics, temperature)
    elif statistics is not None:
        raise AgentError(f"only a MaskablePPO zip takes normalize=, and {path} is not one")
    else:
        agent = with_temperature(PolicyAgent.load(path, game, name), temperature)
    agent.sha256 = digest(before)
    # A run that is still training may have replaced its weights meanwhile.
    return agent if stamps(before) == before else _from_file(path, text, game, trust, temperature)


def _unknown(text: str, game: str) -> AgentError:
    names = built_in_names(game)
    close = get_close_matches(text[:100].lower(), names, n=1)
    return AgentError(
        f"there is no agent or file {brief(text, 200)}"
        + (f" (did you mean {close[0]}?)" if close else "")
        + f": choose {', '.join(names)}, a run folder, a weights file, a MaskablePPO zip, "
        "module:attribute or file.py:attribute"
    )
