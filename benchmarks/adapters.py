"""What each adapter adds to a request made straight to the service. Needs the `dev` extra.

The service and each bridge run as their own processes. Every request has new text, and each
adapter is timed in turn with its baseline. Run it on a quiet machine.
"""

import asyncio
import json
import random
import socket
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

from loguru import logger
from pipecat.frames.frames import TTSStoppedFrame, TTSTextFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.processors.frameworks.rtvi import RTVIServerMessageFrame
from pipecat.tests.utils import SleepFrame, run_test
from playwright.sync_api import sync_playwright
from pythonosc.osc_message import OscMessage
from websockets.sync.client import connect

from agent_nod_bridge import Client
from agent_nod_bridge.adapters.pipecat import NodProcessor
from agent_nod_bridge.adapters.vhmsg import DEFAULT_SCOPE, Bus
from agent_nod_bridge.bml import to_bml, to_smartbody

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.bridge.adapters import rigs

SIZES = 1, 10  # sentences of 16 words
ROUNDS = 200
SLOW_ROUNDS = 20  # for what must run in real time
SLOTS = [
    ["I think", "we hope", "you said", "they know", "she heard"],
    ["the new", "our last", "that small", "every other", "your first"],
    ["train", "meeting", "order", "ticket", "design", "table", "report"],
    ["is really", "was quite", "seems very", "looks rather", "gets too"],
    ["important", "late", "useful", "expensive", "simple", "popular"],
    ["for most people in", "with the team from", "to our guests at", "among the staff of"],
    ["Boston", "Leeds", "Madrid", "Oslo", "Tokyo", "Cairo", "Lima"],
    ["this week.", "on Friday.", "right now.", "after lunch.", "each spring."],
]
choose = random.Random(0).choice


def new_text(sentences):
    return " ".join(" ".join(["Yes,", *map(choose, SLOTS)]) for _ in range(sentences))


def milliseconds(call, *arguments):
    began = perf_counter()
    call(*arguments)
    return 1000 * (perf_counter() - began)


def added(through, straight):
    """For each size, the median time of `through(text)` less that of `straight(text)`."""
    for size in SIZES:
        pairs = [
            (milliseconds(through, new_text(size)), milliseconds(straight, new_text(size)))
            for _ in range(ROUNDS)
        ]
        yield median(pair[0] for pair in pairs) - median(pair[1] for pair in pairs)


def row(name, figures):
    print(f"| {name} |", *(f"{figure:.2f} |" for figure in figures), flush=True)


def time_formats(client):
    row("The baseline: a `Client` round trip", added(client.speak, lambda text: None))
    for name, write in (("BML 1.0", to_bml), ("SmartBody", to_smartbody)):
        plans = [[client.speak(new_text(size)) for _ in range(ROUNDS)] for size in SIZES]
        row(
            f"{name}, writing a plan",
            [median(milliseconds(write, p) for p in each) for each in plans],
        )


def time_web(client, events):
    options = "--port", 0, "--server", client.endpoint, "--events", events
    with rigs.command("bridge", "websocket", *options) as bridge:
        url = bridge.stderr.readline().split()[-1]
        with connect(f"{url}?agent=web", proxy=None) as peer:
            peer.recv()

            def request(text):
                peer.send(json.dumps({"v": 1, "type": "speak", "text": text, "agent": "other"}))
                return peer.recv()

            def event(text):
                client.speak(text, agent="web")
                peer.recv()

            row("WebSocket, a request and its reply with angles", added(request, client.speak))
            row("WebSocket, another client's plan with angles", added(event, client.speak))
            plans = [request(new_text(size)) for size in SIZES]
        if rigs.CHROMIUM:
            row("Browser module, parsing a plan to its first pose", time_module(url, plans))


