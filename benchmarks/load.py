"""One server under many agents: latency at a steady rate, the most it sustains, and a soak.

`load.py [SOAK_REQUESTS]`; the default soak of a million requests takes some minutes.
"""

import itertools
import random
import sys
import time
from collections.abc import Iterator

import msgspec
import numpy as np
import psutil
import zmq
from rig import BASELINES, SERVE, Running, assistant_turns, dealer, request, running, web_sentences

from agent_nod.training.audio.voices import synthesise
from agent_nod_bridge.protocol.audio import to_pcm

AGENTS, PERIOD, SECONDS = 1000, 4.0, 24.0
IN_FLIGHT = 32


def new_sentences() -> Iterator[str]:
    """Splice halves of real sentences, so that none repeats."""
    draw = random.Random(0)
    texts = [text.split() for text in web_sentences(8, 24) + assistant_turns()]
    texts = [words for words in texts if len(words) >= 8]
    while True:
        yield " ".join(draw.choice(texts)[:8] + draw.choice(texts)[-8:])


def steady(
    server: Running, sentences: Iterator[str], name: str, *, beside_long: bool = False
) -> None:
    """Each agent speaks every PERIOD seconds. Requests leave on time, answered or not."""
    socket, draw = dealer(server), random.Random(1)
    phases = [draw.uniform(0, PERIOD) for _ in range(AGENTS)]
    due = sorted(
        (at + turn * PERIOD, agent)
        for agent, at in enumerate(phases)
        for turn in range(int(SECONDS / PERIOD))
    )
    messages = [
        request(agent=f"a{agent}", id=str(n), text=next(sentences))
        for n, (_, agent) in enumerate(due)
    ]
    long = request(
        agent="long", id="long", text=" ".join(itertools.islice(sentences, 2000))[:100_000]
    )
    sent, waits, zero = [], [], time.perf_counter()
    while len(waits) < len(due):
        if len(sent) < len(due) and time.perf_counter() - zero >= due[len(sent)][0]:
            if beside_long and len(sent) % 500 == 0:
                socket.send(long)
            sent.append(time.perf_counter())
            socket.send(messages[len(sent) - 1])
        elif socket.poll(1):
            reply = socket.recv()
            if len(reply) < 100_000:
                waits.append(time.perf_counter() - sent[int(msgspec.msgpack.decode(reply)["id"])])
    median, p99 = 1000 * np.percentile(waits, [50, 99])
    also = ", and one sends 100,000 characters every 2 s" if beside_long else ""
    print(
        f"{name}, {AGENTS} agents speak every {PERIOD:g} s{also}:"
        f" median {median:.2f} ms, p99 {p99:.2f} ms"
    )


def flood(socket: zmq.Socket[bytes], messages: Iterator[bytes], count: int) -> int:
    """Keep the server busy for `count` requests; return how many it refused."""
    refused = 0
    for number in range(count + IN_FLIGHT):
        if number < count:
            socket.send(next(messages))
        if number >= IN_FLIGHT:
            refused += b"\xa4type\xa5error" in socket.recv()[:20]
    return refused


def most(server: Running, sentences: Iterator[str]) -> None:
    messages = [request(agent=f"a{n % AGENTS}", text=next(sentences)) for n in range(20_000)]
    socket, process = dealer(server), psutil.Process(server.pid)
    cpu, started = sum(process.cpu_times()[:2]), time.perf_counter()
    flood(socket, iter(messages), len(messages))
    wall, cpu = time.perf_counter() - started, sum(process.cpu_times()[:2]) - cpu
    print(
        f"at most {len(messages) / wall:.0f} sentences a second,"
        f" {len(messages) / cpu:.0f} per CPU second"
    )


def churn(sentences: Iterator[str]) -> Iterator[bytes]:
    """New agents, ids and words for ever. Some streams end, some are cancelled and some are left;
    some agents send audio, or listen, and all of them go idle."""
    said = "Yes, that is a good idea."
    speech = synthesise("flite:slt", said, timed=False)
    sound = {"audio": to_pcm(speech.samples), "sample_rate": speech.rate}
    for number in itertools.count():
        who = {"agent": f"a{number // 3}", "id": f"u{number}"}
        text = f"Order{number}'s {next(sentences)}"
        yield request(**who, text=text[:40], final=False)
        if number % 2:
            yield request(**who, text=text[40:])
        elif number % 50:
            yield request(**who, type="cancel")
        if number % 3 == 2:
            yield request(**who, type="state", state="thinking", gain=0.5)
        if number % 100 == 1:
            kind = [{"text": said}, {}, {"type": "listen"}][number // 100 % 3]
            yield request(**who | {"id": f"v{number}"}, **sound, **kind, final=number % 700 > 1)


def soak(server: Running, sentences: Iterator[str], count: int) -> None:
    stalled = zmq.Context.instance().socket(zmq.SUB)  # subscribes, and never reads
    stalled.linger = 0
    stalled.subscribe(b"")
    stalled.connect(server.endpoints[1])
    socket, messages, sizes, refused = dealer(server), churn(sentences), [], 0
    for _ in range(10):
        refused += flood(socket, messages, count // 10)
        sizes.append(f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f}")
    print(f"MB after each tenth of {count:,} requests ({refused} refused): {' '.join(sizes)}")


def main(soak_requests: str = "1000000") -> None:
    sentences = new_sentences()
    with running(*SERVE) as server:
        print(f"ready in {server.seconds_to_start:.2f} s")
        with running(BASELINES, "echo") as echo:
            steady(echo, sentences, "bare echo")
        steady(server, sentences, "agent-nod")
        steady(server, sentences, "agent-nod", beside_long=True)
        most(server, sentences)
        soak(server, sentences, int(soak_requests))


if __name__ == "__main__":
    main(*sys.argv[1:])
