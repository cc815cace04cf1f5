"""A real `AgentSession` with no room, and the ends that it talks through."""

import asyncio
import runpy
import time
from contextlib import asynccontextmanager

from livekit import rtc
from livekit.agents import AgentSession
from livekit.agents.voice import io
from livekit.agents.voice.room_io._output import _ParticipantAudioOutput
from livekit.agents.voice.transcription.synchronizer import TranscriptSynchronizer

from agent_nod_bridge.adapters.livekit import attach

from . import rigs

EXAMPLE = runpy.run_path(str(rigs.EXAMPLES / "livekit_nods.py"))


def frames(pcm, rate):
    size = 2 * (rate // 20)
    chunks = [pcm[at : at + size] for at in range(0, len(pcm), size)]
    return [rtc.AudioFrame(chunk, rate, 1, len(chunk) // 2) for chunk in chunks]


async def stream(items, delay=0):
    await asyncio.sleep(delay)
    for item in items:
        yield item
        await asyncio.sleep(0)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


class QuickOutput(io.AudioOutput):
    """Has played each segment `seconds` after the last of it came."""

    def __init__(self, sample_rate=None, seconds=0.0):
        capabilities = io.AudioOutputCapabilities(pause=True)
        super().__init__(label="quick", capabilities=capabilities, sample_rate=sample_rate)
        self.frames, self._seconds, self._playing = [], seconds, False

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        self.frames.append(frame)
        if not self._playing:
            self._playing = True
            self.on_playback_started(created_at=time.time())

    def flush(self):
        super().flush()
        asyncio.get_running_loop().call_later(self._seconds, self.clear_buffer, False)

    def clear_buffer(self, interrupted=True):
        if self._playing:
            self._playing = False
            self.on_playback_finished(playback_position=1, interrupted=interrupted)


class Captions(io.TextOutput):
    def __init__(self):
        super().__init__(label="captions", next_in_chain=None)
        self.text = ""

    async def capture_text(self, text):
        self.text += text

    def flush(self):
        pass


class Microphone(io.AudioInput):
    def __init__(self):
        super().__init__(label="microphone")
        self.frames = asyncio.Queue()

    async def __anext__(self):
        await asyncio.sleep(0.01)  # five times as fast as life
        return await self.frames.get()


@asynccontextmanager
async def room_outputs(session):
    """Give a session the outputs that a room would, playing in real time to nobody."""
    options = {"num_channels": 1, "track_publish_options": rtc.TrackPublishOptions()}
    track = _ParticipantAudioOutput(None, sample_rate=24_000, **options)
    track.subscribed.set_result(None)
    playing = asyncio.create_task(track._forward_audio())
    both = TranscriptSynchronizer(next_in_chain_audio=track, next_in_chain_text=Captions())
    session.output.audio, session.output.transcription = both.audio_output, both.text_output
    try:
        yield track
    finally:
        playing.cancel()
        await both.aclose()
        await track.aclose()


class Call:
    """A session with the adapter attached. `events` are what a browser would get."""

    def __init__(self, nods, options=(), **session):
        turns = {"turn_detection": "vad" if "vad" in session else "manual"}  # so, no cloud
        turns |= {"interruption": {"mode": "vad"}}
        session = {"vad": None, "tts": EXAMPLE["Flite"]()} | session
        self.session, self.events = AgentSession(turn_handling=turns, **session), []
        self.output = self.session.output.audio = QuickOutput()
        attach(self.session, nods, forward=self._receive, **dict(options))

    async def _receive(self, event):
        self.events.append(event | {"received": time.time()})

    def of(self, type):
        return [event for event in self.events if event["type"] == type]

    async def utterances(self, count):
        """Wait for so many to be played and whole, and return their (words, gestures)."""

        def whole():
            ids = dict.fromkeys(play["id"] for play in self.of("play"))
            return [id for id in ids if any(p["final"] and p["id"] == id for p in self.of("plan"))]

        await until(lambda: len(whole()) >= count)
        plans = [[plan for plan in self.of("plan") if plan["id"] == id] for id in whole()]
        return [
            [[item for plan in parts for item in plan[field]] for field in ("words", "gestures")]
            for parts in plans
        ]
