"""Where each engine puts its words and times, and in which unit."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from agent_nod_bridge.protocol.errors import InputError

MILLISECONDS, TICKS, NANOSECONDS = 1e3, 1e7, 1e9  # in a second


@dataclass(frozen=True)
class Format:
    """The fields of a timed word, or of parallel lists of them. `a.b` is `b` inside `a`."""

    text: str
    start: str
    end: str = ""
    duration: str = ""
    per_second: float = 1
    kind: str = ""  # the field that tells a word from a sentence or a viseme
    mark: str = ""  # a field that tells this format from a later one with the same names
    unit: Literal["word", "token", "character"] = "word"
    wall_clock: bool = False  # times count from some moment before the utterance
    may_be_untimed: bool = False  # the engine leaves out the times that it could not find

    @cached_property
    def required(self) -> frozenset[str]:
        return _roots(self.text, self.start, self.mark)

    @cached_property
    def fields(self) -> frozenset[str]:
        return self.required | _roots(self.end, self.duration)


def _roots(*paths: str) -> frozenset[str]:
    return frozenset(path.partition(".")[0] for path in paths if path)


def _characters(text: str, start: str, end: str) -> Format:
    return Format(text, start, end, unit="character")


def _lasting(text: str, start: str, duration: str, per_second: float, kind: str = "") -> Format:
    return Format(text, start, duration=duration, per_second=per_second, kind=kind)


_WORD = Format("word", "start", "end", may_be_untimed=True)
_TEXT = Format("text", "start", "end")
_LISTS = Format("words", "start", "end")
_WORD_TIME = Format("word", "start_time", "end_time")
_TEXT_TIME = Format("text", "start_time", "end_time")
_CHARS = replace(
    _lasting("chars", "char_start_times_ms", "char_durations_ms", MILLISECONDS), unit="character"
)
# Names that many engines use, and that do not say their unit.
_COMMON = [
    Format("punctuated_word", "start", "end"),
    *(_WORD, _TEXT, _LISTS, _WORD_TIME, _TEXT_TIME),
    *(_lasting(text, "start", "duration", 1) for text in ("word", "text")),
]
_COMMON_IN_MILLISECONDS = [replace(format, per_second=MILLISECONDS) for format in _COMMON]

ENGINES: dict[str, list[Format]] = {
    "deepgram": _COMMON,
    "elevenlabs": [
        _characters("characters", "character_start_times_seconds", "character_end_times_seconds"),
        _CHARS,
        replace(_CHARS, duration="chars_durations_ms"),
        _TEXT,
    ],
    "azure": [
        _lasting("text", "audio_offset", "duration", TICKS, "boundary_type"),
        _lasting("priv_text", "priv_audio_offset", "priv_duration", TICKS, "priv_boundary_type"),
        # The .NET SDK counts ticks, and batch synthesis milliseconds, under the same names.
        replace(
            _lasting("Text", "AudioOffset", "Duration", TICKS, "BoundaryType"), mark="BoundaryType"
        ),
        _lasting("Text", "AudioOffset", "Duration", MILLISECONDS),
        _lasting("Word", "Offset", "Duration", TICKS),
        _lasting("text", "offset_milliseconds", "duration_milliseconds", MILLISECONDS),
    ],
    "edge-tts": [_lasting("text", "offset", "duration", TICKS, "type")],
    "polly": [Format("value", "time", per_second=MILLISECONDS, kind="type")],
    "transcribe": [Format("alternatives.0.content", "start_time", "end_time", may_be_untimed=True)],
    "cartesia": [_LISTS, _WORD],
    "rime": [_LISTS],
    "inworld": [
        Format("words", "word_start_time_seconds", "word_end_time_seconds"),
        _characters("characters", "character_start_time_seconds", "character_end_time_seconds"),
    ],
    "hume": [Format("text", "time.begin", "time.end", per_second=MILLISECONDS, kind="type")],
    "kokoro": [Format("text", "start_ts", "end_ts", unit="token"), _WORD_TIME],
    "talkinghead": [_lasting("words", "wtimes", "wdurations", MILLISECONDS)],
    "pipecat": [Format("text", "pts", per_second=NANOSECONDS, wall_clock=True)],
    "livekit": [_TEXT_TIME],
    "whisper": [
        _WORD,
        _TEXT,
        Format("text", "timestamp.0", "timestamp.1"),  # Transformers
        Format("text", "offsets.from", "offsets.to", per_second=MILLISECONDS),  # whisper.cpp
    ],
    "google": [_WORD_TIME, Format("word", "start_offset", "end_offset", may_be_untimed=True)],
    "vosk": [_WORD],
    "assemblyai": _COMMON_IN_MILLISECONDS,
    "subtitles": [],  # SRT and WebVTT are text, and read whichever engine is named
    "seconds": _COMMON,
    "milliseconds": _COMMON_IN_MILLISECONDS,
}
_ALIASES = {
    **dict.fromkeys(["whisperx", "fasterwhisper", "whispercpp", "openai"], "whisper"),
    **dict.fromkeys(["srt", "vtt", "webvtt"], "subtitles"),
    "edge": "edge-tts",
    "edgetts": "edge-tts",
    "kokorofastapi": "kokoro",
}
# With no engine named, the first that fits wins; so the common names are read as seconds.
_ANY_ENGINE = list(dict.fromkeys(format for formats in ENGINES.values() for format in formats))
FIELDS = frozenset(name for format in _ANY_ENGINE for name in format.fields)
# Fields of a response that say whose words are inside.
SIGNATURES = dict.fromkeys(["audio_url", "turn_order", "word_is_final"], "assemblyai")

# The fields that hold the timed words, the most exact first.
WRAPPERS = """alignment normalized_alignment word_timestamps word_alignment character_alignment
    timestamp_info words Words word_segments segments timestamps timestamp chunks tokens phrases
    transcription items results result channels channel alternatives NBest generations snippets
    audio_chunk data""".split()
RANKED = {"alternatives", "NBest"}  # the best reading comes first
# A recogniser sends these words again, unless the flag is set.
PROVISIONAL = {"channel": "is_final", "words": "end_of_turn"}

# What else engines send among their words: speech with no word times, and news of the stream.
SPEECH = frozenset(
    """audio audio_base64 audio_base_64 audio_content data phoneme_timestamps viseme_id
    priv_viseme_id""".split()
)
STATUS = frozenset(
    "is_final is_final_audio_for_turn done flush_done flush_completed context_created "
    "context_closed usage metadata".split()
)
STATUS_TYPES = frozenset("done Metadata SpeechStarted UtteranceEnd Begin Termination".split())
ERRORS = "error", "err_msg", "detail"
# What may stand beside a word that has no times.
ANNOTATIONS = frozenset("score confidence probability speaker speaker_label type id".split())

Kind = Literal["word", "sentence", "other"]
KINDS: dict[str, Kind] = {
    **dict.fromkeys(["word", "punctuation", "0", "1"], "word"),  # the numbers are Azure's enum
    **dict.fromkeys(["sentence", "2"], "sentence"),
    **dict.fromkeys(["viseme", "ssml", "phoneme", "audio_event"], "other"),
}

# JavaScript SDKs spell the same fields in camel case.
SNAKE_CASE = {
    re.sub("_(.)", lambda match: match[1].upper(), name): name
    for name in SPEECH.union(STATUS, WRAPPERS, SIGNATURES, ANNOTATIONS, PROVISIONAL.values()).union(
        *({*format.fields, format.kind} for format in _ANY_ENGINE)
    )
}


def parse_engine(engine: str) -> str:
    name = re.sub(r"[\s._-]", "", engine.lower())
    if (name := _ALIASES.get(name, name)) not in ENGINES:
        known = ", ".join(sorted(ENGINES))
        raise InputError(f"unknown `engine` {engine[:40]!r}; the engines are: {known}")
    return name


def formats_of(engine: str | None) -> list[Format]:
    return _ANY_ENGINE if engine is None else ENGINES[engine]


@lru_cache(256)
def formats_with(engine: str | None, fields: frozenset[str]) -> list[Format]:
    """Those that a message with `fields` may be in; first, those that also find their end."""
    fitting = [format for format in formats_of(engine) if format.required <= fields]
    return sorted(fitting, key=lambda format: not format.fields <= fields)
