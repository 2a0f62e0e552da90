"""The steps and restarts of `Episodes`, on a device and with no wait for it."""

from typing import NamedTuple

import torch
from torch import Tensor

from kc_env.batch import ledger
from kc_env.batch.table import REDEAL, WAIT
from kc_env.device import loops
from kc_env.device.stepper import DeviceStepper
from kc_env.encodings import history
from kc_env.envs.episodes import Episodes
from kc_env.kernels.launchers import Launcher
from kc_env.kernels.records import Records


class TensorStep(NamedTuple):
    rewards: Tensor
    terminated: Tensor
    truncated: Tensor
    illegal: Tensor
    by_seat: dict[str, Tensor]
    """What self-play and matches add to the infos."""


class TensorEpisodes:
    """Goes on from where `host` stands. `download` and `upload` are as for a `DeviceStepper`."""

    def __init__(self, host: Episodes, launch: Launcher) -> None:
        self._host, self._launch, self._count = host, launch, host.count
        self._stepper, self._code = DeviceStepper(host.stepper, launch.device), host.encoding._code
        self._stepper.launch = launch
        self._history_rows = torch.tensor(
            history.rows(host.stepper.spec.name), device=launch.device
        )
        self._upload_counts()

    def upload(self) -> None:
        self._stepper.upload()
        self._upload_counts()

    def _upload_counts(self) -> None:
        host, device = self._host, self._launch.device
        self.done = torch.tensor(host.done, device=device)
        self._steps = torch.tensor(host._steps, device=device)
        if host.ledger:
            self._accounts = Records.of(host.ledger._accounts, device)

    def download(self) -> None:
        host = self._host
        self._stepper.download()
        host.done[:], host._steps[:] = self.done.cpu().numpy(), self._steps.cpu().numpy()
        if host.ledger:
            host.ledger._accounts[:] = self._accounts.numpy()

    def step(self, actions: Tensor, restarts: bool) -> TensorStep:
        """Games that were done ignore their actions: they start anew, or else stay as they are."""
        stepper, were_done = self._stepper, self.done
        moves, illegal = torch.empty_like(actions), torch.empty_like(were_done)
        arguments = stepper.views, actions, were_done, REDEAL if restarts else WAIT, moves, illegal
        self._launch(loops.decoder(self._code), self._count, *arguments)
        if self._host.settings.illegal == "raise" and illegal.any():  # which is a wait
            self.download()
            game = int(illegal.nonzero()[0])
            self._host.refuse(game, int(actions[game]))
        stepper._advance(stepper.everywhere, moves)

        are_new = were_done if restarts else torch.zeros_like(were_done)
        rewards, by_seat = self._settle(are_new, is_step=True)
        terminated, truncated = stepper.states["ending"] != 0, torch.zeros_like(were_done)
        if self._host._limit is not None:
            self._steps = torch.where(are_new, 0, self._steps + ~were_done)
            truncated = self._steps >= self._host._limit
        self.done = terminated | truncated
        return TensorStep(
            torch.where(were_done, 0, rewards), terminated, truncated, illegal, by_seat
        )

    def restart(self) -> dict[str, Tensor]:
        """Start anew the games that are done, and return the new positions' `by_seat`."""
        stepper, done = self._stepper, self.done
        stepper._advance(stepper.everywhere, torch.where(done, REDEAL, WAIT))
        self._steps, self.done = torch.where(done, 0, self._steps), torch.zeros_like(done)
        return self._settle(done, is_step=False)[1]

    def observe(self) -> tuple[Tensor, Tensor]:
        """Every game's observation and mask."""
        host, launch, count, stepper = self._host, self._launch, self._count, self._stepper
        observations = launch.empty(count, host.observer.size, dtype=torch.int8)
        masks = launch.empty(count, host.observer.actions, dtype=torch.int8)
        launch(loops.observer(self._code), count, stepper.views, observations, masks)
        if host.settings.is_match:
            start = host.encoding.slices["totals"].start
            launch(loops.observe_match, count, stepper.views, observations, start)
        if host.settings.history:
            games = stepper.states, stepper.tables, stepper.views, stepper.log
            rows, start = self._history_rows, host.encoding.size
            launch(loops.observe_history, count, *games, rows, observations, start)
        return observations, masks

    def _settle(self, are_new: Tensor, is_step: bool) -> tuple[Tensor, dict[str, Tensor]]:
        """Each game's reward, and its `by_seat`."""
        accounts, stepper, launch = self._host.ledger, self._stepper, self._launch
        if accounts is None:
            return stepper.rewards, {}
        reward, seat = launch.empty(self._count), torch.empty_like(stepper.everywhere)
        rewards = launch.empty(self._count, accounts._players)
        scores, points = (seat.new_empty(self._count, accounts._scored) for _ in range(2))
        games = stepper.states, stepper.tables, stepper.views, self._accounts, are_new
        statement = ledger.Statement(reward, seat, rewards, scores, points)  # type: ignore[arg-type]
        launch(ledger._loop(stepper.spec), self._count, accounts._kind, *games, is_step, *statement)
        return reward, self._host.by_seat(statement)  # type: ignore[return-value]
