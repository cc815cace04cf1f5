"""Finds when each word of a text is spoken, while the text and its audio both stream in."""

from bisect import bisect_left

from agent_nod.audio.frames import Frames
from agent_nod.audio.search import Search
from agent_nod.audio.spectrum import FRAME_RATE
from agent_nod.audio.states import WordModel, word_model
from agent_nod.audio.words import (
    AUDIBLE,
    LOUDNESS,
    AlignedWord,
    FrameBuffer,
    Word,
    WordQueue,
    speech_among,
)
from agent_nod.languages.english.pronunciation import LONGEST_WORD, pronounce
from agent_nod.languages.phones import MILLISECONDS, stressed_vowel
from agent_nod.languages.spelling import is_latin, sound_out
from agent_nod_bridge import InputError

MOST_AHEAD = 600  # seconds of audio that may wait for their text

STEP = 5  # frames between decisions
FIRST_STEP = 3  # so that each falls as a tenth of a second of audio is complete
OPENING_WORDS = 3  # within which a comma lets the search begin, as in "Yes,"
OPENING_DEADLINE = 23  # frames, after which the first word is given once its vowel is over
WINDOW = 12  # words that a search holds, unless their sentence ends first
FEWEST_LEFT = 4  # words in the window, below which it moves on
WIDEST = 4  # times that the window may double while the place is lost
MOST_STATES = 3_000  # in a search, however long its words are
LOST = 35  # frames of speech that match no word, for each doubling
SURE, FAIRLY_SURE = 16.0, 7.0  # the leads that settle a word at once, and after `PATIENCE` frames
PATIENCE = 12
LONGEST_SEARCH, SEARCHED_AGAIN = 20 * FRAME_RATE, 5 * FRAME_RATE  # frames
MATCHED = 0.4  # the share of speech that words must match, or else it is not this text
KEPT_UNMATCHED = 120 * FRAME_RATE  # frames of such speech, for the words to be spread over


