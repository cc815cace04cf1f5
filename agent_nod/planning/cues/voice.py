"""The agent's own voice: the times and stress of its words or, with no text, its accents."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from agent_nod import audio
from agent_nod.planning import constants as c
from agent_nod.planning.cues.cue import Accent
from agent_nod.text.alignment import Written
from agent_nod.text.tokens import TimedSpan
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

LATEST_TEXT = 20.0  # seconds of audio alone that are kept, in case text follows
MOST_AHEAD = 600.0  # seconds of audio that may wait for promised text


class HeardWord(TimedSpan, gc=False):
    """One word, as the voice said it. One that it left out has no duration."""

    vowel: float
    emphasis: float  # about 0 for an ordinary word, and 1 for one clearly stressed

    def stroke(self, word: int) -> float:
        return min(self.vowel + c.VOWEL_LAG, (self.vowel + self.ends[0]) / 2)


class Syllable(Accent, gc=False):
    """An accent that was heard with no text. The end of a phrase is one with no stress."""

    emphasis: float = 0.0


Heard = HeardWord | Syllable


class Voice:
    """Follows one utterance's audio. It times the words in `written`, and takes them from it."""

    def __init__(self, written: deque[Written], language: str) -> None:
        self._written, self._language = written, language
        self._given = 0  # of those words, to the aligner
        self._aligner: audio.WordAligner | None = None  # until there is a word
        self._detector = audio.SpeechDetector()
        self._unaligned: list[audio.Frames] | None = []  # until then; None once it is too late
        self._undetected = 0  # how many of the last of them the detector has not had
        self._onset = 0.0
        self.timed_until = 0.0  # the end of the last word that it timed

    def seconds_held(self, received: float) -> float:
        return 0.0 if self._unaligned is None else received - self.timed_until

    def check_text(self) -> None:
        if self._unaligned is None:
            raise InputError(
                f"`text` came after more than {LATEST_TEXT:g} s of audio alone; "
                'put `"text": ""` on the first chunk'
            )

    def take_words(self, *, final: bool) -> Iterator[HeardWord | None]:
        """Time what the audio so far allows. None lets other work cut in."""
        if len(self._written) > self._given and self._aligner is None:
            self._aligner = audio.WordAligner(self._language)
        if aligner := self._aligner:
            fresh = list(islice(self._written, self._given, None))
            self._given += len(fresh)
            for count, (phrase, place, _) in enumerate(fresh, 1):
                token = phrase.tokens[place]
                mark = token.lexeme.mark
                mark = "." if token.ends and mark not in ("?", "!") else mark
                timed = aligner.add_word(token.text, mark)
                yield from self._heard(timed)
                if timed or count % 16 == 0:
                    yield None
            yield from self._heard(aligner.end_text() if final else ())
            while self._unaligned:
                yield from self._heard(aligner.feed(self._unaligned.pop(0)))
                yield None

    def hear(self, frames: audio.Frames, received: float, *, alone: bool) -> Iterable[Heard]:
        """`alone` says that no text has been given or promised."""
        if self.seconds_held(received) > MOST_AHEAD:
            raise InputError(f"`audio` is over {MOST_AHEAD:g} s ahead of its text", "too_large")
        if self._aligner:
            return self._heard(self._aligner.feed(frames))
        if alone and received > LATEST_TEXT:
            self._unaligned = None
        if self._unaligned is not None:
            self._unaligned.append(frames)
        self._undetected += not alone
        return self._syllables(self._detector.feed(frames)) if alone else ()

    def finish(self, received: float) -> Iterator[Heard | None]:
        if self._aligner:
            words = self._aligner.end_audio()
            if words and not self.timed_until and not any(word.spoken for word in words):
                words = self._spread(received)
            yield from self._heard(words)
            if self._aligner.mismatched:
                log.warning("some audio did not match its text; is its `sample_rate` right?")
            return
        held = self._unaligned or []
        for frames in held[len(held) - self._undetected :]:  # the promised text never came
            yield from self._syllables(self._detector.feed(frames))
            yield None
        yield from self._syllables(self._detector.finish())

    def _spread(self, seconds: float) -> list[audio.AlignedWord]:
        """With no speech to go by, as from a muted voice, fit the estimate to the audio."""
        scale = seconds / (self._written[-1].phrase.ends[-1] or 1)
        times = [(p.starts[i], p.ends[i], p.stroke(i)) for p, i, _ in self._written]
        return [
            audio.AlignedWord(
                round(scale * start, 3), round(scale * end, 3), scale * vowel, 0, True
            )
            for start, end, vowel in times
        ]

    def _heard(self, words: Iterable[audio.AlignedWord]) -> Iterator[HeardWord]:
        for start, end, vowel, emphasis, _ in words:
            phrase, place, _ = self._written.popleft()
            self._given, self.timed_until = self._given - 1, end
            yield HeardWord(
                phrase, [place], [phrase.tokens[place]], [start], [end], vowel, emphasis
            )

    def _syllables(
        self, events: Iterable[audio.Onset | audio.Accent | audio.Stretch]
    ) -> Iterator[Syllable]:
        before, after = c.AROUND_SYLLABLE
        for event in events:
            match event:
                case audio.Onset(time):
                    self._onset = time
                    yield Syllable(time, time + before, time + before, 0.0)
                case audio.Accent(time, strength):
                    stress = min(c.SYLLABLE_STRESS + c.STRESS_BY_VOICE * strength, c.MOST_STRESS)
                    start = max(time - before, self._onset)
                    yield Syllable(start, time, time + after, stress, emphasis=strength)
                case audio.Stretch(_, end, rising):
                    yield Syllable(
                        max(end - before, self._onset), end, end, 0.0, True, True, rising
                    )
