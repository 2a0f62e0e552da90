"""Where the server listens, and the links that lead there. It imports nothing slow."""

import errno
import ipaddress
import socket
from dataclasses import dataclass
from typing import Self

import ifaddr

LOOPBACK = "127.0.0.1"


class ListenError(OSError):
    """The port cannot be had. The message says what to do."""


@dataclass(frozen=True)
class Listener:
    """A listening socket. One that is open to the network has a `key`, which the host must give."""

    socket: socket.socket
    key: str | None = None

    @classmethod
    def open(cls, port: int, lan: bool = False) -> Self:
        try:
            listening = socket.create_server(("0.0.0.0" if lan else LOOPBACK, port))
        except OSError as error:
            is_busy = error.errno == errno.EADDRINUSE
            cause = "is in use, perhaps by another kc serve" if is_busy else "is not allowed"
            raise ListenError(
                f"port {port} {cause}: give another with --port, or --port 0 for any free one"
            ) from error
        # Connections inherit this. Without it, a body waits 40 ms behind its headers.
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return cls(listening)

    def address(self, host: str = LOOPBACK) -> str:
        return f"http://{host}:{self.socket.getsockname()[1]}/"

    def link(self, host: str = LOOPBACK) -> str:
        """The host's own link. A browser never sends a fragment, so no log holds the key."""
        return self.address(host) + (f"#key={self.key}" if self.key else "")


def network_hosts() -> list[str]:
    """This machine's addresses on its networks, the likeliest to be a home network's first."""
    found = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4)
    hosts = [ipaddress.IPv4Address(host) for host in found]
    usable = (str(host) for host in hosts if not (host.is_loopback or host.is_link_local))
    # Virtual networks, such as Docker's, mostly start with 172.
    return sorted(usable, key=lambda host: (not host.startswith("192.168."), host[:4] == "172."))
