"""Hears speech as it streams: when each word is said, how it is stressed, and where it pauses."""

from agent_nod.audio.aligner import WordAligner
from agent_nod.audio.detector import Accent, Onset, SpeechDetector, Stretch
from agent_nod.audio.files import read_audio
from agent_nod.audio.frames import AudioAnalyser, Frames
from agent_nod.audio.words import AlignedWord

__all__ = [
    "Accent",
    "AlignedWord",
    "AudioAnalyser",
    "Frames",
    "Onset",
    "SpeechDetector",
    "Stretch",
    "WordAligner",
    "read_audio",
]
