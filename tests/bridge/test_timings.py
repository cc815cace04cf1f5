import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod_bridge import InputError, TimingReader, read_timings


def spans(words):
    return [(word.text, word.start, word.end) for word in words]


def characters(text):
    starts = [100 * index for index in range(len(text))]
    return {"chars": list(text), "charStartTimesMs": starts, "charDurationsMs": [100] * len(text)}


def azure(text, start, length, kind="WordBoundary"):
    return {
        "text": text,
        "audioOffset": start * 1e7,
        "duration": length * 1e7,
        "boundaryType": kind,
    }


ENGINES = {
    "ElevenLabs": {
        "audio_base64": "",
        "alignment": {
            "characters": list("Oh, yes"),
            "character_start_times_seconds": [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6],
            "character_end_times_seconds": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7],
        },
    },
    "ElevenLabs WebSocket": [
        {"alignment": characters("O")},
        {"alignment": characters("h, y")},
        {"audio": "", "alignment": None},
        {"alignment": characters("es")},
        {"isFinal": True},
    ],
    "Azure": [
        azure("Oh, yes", 0, 0.7, "SentenceBoundary"),
        azure("Oh", 0, 0.2),
        azure(",", 0.2, 0.1, "PunctuationBoundary"),
        azure("yes", 0.4, 0.3),
    ],
    "Cartesia": {
        "word_timestamps": {"words": ["Oh,", "yes"], "start": [0, 0.4], "end": [0.2, 0.7]}
    },
    "Whisper": {
        "text": " Oh, yes",
        "segments": [
            {"start": 0, "tokens": [1], "words": [{"word": " Oh,", "start": 0, "end": 0.2}]},
            {"start": 0.4, "tokens": [2], "words": [{"word": " yes", "start": 0.4, "end": 0.7}]},
        ],
    },
    "Kokoro": [
        {"text": "Oh", "start_ts": 0, "end_ts": 0.2, "whitespace": ""},
        {"text": ",", "start_ts": None, "end_ts": None, "whitespace": " "},
        {"text": "yes", "start_ts": 0.4, "end_ts": 0.7, "whitespace": ""},
    ],
}


@pytest.mark.parametrize("engine", ENGINES)
def test_each_engine_gives_the_same_words(engine):
    for message in (ENGINES[engine], json.dumps(ENGINES[engine], indent=1)):
        assert spans(read_timings(message)) == [("Oh,", 0, 0.2), ("yes", 0.4, 0.7)]


def test_pollys_start_and_end_are_not_times():
    lines = """{"time": 0, "type": "sentence", "start": 0, "end": 7, "value": "Oh, yes"}
               {"time": 6, "type": "word", "start": 0, "end": 2, "value": "Oh"}
               {"time": 300, "type": "word", "start": 4, "end": 7, "value": "yes"}"""
    assert spans(read_timings(lines)) == [("Oh", 0.006, 0.3), ("yes", 0.3, None)]


def test_pipecats_clock_is_rebased():
    frames = [{"text": "Oh", "pts": 90_000_000_000}, {"text": "yes", "pts": 90_250_000_000}]
    assert spans(read_timings(frames)) == [("Oh", 0, 0.25), ("yes", 0.25, None)]


@pytest.mark.parametrize(
    ("given_words", "expected"),
    [
        (
            [("I", 0, 1), ("5", None, None), ("6", None, None), ("go", 2, 3)],
            [0, 1, 1, 1.5, 1.5, 2, 2, 3],
        ),
        ([("5", None, None), ("go", 1, 2), ("6", None, None)], [0, 1, 1, 2, 2, 2.3]),
        ([("over", 0, 0.6), ("lap", 0.4, 0.9)], [0, 0.4, 0.4, 0.9]),
        ([("One.", 0, 0.5), ("Two", 0, 0.4), ("more.", 0.4, 1)], [0, 0.5, 0.5, 0.9, 0.9, 1.5]),
        ([("do", 0, 0.2), ("n't", 0.2, 0.4), ("$", 0.5, 0.6), ("5", 0.6, 1)], [0, 0.4, 0.5, 1]),
    ],
    ids=["untimed", "untimed ends", "overlapping", "restarting", "split"],
)
def test_troubles(given_words, expected):
    message = {"word_segments": [{"word": w, "start": a, "end": b} for w, a, b in given_words]}
    assert [time for w in read_timings(message) for time in (w.start, w.end)] == expected


@given(st.lists(st.text("ab. ", min_size=1, max_size=6), min_size=1, max_size=8))
def test_chunks_whose_times_restart_read_as_one(chunks):
    reader = TimingReader()
    words = [word for chunk in chunks for word in reader.feed(characters(chunk))]
    assert words + reader.feed(None, final=True) == read_timings(characters("".join(chunks)))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"colour": 1}, "colour"),
        ({"chars": ["a"], "charStartTimesMs": [], "charDurationsMs": []}, "differ in length"),
        ({"word": "a", "start": "soon"}, "start"),
        ({"segments": [{"seek": 0, "text": "a b", "start": 0, "tokens": [1]}]}, "word times"),
        ("not json", "JSON"),
        ([[[[[[[[[[1]]]]]]]]]], "nested"),
    ],
)
def test_a_message_that_cannot_be_read_names_the_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        read_timings(message)
