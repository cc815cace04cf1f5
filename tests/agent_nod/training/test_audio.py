import numpy as np

from agent_nod.audio.frames import CLASSES
from agent_nod.languages.english.pronunciation import guess
from agent_nod.languages.phones import encode
from agent_nod.perceptron import Perceptron
from agent_nod.training.audio import acoustics, corpus, letters


def test_letters_are_learnt_from_a_dictionary(monkeypatch, tmp_path):
    monkeypatch.setattr(letters, "EPOCHS", 2_000)
    sounds = {"b": "B", "d": "D", "m": "M", "t": "T", "s": "S", "x": "K S"}
    words = {f"{a}i{b}": encode(f"{sounds[a]} IH1 {sounds[b]}") for a in sounds for b in sounds}
    unseen = words.pop("mix")
    letters.fit_letters(words, seed=0).save(tmp_path / "letters.npz")
    assert guess(Perceptron.load(tmp_path / "letters.npz"), "mix") == unseen


def test_phones_are_learnt_from_synthetic_speech(monkeypatch, tmp_path):
    monkeypatch.setattr(corpus, "MINUTES", {"flite:kal16": 1})
    recordings = corpus.record(["She sees.", "Zqxv is unknown."], kokoro=tmp_path, seed=0)
    assert [[p for p, *_ in r.phones if p != "SIL"] for r in recordings] == [
        ["SH", "IY", "S", "IY", "Z"]
    ]
    monkeypatch.setattr(acoustics, "BATCH", 64)
    network = acoustics.fit_phones(recordings, seed=0, passes=120)
    inputs, labels = acoustics._example(np.random.default_rng(1), recordings[0])
    heard = np.take(CLASSES, network.scores(inputs).argmax(1))
    assert np.mean(heard[labels > 0] == np.take(CLASSES, labels[labels > 0])) > 0.5
