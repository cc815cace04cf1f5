"""A plan in each of `agent-nod plan`'s formats."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from agent_nod_bridge import Angles, Gesture, Plan, Word
from agent_nod_bridge.bml import to_bml, to_smartbody


def render(plan: Plan, format: str) -> str:
    match format:
        case "json":
            return msgspec.json.encode(plan).decode()
        case "curve" if plan.angles:
            return _curve(plan.angles)
        case "bml":
            return to_bml(plan)
        case "smartbody":
            return to_smartbody(plan)
    return _table(plan)


def render_file(plan: Plan, format: str) -> bytes:
    """Also takes a clip's suffix."""
    from agent_nod_bridge.export import to_bvh, to_glb, to_vrma  # NumPy would slow `--help`

    clip = {".glb": to_glb, ".vrma": to_vrma, ".bvh": to_bvh}.get(format)
    return clip(plan) if clip else f"{render(plan, format)}\n".encode(errors="backslashreplace")


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Align rows of cells as plain text."""
    widths = [min(max(map(len, column)), 48) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _curve(angles: Angles) -> str:
    frames = enumerate(zip(angles.pitch, angles.yaw, angles.roll, strict=True))
    lines = (f"{i / angles.fps:.4f},{pitch},{yaw},{roll}" for i, (pitch, yaw, roll) in frames)
    return "\n".join(["time,pitch,yaw,roll", *lines])


def _table(plan: Plan) -> str:
    explain = any(word.pos for word in plan.words)
    gestures = defaultdict(list)
    for gesture in plan.gestures:
        gestures[gesture.word].append(_describe(gesture))
    rows = [["start", "word", *["pos", "marks", "act", "hmm", "score"] * explain, "gesture"]]
    for index, word in enumerate(plan.words):
        text = "".join(filter(str.isprintable, word.text))  # no terminal escapes
        details = _details(word) if explain else []
        rows.append([f"{word.start:5.2f}", text, *details, "; ".join(gestures[index])])
    rows += [[f"{g.start:5.2f}", "", _describe(g)] for g in plan.gestures if g.word is None]
    return columns(rows)


def _describe(gesture: Gesture) -> str:
    times = f" x{gesture.repeats}" if gesture.repeats > 1 else ""
    peak = f"{gesture.amplitude:.1f}° at {gesture.stroke:.2f} s"
    return f"{gesture.kind}{times} ({gesture.function}), {peak}"


def _details(word: Word) -> list[str]:
    flags = {"S": word.sentence_start, "NP": word.np_start, "VP": word.vp_start, "key": word.key}
    marks = " ".join(name for name, present in flags.items() if present)
    return [str(word.pos), marks, str(word.act), f"{word.hmm:+.2f}", f"{word.score:.2f}"]
