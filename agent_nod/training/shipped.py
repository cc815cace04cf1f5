"""Builds the text models and the nod model that ship in `models/`."""

import logging
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from agent_nod.files import read_text
from agent_nod.outputs import Outputs
from agent_nod.text.analysis import TextModels, load_lexicon
from agent_nod.text.lexicon import Lexicon
from agent_nod.text.reader import read_phrases
from agent_nod.text.tagger import SpacyTagger
from agent_nod.training.corpora.ami import read_ami
from agent_nod.training.corpora.corpus import cut_turns
from agent_nod.training.corpora.prosody import read_prosody
from agent_nod.training.corpora.sources import prepare
from agent_nod.training.fitting import text_models
from agent_nod.training.fitting.distillation import Sentence, distil_tagger
from agent_nod.training.fitting.nod_model import fit_model
from agent_nod.training.stance.shipped import build_classifier

log = logging.getLogger(__name__)

FILES = (
    "text/tagger.npz",
    "text/acts.npz",
    "text/prominence.npz",
    "text/stance.npz",
    "text/common-words.txt",
    "nods/model.json",
)
MEETING_SENTENCES = 20_000  # for the tagger; more would drown out the written text


def rebuild(
    ami: Path,
    prosody: Path,
    text: Path,
    answers: Sequence[Path],
    teacher: str,
    out: Path,
    seed: int,
    outputs: Outputs,
) -> None:
    tagger_file, acts_file, prominence_file, stance_file, words_file, model_file = (
        out / name for name in FILES
    )
    lexicon, teaching = load_lexicon(folder=out / "text"), SpacyTagger(teacher)
    read_aloud, assistant_turns = read_prosody(prosody), read_text(text).splitlines()
    unfilmed = text_models.without_head_gestures(read_ami(ami, heads_only=False).recordings)

    turns = (turn for recording in unfilmed for turn in cut_turns(recording))
    meeting = [" ".join(word.text for word in turn.words) for turn in turns]
    prose = [" ".join(sentence.words) for sentence in read_aloud]

    log.info("teaching yes and no")
    corpora = {"assistant": assistant_turns, "meeting": meeting, "prose": prose}
    with outputs.writing(stance_file):
        build_classifier(corpora, answers, seed).save(stance_file)

    outputs.write_text(words_file, text_models.common_words(corpora.values()))

    log.info("teaching the tagger, which takes some minutes")
    spoken, written = _sentences(lexicon, meeting), _sentences(lexicon, prose + assistant_turns)
    random.Random(seed).shuffle(spoken)
    tagger = distil_tagger(teaching, lexicon, written + spoken[:MEETING_SENTENCES], seed)
    with outputs.writing(tagger_file):
        tagger.save(tagger_file)

    log.info("fitting dialog acts and prominence")
    with outputs.writing(acts_file):
        text_models.fit_acts(unfilmed, lexicon, seed).save(acts_file)
    prominence = text_models.fit_prominence(read_aloud, lexicon, seed)
    with outputs.writing(prominence_file):
        prominence.save(prominence_file)

    examples = prepare(read_ami(ami), TextModels.load(folder=out / "text"))
    with outputs.writing(model_file):
        fit_model(examples, seed).save(model_file.parent)


def _sentences(lexicon: Lexicon, texts: Iterable[str]) -> list[Sentence]:
    phrases = (phrase for text in texts for phrase in read_phrases(lexicon, text))
    return list(dict.fromkeys(tuple(token.text for token in phrase.tokens) for phrase in phrases))
