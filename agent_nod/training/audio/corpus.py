"""Synthesises the training speech, and has the teacher label its phones."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from agent_nod.arrays import IntArray
from agent_nod.training.audio.teacher import RATE, Teacher, Unit, to_pcm
from agent_nod.training.audio.voices import synthesise

log = logging.getLogger(__name__)

# Minutes of each voice. Festival's `ked` is kept for tuning, and Piper's `cori` for evaluation.
MINUTES = {
    "flite:slt": 8.0,
    "flite:rms": 10,
    "flite:awb": 10,
    "flite:kal16": 8,
    "espeak": 8,
    "piper:en_US-ljspeech-medium": 15,
    "piper:en_US-john-medium": 20,
}
# Kokoro's many voices are the most lifelike, but slow to make, so each recording counts for more.
KOKORO_MINUTES, KOKORO_REPEATS = 0.3, 4
KOKORO_TUNING = "af_heart af_nicole am_michael am_onyx bf_emma bm_george".split()
ACCENTS = "en en-us en-us en-gb-x-rp en-gb-scotland en-029".split()
VARIANTS = "m1 m2 m3 m4 m7 f1 f2 f3 f4 f5 klatt klatt2 klatt3".split()


class Recording(NamedTuple):
    samples: IntArray  # 16-bit, at the teacher's rate
    phones: list[Unit]


def record(texts: Sequence[str], kokoro: Path, folder: Path, seed: int) -> list[Recording]:
    """Read `texts` aloud in every voice. `kokoro` is the folder of its voices' files.

    What `folder` already holds is used again.
    """
    teacher = Teacher()
    usable = [text for text in texts if 0 < len(text.split()) <= 30 and teacher.knows(text)]
    folder.mkdir(parents=True, exist_ok=True)

    def recordings_of(voice: str, minutes: float) -> list[Recording]:
        name = Path(voice).stem.replace(":", "-")
        if not (path := folder / f"{name}.msgpack").exists():
            log.info("synthesising %g minutes of %s", minutes, name)
            chance = random.Random(f"{seed}{name}")
            path.write_bytes(msgspec.msgpack.encode(_read(voice, minutes, usable, teacher, chance)))
        stored = msgspec.msgpack.decode(path.read_bytes(), type=list[tuple[bytes, list[Unit]]])
        return [Recording(np.frombuffer(pcm, np.int16), phones) for pcm, phones in stored]

    recordings = [each for item in MINUTES.items() for each in recordings_of(*item)]
    for file in sorted(kokoro.absolute().glob("*.bin")):
        if file.stem not in KOKORO_TUNING:
            recordings += recordings_of(f"kokoro:{file}", KOKORO_MINUTES) * KOKORO_REPEATS
    return recordings


def _read(
    voice: str, minutes: float, texts: list[str], teacher: Teacher, chance: random.Random
) -> list[tuple[bytes, list[Unit]]]:
    labelled, left = [], 60 * minutes
    for text in chance.sample(texts, len(texts)):
        varied = f"espeak:{chance.choice(ACCENTS)}+{chance.choice(VARIANTS)}"
        speech = synthesise(varied if voice == "espeak" else voice, text, timed=False)
        pcm = to_pcm(np.pad(speech.samples, speech.rate // 10), speech.rate)
        if phones := teacher.phones(text, pcm):
            labelled.append((pcm, phones))
            if (left := left - len(pcm) / 2 / RATE) < 0:
                break
    return labelled
