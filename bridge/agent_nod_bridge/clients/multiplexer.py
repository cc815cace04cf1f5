"""Many callers' requests over one socket, each answered as soon as its own reply comes."""

import asyncio
import itertools
from contextlib import suppress
from pathlib import Path
from typing import Any

import zmq
import zmq.asyncio

from agent_nod_bridge import messages
from agent_nod_bridge.clients.client import FIRST_RETRY, no_connection, no_reply
from agent_nod_bridge.clients.keys import connect

POLL_SECONDS = 0.05  # while there is no connection


class Multiplexer:
    """Fails as a `Client` does. It needs a running event loop of the selector kind."""

    def __init__(self, endpoint: str, keys: Path | None) -> None:
        self._endpoint, self._keys = endpoint, keys
        self._waiting: dict[bytes, asyncio.Future[bytes]] = {}
        self._tags = itertools.count()
        self._patience = FIRST_RETRY / 1000
        self._failing_since: float | None = None
        self._open()

    async def request(
        self, fields: dict[str, Any], timeout: float, connecting: float
    ) -> messages.Reply:
        """Wait `timeout` seconds in all, of which `connecting` at most for a connection."""
        data = messages.encode_request({"v": messages.VERSION, **fields})
        loop = asyncio.get_running_loop()
        began = loop.time()
        # The server sends back whatever frames come before a request, so one can name it.
        tag = next(self._tags).to_bytes(8)
        reply = self._waiting[tag] = loop.create_future()
        try:
            while not await self._send(tag, data):
                if loop.time() > began + connecting:
                    raise no_connection(self._endpoint)
                await asyncio.sleep(POLL_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(began + timeout):
                    return messages.decode_reply(await reply)
            raise no_reply(self._endpoint, timeout)
        finally:
            del self._waiting[tag]

    def close(self) -> None:
        self._reader.cancel()
        self._socket.close()

    async def _send(self, tag: bytes, data: bytes) -> bool:
        now = asyncio.get_running_loop().time()
        with suppress(zmq.Again):
            await self._socket.send_multipart([tag, data], zmq.NOBLOCK)
            self._failing_since, self._patience = None, FIRST_RETRY / 1000
            return True
        self._failing_since = self._failing_since or now
        if now - self._failing_since > self._patience:
            self.close()  # ZeroMQ gives up for good on a server that refuses a handshake
            self._open()
            self._patience = min(2 * self._patience, 2.0)
        return False

    def _open(self) -> None:
        self._socket = zmq.asyncio.Context.instance().socket(zmq.DEALER)
        self._socket.immediate, self._socket.sndhwm, self._socket.rcvhwm = True, 0, 0
        connect(self._socket, self._endpoint, self._keys)
        self._failing_since = None
        self._reader = asyncio.create_task(self._read(self._socket))

    async def _read(self, socket: zmq.asyncio.Socket) -> None:
        while True:
            tag, data = await socket.recv_multipart()
            if (reply := self._waiting.get(tag)) and not reply.done():
                reply.set_result(data)
