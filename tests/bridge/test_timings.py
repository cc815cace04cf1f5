import json
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict

from agent_nod_bridge import Client, InputError, TimingReader, read_timings
from agent_nod_bridge.timings import Timeline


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


SAID = [("Oh,", 0, 0.2), ("yes", 0.4, 0.7)]


def rows(text, start, end=None, duration=None, unit=1, **more):
    """SAID, under an engine's names and in its unit."""
    return [
        {text: word, start: a * unit, end or duration: round((b - a * (not end)) * unit, 6), **more}
        for word, a, b in SAID
    ]


ENGINES = {
    "ElevenLabs JavaScript": {
        "audioBase64": "AA==",
        "alignment": None,
        "normalizedAlignment": {
            "characters": list("Oh, yes"),
            "characterStartTimesSeconds": [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6],
            "characterEndTimesSeconds": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7],
        },
    },
    "ElevenLabs transcript": {
        "text": "Oh, yes (door)",
        "words": [
            *rows("text", "start", "end", type="word", characters=None),
            {"text": "(door)", "start": 1, "end": 2, "type": "audio_event"},
        ],
    },
    "Azure Python": rows("text", "audio_offset", duration="duration", unit=1e7),
    "Azure batch": rows("Text", "AudioOffset", duration="Duration", unit=1e3),
    "Azure .NET": rows("Text", "AudioOffset", duration="Duration", unit=1e7, BoundaryType=0),
    "Azure stringified": rows("privText", "privAudioOffset", duration="privDuration", unit=1e7),
    "Azure recogniser": {"NBest": [{"Words": rows("Word", "Offset", None, "Duration", 1e7)}, {}]},
    "edge-tts": [
        {"type": "audio", "data": "AA=="},
        *rows("text", "offset", duration="duration", unit=1e7, type="WordBoundary"),
    ],
    "Kokoro-FastAPI": {"audio": "AA==", "timestamps": rows("word", "start_time", "end_time")},
    "TalkingHead": {"words": ["Oh, ", "yes"], "wtimes": [0, 400], "wdurations": [200, 300]},
    "Inworld": {
        "result": {
            "timestampInfo": {
                "wordAlignment": {
                    "words": ["Oh,", "yes"],
                    "wordStartTimeSeconds": [0, 0.4],
                    "wordEndTimeSeconds": [0.2, 0.7],
                }
            }
        }
    },
    "Hume": [
        {"timestamp": {"type": kind, "text": w, "time": {"begin": a * 1e3, "end": b * 1e3}}}
        for w, a, b in SAID
        for kind in ("word", "phoneme")
    ],
    "Whisper OpenAI": {
        "words": rows("word", "start", "end"),
        "segments": [{"text": "Oh, yes", "start": 0, "end": 1, "tokens": [1]}],
    },
    "Whisper Transformers": {"chunks": [{"text": w, "timestamp": (a, b)} for w, a, b in SAID]},
    "Whisper cpp": {
        "result": {"language": "en"},
        "transcription": [
            {"text": w, "offsets": {"from": a * 1e3, "to": b * 1e3}} for w, a, b in SAID
        ],
    },
    "Deepgram": [
        {"is_final": final, "channel": {"alternatives": [{"words": words}]}}
        for words in [rows("punctuated_word", "start", "end", word="x")]
        for final in (False, True)
    ],
    "AssemblyAI": {"audio_url": "a.wav", "words": rows("text", "start", "end", unit=1e3)},
    "Google": {
        "words": [{"word": w, "startTime": f"{a}s", "endTime": f"{b}s"} for w, a, b in SAID]
    },
    "Transcribe": {
        "results": {
            "items": [
                {"start_time": "0.0", "end_time": "0.2", "alternatives": [{"content": "Oh"}]},
                {"type": "punctuation", "alternatives": [{"content": ","}]},
                {"start_time": "0.4", "end_time": "0.7", "alternatives": [{"content": "yes"}]},
            ]
        }
    },
    "Vosk": {"result": rows("word", "start", "end", conf=1), "text": "oh yes"},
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
        assert spans(read_timings(message)) == SAID
    assert spans(read_timings(ENGINES[engine], engine=engine.split()[0])) == SAID


class Boundary(Enum):
    Word, Punctuation, Sentence = range(3)


