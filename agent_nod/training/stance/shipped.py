"""Builds the classifier that ships as `models/text/stance.npz`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path

from agent_nod.languages.english.classifier import Classifier
from agent_nod.text.analysis import load_lexicon
from agent_nod.text.lexicon import Lexicon
from agent_nod.text.markup.reader import MarkupReader
from agent_nod.text.sentences import SentenceSplitter
from agent_nod.training.stance.answers import read_answers
from agent_nod.training.stance.fitting import fit_classifier
from agent_nod.training.stance.samples import corpus_slots, draw_samples
from agent_nod.training.stance.teacher import word_meanings

SAMPLES = 1_200_000


def build_classifier(
    corpora: Mapping[str, Iterable[str]], answers: Sequence[Path], seed: int
) -> Classifier:
    """`corpora` holds the texts of an "assistant", a "meeting" and "prose"."""
    lexicon = load_lexicon()
    slots = corpus_slots({name: _sentences(lexicon, texts) for name, texts in corpora.items()})
    slots |= {f"labelled-{label}": texts for label, texts in read_answers(*answers).items()}
    samples = islice(draw_samples(slots, lexicon, seed), SAMPLES)
    return fit_classifier(samples, word_meanings(), seed)


def _sentences(lexicon: Lexicon, texts: Iterable[str]) -> list[str]:
    markup, splitter = MarkupReader(lexicon), SentenceSplitter(lexicon, keep_silent=False)
    tokens = splitter.feed(token for text in texts for token in markup.feed(text, flush=True))
    words = (token.text if token else "" for token in tokens)
    return list(dict.fromkeys(" ".join(run) for spoken, run in groupby(words, bool) if spoken))
