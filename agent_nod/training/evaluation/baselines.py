"""The methods under evaluation. Each maps an utterance to its nods' words and strokes."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from agent_nod.planning.planner import NodPlanner
from agent_nod.scoring.hmm import centred_trigrams, symbols
from agent_nod.scoring.model import NodModel
from agent_nod.text.analysis import Analysis, TextModels
from agent_nod.text.reader import read_passages
from agent_nod.training.examples import Example
from agent_nod.training.fitting.scorers import WordTable, fit_default_scorer
from agent_nod_bridge.protocol.utterance import Options, Utterance

RANDOM_SHARE = 0.07  # of words, which is about as many nods as the planner makes

# What each row of the ablation leaves out of the default scorer.
ABLATIONS = {
    "the HMMs' ratio": ["hmm"],
    "prominence": ["prominence", "unstressed"],
    "the word": ["word"],
    "punctuation": ["mark"],
    "position and timing": ["position", "elapsed"],
    "emphasis signals as labels": ["signals"],
    "speakers' offsets": ["speakers"],
    "a separate agreement model": ["agreement"],
}

WordStrokes = list[tuple[int, float]]
Method = Callable[[Utterance], WordStrokes]


def methods(
    model: NodModel, ablated: dict[str, NodModel], text: TextModels, seed: int
) -> dict[str, Method]:
    draw = random.Random(seed)

    def at_random(analysis: Analysis) -> list[int]:
        return [word for word in range(len(analysis.tags)) if draw.random() < RANDOM_SHARE]

    def by_rules(analysis: Analysis) -> list[int]:
        words = enumerate(zip(analysis.tags, analysis.phrase.lexemes, strict=True))
        return [i for i, (tag, lexeme) in words if tag.pos == "INTJ" or tag.np_start or lexeme.key]

    def once_a_run(analysis: Analysis) -> list[int]:
        ratios = model.hmms.log_ratios(centred_trigrams(symbols(analysis)))
        runs = groupby(range(len(ratios)), key=lambda word: ratios[word] > 0)
        return [max(run, key=ratios.__getitem__) for nodding, run in runs if nodding]

    return {
        "random words": _by_word(text, at_random),
        "NVBG's rules": _by_word(text, by_rules),
        "the paper's HMMs, untuned": _by_word(text, once_a_run),
        "--scorer hmm": _planned(model, text, "hmm"),
        "default": _planned(model, text, "default"),
        **{name: _planned(each, text, "default") for name, each in ablated.items()},
    }


def ablated_models(model: NodModel, examples: Sequence[Example]) -> Iterator[tuple[str, NodModel]]:
    table = WordTable(examples, model.hmms)
    for name, without in ABLATIONS.items():
        scorers = model.scorers | {"default": fit_default_scorer(table, without)}
        yield f"  without {name}", replace(model, scorers=scorers)


def _planned(model: NodModel, text: TextModels, scorer: str) -> Method:
    """Through the same stream that the server runs."""
    planner = NodPlanner(model, scorer=scorer, text_models=text)

    def method(utterance: Utterance) -> WordStrokes:
        gestures = planner.open_stream(Options()).take(utterance).gestures
        return [
            (gesture.word or 0, gesture.stroke) for gesture in gestures if gesture.kind == "nod"
        ]

    return method


def _by_word(text: TextModels, choose: Callable[[Analysis], list[int]]) -> Method:
    def method(utterance: Utterance) -> WordStrokes:
        nods, before = [], 0
        for passage in read_passages(text.lexicon, utterance.words or utterance.text or ""):
            nods += [(before + i, passage.strokes[i]) for i in choose(text.analyse(passage.phrase))]
            before += len(passage.tokens)
        return nods

    return method
