"""Each way of planning, on a usual reply, one ten times as long, and the longest allowed."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from statistics import median
from tempfile import mkdtemp

import numpy as np
import zmq
from rig import SERVE, dealer, request, round_trip, running, web_sentences

from agent_nod import NodPlanner
from agent_nod.training.audio.voices import synthesise
from agent_nod_bridge import Client

SIZES = 300, 3_000, 100_000  # characters
RATE, IN_FLIGHT = 16_000, 64


@cache
def spoken(text: str) -> np.ndarray:
    return synthesise("flite:kal16", text, timed=False).samples


def as_words(text: str) -> list[dict[str, object]]:
    return [
        {"text": w, "start": i * 0.3, "end": i * 0.3 + 0.28} for i, w in enumerate(text.split())
    ]


def as_characters(text: str) -> dict[str, object]:
    starts = list(range(0, 60 * len(text), 60))
    return {"chars": list(text), "charStartTimesMs": starts, "charDurationsMs": [60] * len(text)}


def command(*arguments: str, stdin: str = "") -> None:
    run = [sys.executable, "-m", "agent_nod", *arguments]
    subprocess.run(run, input=stdin, encoding="utf-8", capture_output=True, check=True)


def ways(
    planner: NodPlanner, client: Client, socket: zmq.Socket[bytes]
) -> dict[str, Callable[[str], object]]:
    clip = f"{mkdtemp()}/clip.glb"

    def by_character(text: str) -> None:
        stream = planner.stream()
        for character in text:
            stream.feed(character)
        stream.feed(final=True)

    def by_token_on_the_wire(text: str) -> None:
        for start in range(0, len(text), 4):
            client.speak(text[start : start + 4], id="u", final=False)
        client.speak(id="u")

    def listening(text: str) -> None:
        listener = planner.listen()
        for word in as_words(text):
            listener.feed([word])

    def by_token_without_waiting(text: str) -> None:
        chunks = [text[start : start + 4] for start in range(0, len(text), 4)]
        for first in range(0, len(chunks), IN_FLIGHT):
            for chunk in (some := chunks[first : first + IN_FLIGHT]):
                socket.send(request(id="p", text=chunk, final=False))
            for _ in some:
                socket.recv()
        round_trip(socket, request(id="p"))

    def in_audio_chunks(text: str) -> None:
        stream, samples = planner.stream(timed=True, sample_rate=RATE), spoken(text)
        stream.feed(text)
        for start in range(0, len(samples), RATE // 10):
            stream.feed(audio=samples[start : start + RATE // 10])
        stream.feed(final=True)

    def with_audio(plan: Callable[..., object], *, alone: bool = False) -> Callable[[str], object]:
        return lambda text: plan(None if alone else text, audio=spoken(text), sample_rate=RATE)

    return {
        "Python, whole": planner.plan,
        "Python, a character at a time": by_character,
        "Python, text and words": lambda text: planner.plan(text, words=as_words(text)),
        "Python, ElevenLabs alignment": lambda text: planner.plan(alignment=as_characters(text)),
        "Python, Markdown": lambda text: planner.plan(text.replace(" the ", " *a* ")),
        "Python, angles at 60 fps": lambda text: planner.plan(text, fps=60),
        "Python, the same with a style": lambda text: planner.plan(text, fps=60, style="lively"),
        "Python, listening a word at a time": listening,
        "Python, German": lambda text: planner.plan(text, language="de"),
        "Python, text and audio": with_audio(planner.plan),
        "Python, text and audio in 0.1 s chunks": in_audio_chunks,
        "Python, audio alone": with_audio(planner.plan, alone=True),
        "ZeroMQ, whole": client.speak,
        "ZeroMQ, 4 characters at a time": by_token_on_the_wire,
        "ZeroMQ, the same without waiting for each reply": by_token_without_waiting,
        "ZeroMQ, text and audio": with_audio(client.speak),
        "`plan --input`, start-up included": lambda text: command(
            "plan", "--input", "-", "--format", "json", stdin=json.dumps({"text": text})
        ),
        "`plan --out clip.glb`": lambda text: command("plan", "--out", clip, "--force", "--", text),
        "`--help`": lambda _: command("--help"),
    }


def main() -> None:
    corpus = " ".join(web_sentences())
    print("| Milliseconds for | " + " | ".join(f"{size:,} characters" for size in SIZES) + " |")
    print("|---" * (len(SIZES) + 1) + "|")
    with running(*SERVE) as server, Client(server.endpoints[0], timeout=60) as client:
        for name, way in ways(NodPlanner(), client, dealer(server)).items():
            cells = []
            for size in SIZES:
                if "audio" in name and size == SIZES[-1]:
                    cells.append("")  # flite would take minutes to say it
                    continue
                times = []
                for attempt in range(1 if size == SIZES[-1] else 5):
                    text = corpus[attempt * size :][:size]
                    if "audio" in name:
                        spoken(text)
                    started = time.perf_counter()
                    way(text)
                    times.append(1000 * (time.perf_counter() - started))
                cells.append(f"{median(times):,.{int(median(times) < 100)}f}")
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
