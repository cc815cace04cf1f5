"""The wire protocol as JSON over a WebSocket, with the browser's files on the same port."""

import asyncio
import json
import logging
import socket
from collections.abc import Awaitable, Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http import HTTPStatus
from importlib.resources import files
from itertools import chain
from pathlib import Path
from threading import Event
from time import perf_counter
from typing import Any
from urllib.parse import parse_qs, urlsplit

import msgspec
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from agent_nod_bridge import messages
from agent_nod_bridge.adapters import metrics
from agent_nod_bridge.animation.sampling import FPS, Sampler
from agent_nod_bridge.clients.addresses import allow_many_connections, is_loopback
from agent_nod_bridge.clients.client import Client
from agent_nod_bridge.clients.multiplexer import Multiplexer
from agent_nod_bridge.clients.subscriber import Subscriber
from agent_nod_bridge.protocol.errors import InputError, ServiceTimeoutError, UnreachableError
from agent_nod_bridge.protocol.refusals import RefusalLog

log = logging.getLogger(__name__)

MAX_PEERS = 10_000
REPLY_SECONDS, HEALTH_SECONDS = 5.0, 1.0
MOST_AT_ONCE = 64  # events that are handed to the event loop together
MAX_BACKLOG_BYTES = 8 * 2**20  # of events that a peer has not read; past this it is dropped
MEDIA_TYPES = {
    "css": "text/css",
    "html": "text/html",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}

Handler = Callable[[dict[str, Any]], Awaitable[Any]]


