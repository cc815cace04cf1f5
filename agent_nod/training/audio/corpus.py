"""Synthesises the training speech, and has the teacher label its phones."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent_nod.arrays import IntArray
from agent_nod.training.audio.teacher import RATE, Teacher, teachers_pcm
from agent_nod.training.audio.voices import Unit, synthesise

log = logging.getLogger(__name__)

# Minutes of each voice. Piper's `cori` is kept for evaluation.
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


def record(texts: Sequence[str], kokoro: Path, seed: int) -> list[Recording]:
    """Read `texts` aloud in every voice. `kokoro` is the folder of its voices' files."""
    teacher = Teacher()
    usable = [text for text in texts if 0 < len(text.split()) <= 30 and teacher.knows(text)]
    recordings = [each for item in MINUTES.items() for each in _read(*item, usable, teacher, seed)]
    for file in sorted(kokoro.glob("*.bin")):
        if file.stem not in KOKORO_TUNING:
            voice = f"kokoro:{file}"
            recordings += _read(voice, KOKORO_MINUTES, usable, teacher, seed) * KOKORO_REPEATS
    return recordings


def _read(
    voice: str, minutes: float, texts: list[str], teacher: Teacher, seed: int
) -> list[Recording]:
    name = Path(voice).stem.replace(":", "-")
    log.info("synthesising %g minutes of %s", minutes, name)
    chance, labelled, left = random.Random(f"{seed}{name}"), [], 60 * minutes
    for text in chance.sample(texts, len(texts)):
        varied = f"espeak:{chance.choice(ACCENTS)}+{chance.choice(VARIANTS)}"
        speech = synthesise(varied if voice == "espeak" else voice, text, timed=False)
        pcm = teachers_pcm(np.pad(speech.samples, speech.rate // 10), speech.rate)
        if phones := teacher.phones(text, pcm):
            labelled.append(Recording(np.frombuffer(pcm, np.int16), phones))
            if (left := left - len(pcm) / 2 / RATE) < 0:
                break
    return labelled
