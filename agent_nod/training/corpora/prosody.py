"""Reads the Helsinki Prosody Corpus: read speech, with each word's prominence."""

from pathlib import Path
from typing import NamedTuple

from agent_nod.files import read_text
from agent_nod_bridge import InputError


class ReadSentence(NamedTuple):
    reader: str
    words: list[str]  # with their punctuation
    levels: list[int]  # of prominence: 0 for none, 1 or 2


def read_prosody(path: Path) -> list[ReadSentence]:
    sentences: list[ReadSentence] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        match line.split("\t"):
            case ["<file>", name]:
                sentences.append(ReadSentence(name.partition("_")[0], [], []))
            case [word, label, *_] if sentences and any(map(str.isalnum, word)):
                sentences[-1].words.append(word)
                sentences[-1].levels.append(int(label) if label in ("1", "2") else 0)
            case [mark, _, *_] if sentences:
                sentences[-1].words[-1:] = [word + mark for word in sentences[-1].words[-1:]]
            case _ if line.strip():
                raise InputError(f"{path}, line {number}: this is not the Helsinki Prosody format")
    return [sentence for sentence in sentences if sentence.words]
