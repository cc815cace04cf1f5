import asyncio
import re
import subprocess
import sys
import time
from itertools import groupby

import pytest
from pipecat.frames.frames import (
    BotStartedSpeakingFrame,
    BotStoppedSpeakingFrame,
    InputAudioRawFrame,
    InterimTranscriptionFrame,
    InterruptionFrame,
    LLMFullResponseEndFrame,
    TTSAudioRawFrame,
    TTSStartedFrame,
    TTSStoppedFrame,
    TTSTextFrame,
    UserStartedSpeakingFrame,
    UserStoppedSpeakingFrame,
)
from pipecat.processors.frameworks.rtvi import RTVIServerMessageFrame
from pipecat.tests.utils import SleepFrame, run_test

from agent_nod_bridge import AsyncClient, Client, InputError, Subscriber
from agent_nod_bridge.adapters.pipecat import NodProcessor

from . import rigs

SENTENCE = "Yes, that is a really good idea."


def pause():
    """System frames overtake the others; this lets those before it through first."""
    return SleepFrame(0.3)


def audio(seconds):
    return TTSAudioRawFrame(bytes(round(2 * 16_000 * seconds)), 16_000, 1)


def words(text, at):
    frames = [TTSTextFrame(word, "word") for word in text.split()]
    for index, frame in enumerate(frames):
        frame.pts = round((at + index / 4) * 1e9)
    return frames


def spoken(text, at):
    return [TTSStartedFrame(), audio(1), *words(text, at), TTSStoppedFrame()]


def events_of(processor, frames):
    """Send `frames` through a pipeline, check that all come out, and return the events."""
    out, _ = asyncio.run(run_test(processor, frames_to_send=frames, start_timeout=rigs.PATIENCE))
    assert {f.id for f in frames if not isinstance(f, SleepFrame)} <= {f.id for f in out}
    return [frame.data for frame in out if isinstance(frame, RTVIServerMessageFrame)]


def gathered(events, field, id):
    return [item for event in events if event["id"] == id for item in event.get(field, [])]


@pytest.fixture(params=["planner", "client", "async client"])
def nods(request, planner, server):
    if request.param == "planner":
        yield planner
    elif request.param == "client":
        with Client(server.endpoint) as client:
            yield client
    else:
        client = AsyncClient(server.endpoint)
        yield client
        asyncio.run(client.close())


def test_each_utterance_is_rebased_held_and_played_in_turn(nods, planner):
    frames = [*spoken(SENTENCE, at=70), *spoken("No, never.", at=72), pause()]
    frames += [BotStartedSpeakingFrame(), BotStartedSpeakingFrame(), pause()]
    events = events_of(NodProcessor(nods, gain=2, seed=0), frames)
    plans, (first, second) = events[:-2], events[-2:]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert (first["type"], second["type"]) == ("play", "play")
    assert 0 <= first["at"] < 0.25
    assert plans[0]["hold"]
    assert [plan["id"] for plan in plans if plan["final"]] == [first["id"], second["id"]]
    assert [word["start"] for word in gathered(plans, "words", second["id"])] == [0, 0.25]
    timed = [{"text": word, "start": index / 4} for index, word in enumerate(SENTENCE.split())]
    expected = [(g.stroke, g.amplitude) for g in planner.plan(words=timed, gain=2).gestures]
    got = [(g["stroke"], g["amplitude"]) for g in gathered(plans, "gestures", first["id"])]
    assert got == expected != []
    assert any(max(plan["angles"]["pitch"], default=0) > 1 for plan in plans if "angles" in plan)


def test_an_interruption_cancels_and_leaves_the_next_utterance_whole(nods):
    frames = [*spoken("Yes, and then we", at=5)[:-1], pause(), InterruptionFrame(), pause()]
    frames += [*spoken("Okay, go on.", at=9), pause(), BotStartedSpeakingFrame(), pause()]
    events = events_of(NodProcessor(nods), frames)
    after = events[[event["type"] for event in events].index("cancel") + 1 :]
    (id,) = {event["id"] for event in after}
    assert [word["text"] for word in gathered(after, "words", id)] == ["Okay,", "go", "on."]
    assert after[-1]["type"] == "play"


def test_the_server_publishes_for_other_adapters(server):
    with Client(server.endpoint) as client, Subscriber(server.events_endpoint) as subscriber:
        subscriber.receive(rigs.PATIENCE)
        frames = [*spoken("Yes.", at=5), pause(), BotStartedSpeakingFrame(), pause()]
        assert (
            events_of(NodProcessor(client, forward=False), [*frames, InterruptionFrame(), pause()])
            == []
        )
        kinds = [type(event).__name__ for event in iter(lambda: subscriber.receive(0.3), None)]
    assert kinds[-3:] == ["PlanMessage", "PlayEvent", "CancelEvent"]


def test_words_that_come_after_the_start_catch_up(planner):
    frames = [BotStartedSpeakingFrame(), pause(), *spoken(SENTENCE, at=5)]
    play, *plans = events_of(NodProcessor(planner), frames)
    assert (play["type"], play["id"]) == ("play", plans[0]["id"])
    assert play["at"] > 0.1


def test_a_service_that_sends_no_stop_frames(planner):
    frames = [audio(1), *words("Let me see", at=5), LLMFullResponseEndFrame(), pause()]
    frames += [BotStartedSpeakingFrame(), pause(), BotStoppedSpeakingFrame(), pause()]
    frames += [audio(1), *words("Yes.", at=20), pause(), BotStartedSpeakingFrame(), pause()]
    events = events_of(NodProcessor(planner), frames)
    first, second = (event["id"] for event in events if event["type"] == "play")
    assert (events[0]["id"], len(events[0]["words"])) == (first, 3)
    assert gathered(events, "words", second)[0]["start"] == 0


