"""`agent-nod motion kinemes`, `classify` and `similarity`: the method of Xiao et al."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from typer import Argument, Exit, Option

from agent_nod.cli.motion import options as shared
from agent_nod.cli.options import Force
from agent_nod.files import printable
from agent_nod_bridge import InputError

if TYPE_CHECKING:
    from agent_nod.motion.studies.classify import Classification, Score
    from agent_nod.motion.studies.similarity import Controlled, Similarity

TRACKS_HELP = "The folder of <recording>.<side>.csv files."


def kinemes(
    inputs: shared.Inputs,
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="Gets the results.")],
    saved: shared.Saved = None,
    size: shared.Size = None,
    ensemble: shared.Ensemble = 50,
    order: shared.Order = 10,
    seed: shared.Seed = 0,
    face: shared.Face = None,
    detector: shared.Detector = None,
    fps: shared.Fps = None,
    radians: shared.Radians = False,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    force: Force = False,
) -> None:
    """Learn kinds of head motion, or apply saved ones; write a report, events and histograms."""
    from agent_nod.motion.inputs import Reading, list_inputs, outputs_from
    from agent_nod.motion.jobs import Workers
    from agent_nod.motion.kinemes import exports
    from agent_nod.motion.kinemes.model import (
        kinemes_file,
        learn_kinemes,
        load_kinemes,
        warn_of_unfitted,
    )
    from agent_nod.motion.kinemes.report import Notes
    from agent_nod.motion.studies.study import Reader

    files = [f for f in list_inputs(inputs) if f in inputs or not exports.is_result(f, out)]
    applied = [kinemes_file(saved)] if saved else []
    outputs = outputs_from([*files, *applied], [*inputs, *applied], [detector], force)
    outputs.claim(*exports.result_paths(out, files))
    workers = Workers(jobs, scheduler)
    model = load_kinemes(saved) if saved else None
    reading = Reading(face, detector, fps, radians)
    reader = Reader(model.order if model else order, reading, workers, keep_paths=True)
    recordings = reader.read(files)
    model = model or learn_kinemes(list(recordings.values()), size, ensemble, seed, workers)
    notes = Notes(printable(str(*applied)), reader.left_out)
    exports.write_results(out, model, recordings, notes, outputs)
    warn_of_unfitted(model, recordings.values())
    for number, description in enumerate(model.descriptions, start=1):
        print(f"{number:3}  {description}")
    print(f"See {out / 'report.html'}")
    raise Exit(0 if len(recordings) == len(files) else 1)


def classify(
    table: Annotated[Path, Argument(help="CSV or XLSX: recording,side,person,<ratings>.")],
    tracks: Annotated[Path, Option(metavar="DIR", help=TRACKS_HELP)],
    rating: Annotated[str, Option(metavar="COLUMN", help="The rating to tell high from low.")],
    hold_out: Annotated[
        Literal["pair", "person"], Option(help="The paper held out one person.")
    ] = "pair",
    sizes: Annotated[str, Option(help="Numbers of kinemes: one, or a range.")] = "3-25",
    ensemble: shared.Ensemble = 50,
    top: Annotated[
        int | None, Option(min=1, help="Models in the nested vote.  [default: 199 in 1,150]")
    ] = None,
    order: shared.Order = 10,
    seed: shared.Seed = 0,
    form: shared.Format = "text",
    face: shared.Face = None,
    fps: shared.Fps = None,
    radians: shared.Radians = False,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Test whether head motion tells people rated high from people rated low."""
    from agent_nod.motion.inputs import Reading
    from agent_nod.motion.jobs import Workers
    from agent_nod.motion.studies.classify import classify
    from agent_nod.motion.studies.experiments import rated_people
    from agent_nod.motion.studies.study import Reader, read_study

    grid = _parse_sizes(sizes)
    reader = Reader(order, Reading(face, fps=fps, radians=radians), Workers(jobs, scheduler))
    people, ratings, groups = rated_people(read_study(table, tracks), rating, hold_out, reader)
    result = classify(people, ratings, groups, grid, ensemble, top, seed, reader.workers)
    print(_json(result) if form == "json" else _classification_text(result, rating, hold_out))


