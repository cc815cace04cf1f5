"""The server's two sockets, and who may reach them."""

import errno
import os
import socket as plain
import sys
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

import zmq
from zmq.auth.thread import ThreadAuthenticator

from agent_nod_bridge import InputError
from agent_nod_bridge.clients.addresses import is_loopback
from agent_nod_bridge.clients.keys import load_pair
from agent_nod_bridge.messages import MAX_MESSAGE_BYTES

QUEUED_REQUESTS = 8  # per client; beyond this, TCP holds it back
QUEUED_REPLIES = 20_000  # per client; beyond these, ZeroMQ drops them
QUEUED_EVENTS = 5_000  # per subscriber
STALLED_MILLISECONDS = 10_000  # a peer that takes no data for this long is disconnected
PROMPT_SECONDS = 0.0004  # a client that waits for each reply sends its next request within this
PROMPT_IN_A_ROW = 3  # fewer happen by chance among many agents


class Sockets:
    """Binding beyond this machine takes `keys` (the `server` folder) or `insecure`."""

    def __init__(self, bind: str, publish: str, keys: Path | None, insecure: bool) -> None:
        for endpoint in (bind, publish):
            if not (keys or insecure or is_local(endpoint)):
                raise InputError(
                    f"{endpoint} would let other machines read and drive your agents; "
                    "pass --keys (`agent-nod keys` makes them) or --insecure"
                )
        secret = load_pair(keys, "server.key_secret")[1] if keys else None
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self._authenticator = ThreadAuthenticator(self._context) if keys else None
        if self._authenticator and keys:
            self._authenticator.start()
            self._authenticator.configure_curve(location=keys)

        self.requests = self._socket(zmq.ROUTER, secret)
        self.requests.maxmsgsize = 2 * MAX_MESSAGE_BYTES
        self.requests.rcvhwm, self.requests.sndhwm = QUEUED_REQUESTS, QUEUED_REPLIES
        self.events = self._socket(zmq.XPUB, secret)
        self.events.xpub_verbose = True  # so that a topic's second subscriber is greeted too
        self.events.maxmsgsize, self.events.sndhwm = 4096, QUEUED_EVENTS
        for socket, endpoint in ((self.requests, bind), (self.events, publish)):
            try:
                if _is_taken(endpoint):
                    raise zmq.ZMQError(errno.EADDRINUSE)
                socket.ipv6 = "[" in endpoint
                socket.bind(endpoint.replace("//localhost:", "//127.0.0.1:"))
            except zmq.ZMQError as error:
                self.close()
                reason = error.strerror.partition(" (")[0] if error.strerror else error
                raise InputError(f"cannot bind {endpoint}: {reason}") from None
        self._watched = [(self.requests, int(zmq.POLLIN)), (self.events, int(zmq.POLLIN))]
        self._prompt = 0  # messages in a row that were waited for, but not for long

    def readable(self, milliseconds: int) -> Sequence[tuple[object, int]]:
        """Wait for a message. Waking is slow, so it does not sleep while they come promptly."""
        if (ready := zmq.zmq_poll(self._watched, 0)) or not milliseconds:
            return ready
        soon = perf_counter() + PROMPT_SECONDS
        while self._prompt >= PROMPT_IN_A_ROW and perf_counter() < soon:
            if ready := zmq.zmq_poll(self._watched, 0):
                return ready
            if sys.platform != "win32":
                os.sched_yield()  # the client, or ZeroMQ's own thread, may need this core
        ready = zmq.zmq_poll(self._watched, milliseconds)
        self._prompt = self._prompt + 1 if perf_counter() < soon else 0
        return ready

    def close(self) -> None:
        if self._authenticator:
            self._authenticator.stop()
        self._context.destroy(linger=200)

    def _socket(self, kind: int, secret: bytes | None) -> zmq.Socket[bytes]:
        socket = self._context.socket(kind)
        socket.tcp_maxrt = STALLED_MILLISECONDS
        socket.tcp_keepalive, socket.tcp_keepalive_idle = 1, 60
        if secret:
            socket.curve_secretkey, socket.curve_server = secret, True
        return socket


def _is_taken(endpoint: str) -> bool:
    """ZeroMQ deletes whatever is at an `ipc://` path: a live server's socket, or even a file."""
    scheme, _, path = endpoint.partition("://")
    if scheme != "ipc" or not Path(path).exists():
        return False
    with plain.socket(plain.AF_UNIX) as probe:
        return not Path(path).is_socket() or probe.connect_ex(path) == 0


def is_local(endpoint: str) -> bool:
    scheme, separator, address = endpoint.partition("://")
    host = address.rpartition(":")[0].strip("[]")
    if not separator or not address or (scheme == "tcp" and not host):
        raise InputError(f"{endpoint} is not an endpoint; write it like tcp://127.0.0.1:5870")
    return scheme in ("ipc", "inproc") or is_loopback(host)
