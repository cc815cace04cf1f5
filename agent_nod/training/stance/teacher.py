"""What a pretrained model makes of single words, so that the classifier knows more than it saw."""

from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession

from agent_nod.arrays import FloatArray

MODEL = "Xenova/all-MiniLM-L6-v2"
COMPONENTS = 128
BATCHES = 40


def word_meanings() -> dict[str, FloatArray]:
    """A vector for each whole English word of the teacher's vocabulary."""
    pieces = Path(hf_hub_download(MODEL, "vocab.txt")).read_text("utf-8").split("\n")
    words = {word: at for at, word in enumerate(pieces) if word.isascii() and word.isalpha()}
    start, end = pieces.index("[CLS]"), pieces.index("[SEP]")
    session, sums = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx")), []
    for ids in np.array_split([[start, at, end] for at in words.values()], BATCHES):
        inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        sums.append(session.run(None, inputs)[0].sum(1))
    vectors = np.vstack(sums)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(0)
    axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -COMPONENTS:]
    return dict(zip(words, 2 * vectors @ axes, strict=True))
