"""Synthetic speech with true word times, for training, tests and benchmarks.

A voice is named `engine:name`, such as `flite:slt`, `espeak:de`, `piper:en_US-john-medium` or
`kokoro:voices/af_sky.bin`. The first two are Debian's programs, and the others need the `piper`
extra. Kokoro gives no times.
"""

import ctypes
import json
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile

from agent_nod.arrays import FloatArray
from agent_nod.service.voice import voice_files

Span = tuple[float, float]
Unit = tuple[str, float, float]  # a phone or word, and its start and end in seconds


class Speech(NamedTuple):
    samples: FloatArray  # (samples,) from -1 to 1
    rate: int
    spans: list[Span | None]  # seconds, for each of `text.split()`; None if the engine is unclear


def synthesise(voice: str, text: str, timed: bool = True) -> Speech:
    """Speak `text`. Without `timed`, `spans` may be empty, which is quicker."""
    engine, name = voice.split(":", 1)
    engines = {"flite": _flite, "espeak": _espeak, "piper": _piper, "kokoro": _kokoro}
    return engines[engine](name, text, text.split() if timed else [])


def _spans(
    words: list[str], units_of: Callable[[str], Sequence[str]], spoken: list[Unit]
) -> list[Span | None]:
    """Find each word's units, as the engine gives them for the word alone, among the spoken."""
    expected = [(unit, place) for place, word in enumerate(words) for unit in units_of(word)]
    matcher = SequenceMatcher(None, [u for u, _ in expected], [u[0] for u in spoken], False)
    spans: list[Span | None] = [None] * len(words)
    for _, first, last, begin, end in matcher.get_opcodes():
        for offset in range(end - begin if last > first else 0):
            place = expected[first + offset * (last - first) // (end - begin)][1]
            _, start, stop = spoken[begin + offset]
            spans[place] = (spans[place] or (start, stop))[0], stop
    return spans


def _run(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _flite(name: str, text: str, words: list[str]) -> Speech:
    with tempfile.TemporaryDirectory() as folder:
        printed = _run("flite", "-voice", name, "-psdur", "-t", text, "-o", f"{folder}/a.wav")
        samples, rate = soundfile.read(f"{folder}/a.wav", dtype="float32")
    ends = [("", "0"), *(item.split(":") for item in printed.split())]
    phones = [(b[0], float(a[1]), float(b[1])) for a, b in pairwise(ends) if b[0] != "pau"]
    return Speech(samples, rate, _spans(words, _flite_phones, phones))


@cache
def _flite_phones(word: str) -> list[str]:
    return _run("flite", "-ps", "-t", word, "-o", "none").replace("pau", "").split()


class _Event(ctypes.Structure):
    """`espeak_EVENT`, of which type 0 ends a list and type 1 is a word."""

    _fields_ = (
        *((name, ctypes.c_int) for name in ("type", "id", "place", "length", "ms", "sample")),
        ("user", ctypes.c_void_p),
        ("name", ctypes.c_char * 8),
    )


@cache
def _espeak_library() -> tuple[Any, int]:
    library = ctypes.CDLL("libespeak-ng.so.1")
    return library, library.espeak_Initialize(2, 0, None, 0)  # 2: synchronous, with no playback


def _espeak(name: str, text: str, words: list[str]) -> Speech:
    """The text may hold SSML, in which case the spans mean nothing."""
    library, rate = _espeak_library()
    pieces: list[bytes] = []
    events: list[tuple[int, float]] = []

    def receive(wave: int, count: int, event: Any) -> int:
        pieces.append(ctypes.string_at(wave, 2 * count) if count > 0 else b"")
        index = 0
        while event[index].type:
            if event[index].type == 1:
                events.append((event[index].place, event[index].ms / 1000))
            index += 1
        return 0

    signature = ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.POINTER(_Event)
    callback = ctypes.CFUNCTYPE(*signature)(receive)
    library.espeak_SetSynthCallback(callback)
    if library.espeak_SetVoiceByName(name.encode()):
        raise ValueError(f"espeak-ng has no voice {name}")
    encoded, utf8_ssml_and_pause = text.encode(), 0x1011
    size = ctypes.c_size_t(len(encoded) + 1)
    library.espeak_Synth(encoded, size, 0, 1, 0, utf8_ssml_and_pause, None, None)
    samples = np.frombuffer(b"".join(pieces), np.int16) / np.float32(32768)
    spans: list[Span | None] = [None] * len(words)
    for (place, start), (_, end) in pairwise([*events, (0, len(samples) / rate)]):
        sound = np.flatnonzero(np.abs(samples[int(start * rate) : int(end * rate)]) > 0.003)
        if len(sound) and 0 <= (word := len(text[:place].split()) - 1) < len(words):
            spans[word] = (spans[word] or (start, end))[0], start + float(sound[-1]) / rate
    return Speech(samples, rate, spans)


def _session(model: str | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # by default it spins on every core
    return onnxruntime.InferenceSession(model, options)


@cache
def _piper_voice(name: str) -> Any:
    import onnx
    from piper import PiperVoice
    from piper.patch_voice_with_alignment import add_alignment_output

    path, config = voice_files(name)
    voice, model = PiperVoice.load(path, config), onnx.load(path)
    add_alignment_output(model)
    voice.session = _session(model.SerializeToString())
    return voice


def _piper(name: str, text: str, words: list[str]) -> Speech:
    voice = _piper_voice(name)
    rate, chunks = voice.config.sample_rate, list(voice.synthesize(text, include_alignments=True))
    phones: list[Unit] = []
    now = 0.0
    for phone in (phone for chunk in chunks for phone in chunk.phoneme_alignments):
        start, now = now, now + float(phone.num_samples) / rate
        if phone.phoneme.isalpha():
            phones.append((phone.phoneme, start, now))

    def phones_of(word: str) -> list[str]:
        return [phone for part in voice.phonemize(word) for phone in part if phone.isalpha()]

    samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
    return Speech(samples, rate, _spans(words, phones_of, phones))


@cache
def _kokoro_model() -> tuple[Any, dict[str, int], Any]:
    from huggingface_hub import hf_hub_download
    from piper.phonemize_espeak import EspeakPhonemizer

    repository = "onnx-community/Kokoro-82M-v1.0-ONNX"
    tokenizer = json.loads(Path(hf_hub_download(repository, "tokenizer.json")).read_bytes())
    session = _session(hf_hub_download(repository, "onnx/model.onnx"))
    return session, tokenizer["model"]["vocab"], EspeakPhonemizer()


def _kokoro(path: str, text: str, words: list[str]) -> Speech:
    session, codes, phonemizer = _kokoro_model()
    phonemes = " ".join(map("".join, phonemizer.phonemize("en-us", text)))
    tokens = [codes[phoneme] for phoneme in phonemes if phoneme in codes]
    style = np.fromfile(path, np.float32).reshape(-1, 1, 256)[len(tokens)]
    speed = np.array([1.1], np.float32)
    (samples,) = session.run(None, {"input_ids": [[0, *tokens, 0]], "style": style, "speed": speed})
    return Speech(samples.ravel(), 24_000, [None] * len(words))
