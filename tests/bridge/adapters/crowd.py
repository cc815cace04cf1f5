"""Many agents over WebSockets, which behave as pages do, for a test and a benchmark."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass, field

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException


@dataclass
class Agent:
    """Speaks a sentence every `interval`, and connects again half a second after any failure."""

    name: str
    runs: list = field(default_factory=list)  # of the service behind each connection
    events: list = field(default_factory=list)  # when each came, its `seq`, and how long it took
    failures: int = 0

    async def run(self, address, sentences, interval, delay):
        await asyncio.sleep(delay)
        while True:
            with suppress(OSError, WebSocketException):
                async with connect(f"ws://{address}/?agent={self.name}", proxy=None) as peer:
                    self.runs.append(json.loads(await peer.recv())["run"])
                    while await self._speak(peer, next(sentences)):
                        await asyncio.sleep(interval)
            self.failures += 1
            await asyncio.sleep(0.5)

    async def _speak(self, peer, text):
        began, awaited = time.monotonic(), 2  # a reply and an event, in either order
        await peer.send(json.dumps({"type": "speak", "text": text}))
        while awaited:
            message = json.loads(await peer.recv())
            if message["type"] == "error":
                return False
            awaited -= message["type"] == "plan"
            if "seq" in message:
                self.events.append((now := time.monotonic(), message["seq"], now - began))
        return True


def start(count, address, sentences, interval):
    agents = [Agent(f"agent{number}") for number in range(count)]
    return agents, [
        asyncio.create_task(agent.run(address, sentences, interval, interval * place / count))
        for place, agent in enumerate(agents)
    ]
