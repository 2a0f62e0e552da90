"""A stepper whose games live on a torch device."""

from typing import Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from kc_env.batch.loops import loops
from kc_env.batch.stepper import Stepper
from kc_env.batch.table import FIRST_AGENT, NEXT_GAME, WAIT, Games
from kc_env.core.cards import CARDS
from kc_env.core.errors import IllegalMoveError, OptionError, brief
from kc_env.device.choosing import valid_device
from kc_env.device.launcher import DeviceLauncher
from kc_env.device.records import Records


@runtime_checkable
class DeviceAgent(Protocol):
    def _choose_on_device(self, views: Records, games: Tensor) -> Tensor:
        """The code of a legal move for each of these games."""


class DeviceStepper:
    """Takes over the games of a `Stepper`, and plays them with the same kernels.

    On the CPU the two share their memory. Otherwise `download` and `upload` bring one up to date
    with the other. The public methods check their arguments, and so wait for the device.
    """

    def __init__(self, host: Stepper, device: str | torch.device) -> None:
        if not isinstance(host, Stepper):
            raise OptionError(f"host must be a Stepper, not {brief(host)}")
        launch = DeviceLauncher(valid_device(device), host.threads)
        self.host, self.launch, self.spec = host, launch, host.spec
        self._games = Games(*map(launch.to_device, host._games))
        self.states, self.tables, self.views, _, self.rewards, self.seat_rewards = self._games
        self.everywhere = torch.arange(len(host), device=launch.device)
        self._no_decks = launch.empty((0, CARDS), np.int8)

    def __len__(self) -> int:
        return len(self.host)

    def upload(self) -> None:
        self.launch.upload(self.host._games, self._games)

    def download(self) -> None:
        self.launch.download(self._games, self.host._games)

    def deal(self, games: Tensor, seeds: Tensor | None = None) -> None:
        """Start these episodes. Seeds are the same 64 bits as the host's, as signed numbers."""
        games = self._valid_games(games)
        if seeds is not None:
            seeds = self._whole_numbers("seeds", seeds, len(games))
            self.tables["seed"][games] = self.tables["seed_stream"][games] = seeds
        elif not self.tables["move_stream"][games].all():
            raise OptionError("a game's first deal on a device needs a seed")
        arguments = self._games, games, seeds is None, self._no_decks
        self.launch(loops(self.spec).deal, len(games), *arguments)
        self._advance(games, torch.full_like(games, WAIT))

    def play(self, games: Tensor, moves: Tensor) -> None:
        """Make a move in each game, and the bots' replies. Agents wait for `ask_agents`."""
        games = self._valid_games(games)
        moves = self._whole_numbers("moves", moves, len(games))
        self._require_playable(games, moves)
        self._advance(games, moves)

    def next_games(self, games: Tensor) -> None:
        games = self._valid_games(games)
        if not self.tables["move_stream"][games].all():
            raise OptionError("next_games needs games that have been dealt")
        self._advance(games, torch.full_like(games, NEXT_GAME))

    def ask_agents(self, among: Tensor) -> int:
        """Have each agent move once wherever it is to, among these games; count those moves."""
        asked, among = 0, self._valid_games(among) if self.host.agents else among
        for number, agent in enumerate(self.host.agents):
            games = among[self.tables["mover"][among] == FIRST_AGENT - number]
            if len(games) and isinstance(agent, DeviceAgent):
                self._advance(games, agent._choose_on_device(self.views, games))
            elif len(games):
                self.download()
                self.host.ask_agents(games.cpu().numpy())
                self.upload()
            asked += len(games)
        return asked

    def shares(self, games: Tensor) -> Tensor:
        """Each seat's share of these finished episodes: 1 for a win, and 1/k of a k-way draw."""
        seats = torch.arange(self.spec.kernels.MAX_SEATS, device=self.launch.device)
        won: Tensor = (self.tables["winners"][self._valid_games(games), None] >> seats & 1).float()
        return won / won.sum(1, keepdim=True).clamp(min=1)

    def _whole_numbers(self, name: str, given: Tensor, count: int | None = None) -> Tensor:
        device = self.everywhere.device
        is_valid = isinstance(given, Tensor) and (given.dtype, given.device) == (
            torch.int64,
            device,
        )
        if not is_valid or given.ndim != 1 or count not in (None, len(given)):
            raise OptionError(
                f"{name} must be an int64 tensor on '{device}', with an entry for each game, "
                f"not {brief(given)}"
            )
        return given.contiguous()

    def _valid_games(self, games: Tensor) -> Tensor:
        if len(games := self._whole_numbers("games", games)):
            lowest, highest = map(int, games.aminmax())
            if lowest < 0 or highest >= len(self) or games.bincount().max() > 1:
                raise OptionError(f"games must be distinct numbers from 0 to {len(self) - 1:,}")
        return games

    def _require_playable(self, games: Tensor, moves: Tensor) -> None:
        refused = torch.empty_like(games, dtype=torch.bool)
        if self.launch(loops(self.spec).check, len(games), self._games, games, moves, refused):
            game, move = (int(each[refused][0]) for each in (games, moves))
            raise IllegalMoveError(f"game {game} cannot take the move with code {move} now")

    def _advance(self, games: Tensor, moves: Tensor) -> None:
        whole_matches = bool(self.host.whole_matches)
        self.launch(loops(self.spec).play, len(games), self._games, games, moves, whole_matches)
