"""Builds the pronunciation and speech models that ship in `models/`."""

import logging
from pathlib import Path

from agent_nod.files import read_text
from agent_nod.languages.english.pronunciation import Dictionary
from agent_nod.outputs import Outputs
from agent_nod.training.audio.acoustics import fit_phones
from agent_nod.training.audio.corpus import record
from agent_nod.training.audio.letters import fit_letters, read_cmudict
from agent_nod.training.corpora.prosody import read_prosody

log = logging.getLogger(__name__)

TRAINING_TURNS = 2_000  # the assistant turns after these are left for tuning and benchmarks
FILES = ("english/dictionary.npz", "english/letters.npz", "audio/phones.npz")


def rebuild_audio(
    cmudict: Path, kokoro: Path, prosody: Path, text: Path, out: Path, seed: int, outputs: Outputs
) -> None:
    dictionary_file, letters_file, phones_file = (out / name for name in FILES)
    log.info("learning how letters sound")
    dictionary = read_cmudict(cmudict)
    with outputs.writing(dictionary_file):
        Dictionary.save(dictionary_file, dictionary)
    with outputs.writing(letters_file):
        fit_letters(dictionary, seed).save(letters_file)

    texts = [" ".join(sentence.words) for sentence in read_prosody(prosody)]
    texts += read_text(text).splitlines()[:TRAINING_TURNS]
    recordings = record(texts, kokoro, seed)
    log.info("learning how phones sound")
    with outputs.writing(phones_file):
        fit_phones(recordings, seed).save(phones_file)
