"""How many gestures arrive before their start, when replies come as a voice pipeline sends them.

The clock is simulated; each chunk's real planning time is added to it.
"""

import time

from rig import assistant_turns

from agent_nod import NodPlanner

CHARACTERS_A_SECOND = 200  # a language model at 50 tokens a second
FIRST_AUDIO = 0.2  # seconds from a sentence's last character to the engine's first audio
BUFFER = 0.1  # seconds of audio that the listener's device holds before it plays
CHUNK = 0.5  # seconds of audio, whose words' times arrive together


def margins(planner: NodPlanner, text: str, speed: float) -> list[float]:
    """Seconds to spare for each gesture, with an engine `speed` times as fast as speech."""
    spoken = planner.plan(text, explain=True).words
    arrivals: list[tuple[float, dict[str, object]]] = [
        ((start + 4) / CHARACTERS_A_SECOND, {"text": f"{text} "[start : start + 4]})
        for start in range(0, len(text) + 1, 4)
    ]
    # The engine starts once the first sentence is written.
    first = next((i for i, word in enumerate(spoken) if i and word.sentence_start), len(spoken))
    written = len(" ".join(word.text for word in spoken[:first])) + 4
    audio = written / CHARACTERS_A_SECOND + FIRST_AUDIO
    for word in spoken:
        timed = {"text": word.text.strip(".,?!").lower(), "start": word.start, "end": word.end}
        arrivals.append((audio + word.end // CHUNK * CHUNK / speed, {"words": [timed]}))
    arrivals.sort(key=lambda arrival: arrival[0])
    arrivals.append((arrivals[-1][0], {"final": True}))

    stream, spare = planner.stream(timed=True), []
    for at, chunk in arrivals:
        started = time.perf_counter()
        gestures = stream.feed(**chunk).gestures
        at += time.perf_counter() - started
        spare += [audio + BUFFER + gesture.start - at for gesture in gestures]
    return spare


def main() -> None:
    planner, turns = NodPlanner(), assistant_turns()[::3]
    for speed in (2, 3, 5, 10):
        spare = [margin for turn in turns for margin in margins(planner, turn, speed)]
        early = sum(margin >= 0 for margin in spare) / len(spare)
        print(f"engine at {speed}x real time: {early:.1%} of {len(spare):,} gestures come in time")


if __name__ == "__main__":
    main()
