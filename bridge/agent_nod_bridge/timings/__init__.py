"""Speech engines' timing messages to whole words on one timeline."""

from agent_nod_bridge.timings.reader import TimingReader, read_timings
from agent_nod_bridge.timings.timeline import Timeline

__all__ = ["Timeline", "TimingReader", "read_timings"]
