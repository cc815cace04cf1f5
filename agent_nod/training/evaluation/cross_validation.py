"""Cross-validation: every figure comes from models that never saw the people it is about."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from agent_nod.scoring.model import NodModel
from agent_nod.text.analysis import TextModels
from agent_nod.training.corpora.corpus import LONG_TURN, Turn
from agent_nod.training.corpora.prosody import ReadSentence
from agent_nod.training.evaluation.baselines import ablated_models, methods
from agent_nod.training.evaluation.measures import Tally
from agent_nod.training.examples import Example
from agent_nod.training.fitting.nod_model import fit_model
from agent_nod.training.fitting.text_models import fit_prominence
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.utterance import Utterance

log = logging.getLogger(__name__)

FOLDS = 4


@dataclass
class Result:
    all_turns: Tally = field(default_factory=Tally)
    long_turns: Tally = field(default_factory=Tally)
    by_fold: dict[int, Tally] = field(default_factory=lambda: defaultdict(Tally))
    prominent: list[bool] = field(default_factory=list)  # of each nod on a read sentence

    def add(self, fold: int, turn: Turn, strokes: Sequence[float]) -> None:
        for tally in [self.all_turns, self.by_fold[fold], *[self.long_turns] * turn.long]:
            tally.add(turn.recording.speaker, strokes, turn.nods, turn.span.end - turn.span.start)


def cross_validate(
    examples: Sequence[Example],
    text: TextModels,
    *,
    read_aloud: Sequence[ReadSentence] = (),
    ablate: bool = False,
    seed: int = 0,
) -> dict[str, Result]:
    """Return each method's result. Nods are folded by series, and prominence by reader."""
    results: dict[str, Result] = defaultdict(Result)
    folds = split_turns(turns_of(examples))
    readers = sorted({sentence.reader for sentence in read_aloud})
    for fold, turns in enumerate(folds):
        series = ", ".join(sorted({turn.recording.series for turn in turns}))
        log.info("fold %d of %d: %s", fold + 1, len(folds), series)
        training = _training_for(turns, examples)
        try:
            model = fit_model(training, seed)
        except InputError as error:
            raise InputError(f"with fold {fold + 1} ({series}) held out, {error}") from None
        ablated = dict(ablated_models(model, training)) if ablate else {}
        for name, method in methods(model, ablated, text, seed).items():
            for turn in turns:
                nods = method(Utterance(words=turn.words))
                results[name].add(fold, turn, [stroke for _, stroke in nods])
        if read_aloud:
            held_out = set(readers[fold :: len(folds)])
            _add_prominence(results, model, ablated, text, read_aloud, held_out, seed)
    return results


def turns_of(examples: Iterable[Example]) -> list[Turn]:
    """The turns that can be tested on."""
    return list(dict.fromkeys(e.turn for e in examples if e.turn.recording.has_forms))


def _training_for(tested: Sequence[Turn], examples: Sequence[Example]) -> list[Example]:
    series, turns = {turn.recording.series for turn in tested}, set(tested)
    others = [example for example in examples if example.turn.recording.series not in series]
    if turns_of(others):
        return others
    return [e for e in examples if e.turn not in turns and e.turn.recording.has_forms]


def split_turns(turns: Sequence[Turn]) -> list[Sequence[Turn]]:
    """Deal whole series out to the folds; one series alone is cut into stretches of time."""
    series = sorted({turn.recording.series for turn in turns})
    if len(series) < 2:
        log.info("one series only, so the figures are for new talk by the same people")
        edges = [len(turns) * fold // FOLDS for fold in range(FOLDS + 1)]
        if len(turns) < 2:
            raise InputError("it takes two turns to evaluate; a turn ends at a pause of a second")
        return [turns[first:stop] for first, stop in pairwise(edges) if first < stop]
    dealt = [series[fold::FOLDS] for fold in range(min(FOLDS, len(series)))]
    return [[turn for turn in turns if turn.recording.series in hand] for hand in dealt]


def _add_prominence(
    results: dict[str, Result],
    model: NodModel,
    ablated: dict[str, NodModel],
    text: TextModels,
    sentences: Sequence[ReadSentence],
    held_out: set[str],
    seed: int,
) -> None:
    """The shipped prominence network may have seen these readers, so one is fitted without them."""
    others = (sentence for sentence in sentences if sentence.reader not in held_out)
    text = replace(text, prominence=fit_prominence(others, text.lexicon, seed))
    tested = [s for s in sentences if s.reader in held_out and len(s.words) >= LONG_TURN]
    for name, method in methods(model, ablated, text, seed).items():
        for sentence in tested:
            nods = method(Utterance(text=" ".join(sentence.words)))
            results[name].prominent += [sentence.levels[word] > 0 for word, _ in nods]
