"""Events from a running server."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec
import zmq

from agent_nod_bridge import messages
from agent_nod_bridge.clients.keys import connect
from agent_nod_bridge.protocol.errors import InputError

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
_REFUSED = (
    zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
)


class Subscriber:
    """Receives one agent's events, or every agent's. The first is a `Welcome`, and another
    follows each restart of the server."""

    def __init__(
        self,
        endpoint: str = messages.DEFAULT_EVENTS,
        *,
        agent: str | None = None,
        keys: str | Path | None = None,
    ) -> None:
        if agent is not None and (not agent or "/" in agent):
            raise InputError(f"no agent can be named {agent!r}: a name is not empty and has no /")
        topic = b"" if agent is None else messages.topic(agent)
        self._run: str | None = None
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
        self._socket.subscribe(topic)
        # ZeroMQ gives up for good on a server that refuses a handshake, so we watch for that.
        self._refusals: zmq.Socket[bytes] = self._socket.get_monitor_socket(_REFUSED)
        self._endpoint, self._retry_at, self._refused = endpoint, math.inf, False
        try:
            connect(self._socket, endpoint, keys)
        except InputError:
            self._refusals.close()
            raise

    def receive(self, timeout: float) -> messages.Event | None:
        """Return the next event, or None if no readable one comes in `timeout` seconds."""
        deadline = time.monotonic() + timeout
        while self._wait(deadline):
            try:
                event = messages.decode_event(self._socket.recv_multipart()[-1])
            except (msgspec.DecodeError, UnicodeError) as error:
                log.warning("skipped an event: %s", error)
                continue
            if isinstance(event, messages.Welcome):
                if event.run == self._run:
                    continue  # it greets another subscriber
                self._run, self._refused = event.run, False
            return event
        return None

    def __iter__(self) -> Iterator[messages.Event]:
        while True:
            # Short waits let Ctrl+C through on Windows.
            if event := self.receive(0.25):
                yield event

    def close(self) -> None:
        self._socket.close()
        self._refusals.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _wait(self, deadline: float) -> bool:
        """Return whether an event has come by the deadline."""
        while True:
            seconds = max(min(deadline, self._retry_at) - time.monotonic(), 0)
            ready, *_ = zmq.select([self._socket, self._refusals], [], [], seconds)
            if self._socket in ready:
                return True
            if ready:
                self._refusals.recv_multipart()
                if not self._refused:
                    log.warning("%s refused the connection; check the keys", self._endpoint)
                self._retry_at = min(self._retry_at, time.monotonic() + RETRY_SECONDS)
                self._refused = True
            if time.monotonic() >= self._retry_at:
                self._retry_at = math.inf
                with suppress(zmq.ZMQError):
                    self._socket.disconnect(self._endpoint)
                self._socket.connect(self._endpoint)
            if time.monotonic() >= deadline:
                return False
