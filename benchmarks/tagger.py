"""Our tagger beside its teacher on UD English EWT: `tagger.py [SPACY_MODEL]`."""

import sys
import time

from rig import data_folder

from agent_nod.text.analysis import TextModels
from agent_nod.text.tagger import SpacyTagger, tags_of
from agent_nod.training.corpora.treebank import pos_accuracy, read_treebank


def main(spacy_model: str = "en_core_web_sm") -> None:
    sentences = list(read_treebank(data_folder() / "ud-ewt" / "en_ewt-ud-dev.conllu"))
    ours, teacher = TextModels.load(), SpacyTagger(spacy_model)

    def report(name: str, accuracy: float, started: float) -> None:
        each = 1000 * (time.perf_counter() - started) / len(sentences)
        print(f"{name}: {accuracy:.1%} of words of letters only, {each:.2f} ms a sentence")

    started = time.perf_counter()
    report("agent-nod", pos_accuracy(ours, sentences), started)
    started, right = time.perf_counter(), []
    for sentence in sentences:  # whole, as the teacher would be used
        words = [word for word, _ in sentence]
        tags = tags_of(teacher.nlp(" ".join(words)), words)
        right += [tag.pos == pos for tag, (_, pos) in zip(tags, sentence, strict=True) if pos]
    report("en_core_web_sm", sum(right) / len(right), started)


if __name__ == "__main__":
    main(*sys.argv[1:])
