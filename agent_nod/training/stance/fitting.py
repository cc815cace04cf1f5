"""Fits the classifier. A word's vector is its own, plus what its kinds and the teacher suggest."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_matrix

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.languages.english import classifier as model
from agent_nod.languages.english.classifier import Classifier, features_of
from agent_nod.training.fitting.adam import Adam
from agent_nod.training.stance.samples import Sample
from agent_nod.training.stance.templates import read_kinds

LABELS = *model.STANCES, *model.REMARKS
SIZE, FILTERS, HIDDEN = 24, 96, 48
EPOCHS, BATCH = 2, 256
LEARNING_RATE, WEIGHT_DECAY = 0.004, 0.05
FEWEST = 40  # times that a word is seen, for it to have a vector of its own
FORGOTTEN = 0.3  # the share of words that do without their own vector in each batch
DROPOUT = 0.2
SMOOTHING = 0.02  # of the labels, so that the classifier can be unsure

_ENDINGS = "", "s", "es", "d", "ed", "ing"


def fit_classifier(
    samples: Iterable[Sample], meanings: Mapping[str, FloatArray], seed: int
) -> Classifier:
    """`meanings` are the teacher's vectors, of all the words that the classifier is to know."""
    random = np.random.default_rng(seed)
    numbers, edge = {(model.EDGE, "", ""): 0}, [0] * model.REACH
    sentences, targets = [], []
    for words, label in samples:
        places = [numbers.setdefault(place, len(numbers)) for place in words]
        sentences.append(np.array([*edge, *places, *edge], np.int32))
        targets.append(LABELS.index(label))
    labels, counts = np.array(targets), Counter[str]()
    for place, count in zip(numbers, np.bincount(np.concatenate(sentences)), strict=True):
        for feature in filter(None, features_of(place)):
            counts[feature] += count
    own = [feature for feature, count in counts.items() if count >= FEWEST]
    features = list(dict.fromkeys([*own, *meanings]))
    hints = _hints(features, meanings)
    # Marks, settings and the like have nothing else to go by.
    forgetful = np.array(
        [feature in meanings and counts[feature] < len(labels) / 200 for feature in features]
    )

    rows = {feature: row for row, feature in enumerate(features)} | {"": -1}
    unknown = rows[model.UNKNOWN]
    place_rows = np.array([[rows.get(f, unknown) for f in features_of(p)] for p in numbers])

    shapes = [(model.WINDOW * SIZE, FILTERS), (FILTERS, HIDDEN), (HIDDEN, len(LABELS))]
    layers = [random.normal(0, n**-0.5, (n + 1, m)).astype(np.float32) for n, m in shapes]
    vectors = random.normal(0, 0.05, (len(own), SIZE)).astype(np.float32)
    reading = random.normal(0, 0.2, (hints.shape[1], SIZE)).astype(np.float32)
    adam = Adam([vectors, reading, *layers], LEARNING_RATE, WEIGHT_DECAY)
    order = np.concatenate([random.permutation(len(labels)) for _ in range(EPOCHS)])
    for start in range(0, len(order), BATCH):
        batch = order[start : start + BATCH]
        lengths = np.array([len(sentences[each]) for each in batch])
        found = place_rows[np.concatenate([sentences[each] for each in batch])]
        used, columns = np.unique(found, return_inverse=True)
        starts = np.arange(0, found.size + 1, found.shape[1])
        sums = csr_matrix((np.float32(found >= 0).ravel(), columns.ravel(), starts))
        forgotten = forgetful[used] & (random.random(len(used)) < FORGOTTEN)
        kept = (used >= 0) & (used < len(own)) & ~forgotten
        table = hints[used] @ reading
        table[kept] += vectors[used[kept]]
        error, gradients = _gradients(layers, sums @ table, lengths, labels[batch], random)
        error = sums.T @ error
        own_gradient = np.zeros_like(vectors)
        own_gradient[used[kept]] = error[kept]
        adam.step([own_gradient, hints[used].T @ error, *gradients], start / len(order))
    embedding = hints @ reading
    embedding[: len(own)] += vectors
    return Classifier(features, embedding, layers)


def _hints(features: Sequence[str], meanings: Mapping[str, FloatArray]) -> FloatArray:
    """(features, hints): the teacher's vector, and a 1 for each kind that the word is of."""
    kinds = [
        {
            word.replace("-", "_") + ending
            for word in words
            for ending in _ENDINGS[: 1 if len(word) < 4 else None]
        }
        for words in read_kinds().values()
    ]
    blank = np.zeros_like(next(iter(meanings.values())))
    taught = [meanings.get(feature, blank) for feature in features]
    return np.hstack([taught, [[f in kind for kind in kinds] for f in features]], dtype=np.float32)


def _gradients(
    layers: list[FloatArray],
    words: FloatArray,
    lengths: IntArray,
    labels: IntArray,
    random: np.random.Generator,
) -> tuple[FloatArray, list[FloatArray]]:
    """The cross-entropy's gradients, for `words` and for each layer.

    `words` is (places, SIZE): sentences of `lengths` one after another, each between its edges.
    """
    counts = lengths - 2 * model.REACH
    sentence = np.repeat(np.arange(len(counts)), counts)
    first = np.arange(len(sentence)) + 2 * model.REACH * sentence
    windows = words[first[:, None] + np.arange(model.WINDOW)].reshape(len(first), -1)
    filters, hidden, output = layers
    found = windows @ filters[:-1]
    most = np.maximum.reduceat(found, np.cumsum(counts) - counts)
    awake = np.float32(random.random(most.shape) >= DROPOUT) / np.float32(1 - DROPOUT)
    pooled = np.maximum(most + filters[-1], 0) * awake
    inner = np.maximum(pooled @ hidden[:-1] + hidden[-1], 0)
    logits = inner @ output[:-1] + output[-1]

    # Each sentence is scored among its own set of labels.
    rivals = (np.arange(len(LABELS)) < len(model.STANCES)) == (labels < len(model.STANCES))[:, None]
    error = np.exp(np.maximum(logits - logits.max(1, keepdims=True), -40)) * rivals
    error /= error.sum(1, keepdims=True)
    error -= SMOOTHING * rivals / rivals.sum(1, keepdims=True)
    error[np.arange(len(labels)), labels] -= 1 - SMOOTHING
    error /= len(labels)

    inner_error = (error @ output[:-1].T) * (inner > 0)
    pooled_error = (inner_error @ hidden[:-1].T) * (pooled > 0) * awake
    found_error = pooled_error[sentence] * (found == most[sentence])
    gradients = [
        np.vstack([windows.T @ found_error, pooled_error.sum(0)]),
        np.vstack([pooled.T @ inner_error, inner_error.sum(0)]),
        np.vstack([inner.T @ error, error.sum(0)]),
    ]
    window_error = (found_error @ filters[:-1].T).reshape(len(first), model.WINDOW, -1)
    word_error = np.zeros_like(words)
    for slot in range(model.WINDOW):
        word_error[first + slot] += window_error[:, slot]
    return word_error, gradients