def similarity(
    inputs: Annotated[list[Path], Argument(help="A table as for `classify`, or two inputs.")],
    tracks: Annotated[Path | None, Option(metavar="DIR", help=TRACKS_HELP)] = None,
    rating: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Repeatable.  [default: every rating]")
    ] = None,
    saved: shared.Saved = None,
    size: shared.Size = None,
    ensemble: shared.Ensemble = 50,
    order: shared.Order = 10,
    lowest: Annotated[float, Option(min=0, max=1, help="Share of divergences averaged.")] = 0.05,
    smoothing: Annotated[float, Option(min=1e-7, max=1, help="Added to posteriors.")] = 1e-5,
    trim: Annotated[float, Option(min=0, max=0.5, help="Share of extreme pairs dropped.")] = 0.03,
    shuffles: Annotated[int, Option(min=1, max=10_000)] = 100,
    seed: shared.Seed = 0,
    form: shared.Format = "text",
    face: shared.Face = None,
    fps: shared.Fps = None,
    radians: shared.Radians = False,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Measure how alike partners move, and whether that grows, beside shuffled controls."""
    from agent_nod.motion.inputs import Reading
    from agent_nod.motion.jobs import Workers
    from agent_nod.motion.kinemes.model import learn_kinemes, load_kinemes, warn_of_unfitted
    from agent_nod.motion.studies.experiments import compare_study
    from agent_nod.motion.studies.similarity import Comparison, compare_two
    from agent_nod.motion.studies.study import Reader, read_study

    if len(inputs) != (1 if tracks else 2) or (rating and not tracks):
        raise InputError("give a table with --tracks DIR, or just two videos or track files")
    workers, how = Workers(jobs, scheduler), Comparison(lowest, smoothing, shuffles, trim, seed)
    model = load_kinemes(saved) if saved else None
    learn = partial(learn_kinemes, size=size, ensemble=ensemble, seed=seed, workers=workers)
    reader = Reader(
        model.order if model else order, Reading(face, fps=fps, radians=radians), workers
    )
    if tracks:
        study = read_study(inputs[0], tracks)
        result = compare_study(study, rating or [], model or learn, how, reader)
    else:
        first, second = reader.read_all(inputs)
        model = model or learn([first, second])
        warn_of_unfitted(model, [first, second])
        result = compare_two(first, second, model.mixtures, how, workers)
    print(_json(result) if form == "json" else _similarity_text(result, shuffles))


def _parse_sizes(text: str) -> range:
    match = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", text.strip())
    sizes = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not sizes or sizes[0] < 1 or sizes[-1] > 100:
        raise InputError(f"--sizes is {text!r}; give a number or a range in 1-100, such as 3-25")
    return sizes


def _json(result: object) -> str:
    return msgspec.json.format(msgspec.json.encode(result)).decode()


def _classification_text(result: "Classification", rating: str, hold_out: str) -> str:
    def shown(score: "Score") -> str:
        return f"{score.accuracy:6.1%}  p = {score.p:<8.2g}"

    return "\n".join(
        [
            f"{rating}: {result.low} low and {result.high} high, in {result.folds} folds by "
            f"{hold_out}; kinemes learnt on the {result.middle} between",
            "",
            "kinemes  best on training data   majority vote",
            *(
                f"{row.kinemes:7}  {shown(row.best_on_training)}    {shown(row.majority_vote)}"
                for row in result.by_size
            ),
            "",
            f"Accuracy of the nested vote of the top {result.voters} of {result.models} models: "
            + shown(result.nested_vote).strip(),
            "Quote that figure: the best row above is picked after the fact.",
        ]
    )


def _similarity_text(result: "Similarity", shuffles: int) -> str:
    def shown(label: str, figure: "Controlled") -> str:
        return (
            f"{label:28} {figure.value:10.3g} {figure.shuffled_mean:10.3g} "
            f"{figure.shuffled_sd:10.3g} {figure.p_shuffled:8.2g}"
        )

    control = "pairs" if result.divergence else "events in time"
    lines = [f"{'divergence':>10} {'change':>8}  pair"]
    lines += [f"{p.divergence:10.3g} {p.change:+8.3f}  {p.first}, {p.second}" for p in result.pairs]
    lines += ["", f"Beside {shuffles} shuffles of the {control}:"]
    lines += [f"{'':28} {'true':>10} {'shuffled':>10} {'sd':>10} {'p':>8}"]
    lines += [shown("mean divergence", result.divergence)] if result.divergence else []
    lines += [shown("mean change", result.change)]
    lines += [
        shown(f"r of change and {each.rating}", each.r)
        + f"  (t-test p {each.p:.2g}, n {each.people})"
        for each in result.correlations
    ]
    return "\n".join([*lines, "", "Lower divergence is more alike; a lower change is converging."])
