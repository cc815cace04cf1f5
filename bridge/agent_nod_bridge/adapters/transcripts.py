"""Timed words from a voice framework's two transcripts: the agent's and the user's."""

import re
from typing import Any

LONGEST_WORD = 2.0  # seconds; a longer piece is a sentence in a script that has no spaces
RECOGNISER_LAG = 0.3  # seconds from a word's end to its transcript
INTERIM_SECONDS = 1.5  # for which an interim transcript's speaker is taken to be going on

Words = list[dict[str, Any]]


class AgentTranscript:
    """One utterance's text, in pieces that a voice may have timed.

    Times count while they are those of words or their parts. From the first piece that is untimed
    or longer, such as a sentence, the planner does better to find the words in the audio.
    """

    def __init__(self) -> None:
        self._word: dict[str, Any] | None = None  # until a space ends it
        self._timed = True

    def add(self, piece: str, start: float | None, end: float | None) -> Words:
        words, text = self.end() if piece[:1].isspace() else [], piece.strip()
        if self._timed and start is not None and end is not None and len(text.split()) == 1:
            word = self._word = self._word or {"text": "", "start": start}
            word |= {"text": word["text"] + text, "end": max(end, word["start"])}
            self._timed = word["end"] - word["start"] <= LONGEST_WORD
        elif any(map(str.isalnum, text)):
            self._timed = False
        return words + self.end() if piece[-1:].isspace() else words

    def end(self) -> Words:
        word, self._word = self._word, None
        return [word] if word and self._timed else []


class UserTranscript:
    """A recogniser's untimed results, each of which repeats and may revise the interim before it.

    Interim words count, since a question or bad news must be known by the pause that follows it.
    """

    def __init__(self) -> None:
        self._sent: list[str] = []

    def add(self, transcript: str, now: float, *, final: bool) -> Words:
        """Return the words that are new."""
        words, sent = transcript.split(), self._sent
        if final:
            kept = 0
            while kept < min(len(words), len(sent)) and _bare(words[kept]) == _bare(sent[kept]):
                kept += 1
            new, self._sent = words[kept:] or re.findall(r"\W+$", "".join(words[-1:])), []
        else:
            new = words[len(sent) :]
            new[-1:] = [_bare(word) or word for word in new[-1:]]  # its full stop is only a guess
            sent += new
        time = max(now - RECOGNISER_LAG, 0.0)
        timed: Words = [{"text": word, "start": time, "end": time} for word in new]
        if timed and not final:
            timed[-1]["end"] += INTERIM_SECONDS
        return timed


def _bare(word: str) -> str:
    return re.sub(r"\W+$", "", word[:100]).lower()
