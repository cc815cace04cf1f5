"""Fits a text network with scikit-learn."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.neural_network import MLPClassifier

from agent_nod.text.network import Network


def fit_network(
    samples: Iterable[Sequence[str]],
    labels: Sequence[str],
    *,
    hidden: int,
    epochs: int,
    min_count: int,
    penalty: float,
    seed: int,
    batch: int = 512,
    step: float = 0.003,
) -> Network:
    """Fit on each sample's features, keeping those that occur `min_count` times or more."""
    numbers: dict[str, int] = {}
    columns, row_ends = array("i"), [0]
    for sample in samples:
        columns.extend([numbers.setdefault(feature, len(numbers)) for feature in sample])
        row_ends.append(len(columns))
    kept = np.flatnonzero(np.bincount(columns) >= min_count)
    inputs = csr_matrix((np.ones(len(columns), np.float32), columns, row_ends))[:, kept]
    classes, targets = np.unique(labels, return_inverse=True)

    model = MLPClassifier(
        (hidden,),
        alpha=penalty,
        batch_size=min(batch, len(labels)),
        learning_rate_init=step,
        random_state=np.random.RandomState(seed),
    )
    # The last epoch's weights are noisy; the mean of the later ones is a better model.
    later = []
    for epoch in range(epochs):
        model.partial_fit(inputs, targets, classes=np.arange(len(classes)))
        if epoch >= epochs // 2:
            later.append([layer.copy() for layer in (*model.coefs_, *model.intercepts_)])
    embedding, output, bias, output_bias = (
        np.mean(layer, axis=0) for layer in zip(*later, strict=True)
    )
    names = list(numbers)
    return Network([names[i] for i in kept], classes.tolist(), embedding, bias, output, output_bias)
