import asyncio
import subprocess
import sys
import time

import pytest
from pipecat.frames.frames import (
    BotStartedSpeakingFrame,
    BotStoppedSpeakingFrame,
    InterruptionFrame,
    LLMFullResponseEndFrame,
    TTSAudioRawFrame,
    TTSStartedFrame,
    TTSStoppedFrame,
    TTSTextFrame,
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


def test_sentences_without_word_times_are_spread_over_their_audio(planner):
    frames = [
        audio(2),
        TTSTextFrame("One two.", "sentence"),
        audio(1),
        TTSTextFrame("Six.", "sentence"),
    ]
    events = events_of(NodProcessor(planner), frames)
    starts = [word["start"] for word in gathered(events, "words", events[0]["id"])]
    assert starts == pytest.approx([0, 0.9, 2], abs=0.05)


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


def test_the_example_with_a_real_tts_service_and_transport(server):
    line = [sys.executable, rigs.EXAMPLES / "pipecat_nods.py", server.endpoint]
    printed = subprocess.check_output(line, encoding="utf-8", timeout=120).splitlines()
    assert printed.count("play") == 1
    assert any(line.startswith("plan  nod at 0.") for line in printed)
