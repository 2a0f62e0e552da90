"""A stepper whose games live on a torch device."""

from typing import Protocol, runtime_checkable

import torch
from torch import Tensor

from kc_env.batch.loops import loops
from kc_env.batch.stepper import Stepper
from kc_env.batch.table import FIRST_AGENT, NEXT_GAME, WAIT
from kc_env.core.cards import CARDS
from kc_env.kernels.launchers import Launcher
from kc_env.kernels.records import Records

_RECORDS, _TENSORS = ("states", "tables", "views"), ("log", "rewards", "seat_rewards")


@runtime_checkable
class DeviceAgent(Protocol):
    def choose_on_device(self, views: Records, games: Tensor) -> Tensor:
        """The code of a legal move for each of these games."""


class DeviceStepper:
    """Takes over the games of a `Stepper`, and plays them with the same kernels.

    On the CPU the two share their memory. Otherwise `download` and `upload` bring one up to date
    with the other. No argument is checked, since that would mean waiting for the device.
    """

    states: Records
    tables: Records
    views: Records
    log: Tensor
    rewards: Tensor
    seat_rewards: Tensor

    def __init__(self, host: Stepper, launch: Launcher) -> None:
        self.host, self.launch, self.spec = host, launch, host.spec
        self.everywhere = torch.arange(len(host), device=launch.device)
        self._no_decks = launch.empty(0, CARDS, dtype=torch.int8)
        self.upload()

    def __len__(self) -> int:
        return len(self.host)

    def upload(self) -> None:
        for name in _RECORDS:
            setattr(self, name, Records.of(getattr(self.host, name), self.launch.device))
        for name in _TENSORS:
            setattr(self, name, torch.from_numpy(getattr(self.host, name)).to(self.launch.device))

    def download(self) -> None:
        if self.launch.device.type != "cpu":
            for name in _RECORDS:
                getattr(self.host, name)[:] = getattr(self, name).numpy()
            for name in _TENSORS:
                getattr(self.host, name)[:] = getattr(self, name).cpu().numpy()

    def deal(self, games: Tensor, seeds: Tensor | None = None) -> None:
        """Start these episodes. Seeds are the same 64 bits as the host's, as signed numbers."""
        if seeds is not None:
            self.tables["seed"][games] = self.tables["seed_stream"][games] = seeds
        arguments = self.states, self.tables, games, seeds is None, self._no_decks
        self.launch(loops(self.spec).deal, len(games), *arguments)
        self.play(games, torch.full_like(games, WAIT))

    def play(self, games: Tensor, moves: Tensor) -> None:
        """Make a legal move in each game, and the bots' replies. Agents wait for `ask_agents`."""
        self._advance(games, moves, bool(self.host.whole_matches))

    def next_games(self, games: Tensor) -> None:
        self._advance(games, torch.full_like(games, NEXT_GAME), whole_matches=False)

    def ask_agents(self, among: Tensor) -> int:
        """Have each agent move once wherever it is to, among these games; count those moves."""
        asked = 0
        for number, agent in enumerate(self.host.agents):
            games = among[self.tables["mover"][among] == FIRST_AGENT - number]
            if len(games) and isinstance(agent, DeviceAgent):
                self.play(games, agent.choose_on_device(self.views, games))
            elif len(games):
                self._ask_on_host(games)
            asked += len(games)
        return asked

    def shares(self, games: Tensor) -> Tensor:
        """Each seat's share of these finished episodes: 1 for a win, and 1/k of a k-way draw."""
        seats = torch.arange(self.spec.kernels.MAX_SEATS, device=games.device)
        won = (self.tables["winners"][games, None] >> seats & 1).float()
        return won / won.sum(1, keepdim=True).clamp(min=1)

    def _ask_on_host(self, games: Tensor) -> None:
        self.download()
        self.host.ask_agents(games.cpu().numpy())
        if self.launch.device.type != "cpu":
            self.upload()

    def _advance(self, games: Tensor, moves: Tensor, whole_matches: bool) -> None:
        arrays = (getattr(self, name) for name in (*_RECORDS, *_TENSORS))
        self.launch(loops(self.spec).play, len(games), *arrays, games, moves, whole_matches)