class BoundaryEvent:
    """As in Azure's SDK: a private handle, and public properties."""

    def __init__(self, text, start, end, kind=Boundary.Word):
        self._handle, self._values = object(), (text, start, end, kind)

    text = property(lambda self: self._values[0])
    audio_offset = property(lambda self: int(self._values[1] * 1e7))
    duration = property(lambda self: timedelta(seconds=self._values[2] - self._values[1]))
    boundary_type = property(lambda self: self._values[3])


class Response(BaseModel):
    model_config = ConfigDict(extra="allow")
    segments: None = None


@dataclass(slots=True)
class Word:
    word: str
    start: float
    end: float


class TimedString(str):
    def timed(self, start, end):
        self.start_time, self.end_time = start, end
        return self


OBJECTS = {
    "properties": lambda: [
        BoundaryEvent("Oh, yes", 0, 0.7, Boundary.Sentence),
        *(BoundaryEvent(*word) for word in SAID),
    ],
    "pydantic": lambda: Response(words=[Response(word=w, start=a, end=b) for w, a, b in SAID]),
    "generator": lambda: (Word(w, np.float64(a), b) for w, a, b in SAID),
    "strings": lambda: [TimedString(w).timed(a, b) for w, a, b in SAID],
}


@pytest.mark.parametrize("kind", OBJECTS)
def test_an_sdks_objects_are_read_as_they_come(planner, server, kind):
    assert spans(read_timings(OBJECTS[kind]())) == SAID
    with Client(server.endpoint) as client:
        for plan in (planner.plan, client.plan):
            assert spans(plan(alignment=OBJECTS[kind]()).words) == SAID


SRT = "1\n00:00:01,000 --> 00:00:02,000\n<i>Oh,</i>\nyes\n\n2\n00:01:00,000 --> 00:01:01,000\n42\n"


@pytest.mark.parametrize(
    "text",
    [
        SRT,
        "\ufeff" + SRT.replace("\n", "\r\n"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\n\n"),
        "WEBVTT\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ada>- Oh, [door] yes</v>\n\n"
        "NOTE not\nthis\n\n01:00.000 --> 01:01.000\n&#52;2",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nOh,<00:01.500><c> yes</c>\n\n"
        "01:00.000 --> 01:01.000\nOh, yes\n42",
    ],
)
def test_subtitles(text):
    assert spans(read_timings(text)) == [("Oh,", 1, 1.5), ("yes", 1.5, 2), ("42", 60, 61)]


@pytest.mark.parametrize("words", [None, [], [{"word": "Oh,"}, {"word": "yes"}]])
def test_a_sentence_with_no_word_times_shares_out_its_span(words):
    segment = {"text": " Oh, yes", "start": 1, "end": 2, "tokens": [1], "words": words}
    assert spans(read_timings([segment])) == [("Oh,", 1, 1.5), ("yes", 1.5, 2)]


def test_sentence_boundaries_serve_when_there_are_no_others():
    event = {"type": "SentenceBoundary", "text": "Oh, yes", "offset": 1e7, "duration": 1e7}
    assert spans(read_timings(event)) == [("Oh,", 1, 1.5), ("yes", 1.5, 2)]


def test_kokoros_lines_follow_each_other():
    line = [
        {"text": "Yes", "start_ts": 0.25, "end_ts": 0.5, "whitespace": ""},
        {"text": ".", "start_ts": 0.5, "end_ts": 1, "whitespace": ""},
    ]
    assert spans(read_timings([line, line])) == [("Yes.", 0.25, 0.5), ("Yes.", 1.25, 1.5)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[clears throat] Yes [sighs]", "Yes"),
        ('Wait <break time="1s" /> now', "Wait now"),
        ("Gone.[happy]Yes—that one.Take it", "Gone. Yes— that one. Take it"),
        ("Call [555-1234] or a[0] [if", "Call [555-1234] or a[0] [if"),
    ],
)
def test_timed_tags_are_no_words_and_fused_words_are_two(text, said):
    words = [{"word": word, "start": i, "end": i + 1} for i, word in enumerate(text.split())]
    for message in (characters(text), words):
        assert [word.text for word in read_timings(message)] == said.split()


def test_a_timed_break_ends_the_word_before_it():
    values = {0: "We", 200: '<break time="1s"/>', 1200: "left"}
    marks = [{"time": time, "type": "word", "value": value} for time, value in values.items()]
    assert spans(read_timings(marks)) == [("We", 0, 0.2), ("left", 1.2, None)]


