"""Detected nods as ELAN tiers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from agent_nod.files import printable
from agent_nod.motion.elan import ElanDocument
from agent_nod.motion.nods import KINDS, Nod


def nods_as_eaf(found: Mapping[Path, Sequence[Nod]], path: Path, original: Path | None) -> str:
    """Give each source the tiers `nods` and `shakes`, in a file that will be saved as `path`."""
    document = ElanDocument(path, original)
    for source, nods in found.items():
        document.link(source)
        origin, whose = document.origin(source), f"@{printable(source.stem)}" * (len(found) > 1)
        for kind in sorted(KINDS):
            own = [nod for nod in nods if nod.kind == kind and nod.end > origin]
            details = {
                name: [f"{getattr(nod, name):.3g}" for nod in own]
                for name in ("amplitude", "repeats", "confidence")
            }
            intervals = [(nod.start - origin, nod.end - origin, kind) for nod in own]
            document.add_tier(f"{kind}s{whose}", intervals, details)
    return document.text()
