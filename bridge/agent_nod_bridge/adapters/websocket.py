"""The wire protocol as JSON over a WebSocket, with the browser's files on the same port."""

import asyncio
import json
import logging
import socket
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http import HTTPStatus
from importlib.resources import files
from pathlib import Path
from threading import Event
from typing import Any
from urllib.parse import parse_qs, urlsplit

import msgspec
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from agent_nod_bridge import messages
from agent_nod_bridge.animation.sampling import FPS, Sampler
from agent_nod_bridge.clients.addresses import is_loopback
from agent_nod_bridge.clients.async_client import AsyncClient
from agent_nod_bridge.clients.client import Client
from agent_nod_bridge.clients.subscriber import Subscriber
from agent_nod_bridge.protocol.errors import InputError, ServiceTimeoutError, UnreachableError

log = logging.getLogger(__name__)

MAX_PEERS = 128
MAX_BACKLOG_BYTES = 8 * 2**20  # of events that a peer has not read; past this it is dropped
MEDIA_TYPES = {
    "css": "text/css",
    "html": "text/html",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}


class WebSocketBridge:
    """Binds at once; port 0 picks one. Pages from this machine may connect, and those from
    `origins` (`*` for any). A peer gets every agent's events, or with `?agent=NAME` that one's."""

    def __init__(
        self,
        host: str,
        port: int,
        *,
        server: str = messages.DEFAULT_SERVER,
        events: str = messages.DEFAULT_EVENTS,
        keys: Path | None = None,
        origins: Collection[str] = (),
    ) -> None:
        self._server, self._events, self._keys = server, events, keys
        self._origins = {_normal_origin(origin) for origin in origins}
        Client(server, keys=keys).close()  # so that a mistake shows before we listen
        Subscriber(events, keys=keys).close()
        family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
        try:
            self._listener = socket.create_server((host, port), family=family)
        except OSError as error:
            raise InputError(f"cannot listen on {shown}:{port}: {error.strerror}") from None
        self.address = f"{shown}:{self._listener.getsockname()[1]}"
        self._files = {f"/{file.name}": file for file in files("agent_nod_bridge.web").iterdir()}
        self._peers: dict[ServerConnection, str | None] = {}  # to the agent that each follows
        self._welcome: bytes | None = None

    def run(self, stop: Event) -> None:
        with self._listener:
            asyncio.run(self._serve(stop))

    async def _serve(self, stop: Event) -> None:
        sampler, loop = Sampler(), asyncio.get_running_loop()
        with Subscriber(self._events, keys=self._keys) as events, ThreadPoolExecutor(1) as thread:

            def next_event() -> messages.Event | None:
                event = events.receive(0.25)
                # Sampling is most of the work, so skip what nobody follows.
                if event and any(_follows(agent, event) for agent in self._peers.copy().values()):
                    sampler.add_angles(event)
                return event

            async with serve(
                self._attend,
                sock=self._listener,
                process_request=self._route,
                compression=None,
                max_size=messages.MAX_MESSAGE_BYTES,
                max_queue=1,
                open_timeout=2,  # browsers open spare connections, and these delay an exit
                close_timeout=1,
            ):
                while not stop.is_set():
                    if event := await loop.run_in_executor(thread, next_event):
                        self._publish(event)
                for peer in self._peers:
                    _drop_if_behind(peer, 0)  # or closing would wait for it to read

    def _publish(self, event: messages.Event) -> None:
        data = msgspec.json.encode(event)
        if isinstance(event, messages.Welcome):
            self._welcome = data
        for peer, agent in self._peers.items():
            if _follows(agent, event) and not _drop_if_behind(peer, MAX_BACKLOG_BYTES):
                broadcast([peer], data.decode())  # unlike `send`, this never waits

    def _route(self, peer: ServerConnection, request: Request) -> Response | None:
        """Refuse, or answer with a file, or return None to go on and open a WebSocket."""
        origins = request.headers.get_all("Origin")  # programs other than browsers send none
        if not all(map(self._allows, origins)):
            log.warning("refused a page from %.100r; --origin allows one", origins[0])
            return peer.respond(HTTPStatus.FORBIDDEN, "This origin is not allowed.\n")
        if "Upgrade" in request.headers:
            full = len(self._peers) >= MAX_PEERS
            return (
                peer.respond(HTTPStatus.SERVICE_UNAVAILABLE, "Too many peers.\n") if full else None
            )
        path = request.path.partition("?")[0]
        path = "/index.html" if path == "/" else path
        file, media_type = self._files.get(path), MEDIA_TYPES.get(path.rpartition(".")[2])
        if not (file and media_type):
            return peer.respond(HTTPStatus.NOT_FOUND, "Not found.\n")
        response = peer.respond(HTTPStatus.OK, file.read_text(encoding="utf-8"))
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = f"{media_type}; charset=utf-8"
        response.headers["Access-Control-Allow-Origin"] = "*"  # others were refused above
        return response

    def _allows(self, origin: str) -> bool:
        if self._origins & {"*", origin.lower()}:
            return True
        try:
            return is_loopback(urlsplit(origin).hostname or "")
        except ValueError:
            return False

    async def _attend(self, peer: ServerConnection) -> None:
        assert peer.request
        agent = parse_qs(peer.request.path.partition("?")[2]).get("agent", [None])[0]
        self._peers[peer] = agent
        try:
            if self._welcome:
                broadcast([peer], self._welcome.decode())
            async with AsyncClient(
                self._server, agent=agent or "default", keys=self._keys
            ) as client:
                with suppress(ConnectionClosed):
                    async for text in peer:
                        reply = await _answer(client, text)
                        await peer.send(msgspec.json.encode(reply), text=True)
        finally:
            del self._peers[peer]


async def _answer(client: AsyncClient, text: str | bytes) -> messages.Reply:
    try:
        # Unlike msgspec, `json` lets through the half emoji that ends a chunk cut by JavaScript.
        request = msgspec.convert(json.loads(text), dict[str, Any])
        if request.get("type") == "speak":
            request.setdefault("fps", FPS)
        if isinstance(request.get("audio"), str):
            request["audio"] = _from_base64(request["audio"])
        return await client.request(request)
    except ServiceTimeoutError as error:
        # `busy` promises that nothing has changed, which is certain only if nothing was sent.
        code = "busy" if isinstance(error, UnreachableError) else "timeout"
        data = messages.encode_request({"agent": client.agent} | request)
        return messages.refusal(data, code, str(error))
    except (ValueError, RecursionError) as error:
        log.warning("refused a message that is not a request")
        return messages.refusal(b"", "bad_request", str(error)[:300])


def _from_base64(text: str) -> bytes:
    try:
        return msgspec.convert(text, bytes)
    except msgspec.ValidationError:
        raise InputError("in JSON, `audio` is PCM bytes in base64") from None


def _follows(agent: str | None, event: messages.Event) -> bool:
    return isinstance(event, messages.Welcome) or agent in (None, event.agent)


def _drop_if_behind(peer: ServerConnection, limit: int) -> bool:
    behind = peer.transport.get_write_buffer_size() > limit
    if behind:
        log.warning("dropped a peer that had stopped reading")
        peer.transport.abort()
    return behind


def _normal_origin(origin: str) -> str:
    normal = origin.lower().rstrip("/")
    if normal not in ("*", "null") and normal.count("/") != 2:
        raise InputError(f"{origin!r} is not an origin, such as https://example.com")
    return normal
