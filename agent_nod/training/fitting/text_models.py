"""Fits and scores the dialog-act and prominence networks."""

from collections.abc import Iterable, Iterator, Sequence

from agent_nod.languages.lexeme import Lexeme
from agent_nod.text.acts import act_features, predict_act
from agent_nod.text.analysis import prominence_features
from agent_nod.text.lexicon import Lexicon
from agent_nod.text.network import Network, windows
from agent_nod.text.reader import read_phrases
from agent_nod.text.tagger import Tagger
from agent_nod.training.corpora.corpus import Recording
from agent_nod.training.corpora.prosody import ReadSentence
from agent_nod.training.fitting.networks import fit_network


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


def fit_prominence(
    sentences: Iterable[ReadSentence], lexicon: Lexicon, tagger: Tagger, seed: int
) -> Network:
    samples, labels = [], []
    for sentence in sentences:
        phrases = read_phrases(lexicon, " ".join(sentence.words))
        tagged = (prominence_features(phrase.lexemes, tagger.tag(phrase)) for phrase in phrases)
        found = [window for words in tagged for window in windows(words)]
        if len(found) == len(sentence.words):  # else some of it read as markup
            samples += found
            labels += [str(level) for level in sentence.levels]
    return fit_network(samples, labels, hidden=16, epochs=10, min_count=25, penalty=0.5, seed=seed)


def _segments(
    recordings: Iterable[Recording], lexicon: Lexicon
) -> Iterator[tuple[list[Lexeme], str]]:
    for recording in recordings:
        for act, first, stop in recording.segments:
            yield [lexicon.look_up(word.text) for word in recording.words[first:stop]], act