def test_an_utterance_that_got_no_audio_is_not_played(planner):
    frames = [*words("Lost.", at=1), TTSStoppedFrame(), *spoken("Found.", at=2), pause()]
    events = events_of(NodProcessor(planner), [*frames, BotStartedSpeakingFrame(), pause()])
    assert gathered(events, "words", events[-1]["id"])[0]["text"] == "Found."


def sounded(voice, kind=TTSAudioRawFrame):
    size = 2 * voice.rate // 25
    return [kind(voice.pcm[at : at + size], voice.rate, 1) for at in range(0, len(voice.pcm), size)]


def deltas(text):
    frames = [TTSTextFrame(text[at : at + 4], "sentence") for at in range(0, len(text), 4)]
    for frame in frames:
        frame.includes_inter_frame_spaces = True
    return frames


def timed(voice, kept):
    """As Pipecat sends words, when the voice timed only those at the places in `kept`."""
    frames, all_words = [], voice.text.split()
    for was_timed, run in groupby(range(len(all_words)), key=kept.__contains__):
        for group in [[place] for place in run] if was_timed else [list(run)]:
            frames.append(TTSTextFrame(" ".join(all_words[place] for place in group), "word"))
            stamp = group[0] if was_timed else group[0] - 1
            frames[-1].pts = round(1e9 * (50 + voice.spans[stamp][0]))
    return frames


@pytest.mark.parametrize(
    "arrange",
    [
        lambda voice: [TTSTextFrame(voice.text, "sentence"), *sounded(voice)],
        lambda voice: [*sounded(voice), TTSTextFrame(voice.text, "sentence")],
        lambda voice: [*sounded(voice)[:30], *deltas(voice.text), *sounded(voice)[30:]],
        lambda voice: [*timed(voice, range(3)), *sounded(voice)],
        lambda voice: [*timed(voice, [0, 1, 2, *range(8, 99)]), *sounded(voice)],
        lambda voice: [
            TTSTextFrame("laugh", "expression_sound"),
            TTSTextFrame("700", "expression_pause"),
            *deltas(voice.text),
            *sounded(voice),
        ],
    ],
    ids=["text first", "text last", "deltas", "times stop", "times skip", "expressions"],
)
def test_gestures_land_on_their_words_however_a_voice_sends_them(planner, voice, arrange):
    events = events_of(NodProcessor(planner), [*arrange(voice), TTSStoppedFrame()])
    voice.check(*(gathered(events, field, events[0]["id"]) for field in ("words", "gestures")))


def test_it_listens_and_then_thinks_but_does_not_nod_to_itself(planner, voice):
    heard = [
        *sounded(voice, InputAudioRawFrame),
        InputAudioRawFrame(bytes(voice.rate), voice.rate, 1),
    ]
    turn = [
        UserStartedSpeakingFrame(),
        InterruptionFrame(),
        *heard,
        pause(),
        UserStoppedSpeakingFrame(),
    ]
    events = events_of(NodProcessor(planner, gain=0.5), [*turn, pause()])
    states = [(event["state"], event["idle"][0]) for event in events if event["type"] == "state"]
    assert states[-2:] == [("listening", 0.5), ("thinking", 0.5)]
    nodding = [event for event in events if event.get("gestures")]
    assert nodding
    assert all(0.5 < max(event["angles"]["pitch"]) <= 1 for event in nodding)
    echo = [
        BotStartedSpeakingFrame(),
        UserStartedSpeakingFrame(),
        *heard,
        UserStoppedSpeakingFrame(),
    ]
    assert not any(event.get("gestures") for event in events_of(NodProcessor(planner), echo))


def test_it_does_not_nod_at_a_question_that_was_transcribed(planner, voice):
    quiet = InputAudioRawFrame(bytes(voice.rate), voice.rate, 1)
    heard, asked = sounded(voice, InputAudioRawFrame), "so is it safe to take twenty of these"
    turn = [
        UserStartedSpeakingFrame(),
        *heard[:10],
        pause(),
        InterimTranscriptionFrame(asked, "", ""),
    ]
    events = events_of(NodProcessor(planner), [*turn, pause(), *heard[10:], quiet, pause()])
    assert not any(event.get("gestures") for event in events)
    assert "twenty" not in str(events)


def test_when_the_audio_runs_dry_the_clock_waits(planner):
    frames = [audio(0.1), pause(), BotStartedSpeakingFrame(), pause(), pause(), audio(1), pause()]
    plays = [event for event in events_of(NodProcessor(planner), frames) if event["type"] == "play"]
    assert len(plays) == 2
    assert 0.1 <= plays[1]["at"] < 0.4


def test_a_missing_service_does_not_hold_up_speech(caplog):
    with Client(f"tcp://127.0.0.1:{rigs.free_port()}", timeout=0.5) as client:
        began = time.monotonic()
        assert events_of(NodProcessor(client), spoken("private " * 100, at=5)) == []
    assert time.monotonic() - began < 20  # waiting for every word would take 50 s
    assert caplog.text.count("without head movements") == 1
    assert "private" not in caplog.text


@pytest.mark.parametrize("options", [{"rate": 9}, {"gian": 2}])
def test_a_bad_option_is_refused_at_once(planner, options):
    with pytest.raises(InputError, match=next(iter(options))):
        NodProcessor(planner, **options)


def test_the_example_with_a_real_voice_and_transport_is_in_time(server):
    line = [sys.executable, rigs.EXAMPLES / "pipecat_nods.py", server.endpoint]
    printed = subprocess.check_output(line, encoding="utf-8", timeout=120)
    start, played = re.search(r"nod from (0\.\d+) s, sent at (\S+) s", printed).groups()
    assert float(played) < float(start) + 0.1
    assert "shake from" in printed
