"""Requests to a running server."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import zmq

from agent_nod_bridge import messages
from agent_nod_bridge.clients.keys import connect
from agent_nod_bridge.clients.session import Session
from agent_nod_bridge.messages import Pong
from agent_nod_bridge.protocol.errors import ServiceTimeoutError, UnreachableError

FIRST_RETRY = 400  # milliseconds without a connection, after which it is started afresh
_NO_WAIT, _PATIENCE = int(zmq.NOBLOCK), int(zmq.RCVTIMEO)  # pyzmq's own names are slow


class Client(Session):
    """Speaks for one agent. It may start before the server, and outlives a restart.

    A request that gets no reply within `timeout` seconds raises ServiceTimeoutError and is
    never sent again. `keys` is the `client` folder that `agent-nod keys` wrote.
    """

    def __init__(
        self,
        endpoint: str = messages.DEFAULT_SERVER,
        *,
        agent: str = "default",
        timeout: float = 5.0,
        keys: str | Path | None = None,
    ) -> None:
        self.endpoint, self.agent, self.timeout, self._keys = endpoint, agent, timeout, keys
        self._lock = threading.Lock()
        self._socket = self._open()

    def ping(self) -> Pong:
        return self._ask(Pong, {"type": "ping"})

    def request(self, fields: dict[str, Any]) -> messages.Reply:
        data = messages.encode_request({"v": messages.VERSION, "agent": self.agent, **fields})
        with self._lock:
            deadline = time.monotonic() + self.timeout
            self._send(data, deadline)
            try:
                self._socket.set(_PATIENCE, _milliseconds_until(deadline))
                return messages.decode_reply(self._socket.recv())
            except BaseException as error:
                self._reopen()  # so that a late reply is not taken for the next request's
                if isinstance(error, zmq.Again):
                    raise no_reply(self.endpoint, self.timeout) from None
                raise

    def close(self) -> None:
        with self._lock:
            self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, data: bytes, deadline: float) -> None:
        """Nothing is queued until the server is there, so a failure here has changed nothing."""
        wait = FIRST_RETRY
        while True:
            with suppress(zmq.Again):
                self._socket.send(data, _NO_WAIT)
                return
            left = _milliseconds_until(deadline)
            if not left:
                raise no_connection(self.endpoint)
            if not self._socket.poll(min(wait, left), zmq.POLLOUT):
                self._reopen()  # ZeroMQ gives up for good on a server that refuses a handshake
                wait *= 2

    def _reopen(self) -> None:
        self._socket.close()
        self._socket = self._open()

    def _open(self) -> zmq.Socket[bytes]:
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        socket.immediate = True
        connect(socket, self.endpoint, self._keys)
        return socket


def no_reply(endpoint: str, seconds: float) -> ServiceTimeoutError:
    return ServiceTimeoutError(f"no reply from {endpoint} in {seconds:g} s", "timeout")


def no_connection(endpoint: str) -> UnreachableError:
    cause = "is it running, and does it admit this client's keys?"
    return UnreachableError(f"no connection to {endpoint}; {cause}", "timeout")


def _milliseconds_until(deadline: float) -> int:
    return max(round(1000 * (deadline - time.monotonic())), 0)
