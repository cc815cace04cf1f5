"""A corpus's turns as the planner sees them, each word with what the speaker's head did."""

from collections.abc import Iterable
from typing import NamedTuple

from agent_nod.scoring.hmm import symbols
from agent_nod.text.analysis import Analysis, TextModels
from agent_nod.text.reader import read_passages
from agent_nod.training.corpora.corpus import HeadGesture, Turn


class Example(NamedTuple):
    turn: Turn
    analysis: Analysis
    symbols: list[int]
    nodded: list[bool]  # the word overlaps a nod, which is the paper's label
    hit: list[bool]  # a stroke on it would meet a nod
    stressed: list[bool]  # or would meet any head movement that marks emphasis


def overlaps(start: float, end: float, gestures: Iterable[HeadGesture]) -> bool:
    return any(gesture.start < end and start < gesture.end for gesture in gestures)


def examples_of(turn: Turn, text: TextModels) -> list[Example]:
    examples, nods = [], turn.nods
    emphatic = nods + [gesture for gesture in turn.gestures if gesture.function == "emphasis"]
    for passage in read_passages(text.lexicon, turn.words):
        analysis = text.analyse(passage.phrase)
        nodded = [overlaps(*span, nods) for span in zip(passage.starts, passage.ends, strict=True)]
        hit, stressed = (
            [any(gesture.meets(stroke) for gesture in gestures) for stroke in passage.strokes]
            for gestures in (nods, emphatic)
        )
        examples.append(Example(turn, analysis, symbols(analysis), nodded, hit, stressed))
    return examples
