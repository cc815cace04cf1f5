"""`Client` for asyncio."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from agent_nod_bridge.clients.client import Client

P = ParamSpec("P")
R = TypeVar("R")


def _awaitable(
    method: Callable[Concatenate[Client, P], R],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, R]]:
    @wraps(method)
    async def call(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> R:
        work = partial(method, self._client, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    return call


class AsyncClient:
    """Takes the arguments of `Client` and has its methods, as coroutines.

    One worker thread sends the requests, so they leave in the order of the calls, a cancelled
    task cannot strand a reply, and every event loop works, Windows' default included.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._client = Client(*args, **kwargs)
        self.agent = self._client.agent
        self._thread = ThreadPoolExecutor(1, "agent-nod-client")

    speak = plan = _awaitable(Client.speak)
    listen = _awaitable(Client.listen)
    state = _awaitable(Client.state)
    play = _awaitable(Client.play)
    pause = _awaitable(Client.pause)
    cancel = _awaitable(Client.cancel)
    ping = _awaitable(Client.ping)
    request = _awaitable(Client.request)

    async def close(self) -> None:
        await _awaitable(Client.close)(self)
        self._thread.shutdown()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
