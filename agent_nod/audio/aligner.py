"""Finds when each word of a text is spoken, while the text and its audio both stream in."""

from bisect import bisect_left
from collections import deque
from itertools import islice
from typing import NamedTuple

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod.audio.emphasis import EmphasisMeter
from agent_nod.audio.frames import Frames
from agent_nod.audio.search import Search
from agent_nod.audio.spectrum import FRAME_RATE
from agent_nod.audio.states import EMISSIONS, GAP, WordModel, emissions, is_broad, word_model
from agent_nod.languages.english.pronunciation import LONGEST_WORD, pronounce
from agent_nod.languages.phones import MILLISECONDS, SYMBOLS, stress_of, stressed_vowel
from agent_nod.languages.spelling import is_latin, sound_out
from agent_nod_bridge import InputError

MOST_AHEAD = 600  # seconds of audio that may wait for their text

STEP = 5  # frames between decisions
FIRST_STEP = 3  # so that each falls as a tenth of a second of audio is complete
OPENING_WORDS = 3  # within which a comma lets the search begin, as in "Yes,"
OPENING_DEADLINE = 23  # frames, after which the first word settles once its vowel is over
WINDOW = 12  # words that a search holds, unless their sentence ends first
FEWEST_LEFT = 4  # words in the window, below which it moves on
WIDEST = 4  # times that the window may double while the place is lost
LOST = 35  # frames of speech that match no word, for each doubling
SURE, FAIRLY_SURE = 16.0, 7.0  # the leads that settle a word at once, and after `PATIENCE` frames
PATIENCE = 12
LONGEST_SEARCH, SEARCHED_AGAIN = 20 * FRAME_RATE, 5 * FRAME_RATE  # frames

_COLUMNS = EMISSIONS + 3  # of a stored frame: its scores, then its prosody
_ROW = 4 * _COLUMNS  # bytes
_SPEECH = -0.6  # a gap's score, below which a frame is speech


class AlignedWord(NamedTuple):
    """Times are seconds from the start of the audio. A word not spoken has no duration."""

    start: float
    end: float
    vowel: float  # the middle of its stressed vowel
    emphasis: float  # about 0 for an ordinary word, and 1 or more for one clearly stressed
    spoken: bool


class _Word(NamedTuple):
    phones: bytes
    mark: str
    frames: float  # that it usually lasts
    model: WordModel


