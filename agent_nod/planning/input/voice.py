"""Decides what an utterance's audio is needed for, as its text and any engine's times arrive."""

from collections import deque
from collections.abc import Iterator

from agent_nod.planning.cues.voice import HeardWord, Syllable, SyllableFinder, WordTimer
from agent_nod.planning.input.audio import AudioInput
from agent_nod.text.alignment import Written
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.utterance import Options, Utterance

LATEST_TEXT = 10.0  # seconds of audio alone that are kept, in case text follows


class VoiceInput(AudioInput):
    def __init__(self, options: Options) -> None:
        super().__init__(options.sample_rate)
        self._language = options.language or "en"
        self._timer: WordTimer | None = None
        self._finder: SyllableFinder | None = None

    def check_text(self, chunk: Utterance) -> None:
        if chunk.text and self._finder and self.dropped and not self._timer:
            raise InputError(
                f"`text` came after more than {LATEST_TEXT:g} s of audio alone; "
                'put `"text": ""` on the first chunk'
            )

    def read(
        self, written: deque[Written], *, has_text: bool, has_times: bool, final: bool
    ) -> Iterator[HeardWord | Syllable | None]:
        """`written` holds the words that still lack times. An engine's own times win over ours."""
        if has_times:
            self._timer = self._finder = None
            if final and written and self.kept:  # the engine stopped timing, and went on speaking
                yield from WordTimer(self, written, self._language).read(final=True)
        elif written or self._timer:
            self._timer = self._timer or WordTimer(self, written, self._language)
            yield from self._timer.read(final=final)
        elif final or not has_text:
            self._finder = self._finder or SyllableFinder(self)
            yield from self._finder.read(final=final)
            if self.seconds > LATEST_TEXT:
                self._finder.reader.drop_read()
