"""Each way of planning, on a usual reply, one ten times as long, and the longest allowed."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

from rig import SERVE, running, web_sentences

from agent_nod import NodPlanner
from agent_nod_bridge import Client

SIZES = 300, 3_000, 100_000  # characters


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


def ways(planner: NodPlanner, client: Client) -> dict[str, Callable[[str], object]]:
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

    return {
        "Python, whole": planner.plan,
        "Python, a character at a time": by_character,
        "Python, text and words": lambda text: planner.plan(text, words=as_words(text)),
        "Python, ElevenLabs alignment": lambda text: planner.plan(alignment=as_characters(text)),
        "Python, Markdown": lambda text: planner.plan(text.replace(" the ", " *a* ")),
        "Python, angles at 60 fps": lambda text: planner.plan(text, fps=60),
        "Python, the same with a style": lambda text: planner.plan(text, fps=60, style="lively"),
        "Python, listening a word at a time": listening,
        "ZeroMQ, whole": client.speak,
        "ZeroMQ, 4 characters at a time": by_token_on_the_wire,
        "`plan --input`, start-up included": lambda text: command(
            "plan", "--input", "-", "--format", "json", stdin=json.dumps({"text": text})
        ),
        "`--help`": lambda _: command("--help"),
    }


def main() -> None:
    corpus = " ".join(web_sentences())
    print("| Milliseconds for | " + " | ".join(f"{size:,} characters" for size in SIZES) + " |")
    print("|---" * (len(SIZES) + 1) + "|")
    with running(*SERVE) as server, Client(server.endpoints[0], timeout=60) as client:
        for name, way in ways(NodPlanner(), client).items():
            cells = []
            for size in SIZES:
                times = []
                for attempt in range(1 if size == SIZES[-1] else 5):
                    started = time.perf_counter()
                    way(corpus[attempt * size :][:size])
                    times.append(1000 * (time.perf_counter() - started))
                cells.append(f"{median(times):,.{int(median(times) < 100)}f}")
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
