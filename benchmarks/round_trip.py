"""Round trips for 12 to 20 word sentences, each sent once: `round_trip.py [SPACY_MODEL]`."""

import random
import sys
from collections import defaultdict
from contextlib import ExitStack

import numpy as np
from rig import (
    BASELINES,
    SERVE,
    assistant_turns,
    dealer,
    request,
    round_trip,
    running,
    web_sentences,
)

ANGLES = "agent-nod with angles"
TURN = 25  # sentences that each server gets before the next, in random order


def main(spacy_model: str = "en_core_web_sm") -> None:
    servers = {
        "bare echo": [BASELINES, "echo"],
        "plain build": [BASELINES, "plain", spacy_model],
        "agent-nod": SERVE,
        ANGLES: SERVE,
    }
    turns = [turn for turn in assistant_turns() if 12 <= len(turn.split()) <= 20]
    for title, sentences in (
        ("web text", web_sentences(12, 20)),
        ("assistant turns", turns[:500]),
    ):
        times, draw = defaultdict(list), random.Random(0)
        with ExitStack() as stack:
            started = {name: stack.enter_context(running(*how)) for name, how in servers.items()}
            sockets = {name: dealer(server) for name, server in started.items()}
            for first in range(0, len(sentences), TURN):
                for name, socket in draw.sample(list(sockets.items()), len(sockets)):
                    fields = {"fps": 60} if name == ANGLES else {}
                    messages = [request(text=t, **fields) for t in sentences[first : first + TURN]]
                    times[name] += [round_trip(socket, message) for message in messages]
        print(f"{title}, {len(sentences)} sentences, on new servers")
        plain, echo = np.median(times["plain build"]), np.median(times["bare echo"])
        for name, taken in times.items():
            median, p99 = np.percentile(taken, [50, 99])
            print(
                f"  {name:24}median {median:.3f} ms, p99 {p99:.2f} ms: {plain / median:.1f}x faster"
                f" than plain, {median / echo:.1f}x the echo;"
                f" ready in {started[name].seconds_to_start:.1f} s"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
