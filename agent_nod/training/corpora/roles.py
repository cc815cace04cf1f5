"""Which of a file's tiers hold words, which hold head gestures, and whose they are."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from agent_nod.outputs import OUR_TIER
from agent_nod_bridge import InputError

Role = Literal["words", "head"]
Tier = tuple[str, str, str]  # its recording, its participant or "", and its name

NOBODY = "speaker"
_USUAL_NAMES: dict[Role, re.Pattern[str]] = {
    "head": re.compile(r"head[\s_-]?(gestures?|movements?|nods?)?|nods?|gestures?|movements?"),
    "words": re.compile(r"words?|transcript(ion)?s?|speech|utterances?|tokens?|text"),
}


class TierNames(NamedTuple):
    """What the user named. With none of a kind, the usual names are looked for."""

    words: Sequence[str] = ()
    head: Sequence[str] = ()
    nods: Sequence[str] = ()  # the labels that mean a nod


def assign_roles(
    tiers: Sequence[Tier], names: TierNames, path: Path
) -> dict[Tier, tuple[Role, str]]:
    """Return the role and the speaker of each tier that has one."""
    present = {name_key(name): name for *_, name in tiers}
    if missing := [name for name in (*names.words, *names.head) if name_key(name) not in present]:
        raise InputError(
            f"{path} has no tier {missing[0]!r}, only {', '.join(map(repr, present.values()))}"
        )
    by_recording = defaultdict(list)
    for tier in tiers:
        by_recording[tier[0]].append(tier)
    return {
        tier: role for each in by_recording.values() for tier, role in _roles(each, names).items()
    }


def _roles(tiers: Sequence[Tier], names: TierNames) -> dict[Tier, tuple[Role, str]]:
    usual = {tier: parts for tier in tiers if (parts := _usual_name(tier[2]))}
    roles: dict[Tier, tuple[Role, str]] = {}
    for tier in tiers:
        participant, name = name_key(tier[1]), name_key(tier[2])
        role, rest = usual.get(tier, (None, ""))
        # The rest is a speaker in "head@A" or "A words" and "A head", but not in "hand gesture".
        paired = len({other for other, same in usual.values() if same == rest}) > 1
        speaker = participant or name.partition("@")[2] or (rest if paired else "")
        for given in _USUAL_NAMES:
            if name in (keys := list(map(name_key, getattr(names, given)))):
                in_turn = len(names.words) == len(names.head) > 0
                if in_turn and not participant:
                    speaker = _speaker_in_turn(keys.index(name), tiers, names)
                roles[tier] = given, speaker or (name if len(keys) > 1 else "")
        if role and not getattr(names, role) and tier not in roles:
            if not rest or rest == speaker or paired or "@" in name:
                roles[tier] = role, speaker
            elif role == "head" and re.search("head|nod", name):
                roles[tier] = role, speaker or rest
    # A tier that names no speaker is that of the only one there is.
    speakers = {speaker for _, speaker in roles.values()} - {""}
    nobody = speakers.pop() if len(speakers) == 1 else NOBODY
    return {tier: (role, speaker or nobody) for tier, (role, speaker) in roles.items()}


def _speaker_in_turn(place: int, tiers: Sequence[Tier], names: TierNames) -> str:
    """The nth tier of words and the nth of the head are one speaker's."""
    pair = name_key(names.words[place]), name_key(names.head[place])
    named = (name_key(participant) for _, participant, name in tiers if name_key(name) in pair)
    return next(filter(None, named), pair[0].rpartition("@")[2] if len(names.words) > 1 else "")


def _usual_name(name: str) -> tuple[Role, str] | None:
    """Return the role that a name has a word for, and the rest of the name."""
    name = name_key(name)
    for role, pattern in _USUAL_NAMES.items():
        if (word := pattern.search(name)) and not name.endswith(OUR_TIER):
            return role, (name[: word.start()] + name[word.end() :]).strip(" _-@.()")
    return None


def name_key(name: str) -> str:
    """One person spelt two ways would land in two folds."""
    return unicodedata.normalize("NFKC", name).casefold().strip().rstrip(".")
