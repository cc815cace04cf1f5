"""Reads replies that people labelled: a table of `label` and `text`."""

from pathlib import Path
from typing import Literal

from agent_nod.tables import read_table

Answer = Literal["yes", "no", "failure", "maybe", "other"]

# Our own names, and those of CLINC150, NLU++ and Schema-Guided Dialogue.
_LABELS: dict[str, Answer] = {
    "yes": "yes",
    "affirm": "yes",
    "no": "no",
    "deny": "no",
    "negate": "no",
    "failure": "failure",
    "refusal": "failure",
    "notify_failure": "failure",
    "maybe": "maybe",
    "dont_know": "maybe",
}


def read_answers(*paths: Path) -> dict[Answer, list[str]]:
    answers: dict[Answer, list[str]] = {}
    for path in paths:
        table = read_table(path, ["label", "text"])
        for label, text in zip(table.text("label"), table.text("text"), strict=True):
            answers.setdefault(_LABELS.get(label.lower(), "other"), []).append(text)
    return answers
