"""A Pipecat pipeline that nods. It needs no account or sound card: its voice and speaker are mute.

Run it as it is to plan in this process, or give it a running service's endpoint.
"""

import asyncio
import sys

from loguru import logger
from pipecat.frames.frames import (
    EndFrame,
    OutputTransportMessageUrgentFrame,
    TTSAudioRawFrame,
    TTSSpeakFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner

from agent_nod import NodPlanner
from agent_nod_bridge import Client
from agent_nod_bridge.adapters.pipecat import NodProcessor

WORD_SECONDS = 0.25


class MuteVoice(TTSService):
    """Takes the place of your TTS service: silence, with a time for each word."""

    def __init__(self):
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(
            push_text_frames=False, push_start_frame=True, push_stop_frames=True, settings=settings
        )

    async def run_tts(self, text, context_id):
        words = [(word, index * WORD_SECONDS) for index, word in enumerate(text.split())]
        await self.add_word_timestamps(words, context_id)
        samples = round(len(words) * WORD_SECONDS * self.sample_rate)
        yield TTSAudioRawFrame(bytes(2 * samples), self.sample_rate, 1, context_id=context_id)


class PrintingOutput(BaseOutputTransport):
    """Takes the place of your transport, and prints what a browser would be sent."""

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame):
        await asyncio.sleep(frame.num_frames / frame.sample_rate)
        return True

    async def send_message(self, frame: OutputTransportMessageUrgentFrame):
        if frame.message["type"] == "server-message":
            event = frame.message["data"]
            gestures = [f"{g['kind']} at {g['stroke']:.2f} s" for g in event.get("gestures", [])]
            print(event["type"], *gestures, sep="  ")


async def main():
    nods = NodProcessor(Client(sys.argv[1]) if sys.argv[1:] else NodPlanner())
    output = PrintingOutput(TransportParams(audio_out_enabled=True))
    worker = PipelineWorker(Pipeline([MuteVoice(), nods, output]))
    await worker.queue_frames([TTSSpeakFrame("Yes, that is a really good idea."), EndFrame()])
    runner = WorkerRunner()
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    logger.disable("pipecat")
    asyncio.run(main())
