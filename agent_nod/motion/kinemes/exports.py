"""The files that `motion kinemes` writes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod.files import file_name
from agent_nod.motion.elan import ElanDocument
from agent_nod.motion.kinemes import model
from agent_nod.motion.kinemes.events import Events
from agent_nod.motion.kinemes.model import NO_KINEME, Kinemes
from agent_nod.motion.kinemes.report import UNFITTED, Notes, render_report
from agent_nod.outputs import Outputs, read_receipt
from agent_nod.tables import format_csv

SUMMARIES = ("report.html", "events.csv", "histograms.csv", model.FILE_NAME)
ELAN_ENDING = ".kinemes.eaf"
EVENT_COLUMNS = ("recording", "start", "end", "kineme", "description", "probability")


def result_paths(folder: Path, inputs: Sequence[Path]) -> list[Path]:
    return [*(folder / name for name in SUMMARIES), *(_elan_path(folder, path) for path in inputs)]


def is_result(path: Path, folder: Path) -> bool:
    """Whether an earlier run wrote `path` to `folder`, which may also hold the tracks."""
    here = path.name in SUMMARIES and path.parent.resolve() == folder.resolve()
    return here and read_receipt(path) is not None


def write_results(
    folder: Path, kinemes: Kinemes, recordings: dict[Path, Events], notes: Notes, outputs: Outputs
) -> None:
    """Write the model, the report, the events as CSV and ELAN, and the histograms."""
    rows = {path: list(_event_rows(kinemes, events)) for path, events in recordings.items()}
    for path, labelled in rows.items():
        tier = [(start, end, f"{k} {text}".lstrip()) for _, start, end, k, text, _ in labelled]
        document = ElanDocument(_elan_path(folder, path))
        document.link(path)
        document.add_tier("kinemes", tier)
        outputs.write_text(_elan_path(folder, path), document.text())
    header = ["recording", "seconds", "events", *(f"kineme_{k + 1}" for k in range(kinemes.size))]
    people = [
        [each.name, round(each.seconds_seen, 2), len(each), *histogram(kinemes, each).round(6)]
        for each in recordings.values()
    ]
    texts = (
        render_report(kinemes, list(recordings.values()), notes),
        format_csv(EVENT_COLUMNS, (row for labelled in rows.values() for row in labelled)),
        format_csv([*header, "no_kineme"], people),
        model.to_json(kinemes),
    )
    for name, text in zip(SUMMARIES, texts, strict=True):
        outputs.write_text(folder / name, text)
    current = {_elan_path(folder, path) for path in recordings}
    outputs.remove_stale(sorted(set(folder.glob(f"elan/*{ELAN_ENDING}")) - current))


def _elan_path(folder: Path, source: Path) -> Path:
    return folder / "elan" / file_name(source.stem, ELAN_ENDING)


def histogram(kinemes: Kinemes, events: Events) -> FloatArray:
    """Each kineme's summed posteriors, then the events that fit none, for each second seen."""
    posteriors = kinemes.assign(events).posteriors
    counts = np.append(posteriors.sum(axis=0), np.sum(~posteriors.any(axis=1)))
    return np.asarray(counts / max(events.seconds_seen, 1))


def _event_rows(
    kinemes: Kinemes, events: Events
) -> Iterator[tuple[str, float, float, str, str, float]]:
    numbers, posteriors, _ = kinemes.assign(events)
    for times, number, posterior in zip(events.times, numbers.tolist(), posteriors, strict=True):
        start, end = times.round(3).tolist()
        if number == NO_KINEME:
            yield events.name, start, end, "", UNFITTED, np.nan
        else:
            name, probability = kinemes.descriptions[number], round(float(posterior[number]), 3)
            yield events.name, start, end, str(number + 1), name, probability
