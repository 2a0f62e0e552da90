"""Connecting to Ray, which is optional, and is imported only when it is needed."""

import importlib.util
import ipaddress
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import urlsplit

from kc_env.core.errors import KingsCornerError, OptionError, brief, one_line
from kc_env.core.options import whole_number

MAX_CPUS = 4096
ANSWER_SECONDS = 10.0
NOT_INSTALLED = 'Ray is not installed: pip install "kings-corner-rl[ray]"'

_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])


class ClusterError(KingsCornerError):
    """Ray is not installed, cannot be reached, or could not do the work."""


@contextmanager
def connect(address: str, *, cpus: int | None = None) -> Iterator[None]:
    """Be connected to Ray inside a `with` block. A connection that is already open is kept.

    `address` is `host:port`, `ray://host:port`, `auto` for the cluster that this machine is part
    of, or `local` to start Ray on loopback, with `cpus` workers, for the length of the block.
    """
    if cpus is not None and address != "local":
        raise OptionError("a running Ray cluster has its own workers: set their number with local")
    if cpus is not None:
        whole_number("workers", cpus, 1, MAX_CPUS)
    if address not in ("local", "auto"):
        _host_and_port(address)
    if importlib.util.find_spec("ray") is None:
        raise ClusterError(NOT_INSTALLED)
    import ray

    if ray.is_initialized():
        current = ray.get_runtime_context().gcs_address
        if address not in ("local", "auto", current) and not address.startswith("ray://"):
            raise ClusterError(f"this process is already connected to Ray at {current}")
        yield
        return
    with ExitStack() as stack:
        options: dict[str, Any] = {}
        if address == "auto":
            address = _running_cluster()
        if address == "local":
            # On a machine with TPUs, Ray would ask the cloud's metadata service about them.
            options = {"num_cpus": cpus, "include_dashboard": False, "resources": {"TPU": 0}}
        else:
            _check_answers(address)
        if address == "local" or _is_loopback(_host_and_port(address)[0]):
            stack.enter_context(loopback_only())
        stack.callback(ray.shutdown)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except Exception as error:
            raise ClusterError(f"cannot use Ray at {address}: {one_line(error)}") from error
        yield


@contextmanager
def loopback_only() -> Iterator[None]:
    """Keep the Ray nodes that start meanwhile from addressing anything beyond this machine."""
    from unittest.mock import patch

    from ray._private import node, ray_constants

    # Ray finds its own address by opening a socket towards a public DNS server, unless told that
    # there is no cluster, as on macOS. Its API server asks three clouds' metadata services where
    # it is, even with the dashboard and usage reports off, and no setting leaves that server out.
    settings = {ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0", "RAY_USAGE_STATS_ENABLED": "0"}
    with (
        patch.dict(os.environ, settings),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        patch.object(node.Node, "start_api_server"),
    ):
        yield


def _running_cluster() -> str:
    from ray._private.services import get_ray_address_from_environment

    try:
        return str(get_ray_address_from_environment("auto", None))
    except ConnectionError:
        raise ClusterError("no Ray cluster runs on this machine: give host:port or local") from None


def _host_and_port(address: object) -> tuple[str, int]:
    try:
        if isinstance(address, str):
            parts = urlsplit(address if "://" in address else f"//{address}")
            if parts.scheme in ("", "ray") and parts.hostname and parts.port and not parts.path:
                return parts.hostname, parts.port
    except ValueError:
        pass
    raise OptionError(
        f"a Ray address is local, auto, host:port or ray://host:port, not {brief(address)}"
    )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _check_answers(address: str) -> None:
    """Greet the address as a gRPC client would. Ray itself would keep trying for many minutes."""
    try:
        with socket.create_connection(_host_and_port(address), ANSWER_SECONDS) as connection:
            if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
                return
            connection.sendall(_HTTP2_GREETING)
            with connection.makefile("rb") as reply:
                if reply.read(4)[3:] == b"\x04":  # a SETTINGS frame
                    return
            cause = "something else listens there (Ray's port is 6379 by default)"
    except TimeoutError:
        cause = f"no reply in {ANSWER_SECONDS:g} s"
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or one_line(error)
    raise ClusterError(f"Ray does not answer at {address}: {cause}")