def time_module(url, plans):
    script = """async (json) => {
      const { NodPlayer } = await import("/agent-nod.js");
      const [player, began] = [new NodPlayer(), performance.now()];
      for (let round = 0; round < 1000; round++) player.feed(JSON.parse(json)), player.pose();
      return (performance.now() - began) / 1000;
    }"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=rigs.CHROMIUM).new_page()
        page.goto(f"{url.replace('ws', 'http')}/agent-nod.js")
        return [page.evaluate(script, plan) for plan in plans]


def time_vmc(client, events):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(rigs.PATIENCE)

        def record(until):
            """Each frame's (turn about x, arrival)."""
            while perf_counter() < until:
                if (message := OscMessage(receiver.recv(1024))).address.endswith("Bone/Pos"):
                    yield message.params[4], perf_counter()

        def peak_error(size):
            sleep(random.uniform(0, 1 / 60))  # or every request would follow a frame closely
            nod = client.speak(new_text(size), agent="vmc").gestures[0]
            stroke = perf_counter() + nod.stroke
            _, arrival = max(record(stroke + 0.1))
            client.cancel(agent="vmc")
            list(record(perf_counter() + 0.35))  # back to rest
            return 1000 * (arrival - stroke)

        to = f"127.0.0.1:{receiver.getsockname()[1]}"
        with rigs.command("bridge", "vmc", "--to", to, "--agent", "vmc", "--events", events):
            list(record(perf_counter() + 2))
            errors = [[peak_error(size) for _ in range(SLOW_ROUNDS)] for size in SIZES]
    row("VMC, received peak after the planned stroke", map(median, errors))
    row("VMC, the furthest of those, either way", [max(map(abs, each)) for each in errors])


def time_vhmsg(client):
    with ExitStack() as stack:
        port = stack.enter_context(
            rigs.Broker(stack.enter_context(tempfile.TemporaryDirectory()))
        ).port
        bus = stack.enter_context(
            Bus(("127.0.0.1", port), DEFAULT_SCOPE, ["vrSpeak", "vrComponent"])
        )
        options = "--broker", f"127.0.0.1:{port}", "--server", client.endpoint
        stack.enter_context(rigs.command("bridge", "vhmsg", *options))
        assert bus.receive(rigs.PATIENCE)

        def express(text):
            bus.send("vrExpress", f"Brad user 1 <act><bml><speech>{text}</speech></bml></act>")
            assert "<head" in bus.receive(rigs.PATIENCE)[1]

        for _ in range(5 * ROUNDS):  # the broker's JVM is slow until it has warmed up
            express(new_text(1))
        row("VHMsg, `vrExpress` to `vrSpeak` through ActiveMQ", added(express, client.speak))


class Stopwatch(FrameProcessor):
    """Notes when each utterance's first word and first planned gesture pass."""

    def __init__(self):
        super().__init__()
        self.words, self.gestures = [], {}

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, TTSTextFrame) and frame.pts == 0:
            self.words.append(perf_counter())
        elif isinstance(frame, RTVIServerMessageFrame) and frame.data.get("gestures"):
            self.gestures.setdefault(frame.data["id"], perf_counter())
        await self.push_frame(frame, direction)


def time_pipecat(client):
    def delays(size):
        frames, before, after = [], Stopwatch(), Stopwatch()
        for _ in range(SLOW_ROUNDS):
            for index, word in enumerate(new_text(size).split()):
                frames.append(TTSTextFrame(word, "word"))
                frames[-1].pts = index * 300_000_000
            frames += [TTSStoppedFrame(), SleepFrame(0.04 * size)]
        pipeline = Pipeline([before, NodProcessor(client), after])
        asyncio.run(run_test(pipeline, frames_to_send=frames, start_timeout=rigs.PATIENCE))
        return [
            1000 * median(end - start for start, end in zip(before.words, ends, strict=True))
            for ends in (after.words, after.gestures.values())
        ]

    logger.disable("pipecat")
    words, gestures = zip(*map(delays, SIZES), strict=True)
    row("Pipecat, a burst of words: the first passed on", words)
    row("Pipecat, a burst of words: the first nod forwarded", gestures)


def main():
    requests, events = (f"tcp://127.0.0.1:{rigs.free_port()}" for _ in range(2))
    service = rigs.command("serve", "--bind", requests, "--publish", events)
    with service, Client(requests, timeout=rigs.PATIENCE) as client:
        client.ping()
        print("| Milliseconds |", *(f"{16 * size} words |" for size in SIZES))
        print("|---|--:|--:|")
        time_formats(client)
        time_web(client, events)
        time_vmc(client, events)
        if rigs.ACTIVEMQ_JAR.exists():
            time_vhmsg(client)
        time_pipecat(client)


if __name__ == "__main__":
    main()
