"""A Pipecat pipeline that nods to a real voice. It needs no account or sound card.

The voice is Debian's `flite`, which gives no word times. Run this as it is to plan in this process,
or give it a running service's endpoint.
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


class Flite(TTSService):
    """Takes the place of your TTS service."""

    def __init__(self):
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, settings=settings)

    async def run_tts(self, text, context_id):
        command = "flite", "-voice", "slt", "-t", text, "-o", "/dev/stdout"
        flite = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        wav, _ = await flite.communicate()
        yield TTSAudioRawFrame(wav[44:], 16_000, 1, context_id=context_id)


class PrintingOutput(BaseOutputTransport):
    """Takes the place of your transport, and prints what a browser would be sent."""

    played = 0.0  # seconds

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame):
        await asyncio.sleep(frame.num_frames / frame.sample_rate)
        self.played += frame.num_frames / frame.sample_rate
        return True

    async def send_message(self, frame: OutputTransportMessageUrgentFrame):
        if frame.message["type"] == "server-message":
            for gesture in frame.message["data"].get("gestures", []):
                print(
                    f"{gesture['kind']} from {gesture['start']:.2f} s, sent at {self.played:.2f} s"
                )


async def main():
    nods = NodProcessor(Client(sys.argv[1]) if sys.argv[1:] else NodPlanner())
    output = PrintingOutput(TransportParams(audio_out_enabled=True))
    worker = PipelineWorker(Pipeline([Flite(), nods, output]))
    await worker.queue_frames(
        [TTSSpeakFrame("Yes, it is a good idea. No, I can't book it."), EndFrame()]
    )
    runner = WorkerRunner()
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    logger.disable("pipecat")
    asyncio.run(main())