class WebSocketBridge:
    """Binds at once; port 0 picks one. Pages from this machine may connect, and those from
    `origins` (`*` for any). A peer gets every agent's events, or with `?agent=NAME` that one's.
    A request whose type is in `handlers` is answered by that function, not by the service."""

    def __init__(
        self,
        host: str,
        port: int,
        *,
        server: str = messages.DEFAULT_SERVER,
        events: str = messages.DEFAULT_EVENTS,
        keys: Path | None = None,
        origins: Collection[str] = (),
        handlers: Mapping[str, Handler] | None = None,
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
        web = Path(str(files("agent_nod_bridge.web")))
        self._files = {f"/{file.relative_to(web).as_posix()}": file for file in web.rglob("*.*")}
        self._handlers = handlers or {}
        self._peers: dict[str | None, set[ServerConnection]] = {}  # by the agent that they follow
        self._peer_count = 0
        self._welcome: str | None = None
        self._metrics, self._refusals = metrics.Metrics(), RefusalLog()
        self._metrics.connections.set_function(lambda: self._peer_count)

    def run(self, stop: Event) -> None:
        allow_many_connections()
        with self._listener, asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._serve(stop))

    async def _serve(self, stop: Event) -> None:
        sampler, loop = Sampler(), asyncio.get_running_loop()
        # Health checks have their own connection and agent, so they wait behind no one's requests.
        self._service, self._health = (Multiplexer(self._server, self._keys) for _ in range(2))
        with (
            closing(self._service),
            closing(self._health),
            Subscriber(self._events, keys=self._keys) as events,
            ThreadPoolExecutor(1) as thread,
        ):
            async with serve(
                self._attend,
                sock=self._listener,
                backlog=4096,  # a replica's agents all come at once when it dies
                process_request=self._route,
                compression=None,
                max_size=messages.MAX_MESSAGE_BYTES,
                max_queue=1,
                open_timeout=2,  # browsers open spare connections, and these delay an exit
                close_timeout=1,
            ):
                while not stop.is_set():
                    for event in await loop.run_in_executor(thread, self._receive, events, sampler):
                        self._publish(event)
                for peer in chain(*self._peers.values()):
                    _drop_if_behind(peer, 0)  # or closing would wait for it to read

    def _receive(self, events: Subscriber, sampler: Sampler) -> list[messages.Event]:
        """Wait for events that a peer follows, and sample them, in a thread of its own."""
        followed: list[messages.Event] = []
        for count in range(MOST_AT_ONCE):
            if not (event := events.receive(0 if count else 0.25)):
                break
            peers = self._peers
            wanted = isinstance(event, messages.Welcome) or None in peers or event.agent in peers
            sampler.add_angles(event, wanted=wanted)
            if wanted:
                followed.append(event)
        return followed

    def _publish(self, event: messages.Event) -> None:
        data = msgspec.json.encode(event).decode()
        if isinstance(event, messages.Welcome):
            self._welcome, agents = data, list(self._peers)
        else:
            agents = [None, event.agent]
        for peer in chain(*[self._peers.get(agent, ()) for agent in agents]):
            if _drop_if_behind(peer, MAX_BACKLOG_BYTES):
                self._metrics.dropped.inc()
            else:
                broadcast([peer], data)  # unlike `send`, this never waits
                self._metrics.events.inc()

    async def _route(self, peer: ServerConnection, request: Request) -> Response | None:
        """Refuse, or answer over HTTP, or return None to go on and open a WebSocket."""
        origins = request.headers.get_all("Origin")  # programs other than browsers send none
        if not all(map(self._allows, origins)):
            log.warning("refused a page from %.100r; --origin allows one", origins[0])
            return peer.respond(HTTPStatus.FORBIDDEN, "This origin is not allowed.\n")
        if "Upgrade" in request.headers:
            if self._peer_count < MAX_PEERS:
                return None
            self._refuse("too_many_connections")
            return peer.respond(HTTPStatus.SERVICE_UNAVAILABLE, "Too many peers.\n")
        path = request.path.partition("?")[0]
        if path == "/healthz":
            if await self._ping():
                return peer.respond(HTTPStatus.OK, "ok\n")
            return peer.respond(HTTPStatus.SERVICE_UNAVAILABLE, "The service does not answer.\n")
        if path == "/metrics":
            return _respond(peer, self._metrics.text(await self._ping()), metrics.MEDIA_TYPE)
        path = "/index.html" if path == "/" else path
        file, media_type = self._files.get(path), MEDIA_TYPES.get(path.rpartition(".")[2])
        if not (file and media_type):
            return peer.respond(HTTPStatus.NOT_FOUND, "Not found.\n")
        return _respond(peer, file.read_text(encoding="utf-8"), media_type)

    async def _ping(self) -> messages.Pong | None:
        with suppress(ServiceTimeoutError):
            ping = {"type": "ping", "agent": "bridge health"}
            reply = await self._health.request(ping, HEALTH_SECONDS, HEALTH_SECONDS / 4)
            return reply if isinstance(reply, messages.Pong) else None
        return None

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
        self._peers.setdefault(agent, set()).add(peer)
        self._peer_count += 1
        try:
            if self._welcome:
                broadcast([peer], self._welcome)
            with suppress(ConnectionClosed):
                async for text in peer:
                    began = perf_counter()
                    reply = await self._answer(text, agent or "default")
                    self._metrics.seconds.observe(perf_counter() - began)
                    if isinstance(reply, messages.Error):
                        self._refuse(reply.code)
                    await peer.send(msgspec.json.encode(reply), text=True)
        finally:
            self._peer_count -= 1
            self._peers[agent].remove(peer)
            if not self._peers[agent]:
                del self._peers[agent]

    async def _answer(self, text: str | bytes, agent: str) -> Any:
        try:
            # Unlike msgspec, `json` lets through the half emoji at which JavaScript cuts a chunk.
            request = {"agent": agent} | msgspec.convert(json.loads(text), dict[str, Any])
            if handler := self._handlers.get(str(request.get("type"))):
                return await handler(request)
            if request.get("type") == "speak":
                request.setdefault("fps", FPS)
            if isinstance(request.get("audio"), str):
                request["audio"] = _from_base64(request["audio"])
            return await self._service.request(request, REPLY_SECONDS, REPLY_SECONDS)
        except ServiceTimeoutError as error:
            # `busy` promises that nothing has changed, which is certain only if nothing was sent.
            code = "busy" if isinstance(error, UnreachableError) else "timeout"
            return messages.refusal(messages.encode_request(request), code, str(error))
        except (ValueError, RecursionError) as error:
            return messages.refusal(b"", getattr(error, "code", "bad_request"), str(error)[:300])

    def _refuse(self, code: str) -> None:
        self._refusals.add(code)
        self._metrics.refusals.labels(code).inc()


def _respond(peer: ServerConnection, text: str, media_type: str) -> Response:
    response = peer.respond(HTTPStatus.OK, text)
    del response.headers["Content-Type"]
    response.headers["Content-Type"] = f"{media_type}; charset=utf-8"
    response.headers["Access-Control-Allow-Origin"] = "*"  # other origins have been refused
    # From this, the browser module knows to connect to where it came from.
    response.headers["Agent-Nod"] = "bridge"
    response.headers["Access-Control-Expose-Headers"] = "Agent-Nod"
    return response


def _from_base64(text: str) -> bytes:
    try:
        return msgspec.convert(text, bytes)
    except msgspec.ValidationError:
        raise InputError("in JSON, `audio` is PCM bytes in base64") from None


def _drop_if_behind(peer: ServerConnection, limit: int) -> bool:
    behind = not peer.transport.is_closing() and peer.transport.get_write_buffer_size() > limit
    if behind:
        log.warning("dropped a peer that had stopped reading")
        peer.transport.abort()
    return behind


def _normal_origin(origin: str) -> str:
    normal = origin.lower().rstrip("/")
    if normal not in ("*", "null") and normal.count("/") != 2:
        raise InputError(f"{origin!r} is not an origin, such as https://example.com")
    return normal
