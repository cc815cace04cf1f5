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


def margins(planner: NodPlanner, text: str, speed: float) -> list[tuple[float, float]]:
    """Each gesture's seconds to spare, and its word's, from an engine `speed` times real time."""
    spoken = planner.plan(text, explain=True).words
    arrivals: list[tuple[float, dict[str, object]]] = [
        ((start + 4) / CHARACTERS_A_SECOND, {"text": f"{text} "[start : start + 4]})
        for start in range(0, len(text) + 1, 4)
    ]
    arrivals[-1][1]["flush"] = True  # the language model has finished
    # The engine starts once the first sentence is written.
    first = next((i for i, word in enumerate(spoken) if i and word.sentence_start), len(spoken))
    written = len(" ".join(word.text for word in spoken[:first])) + 4
    audio = written / CHARACTERS_A_SECOND + FIRST_AUDIO
    timed_at = [audio + word.end // CHUNK * CHUNK / speed for word in spoken]
    for word, at in zip(spoken, timed_at, strict=True):
        timed = {"text": word.text.strip(".,?!").lower(), "start": word.start, "end": word.end}
        arrivals.append((at, {"words": [timed]}))
    arrivals.sort(key=lambda arrival: arrival[0])
    arrivals.append((arrivals[-1][0], {"final": True}))

    stream, spare = planner.stream(timed=True), []
    for at, chunk in arrivals:
        started = time.perf_counter()
        gestures = stream.feed(**chunk).gestures
        at += time.perf_counter() - started
        for gesture in gestures:
            due = audio + BUFFER + gesture.start
            spare.append((due - at, due - timed_at[gesture.word]))
    return spare


def main() -> None:
    planner, turns = NodPlanner(), assistant_turns()[::3]
    for speed in (2, 3, 5, 10):
        spare = [margin for turn in turns for margin in margins(planner, turn, speed)]
        early, possible = (
            sum(s >= 0 for s in column) / len(spare) for column in zip(*spare, strict=True)
        )
        print(
            f"engine at {speed}x real time: {early:.1%} of {len(spare):,} gestures come in time,"
            f" and {possible:.1%} of their own words' times do"
        )


if __name__ == "__main__":
    main()
