"""PocketSphinx's forced alignment, which labels our training speech and is our baseline."""

import soxr
from pocketsphinx import Decoder

from agent_nod.arrays import FloatArray
from agent_nod.training.audio.voices import Unit
from agent_nod_bridge.protocol.audio import to_pcm

RATE = 16_000


def teachers_pcm(samples: FloatArray, rate: int) -> bytes:
    """16-bit samples at `RATE`."""
    return to_pcm(soxr.resample(samples, rate, RATE))


class Teacher:
    """Each method returns nothing for an unknown word or a failed search."""

    def __init__(self) -> None:
        self._decoder = Decoder(samprate=RATE, lm=None, bestpath=False, loglevel="FATAL")

    def knows(self, text: str) -> bool:
        return all(map(self._decoder.lookup_word, _plain(text)))

    def words(self, text: str, pcm: bytes) -> list[Unit]:
        """Time each of `text.split()`."""
        if not self.knows(text):
            return []
        self._decoder.set_align_text(" ".join(_plain(text)))
        self._decode(pcm)
        found = [s for s in self._decoder.seg() or () if s.word[0] not in "<[("]
        words = [(s.word, s.start_frame / 100, (s.end_frame + 1) / 100) for s in found]
        return words if len(words) == len(text.split()) else []

    def phones(self, text: str, pcm: bytes) -> list[Unit]:
        if not self.words(text, pcm):
            return []
        try:
            self._decoder.set_alignment()
            self._decode(pcm)
        except RuntimeError:
            return []
        phones = self._decoder.get_alignment().phones()
        return [(p.name, p.start / 100, (p.start + p.duration) / 100) for p in phones]

    def _decode(self, pcm: bytes) -> None:
        self._decoder.start_utt()
        self._decoder.process_raw(pcm, full_utt=True)
        self._decoder.end_utt()


def _plain(text: str) -> list[str]:
    return [word.strip(".,;:!?\"'()").lower() for word in text.split()]