class WordAligner:
    """Aligns one utterance. Each method returns the next words whose times are settled.

    Every word comes out once and in order, by the time that both text and audio have ended.
    Decisions fall on fixed frames and wait for the text that they need, so the result is the same
    however the two are cut and whichever is ahead.
    """

    def __init__(self, language: str = "en") -> None:
        self._english = language.lower().replace("_", "-").partition("-")[0] == "en"
        self._words: deque[_Word] = deque()  # not yet settled
        self._rows = bytearray()  # the frames from `_origin` on
        self._origin = 0  # the frame at which the search begins
        self._now = 0  # frames decided on
        self._settled = 0  # the frame at which the last settled word ends
        self._search: Search | None = None
        self._passed = 0  # words of the search that are settled
        self._whole = False  # the search runs to the end of a sentence
        self._width = 0  # times that its window has doubled
        self._unmatched = 0.0  # frames of speech since the place was last certain
        self._speech = self._matched = 0  # frames in all
        self._text_ended = self._audio_ended = False
        self._meter = EmphasisMeter()
        self._opening = True  # no word is settled
        self._announced: AlignedWord | None = None  # the first word, while it is still being said

    @property
    def mismatched(self) -> bool:
        """Whether under 40% of over a second of speech has matched the text.

        Once both have ended, that means a wrong sample rate or encoding, or another text.
        """
        return self._speech > FRAME_RATE and self._matched < 0.4 * self._speech

    def add_word(self, text: str, mark: str = "") -> list[AlignedWord]:
        """Add a word as written, and the punctuation after it: one of . ? ! , - or nothing."""
        text = text[:LONGEST_WORD]
        phones = (pronounce if self._english and is_latin(text) else sound_out)(text)[:LONGEST_WORD]
        frames = sum(phones.translate(MILLISECONDS)) * FRAME_RATE / 1000
        self._words.append(_Word(phones, mark, frames, word_model(phones, bool(mark))))
        return self._run()

    def feed(self, frames: Frames) -> list[AlignedWord]:
        if self._received() - self._now > MOST_AHEAD * FRAME_RATE:
            raise InputError(f"the audio is more than {MOST_AHEAD} s ahead of its text")
        self._rows += np.concatenate([emissions(frames.phones), frames.prosody], 1).tobytes()
        return self._run()

    def end_text(self) -> list[AlignedWord]:
        self._text_ended = True
        return self._run()

    def end_audio(self) -> list[AlignedWord]:
        self._audio_ended = True
        return self._run()

    def _next_decision(self) -> int:
        return self._now + STEP if self._now else FIRST_STEP

    def _received(self) -> int:
        return self._origin + len(self._rows) // _ROW

    def _frames(self, start: int, end: int) -> FloatArray:
        rows = self._rows[(start - self._origin) * _ROW : (end - self._origin) * _ROW]
        return np.frombuffer(rows, np.float32).reshape(-1, _COLUMNS)

    def _run(self) -> list[AlignedWord]:
        settled: list[AlignedWord] = []
        while self._words and self._next_decision() <= self._received():
            if self._search is None and not self._begin_search():
                break
            settled += self._step()
        if self._text_ended and self._audio_ended and self._words:
            settled += self._finish()
        if self._text_ended and not self._words:
            self._now = self._received()
            self._drop_search(self._now)
        return settled

    def _begin_search(self) -> bool:
        """Search the next words, if enough of them have come."""
        sentences, window = 1 << self._width, []
        for word in islice(self._words, WINDOW << self._width):
            window.append(word.model)
            opener = self._opening and word.mark and len(window) <= OPENING_WORDS
            if not (sentences := sentences - bool(opener or word.mark in (".", "?", "!"))):
                break
        if sentences and len(window) < WINDOW << self._width and not self._text_ended:
            return False
        self._whole = not sentences or len(window) < WINDOW << self._width
        self._search, self._passed = Search(window), 0
        self._search.advance(self._frames(self._origin, self._now))
        return True

    def _drop_search(self, origin: int) -> None:
        del self._rows[: (origin - self._origin) * _ROW]
        self._search, self._origin, self._settled = None, origin, origin

    def _step(self) -> list[AlignedWord]:
        search = self._search
        assert search is not None
        frames = self._frames(self._now, self._next_decision())
        search.advance(frames)
        self._now += len(frames)
        speech = sum([score < _SPEECH for score in frames[:, GAP].tolist()])
        self._speech += speech
        self._unmatched += speech
        settled = self._settle_sure_words(search)
        if self._opening and not self._announced and self._now >= OPENING_DEADLINE:
            settled = self._announce(search)
        left = len(search.gaps) - 1 - self._passed
        usual = self._words[0].frames if self._words else 0
        width = min(int(max(self._unmatched - 1.5 * usual, 0) / LOST), WIDEST)
        if len(search) > LONGEST_SEARCH:
            self._drop_search(max(self._settled, self._now - SEARCHED_AGAIN))
        elif width != self._width or left < (1 if self._whole else FEWEST_LEFT):
            self._drop_search(self._settled)
        self._width = width
        return settled

    def _settle_sure_words(self, search: Search) -> list[AlignedWord]:
        state, sure, path = search.best_state(), 0, None
        for words in range(search.words_before(state), self._passed, -1):
            if (lead := search.lead(state, search.gaps[words])) < FAIRLY_SURE:
                continue
            path = path or search.path(state, self._passed)
            end = bisect_left(path, search.gaps[words])
            heard = end and path[end - 1] > search.gaps[words - 1]
            silent = words == self._passed + 1 and not self._words[0].phones
            needed = SURE if len(path) - end < PATIENCE else FAIRLY_SURE
            if silent or (heard and lead >= needed):
                sure = words
                break
        return self._settle(search, path, sure) if path else []

    def _announce(self, search: Search) -> list[AlignedWord]:
        """Give the first word as far as it has come, since a gesture on it cannot wait."""
        word, state = self._words[0], search.best_state()
        past_vowel = 2 * stressed_vowel(word.phones) + 2
        if not word.phones or state < past_vowel or search.lead(state, 1) < FAIRLY_SURE:
            return []
        edges = self._edges(search.path(state, 0), 1, word)
        if edges[-1] == edges[0]:
            return []
        self._announced = self._describe(word, edges)
        return [self._announced]

    def _edges(self, path: list[int], first: int, word: _Word) -> list[int]:
        """The frames at which a word's phones start, and that at which it ends."""
        states = range(first, first + 2 * len(word.phones) + 1, 2)
        return [self._origin + bisect_left(path, state) for state in states]

    def _finish(self) -> list[AlignedWord]:
        self._drop_search(self._settled)
        self._now, self._width = self._received(), WIDEST
        self._begin_search()
        search = self._search
        assert search is not None
        state = search.final_state()
        settled = self._settle(search, search.path(state, 0), len(search.gaps) - 1)
        return settled + self._share_out(len(self._words), self._now)

    def _settle(self, search: Search, path: list[int], words: int) -> list[AlignedWord]:
        """Settle the words of the search up to the `words`th, by where `path` puts them."""
        settled: list[AlignedWord] = []
        missed = 0
        for place in range(self._passed, words):
            edges = self._edges(path, search.gaps[place] + 1, self._words[missed])
            if edges[-1] <= max(edges[0], self._settled):
                missed += 1
                continue
            edges = [max(edge, self._settled) for edge in edges]
            settled += self._share_out(missed, edges[0])
            settled += self._pop(self._describe(self._words[0], edges))
            self._settled = edges[-1]
            missed, length = 0, edges[-1] - edges[0]
            self._matched += length
            self._unmatched = max(min(self._unmatched, 3 * LOST) - 2 * length, 0)
        self._passed = max(words, self._passed)
        return settled + self._share_out(missed, self._now)

    def _pop(self, word: AlignedWord) -> list[AlignedWord]:
        """Be done with the next word, and return it unless it was announced."""
        self._words.popleft()
        opening, self._opening = self._opening, False
        if not self._announced:
            return [word]
        start, end, vowel = (max(time, self._announced.end) for time in word[:3])
        return [] if opening else [word._replace(start=start, end=end, vowel=vowel)]

    def _describe(self, word: _Word, edges: list[int]) -> AlignedWord:
        start, end = edges[0], edges[-1]
        prosody = self._frames(start, end)[:, EMISSIONS:]

        def frames_of(phone: int) -> FloatArray:
            first = min(edges[phone], end - 1) - start
            return prosody[first : max(edges[phone + 1] - start, first + 1)]

        vowel = stressed_vowel(word.phones)
        if is_broad(word.phones):  # spelling does not tell the stress, so take the strongest vowel
            vowels = (i for i, phone in enumerate(word.phones) if SYMBOLS[phone].endswith("0"))
            vowel = max(
                vowels, key=lambda i: (10 ** (frames_of(i)[:, 0] / 20)).sum(), default=vowel
            )
        emphasis = self._meter.of_word(
            frames_of(vowel).tolist(),
            SYMBOLS[word.phones[vowel]],
            seconds=(end - start) / FRAME_RATE,
            usual=word.frames / FRAME_RATE,
            final=bool(word.mark),
        )
        middle = (edges[vowel] + edges[vowel + 1]) / 2
        return AlignedWord(_time(start), _time(end), _time(middle), emphasis, True)

    def _share_out(self, count: int, end: int) -> list[AlignedWord]:
        """Settle words that matched nothing. If enough speech lies before `end`, it was they."""
        if not count:
            return []
        words = list(islice(self._words, count))
        speech = self._settled + np.flatnonzero(self._frames(self._settled, end)[:, GAP] < _SPEECH)
        usual = sum(word.frames for word in words)
        scale = min(len(speech) / usual, 2) if usual and len(speech) > 0.5 * usual + 2 else 0
        settled, used = [], 0.0
        for word in words:
            first, used = round(used), used + word.frames * scale
            if len(own := speech[first : round(used)]):
                vowel = int(own[int(len(own) * stress_of(word.phones).position)]) + 0.5
                start, self._settled = int(own[0]), int(own[-1]) + 1
            else:
                start = self._settled
                vowel = start
            times = _time(start), _time(self._settled), _time(vowel)
            settled += self._pop(AlignedWord(*times, emphasis=0.0, spoken=len(own) > 0))
        return settled


def _time(frame: float) -> float:
    """When a frame begins."""
    return round(max(frame - 0.5, 0) / FRAME_RATE, 3)
