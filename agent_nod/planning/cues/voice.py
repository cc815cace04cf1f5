"""The agent's own voice: the times and stress of its words or, with no text, its accents."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from agent_nod import audio
from agent_nod.planning import constants as c
from agent_nod.planning.cues.cue import Accent
from agent_nod.planning.input.audio import AudioInput, FrameReader
from agent_nod.text.alignment import Written
from agent_nod.text.tokens import TimedSpan

log = logging.getLogger(__name__)

STEP_WORDS = 16
LEAST_SHARE = 0.4  # of the words' usual time, that silence must last to stand in for them


class HeardWord(TimedSpan, gc=False):
    """One word, as the voice said it. One that it left out has no duration."""

    emphasis: float  # about 0 for an ordinary word, and 1 for one clearly stressed


class Syllable(Accent, gc=False):
    """An accent that was heard with no text. The edges of a phrase are ones with no stress."""

    emphasis: float = 0.0


class WordTimer:
    """Times the words in `written`, and takes them from it. None lets other work cut in."""

    def __init__(self, source: AudioInput, written: deque[Written], language: str) -> None:
        self._source, self._written = source, written
        self._reader, self._aligner = FrameReader(source), audio.WordAligner(language)
        self._given = 0  # of the written words, to the aligner
        self._heard_any = False

    def read(self, *, final: bool) -> Iterator[HeardWord | None]:
        aligner = self._aligner
        fresh = (
            list(islice(self._written, self._given, None))
            if self._given < len(self._written)
            else []
        )
        self._given += len(fresh)
        for count, (phrase, place, _) in enumerate(fresh, 1):
            token = phrase.tokens[place]
            mark = "." if token.ends and token.lexeme.mark not in ("?", "!") else token.lexeme.mark
            yield from self._take(timed := aligner.add_word(token.text, mark))
            if timed or count % STEP_WORDS == 0:
                yield None
        if final:
            yield from self._take(aligner.end_text())
        for frames in self._reader.frames(final=final):
            yield from self._take(aligner.feed(frames))
            yield None
        if final:
            words = aligner.end_audio()
            silent = words and not self._heard_any and not any(word.spoken for word in words)
            yield from self._take((silent and self._spread()) or words)
            if aligner.mismatched:
                log.warning("some audio did not match its text; is its `sample_rate` right?")

    def _spread(self) -> list[audio.AlignedWord]:
        """With no speech to go by, as from a muted voice, fit the estimate to the audio."""
        times = [(p.starts[i], p.ends[i], p.strokes[i]) for p, i, _ in self._written]
        first, seconds = times[0][0], self._source.seconds - self._reader.start
        scale = seconds / max(times[-1][1] - first, 0.001)
        return [
            audio.AlignedWord(
                scale * (start - first), scale * (end - first), scale * (peak - first), 0, True
            )
            for start, end, peak in (times if scale > LEAST_SHARE else ())
        ]

    def _take(self, words: Iterable[audio.AlignedWord]) -> Iterator[HeardWord]:
        for word in words:
            phrase, place, _ = self._written.popleft()
            self._given, self._heard_any = self._given - 1, self._heard_any or word.spoken
            start, end, vowel = [round(self._reader.start + time, 3) for time in word[:3]]
            if word.spoken or not self._reader.start:  # past an engine's words, only what was said
                tokens, stroke = [phrase.tokens[place]], min(vowel + c.VOWEL_LAG, (vowel + end) / 2)
                yield HeardWord(phrase, [place], tokens, [start], [stroke], [end], word.emphasis)


class SyllableFinder:
    """Follows audio that has no text."""

    def __init__(self, source: AudioInput) -> None:
        self.reader, self._detector = FrameReader(source), audio.SpeechDetector()
        self._onset = 0.0

    def read(self, *, final: bool) -> Iterator[Syllable | None]:
        for frames in self.reader.frames(final=final):
            yield from map(self._syllable, self._detector.feed(frames))
            yield None
        if final:
            yield from map(self._syllable, self._detector.finish())

    def _syllable(self, event: audio.Onset | audio.Accent | audio.Stretch) -> Syllable:
        before, after = c.AROUND_SYLLABLE
        match event:
            case audio.Onset(time):
                self._onset = time
                return Syllable(time, time + before, time + before, 0.0)
            case audio.Accent(time, strength):
                stress = min(c.SYLLABLE_STRESS + c.STRESS_BY_VOICE * strength, c.MOST_STRESS)
                start = max(time - before, self._onset)
                return Syllable(start, time, time + after, stress, emphasis=strength)
            case audio.Stretch(_, end, rising):
                return Syllable(max(end - before, self._onset), end, end, 0.0, True, True, rising)
