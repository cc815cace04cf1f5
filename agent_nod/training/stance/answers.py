"""Reads replies that people labelled: a table of `label` and `text`."""

import logging
from collections import Counter
from pathlib import Path
from typing import Literal

from agent_nod.tables import column_key, read_table
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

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
        others: Counter[str] = Counter()
        rows = zip(table.text("label"), table.text("text"), strict=True)
        for row, (label, text) in enumerate(rows):
            answer = _LABELS.get(column_key(label), "other")
            if not text and answer != "other":
                raise table.error(row, "the text is empty")
            answers.setdefault(answer, []).append(text)
            others[label] += answer == "other"
        if others.total() == len(table):
            raise InputError(f"{path} has no `label` that is yes, no or failure")
        for label, count in (+others).most_common(5):
            log.info("%s: %d rows labelled %.40r are neither yes nor no", path, count, label)
    return answers
