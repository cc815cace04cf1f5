"""The cues in the partner's audio: their pauses, unless their pitch rose as if to ask."""

from collections.abc import Iterable, Iterator

from agent_nod.audio import Accent, Onset, Stretch
from agent_nod.planning import constants as c
from agent_nod.planning.cues.cue import Cue


def pause_cues(events: Iterable[Onset | Accent | Stretch], now: float) -> Iterator[Cue]:
    for event in events:
        if isinstance(event, Stretch) and not event.rising:
            fresh, long = (
                now - event.end < c.STALE_CUE,
                event.end - event.start > c.SHORTEST_STRETCH,
            )
            if fresh and long:
                time = event.end + c.LISTENING_DELAY
                yield Cue(
                    time,
                    "listen",
                    c.PAUSE_PRIORITY,
                    None,
                    room=c.SLIGHT_ROOM,
                    largest=c.SLIGHT_DEGREES,
                )