class WordAligner:
    """Aligns one utterance. Each method returns the next words whose times are settled.

    Every word comes out once and in order, by the time that both text and audio have ended.
    Decisions fall on fixed frames and wait for the text that they need, so the result is the same
    however the two are cut and whichever is ahead.
    """

    def __init__(self, language: str = "en") -> None:
        self._english = language.lower().replace("_", "-").partition("-")[0] == "en"
        self._buffer = FrameBuffer()
        self._words = WordQueue(self._buffer)
        self._origin = 0  # the frame at which the search begins
        self._now = 0  # frames decided on
        self._search: Search | None = None
        self._passed = 0  # words of the search that are settled
        self._whole = False  # the search has to run to its last word
        self._width = 0  # times that its window has doubled
        self._unmatched = 0  # frames of speech since the place was last certain
        self._speech = self._matched = self._loud = 0  # frames in all
        self._text_ended = self._audio_ended = False

    @property
    def mismatched(self) -> bool:
        """Whether there was over half a second of sound, and little of it matched the text.

        Once both have ended, that means a wrong sample rate or encoding, or another text.
        """
        return self._is_little(self._matched)

    def add_word(self, text: str, mark: str = "") -> list[AlignedWord]:
        """Add a word as written, and the punctuation after it: one of . ? ! , - or nothing."""
        text = text[:LONGEST_WORD]
        phones = (pronounce if self._english and is_latin(text) else sound_out)(text)[:LONGEST_WORD]
        frames = sum(phones.translate(MILLISECONDS)) * FRAME_RATE / 1000
        self._words.waiting.append(Word(phones, mark, frames, word_model(phones, bool(mark))))
        return self._run()

    def feed(self, frames: Frames) -> list[AlignedWord]:
        if self._buffer.end - self._now > MOST_AHEAD * FRAME_RATE:
            raise InputError(f"the audio is more than {MOST_AHEAD} s ahead of its text")
        self._buffer.append(frames)
        return self._run()

    def end_text(self) -> list[AlignedWord]:
        self._text_ended = True
        return self._run()

    def end_audio(self) -> list[AlignedWord]:
        self._audio_ended = True
        return self._run()

    def _is_little(self, matched: int) -> bool:
        if self._speech > FRAME_RATE // 2:
            return matched < MATCHED * self._speech
        return self._loud > FRAME_RATE // 2 and not matched

    def _run(self) -> list[AlignedWord]:
        settled: list[AlignedWord] = []
        waiting = self._words.waiting
        while waiting and (then := self._next_decision()) <= self._buffer.end:
            if (search := self._search) is None:
                if not (window := self._window()):
                    break
                search = self._begin_search(window)
            settled += self._step(search, then)
        if self._text_ended and self._audio_ended and waiting:
            settled += self._finish()
        if self._text_ended and not waiting:
            self._now = self._buffer.end
            self._drop_search(self._now)
        return settled

    def _next_decision(self) -> int:
        return self._now + STEP if self._now else FIRST_STEP

    def _window(self) -> list[WordModel]:
        """The next words to search, or none until enough of them have come."""
        window, states, sentences = [], 0, 1 << self._width
        for word in self._words.waiting:
            window.append(word.model)
            states += len(word.model.emissions)
            opener = self._words.opening and word.mark and len(window) <= OPENING_WORDS
            sentences -= bool(opener) or word.mark in (".", "?", "!")
            self._whole = not sentences or states > MOST_STATES
            if self._whole or len(window) == WINDOW << self._width:
                return window
        self._whole = True
        return window if self._text_ended else []

    def _begin_search(self, window: list[WordModel]) -> Search:
        self._search, self._passed = Search(window), 0
        self._search.advance(self._buffer.rows(self._origin, self._now))
        return self._search

    def _drop_search(self, origin: int = 0) -> None:
        """Have the next search begin after the settled words, and no earlier than `origin`."""
        self._search, self._origin = None, max(origin, self._origin, self._words.end)
        kept = KEPT_UNMATCHED if self.mismatched else 0
        self._words.end = max(self._words.end, self._origin - kept)
        self._buffer.drop_before(self._words.end)

    def _step(self, search: Search, then: int) -> list[AlignedWord]:
        words, rows, self._now = self._words, self._buffer.rows(self._now, then), then
        search.advance(rows)
        speech = len(speech_among(rows))
        self._speech += speech
        self._unmatched += speech
        if not self._matched:
            self._loud += int((rows[:, LOUDNESS] > AUDIBLE).sum())
        settled = self._settle_sure_words(search)
        if words.opening and not words.announced and then >= OPENING_DEADLINE:
            settled = self._announce(search)
        left = len(search.gaps) - 1 - self._passed
        usual = words.waiting[0].frames if words.waiting else 0
        width = min(int(max(self._unmatched - 1.5 * usual, 0) / LOST), WIDEST)
        if len(search) > LONGEST_SEARCH:
            self._drop_search(then - SEARCHED_AGAIN)
        elif width != self._width or left < (1 if self._whole else FEWEST_LEFT):
            self._drop_search()
        self._width = width
        return settled

    def _settle_sure_words(self, search: Search) -> list[AlignedWord]:
        state, sure, path = search.best_state(), 0, None
        for words in range(search.words_before(state), self._passed, -1):
            if (lead := search.lead(state, search.gaps[words])) < FAIRLY_SURE:
                continue
            path = path or search.path(state, self._passed)
            end = bisect_left(path, search.gaps[words])
            heard = end and path[end - 1] >= search.first_state(words - 1)
            silent = words == self._passed + 1 and not self._words.waiting[0].phones
            needed = SURE if len(path) - end < PATIENCE else FAIRLY_SURE
            if silent or (heard and lead >= needed):
                sure = words
                break
        return self._settle(search, path, sure) if path and sure else []

    def _announce(self, search: Search) -> list[AlignedWord]:
        """Give the first word as far as it has come, since a gesture on it cannot wait."""
        word, state = self._words.waiting[0], search.best_state()
        first = search.first_state(0)
        end_of_vowel = first + 2 * stressed_vowel(word.phones) + 1
        if not word.phones or state < end_of_vowel or search.lead(state, first) < FAIRLY_SURE:
            return []
        edges = self._edges(search.path(state, 0), first, word)
        return self._words.announce(edges) if edges[-1] > edges[0] else []

    def _finish(self) -> list[AlignedWord]:
        self._drop_search()
        self._now, self._width = self._buffer.end, WIDEST
        search = self._begin_search(self._window())
        path, gaps = search.path(search.final_state(), 0), set(search.gap_states())
        if self._is_little(self._matched + sum(state not in gaps for state in path)):
            return self._words.spread(self._now)
        settled = self._settle(search, path, len(search.gaps) - 1)
        return settled + self._words.share_out(len(self._words.waiting), self._now)

    def _settle(self, search: Search, path: list[int], count: int) -> list[AlignedWord]:
        """Settle the first `count` words of the search, by where `path` puts them."""
        settled: list[AlignedWord] = []
        words, missed = self._words, 0
        for place in range(self._passed, count):
            edges = self._edges(path, search.first_state(place), words.waiting[missed])
            if edges[-1] == edges[0]:
                missed += 1
                continue
            settled += words.share_out(missed, edges[0]) + words.settle(edges)
            missed, length = 0, edges[-1] - edges[0]
            self._matched += length
            self._unmatched = max(min(self._unmatched, 3 * LOST) - 2 * length, 0)
        self._passed = count
        return settled + words.share_out(missed, self._now)

    def _edges(self, path: list[int], first: int, word: Word) -> list[int]:
        """The frames at which a word's phones start, from its `first` state, and its end."""
        origin, earliest = self._origin, self._words.end
        states = range(first, first + 2 * len(word.phones) + 1, 2)
        return [max(origin + bisect_left(path, state), earliest) for state in states]
