"""Fits and scores the dialog-act and prominence networks."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest

from agent_nod.languages.lexeme import Lexeme
from agent_nod.text.acts import act_features, predict_act
from agent_nod.text.lexicon import Lexicon
from agent_nod.text.network import Network, windows
from agent_nod.text.reader import read_phrases
from agent_nod.training.corpora.corpus import Recording
from agent_nod.training.corpora.prosody import ReadSentence
from agent_nod.training.fitting.networks import fit_network

COMMON_WORDS = 8_000
_PLAIN_WORD = re.compile(r"[A-Za-z0-9'’-]+[.,?!]?")


def without_head_gestures(recordings: Sequence[Recording]) -> list[Recording]:
    """The series that the text models may learn from: nods are never scored on these."""
    filmed = {recording.series for recording in recordings if recording.observed}
    return [recording for recording in recordings if recording.series not in filmed]


def fit_acts(recordings: Iterable[Recording], lexicon: Lexicon, seed: int) -> Network:
    segments = list(_segments(recordings, lexicon))
    samples, acts = (act_features(words) for words, _ in segments), [act for _, act in segments]
    return fit_network(samples, acts, hidden=32, epochs=6, min_count=8, penalty=0.15, seed=seed)


def act_accuracy(
    network: Network, recordings: Iterable[Recording], lexicon: Lexicon
) -> float | None:
    right = [predict_act(network, words) == act for words, act in _segments(recordings, lexicon)]
    return sum(right) / len(right) if right else None


def fit_prominence(sentences: Iterable[ReadSentence], lexicon: Lexicon, seed: int) -> Network:
    samples, labels = [], []
    for sentence in sentences:
        found = [
            window
            for phrase in read_phrases(lexicon, " ".join(sentence.words))
            for window in windows([lexeme.features for lexeme in phrase.lexemes])
        ]
        if len(found) == len(sentence.words):  # else some of it read as markup
            samples += found
            labels += [str(level) for level in sentence.levels]
    return fit_network(samples, labels, hidden=15, epochs=20, min_count=10, penalty=1.0, seed=seed)


def common_words(corpora: Iterable[Iterable[str]]) -> str:
    """The commonest words as written, punctuation and all, each corpus counting equally."""
    shares: dict[str, float] = defaultdict(float)
    for texts in corpora:
        words = " ".join(texts).split()
        for word, count in Counter(words).items():
            shares[word] += (count / len(words)) ** 0.5 * bool(_PLAIN_WORD.fullmatch(word))
    commonest = nlargest(COMMON_WORDS, shares, key=shares.__getitem__)
    return textwrap.fill(" ".join(commonest), 100, break_on_hyphens=False) + "\n"


def _segments(
    recordings: Iterable[Recording], lexicon: Lexicon
) -> Iterator[tuple[list[Lexeme], str]]:
    for recording in recordings:
        for act, first, stop in recording.segments:
            yield [lexicon.look_up(word.text) for word in recording.words[first:stop]], act
