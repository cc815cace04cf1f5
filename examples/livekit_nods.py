"""A LiveKit session that nods to a real voice. It needs no account, room or sound card.

The voice is Debian's `flite`, which gives no word times. Run this as it is to plan in this process,
or give it a running service's endpoint.
"""

import asyncio
import sys
import time

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, Agent, AgentSession, tts
from livekit.agents.voice import io

from agent_nod import NodPlanner
from agent_nod_bridge import Client
from agent_nod_bridge.adapters.livekit import attach


class Flite(tts.TTS):
    """Takes the place of your TTS plugin."""

    def __init__(self):
        capabilities = tts.TTSCapabilities(streaming=False)
        super().__init__(capabilities=capabilities, sample_rate=16_000, num_channels=1)

    def synthesize(self, text, *, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        return FliteStream(tts=self, input_text=text, conn_options=conn_options)


class FliteStream(tts.ChunkedStream):
    async def _run(self, output):
        command = "flite", "-voice", "slt", "-t", self.input_text, "-o", "/dev/stdout"
        flite = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        wav, _ = await flite.communicate()
        output.initialize(request_id="1", sample_rate=16_000, num_channels=1, mime_type="audio/pcm")
        output.push(wav[44:])


class SilentOutput(io.AudioOutput):
    """Takes the place of the room, and as long as it would."""

    began = None
    seconds = 0.0

    def __init__(self):
        super().__init__(label="silent", capabilities=io.AudioOutputCapabilities(pause=True))

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        if self.began is None:
            self.began = time.time()
            self.on_playback_started(created_at=self.began)
        self.seconds += frame.duration

    def flush(self):
        super().flush()
        asyncio.get_running_loop().call_later(
            self.began + self.seconds - time.time(),
            lambda: self.on_playback_finished(playback_position=self.seconds, interrupted=False),
        )

    def clear_buffer(self):
        pass


async def main(nods):
    session = AgentSession(tts=Flite(), vad=None, turn_handling={"turn_detection": "manual"})
    output = session.output.audio = SilentOutput()

    async def show(event):  # what a browser would be sent
        for gesture in event.get("gestures", []):
            played = time.time() - output.began
            print(f"{gesture['kind']} from {gesture['start']:.2f} s, sent at {played:.2f} s")

    attach(session, nods, forward=show)  # in a room, just attach(session, nods)
    await session.start(Agent(instructions=""))
    await session.say("Yes, it is a good idea. No, I can't book it.")
    await session.aclose()


if __name__ == "__main__":
    asyncio.run(main(Client(sys.argv[1]) if sys.argv[1:] else NodPlanner()))
