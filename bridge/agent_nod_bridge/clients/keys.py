"""CurveZMQ keys, which encrypt the wire and decide who may connect."""

from pathlib import Path
from typing import Any

import zmq
import zmq.auth

from agent_nod_bridge.protocol.errors import InputError


def create_keys(folder: Path) -> None:
    """Write `server/` and `client/`; each side gets its own secret and the other's public key."""
    if any((folder / side).exists() for side in ("server", "client")):
        raise InputError(f"{folder} already holds keys; choose another folder")
    for side in ("server", "client"):
        (folder / side).mkdir(mode=0o700, parents=True)
    for side, peer in (("server", "client"), ("client", "server")):
        public, secret = map(Path, zmq.auth.create_certificates(folder / side, side))
        secret.chmod(0o600)
        public.replace(folder / peer / public.name)


def load_pair(folder: str | Path, name: str) -> tuple[bytes, bytes | None]:
    """Read (public, secret) from the key file `name`; a public file has no secret."""
    try:
        return zmq.auth.load_certificate(Path(folder) / name)
    except (OSError, ValueError):
        raise InputError(f"{folder} has no readable {name}; `agent-nod keys` makes it") from None


def connect(socket: zmq.Socket[Any], endpoint: str, keys: str | Path | None) -> None:
    """Connect a client's socket, through CurveZMQ if `keys` names a `client` folder."""
    socket.linger = 0
    socket.ipv6 = "[" in endpoint
    # Keep-alive notices a server that vanished without closing the connection.
    socket.tcp_keepalive, socket.tcp_keepalive_idle, socket.tcp_keepalive_intvl = 1, 10, 2
    try:
        if keys is not None:
            socket.curve_publickey, socket.curve_secretkey = load_pair(keys, "client.key_secret")
            socket.curve_serverkey = load_pair(keys, "server.key")[0]
        socket.connect(endpoint)
    except zmq.ZMQError as error:
        socket.close()
        raise InputError(f"cannot connect to {endpoint}: {error.strerror}") from None
