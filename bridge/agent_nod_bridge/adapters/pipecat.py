"""A Pipecat processor: the head follows the bot's voice, and listens to the user's."""

from dataclasses import dataclass, field
from typing import Any

from pipecat.frames import frames
from pipecat.observers.base_observer import BaseObserver, FramePushed
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.processors.frameworks.rtvi import RTVIServerMessageFrame

from agent_nod_bridge.adapters.conversation import Conversation, Planner
from agent_nod_bridge.clients.async_client import AsyncClient
from agent_nod_bridge.clients.session import Session

MAX_LEAD_SECONDS = 0.5  # of silence before an utterance's first word


@dataclass
class _Words:
    """One utterance's word frames. Their `pts` is on the pipeline's clock."""

    announced: bool = False  # its sentences came ahead of their audio, so words add no text
    audio_began: float | None = None
    zero: float | None = None
    last: float | None = None
    untimed: list[str] = field(default_factory=list)

    def time_of(self, pts: float) -> float:
        if self.zero is None:
            lead = pts - (self.audio_began or pts)
            self.zero = pts - (lead if 0 < lead < MAX_LEAD_SECONDS else 0.0)
        return max(pts - self.zero, self.last or 0.0)

    def timed(self, text: str, pts: float) -> list[dict[str, Any]]:
        """Words that a voice failed to time come in one frame, stamped with another word's time.

        They are spread up to the next real time. If none comes, the planner finds them by ear.
        """
        if len(words := text.split()) != 1:
            self.untimed += words
            return []
        start, last, words = self.time_of(pts), self.last or 0.0, [*self.untimed, *words]
        first = int(self.last is not None)  # the last timed word has a share too
        step = (start - last) / max(len(words) - 1 + first, 1)
        self.last, self.untimed = start, []
        return [
            {"text": word, "start": max(start - step * (len(words) - place), last)}
            for place, word in enumerate(words, 1)
        ]


class _Transcripts(BaseObserver):
    """Sees the user's words, which the context aggregator keeps from the processors after it."""

    def __init__(self, talk: Conversation) -> None:
        super().__init__(observe_every_push=False)
        self._talk = talk

    async def on_push_frame(self, data: FramePushed) -> None:
        match data.frame:
            case frames.TranscriptionFrame(text=text):
                self._talk.add_user_transcript(text, final=True)
            case frames.InterimTranscriptionFrame(text=text):
                self._talk.add_user_transcript(text, final=False)


class NodProcessor(FrameProcessor):
    """Goes between the TTS service and the output transport, and never delays a frame.

    `nods` is a `Client` or `AsyncClient`, whose server publishes the events, or a `NodPlanner`.
    With `forward`, the events also go to the pipeline's RTVI client, with sampled angles.
    `options` are those of an utterance, such as `rate`, `gain` and `style`.
    """

    def __init__(
        self, nods: Session | AsyncClient | Planner, *, forward: bool = True, **options: Any
    ) -> None:
        super().__init__()
        self._talk = Conversation(nods, self._forward if forward else None, **options)
        self._words = _Words()

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        talk, was_synthesising = self._talk, self._talk.synthesising
        match frame:
            case frames.TTSAudioRawFrame():
                self._words.audio_began = (
                    self._words.audio_began or self.get_clock().get_time() / 1e9
                )
                talk.add_audio(frame.audio, frame.sample_rate, frame.num_channels)
            case frames.AggregatedTextFrame(text_type="expression_sound" | "expression_pause"):
                if frame.pts is not None:
                    self._words.time_of(frame.pts / 1e9)  # a laugh may be what starts the audio
            case frames.AggregatedTextFrame():
                self._add_text(frame)
            case frames.LLMFullResponseEndFrame():
                talk.end_text()
            case frames.TTSStoppedFrame():
                talk.end_utterance()
            case frames.BotStartedSpeakingFrame():
                talk.started_playing()
            case frames.BotStoppedSpeakingFrame():
                talk.stopped_playing()
            case frames.UserStartedSpeakingFrame():
                talk.user_started()
            case frames.InputAudioRawFrame():
                talk.add_user_audio(frame.audio, frame.sample_rate, frame.num_channels)
            case frames.UserStoppedSpeakingFrame():
                talk.user_stopped()
            case frames.InterruptionFrame():
                talk.interrupt()
            case frames.EndFrame():
                await talk.close()
            case frames.CancelFrame():
                talk.interrupt()
                await talk.close()
        if was_synthesising and not talk.synthesising:
            self._words = _Words()
        await self.push_frame(frame, direction)
        if isinstance(frame, frames.StartFrame):
            self.pipeline_worker.add_observer(_Transcripts(talk))
            talk.begin()

    def _add_text(self, frame: frames.AggregatedTextFrame) -> None:
        text = frame.text + ("" if frame.includes_inter_frame_spaces else " ")
        if not isinstance(frame, frames.TTSTextFrame):
            if frame.will_be_spoken:
                self._words.announced = True
                self._talk.add_text(f"{frame.text} ")
            return
        if not self._words.announced:
            self._talk.add_text(text)
        if frame.pts is not None and (words := self._words.timed(frame.text, frame.pts / 1e9)):
            self._talk.add_words(words)

    async def _forward(self, event: dict[str, Any]) -> None:
        await self.push_frame(RTVIServerMessageFrame(data=event))