@pytest.mark.parametrize(
    ("starts", "placed"),
    [
        ([0, 0.7, 0.38, 1.2], [0, 0.7, 0.7, 1.2]),
        ([0, 0.3, 0, 0.3], [0, 0.3, 0.6, 0.9]),
        ([0.1, 2, 0.3], [0.1, 2, 2.6]),
        ([0, 0.3, 200], [0, 0.3, 200]),
    ],
)
def test_jitter_is_not_a_restart(starts, placed):
    timeline = Timeline()
    assert [timeline.place("word", start, None)[0] for start in starts] == pytest.approx(placed)


def test_milliseconds_are_refused_unless_named(planner):
    words = rows("text", "start", "end", unit=1000)
    starts = [{"text": word["text"], "start": word["start"]} for word in words]
    for chunk in ({"alignment": words[0]}, {"words": words[:1]}, {"words": starts}):
        with pytest.raises(InputError, match="milliseconds"):
            planner.stream().feed(**chunk)
    assert spans(planner.plan(alignment=words, engine="milliseconds").words) == SAID


def test_a_word_that_a_recogniser_stretched_over_a_silence_is_in_seconds():
    times = [(0.0, 28.0), (28.0, 28.4), (28.4, 75.1)]
    words = read_timings([{"word": "so", "start": a, "end": b} for a, b in times])
    assert [(word.start, word.end) for word in words] == times


def test_a_named_engine_must_be_known_and_fit():
    with pytest.raises(InputError, match=r"'parrot'.*polly"):
        TimingReader("parrot")
    with pytest.raises(InputError, match="that `engine`"):
        read_timings(ENGINES["Azure"], engine="polly")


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


@given(st.lists(st.text("abA. []<>", min_size=1, max_size=6), min_size=1, max_size=8))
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
        ({"type": "error", "done": True, "message": "No such voice"}, "No such voice"),
        ({"detail": {"status": "quota", "message": "Out of credit"}}, "Out of credit"),
        ({"word": "a", "from": 1, "to": 2}, "from"),
        ({"word": "a", "start": 1, "stop": 2}, "stop"),
        ({"audio": "AA==", "marks": [{"at": 1}]}, "marks"),
        ({"text": "Yes.", "words": []}, "no word times"),
        ([{"word": "a"}, {"word": "b"}], "no word times"),
        ([{"audio": "AA==", "alignment": None}, {"isFinal": True}], "no word times"),
        ({"time": 0, "type": "sentence", "value": "Oh, yes"}, "no word times"),
        ({"text": "a", "audio_offset": 50, "duration": 300}, "audio_offset"),
        ({"words": ["a"], "wtimes": [0.1], "wdurations": [0.3]}, "wtimes"),
        ({"results": {"channels": [{}, {}]}}, "2 `channels`"),
        ("1\n00:00:01,000 --> soon\nYes", "line 2"),
        (object(), "object"),
        ("not json", "JSON"),
        ([[[[[[[[[[1]]]]]]]]]], "nested"),
    ],
)
def test_a_message_that_cannot_be_read_names_the_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        read_timings(message)


def test_a_refused_message_leaves_the_reader_as_it_was():
    words = [{"word": word, "start": i, "end": i + 1} for i, word in enumerate("abcdefgh")]
    reader = TimingReader()
    read = reader.feed([*words[:2], {"word": "5"}])
    with pytest.raises(InputError, match="in order"):
        reader.feed(
            [
                {"word": "6"},
                {"word": "[odd", "start": 5},
                {"word": "1]"},
                words[7],
                words[5],
                words[6],
            ]
        )
    read += reader.feed(words[2:], final=True)
    assert read == read_timings([*words[:2], {"word": "5"}, *words[2:]])


NAMES = """text word words start end duration chars charStartTimesMs charDurationsMs time value type
    timestamp alternatives channels segments word_segments error audio pts start_ts"""
JUNK = st.recursive(
    st.none()
    | st.floats()
    | st.integers()
    | st.sampled_from(["a", "a b", "P", "1s", "0:1", "[", ""]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(NAMES.split()), inner),
)


@given(st.sampled_from(list(ENGINES)), JUNK, st.data())
def test_a_damaged_message_is_read_or_refused_in_one_line(engine, junk, data):
    message = place = json.loads(json.dumps(ENGINES[engine]))
    while True:
        key = data.draw(st.sampled_from(list(place) if type(place) is dict else range(len(place))))
        if not (
            place[key] and isinstance(place[key], dict | list) and data.draw(st.integers(0, 5))
        ):
            break
        place = place[key]
    place[key] = junk
    try:
        starts = [word.start for word in read_timings(message)]
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert starts == sorted(starts)
