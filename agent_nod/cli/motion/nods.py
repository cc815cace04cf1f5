"""`agent-nod motion nods`."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from typer import Exit, Option

from agent_nod.cli.motion import options as shared
from agent_nod.cli.options import Force, HeadTiers, NodLabels
from agent_nod.cli.render import columns
from agent_nod.files import file_name, files_in, printable
from agent_nod_bridge import InputError

if TYPE_CHECKING:
    from agent_nod.motion.nods import Nod
    from agent_nod.training.corpora.corpus import HeadGesture
    from agent_nod.training.corpora.roles import TierNames

log = logging.getLogger(__name__)

SENSITIVITIES = (0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1.0, 1.2, 1.5, 2.0, 3.0, 5.0)
FORMATS = {"csv": "csv", "json": "json", "eaf": "eaf", "elan": "eaf"}
ENOUGH_LABELS = 30


def nods(
    inputs: shared.Inputs,
    form: Annotated[
        Literal["csv", "json", "eaf", "elan"] | None,
        Option("--format", help="`eaf` is ELAN's.  [default: by --out's suffix, or csv]"),
    ] = None,
    out: Annotated[
        Path | None, Option(help="A file, or a folder to get one for each input.")
    ] = None,
    sensitivity: Annotated[float, Option(min=0.2, max=5, help="Above 1 finds fainter nods.")] = 1,
    plot: Annotated[
        Path | None, Option(help="Draw the trace and nods: a file, or a folder.")
    ] = None,
    video: Annotated[
        Path | None, Option(help="Draw the pose and nods on the video, likewise.")
    ] = None,
    add_to: Annotated[
        Path | None,
        Option(exists=True, help="--out copies this .eaf, or a folder's, with new tiers."),
    ] = None,
    against: Annotated[
        Path | None, Option(exists=True, help="Print scores against your annotations, or a folder.")
    ] = None,
    head: HeadTiers = None,
    label: NodLabels = None,
    face: shared.Face = None,
    detector: shared.Detector = None,
    fps: shared.Fps = None,
    radians: shared.Radians = False,
    jobs: shared.Jobs = None,
    force: Force = False,
) -> None:
    """Find nods and shakes, with their size, frequency, repeats and confidence."""
    from agent_nod.motion.inputs import (
        Reading,
        is_table,
        list_inputs,
        outputs_from,
        read_tracks,
        track_face,
    )
    from agent_nod.motion.jobs import Workers
    from agent_nod.motion.nods import find_nods
    from agent_nod.training.corpora.roles import TierNames

    files = list_inputs(inputs)
    many = files != inputs or len(files) > 1
    ending = form or (out.suffix.lower()[1:] if out else "")
    kind = FORMATS.get(ending, "eaf" if add_to else "csv")
    if (head or label) and not against:
        raise InputError("--head and --label choose from the annotations that --against names")
    if add_to and not (out and kind == "eaf"):
        raise InputError("--add-to writes a copy; name it with --out FILE.eaf, or a folder")
    if video and (table := next(filter(is_table, files), None)):
        raise InputError(f"--video draws on a video, and {table} is a table; use --plot")
    results = _places(out, files, many, [f".{kind}"], shared=True)
    plots = _places(plot, files, many, [".png", ".svg", ".pdf", ".jpg"])
    overlays = _places(video, files, many, [".mp4", ".mkv", ".mov"], infix=".nods")
    originals = {path: _original(add_to, sources) for path, sources in results.items()}
    outputs = {}
    for path, sources in (results | plots | overlays).items():
        named = inputs if sources == files else sources
        read = [detector, against, originals.get(path), *files]
        outputs[path] = outputs_from(sources, named, read, force)
        outputs[path].claim(path)
    labels = _labels(against, files, TierNames((), head or (), label or ())) if against else {}

    reading = Reading(face, detector, fps, radians)
    faces = {file: track_face(file, reading) for file in files} if video else {}
    tracks, faults = {file: each.to_track() for file, each in faces.items()}, list[InputError]()
    if not video:
        tracks, faults = read_tracks(files, inputs, reading, Workers(jobs))
    found = {file: find_nods(track, sensitivity) for file, track in tracks.items()}
    for file, track in tracks.items():
        said = f"{len(found[file])} found in {track.seconds_seen:.0f} s"
        log.info("%s%s; amplitudes are in %s", f"{track.name}: " * many, said, track.unit)

    for path, sources in (results | plots | overlays).items():
        if not (own := {file: found[file] for file in sources if file in found}):
            continue
        file, spans = sources[0], [nod[:2] for nod in labels.get(sources[0], [])]
        if path in results:
            text = _as_text(own, kind, many and path == out, path, originals[path])
            outputs[path].write_text(path, text)
        elif path in plots:
            from agent_nod.motion.review.plot import save_plot

            with outputs[path].writing(path):
                save_plot(tracks[file], found[file], spans, path)
        else:
            from agent_nod.motion.review.overlay import save_overlay

            with outputs[path].writing(path):
                save_overlay(file, faces[file], found[file], spans, path)
    if scored := [file for file in labels if file in tracks]:
        faintest = {file: find_nods(tracks[file], max(SENSITIVITIES)) for file in scored}
        print(_scores(faintest, labels, sensitivity, as_json=form == "json"))
    elif not out:
        sys.stdout.write(_as_text(found, kind, many, Path("nods.eaf"), None))
    for fault in faults:
        log.error("error: %s", fault)
    raise Exit(1 if faults else 0)


def _places(
    place: Path | None,
    files: list[Path],
    many: bool,
    suffixes: Sequence[str],
    *,
    shared: bool = False,
    infix: str = "",
) -> dict[Path, list[Path]]:
    """Map each output to its inputs. A `shared` file may hold several, and have any name."""
    if place is None:
        return {}
    if place.is_dir() or (not place.suffix and (many or not shared)):
        ending = (".nods" if suffixes == [".csv"] else infix) + suffixes[0]
        return {place / file_name(file.stem, ending): [file] for file in files}
    if not shared and (len(files) > 1 or place.suffix.lower() not in suffixes):
        one = f"a {', '.join(suffixes)} file for one input"
        raise InputError(f"{place} must be a folder, or {one}")
    return {place: files}


def _original(add_to: Path | None, sources: list[Path]) -> Path | None:
    """Of a folder's ELAN files, s01.eaf goes with s01.mp4 and with s01.left.csv."""
    if add_to is None or not add_to.is_dir():
        return add_to
    fits = [f for f in files_in(add_to, [".eaf"]) if f"{sources[0].stem}.".startswith(f"{f.stem}.")]
    if not fits:
        raise InputError(f"{add_to} has no .eaf file named like {sources[0].name}")
    return max(fits, key=lambda file: len(file.stem))


