"""Scores taggers on a Universal Dependencies treebank, which is never trained on."""

from collections.abc import Iterator
from pathlib import Path

from agent_nod.files import read_text
from agent_nod.text.analysis import TextModels
from agent_nod.text.reader import read_phrases
from agent_nod_bridge import InputError, TimedWord

Sentence = list[tuple[str, str | None]]  # each word, with its POS if it is of letters only


def read_treebank(path: Path) -> Iterator[Sentence]:
    """Join CoNLL-U tokens back into the words that stand between spaces."""
    for block in read_text(path).strip().split("\n\n"):
        sentence: Sentence = []
        pieces: list[tuple[str, str]] = []
        joined_until, joined_space = 0, True
        for row in (line.split("\t") for line in block.splitlines() if not line.startswith("#")):
            if len(row) != 10:
                raise InputError(f"{path} is not a CoNLL-U treebank")
            space = "SpaceAfter=No" not in row[9]
            if "-" in row[0]:  # a contraction, whose tokens follow
                joined_until, joined_space = int(row[0].partition("-")[2]), space
            elif row[0].isdigit():
                pieces.append((row[1], row[3]))
                number = int(row[0])
                if space if number > joined_until else joined_space and number == joined_until:
                    sentence.append(_word(pieces))
                    pieces = []
        yield sentence + [_word(pieces)] * bool(pieces)


def _word(pieces: list[tuple[str, str]]) -> tuple[str, str | None]:
    real = [(text, pos) for text, pos in pieces if pos != "PUNCT"]
    plain = len(real) == 1 and real[0][0].isalpha()
    return "".join(text for text, _ in pieces), real[0][1] if plain else None


def pos_accuracy(text: TextModels, sentences: list[Sentence]) -> float:
    """Tag each sentence as the planner would, phrase by phrase."""
    right = []
    for sentence in sentences:
        words = [TimedWord(word, 0.0, 0.0) for word, _ in sentence]
        phrases = read_phrases(text.lexicon, words)
        tags = [tag for phrase in phrases for tag in text.analyse(phrase).tags]
        right += [tag.pos == pos for tag, (_, pos) in zip(tags, sentence, strict=True) if pos]
    return sum(right) / len(right)
