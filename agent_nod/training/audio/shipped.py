"""Builds the pronunciation and speech models that ship in `models/`."""

import logging
import tempfile
from pathlib import Path

from agent_nod.files import read_text
from agent_nod.languages.english.pronunciation import Dictionary
from agent_nod.training.audio.acoustics import fit_phones
from agent_nod.training.audio.corpus import record
from agent_nod.training.audio.letters import fit_letters, read_cmudict
from agent_nod.training.corpora.prosody import read_prosody

log = logging.getLogger(__name__)

TRAINING_TURNS = 2_000  # the assistant turns after these are left for tuning and benchmarks


def rebuild_audio(
    cmudict: Path, prosody: Path, text: Path, out: Path, seed: int, speech: Path | None = None
) -> None:
    """Write `english/` and `audio/` in `out`. `speech` keeps what is synthesised."""
    log.info("learning how letters sound")
    dictionary = read_cmudict(cmudict)
    Dictionary.save(out / "english" / "dictionary.npz", dictionary)
    fit_letters(dictionary, seed).save(out / "english" / "letters.npz")

    texts = [" ".join(sentence.words) for sentence in read_prosody(prosody)]
    texts += read_text(text).splitlines()[:TRAINING_TURNS]
    with tempfile.TemporaryDirectory() as scratch:
        recordings = record(texts, speech or Path(scratch), seed)
    log.info("learning how phones sound")
    fit_phones(recordings, seed).save(out / "audio" / "phones.npz")