def _labels(
    against: Path, files: list[Path], names: "TierNames"
) -> dict[Path, list["HeadGesture"]]:
    """Each input's labelled nods, on its own clock."""
    from agent_nod.motion.elan import ElanDocument
    from agent_nod.training.corpora.annotations import read_recordings
    from agent_nod.training.evaluation.detection import labels_of

    by_name = {printable(file.stem): file for file in files}
    recordings = read_recordings(against, names, needs=["head"]).recordings
    labels = {}
    for name, recording in labels_of(list(by_name), recordings).items():
        eaf = against / f"{recording.meeting}.eaf" if against.is_dir() else against
        is_elan = eaf.suffix.lower() == ".eaf" and eaf.is_file()
        shift = ElanDocument(eaf, eaf).origin(by_name[name]) if is_elan else 0
        moved = (n._replace(start=n.start + shift, end=n.end + shift) for n in recording.nods())
        labels[by_name[name]] = list(moved)
    return labels


def _as_text(
    found: dict[Path, list["Nod"]], kind: str, named: bool, path: Path, original: Path | None
) -> str:
    from agent_nod.motion.nods import Nod
    from agent_nod.motion.review.tiers import nods_as_eaf
    from agent_nod.tables import format_csv

    if kind == "eaf":
        return nods_as_eaf(found, path, original)
    header = ["recording"] * named + list(Nod.__struct_fields__)
    rows = [
        [printable(file.stem)] * named + list(msgspec.structs.astuple(nod))
        for file, nods in found.items()
        for nod in nods
    ]
    if kind == "csv":
        return format_csv(header, rows)
    return (
        msgspec.json.encode([dict(zip(header, row, strict=True)) for row in rows]).decode() + "\n"
    )


def _scores(
    faintest: dict[Path, list["Nod"]],
    labels: dict[Path, list["HeadGesture"]],
    sensitivity: float,
    as_json: bool,
) -> str:
    from agent_nod.motion.nods import least_confidence
    from agent_nod.training.evaluation.detection import Agreement, agreement

    def score(files: Sequence[Path], at: float) -> Agreement:
        least = least_confidence(at)
        kept = (
            [n for n in faintest[f] if n.kind == "nod" and n.confidence >= least] for f in files
        )
        middles = ([(nod.start + nod.end) / 2 for nod in nods] for nods in kept)
        return agreement(zip(middles, (labels[file] for file in files), strict=True))

    files = list(faintest)
    by_recording = {printable(file.stem): score([file], sensitivity) for file in files}
    by_sensitivity = {at: score(files, at) for at in sorted({*SENSITIVITIES, sensitivity})}
    total = by_sensitivity[sensitivity]
    # Of equally good ones, the nearest to what was asked for.
    best = max(
        by_sensitivity,
        key=lambda at: (by_sensitivity[at].f1, -max(at / sensitivity, sensitivity / at)),
    )
    if as_json:
        recordings = {name: each._asdict() for name, each in by_recording.items()}
        sweep = [{"sensitivity": at, **each._asdict()} for at, each in by_sensitivity.items()]
        more = {"recordings": recordings, "sensitivities": sweep, "suggested": best}
        return msgspec.json.encode(total._asdict() | more).decode()

    def table(title: str, scores: dict[str, Agreement]) -> str:
        rows = [[n, *map(str, s[:3]), *(f"{v:.2f}" for v in s[3:])] for n, s in scores.items()]
        return columns([[title, *Agreement._fields[:-1], "F1"], *rows])

    advice = f"--sensitivity {best:g} agrees best, with F1 {by_sensitivity[best].f1:.2f}."
    if not by_sensitivity[best].hits:
        advice = "No sensitivity helps. Check the face and the times with --plot or --video."
    elif total.labelled < ENOUGH_LABELS:
        advice += f" That rests on only {total.labelled} labelled nods."
    return "\n\n".join(
        [
            f"Precision {total.precision:.2f}, recall {total.recall:.2f}, F1 {total.f1:.2f}",
            *[table("recording", by_recording)] * (len(files) > 1),
            table("sensitivity", {f"{at:g}": each for at, each in by_sensitivity.items()}),
            advice,
        ]
    )
