"""Events from a running server."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import msgspec
import zmq

from agent_nod_bridge import messages
from agent_nod_bridge.errors import InputError
from agent_nod_bridge.keys import connect

log = logging.getLogger(__name__)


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
        connect(self._socket, endpoint, keys)

    def receive(self, timeout: float) -> messages.Event | None:
        """Return the next event, or None if no readable one comes in `timeout` seconds."""
        deadline = time.monotonic() + timeout
        while self._socket.poll(max(0, round(1000 * (deadline - time.monotonic())))):
            try:
                event = messages.decode_event(self._socket.recv_multipart()[-1])
            except (msgspec.DecodeError, UnicodeError) as error:
                log.warning("skipped an event: %s", error)
                continue
            if isinstance(event, messages.Welcome):
                if event.run == self._run:
                    continue  # it greets another subscriber
                self._run = event.run
            return event
        return None

    def __iter__(self) -> Iterator[messages.Event]:
        while True:
            # Short waits let Ctrl+C through on Windows.
            if event := self.receive(0.25):
                yield event

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
