"""`agent-nod evaluate`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from agent_nod.cli.liveliness import compare_liveliness, read_people
from agent_nod.cli.motion.options import Fps, Radians
from agent_nod.cli.options import (
    HeadTiers,
    KeyWords,
    NodLabels,
    Seed,
    Series,
    SpacyModel,
    WordTiers,
    split_series,
)
from agent_nod.cli.render import columns
from agent_nod_bridge import InputError

if TYPE_CHECKING:
    from agent_nod import NodPlanner
    from agent_nod.training.corpora.corpus import Corpus, Turn
    from agent_nod.training.corpora.prosody import ReadSentence
    from agent_nod.training.evaluation.cross_validation import Result
    from agent_nod.training.evaluation.measures import Score


def evaluate(
    corpus: Annotated[
        Path | None, Argument(help="As for `train`. --answers and --tracks need none.")
    ] = None,
    paper: Annotated[
        bool, Option("--paper", help="Give Lee & Marsella's Tables 3, 5 and 6 instead.")
    ] = False,
    ablation: Annotated[
        bool, Option("--ablation", help="Also leave out each part of the default scorer.")
    ] = False,
    prosody: Annotated[
        Path | None,
        Option(metavar="FILE", help="The Helsinki Prosody Corpus, to score prominence."),
    ] = None,
    answers: Annotated[
        Path | None, Option(metavar="FILE", help="A table of label and text, to score yes and no.")
    ] = None,
    tracks: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", help="A speaker's track or video, to compare the head with. Repeatable."
        ),
    ] = None,
    fps: Fps = None,
    radians: Radians = False,
    series: Series = None,
    seed: Seed = 0,
    spacy_model: SpacyModel = None,
    key_words: KeyWords = None,
    words: WordTiers = None,
    head: HeadTiers = None,
    label: NodLabels = None,
) -> None:
    """Measure nod F1 by cross-validation, beside baselines."""
    from agent_nod import NodPlanner
    from agent_nod.training.corpora.prosody import read_prosody
    from agent_nod.training.corpora.roles import TierNames
    from agent_nod.training.corpora.sources import read_corpus
    from agent_nod.training.evaluation.paper import READING, reproduce
    from agent_nod.training.stance.answers import read_answers
    from agent_nod.training.stance.evaluation import score_answers, score_hard_sentences

    if corpus is None and (not (tracks or answers) or paper or ablation or prosody or series):
        raise InputError("give a CORPUS; only --answers and --tracks work without one")
    people = read_people(tracks or (), fps, radians)
    labelled = read_answers(answers) if answers else None
    read_aloud = read_prosody(prosody) if prosody else []
    planner, long_turns = NodPlanner(spacy_model=spacy_model, key_words=key_words), []
    if corpus:
        tiers = TierNames(words or (), head or (), label or ())
        annotated = read_corpus(corpus, split_series(series), tiers)
        if paper:
            for title, rows in reproduce(annotated, planner.text_models, seed).items():
                print(f"{title}\n{columns(rows)}\n")
            print(READING)
            return
        long_turns = _print_nod_scores(planner, annotated, read_aloud, ablation, seed)
        _print_shares("Hard sentences, model-labelled", score_hard_sentences(planner))
    if labelled:
        _print_shares(f"Replies in {answers}", score_answers(planner, labelled))
    if people:
        print(compare_liveliness(planner, people, [turn.words for turn in long_turns], seed))


def _print_nod_scores(
    planner: "NodPlanner",
    corpus: "Corpus",
    read_aloud: Sequence["ReadSentence"],
    ablation: bool,
    seed: int,
) -> list["Turn"]:
    """Return the long turns."""
    from agent_nod.training.corpora.sources import prepare
    from agent_nod.training.evaluation.cross_validation import cross_validate, turns_of
    from agent_nod.training.evaluation.listeners import listener_score
    from agent_nod.training.fitting.text_models import act_accuracy

    text = planner.text_models
    examples = prepare(corpus, text)
    results = cross_validate(examples, text, read_aloud=read_aloud, ablate=ablation, seed=seed)
    header = ["", "F1, all turns", "F1, long turns", "nods a minute, long", "F1 by fold"]
    header += ["prominent"] * bool(read_aloud)
    print(columns([header, *([name, *_cells(result)] for name, result in results.items())]))
    turns = turns_of(examples)
    long = [turn for turn in turns if turn.long]
    if minutes := sum(turn.span.end - turn.span.start for turn in long) / 60:
        rate = sum(len(turn.nods) for turn in long) / minutes
        print(f"\n{len(turns):,} turns, {len(long):,} of them long, with {rate:.1f} nods a minute.")
    for lag in (0.0, 0.3):
        score, chance = listener_score(planner, turns, corpus.recordings, lag)
        if score.per_minute:
            print(f"Listener F1 with {lag} s of recogniser lag: {_interval(score)}")
            print(f"  As many nods at random times: {_interval(chance)}")
    filmed = [recording for recording in corpus.recordings if recording.observed]
    if accuracy := act_accuracy(text.acts, filmed, text.lexicon):
        print(f"Dialog acts: {accuracy:.1%} right, on series that the classifier never saw.")
    print("Brackets hold 95% intervals, from resampling speakers.\n")
    return long


def _print_shares(title: str, counts: Iterable[tuple[str, int, int]]) -> None:
    rows = [[name, f"{n / of:.1%}", f"{n:,} of {of:,}"] for name, n, of in counts if of]
    print(f"{title}\n{columns(rows)}\n")


def _cells(result: "Result") -> list[str]:
    long = result.long_turns.score()
    folds = " ".join(f"{tally.score().f1:.3f}" for tally in result.by_fold.values())
    cells = [_interval(result.all_turns.score()), _interval(long), f"{long.per_minute:.1f}", folds]
    if result.prominent:
        cells.append(f"{sum(result.prominent) / len(result.prominent):.1%}")
    return cells


def _interval(score: "Score") -> str:
    return f"{score.f1:.3f} [{score.low:.3f}, {score.high:.3f}]"
