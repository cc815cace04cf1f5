import asyncio
import json
import re
from functools import wraps
from itertools import groupby
from unittest.mock import create_autospec

import pytest
from livekit import rtc
from livekit.agents import Agent, AgentSession, FlushSentinel, inference, llm, stt
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT, TimedString

from agent_nod_bridge import Client, InputError
from agent_nod_bridge.adapters.livekit import attach
from agent_nod_bridge.adapters.transcripts import UserTranscript

from . import rigs
from .livekit_rig import (
    EXAMPLE,
    Call,
    Captions,
    Microphone,
    QuickOutput,
    frames,
    room_outputs,
    stream,
    until,
)


def in_a_loop(test):
    return wraps(test)(lambda **given: asyncio.run(asyncio.wait_for(test(**given), rigs.PATIENCE)))


@pytest.fixture(autouse=True)
def nothing_goes_wrong(caplog):
    yield
    records = [
        each for each in caplog.get_records("call") if each.levelname in ("WARNING", "ERROR")
    ]
    assert [each.getMessage() for each in records] == []


class Speaker(Agent):
    """Has nodes of its own. It greets with the voice's speech, which `timed` may describe."""

    def __init__(self, voice, timed=(), **options):
        super().__init__(instructions="", **options)
        self.voice, self.timed, self.greeted = voice, list(timed), asyncio.Event()

    async def on_enter(self):
        await self.session.say(stream(re.findall(".{1,4}", self.voice.text)))
        self.greeted.set()

    async def tts_node(self, text, model_settings):
        audio = frames(self.voice.pcm, self.voice.rate)
        audio[0].userdata[USERDATA_TIMED_TRANSCRIPT] = self.timed
        async for frame in stream(audio):
            yield frame


def timed_words(voice):
    spans = zip(voice.text.split(), voice.spans, strict=True)
    return [TimedString(f"{word} ", *map(float, span)) for word, span in spans]


def timed_letters(voice):
    return [TimedString(c, w.start_time, w.end_time) for w in timed_words(voice) for c in w]


def timed_sentences(voice):
    first, *words = timed_words(voice)
    return [TimedString(first, 0.0), TimedString("".join(words), words[0].start_time)]


@pytest.mark.parametrize("time", [None, timed_words, timed_letters, timed_sentences])
@in_a_loop
async def test_a_greetings_gestures_land_on_its_words(planner, voice, time):
    call = Call(planner, use_tts_aligned_transcript=bool(time))
    async with call.session as session:
        await session.start(Speaker(voice, time(voice) if time else ()))
        ((words, gestures),) = await call.utterances(1)
    voice.check(words, gestures)
    starts = [word["start"] for word in words]
    as_timed = starts == pytest.approx([start for start, _ in voice.spans], abs=0.001)
    assert as_timed == (time in (timed_words, timed_letters))


@in_a_loop
async def test_own_nodes_and_outputs_work_on_through_a_handoff(planner, voice):
    class Shouter(Speaker):
        async def transcription_node(self, text, model_settings):
            async for piece in text:
                yield piece.upper()

    call, first, second = Call(planner), Speaker(voice), Shouter(voice)
    async with call.session as session:
        captions = session.output.transcription = Captions()
        await session.start(first)
        await first.greeted.wait()
        other = session.output.audio = QuickOutput(sample_rate=48_000)
        session.update_agent(second)
        spoken, shouted = await call.utterances(2)
    voice.check(*spoken)
    assert [word["text"] for word in shouted[0]] == voice.text.upper().split()
    assert captions.text == voice.text + voice.text.upper()
    assert b"".join(frame.data for frame in call.output.frames) == voice.pcm
    assert {frame.sample_rate for frame in other.frames} == {48_000}


@in_a_loop
async def test_text_may_trail_its_audio_have_markup_or_be_missing(planner, voice):
    call = Call(planner)
    async with call.session as session:
        session.output.audio = QuickOutput(seconds=0.3)
        await session.start(Agent(instructions=""))
        marked = ['<expr type="expression" ', 'label="warm"/>', voice.text]
        await session.say(stream(marked, delay=0.1), audio=stream(frames(voice.pcm, voice.rate)))
        session.output.set_transcription_enabled(False)
        await session.say(voice.text, audio=stream(frames(voice.pcm, voice.rate)))
        late, (words, gestures) = await call.utterances(2)
    voice.check(*late)
    assert words == []
    assert {gesture["function"] for gesture in gestures} == {"emphasis"}


@in_a_loop
async def test_a_rooms_output_is_followed_through_a_pause_and_an_interruption(planner, voice):
    call, runs = Call(planner), []
    async with room_outputs(call.session) as track, call.session as session:
        track.on("playback_progressed", runs.append)
        await session.start(Speaker(voice))
        await until(lambda: call.of("play"))
        for step in (session.output.audio.pause, session.output.audio.resume, session.interrupt):
            await asyncio.sleep(0.5)
            step()
        await until(lambda: call.of("cancel"))
        session.say(voice.text)
        voice.check(*(await call.utterances(2))[1])
    # On a busy machine the audio may run dry, which rightly repeats a `play`.
    kinds = groupby((e for e in call.events if e["type"] != "plan"), key=lambda e: e["type"])
    start, pause, resume, cancel = [next(run) for _, run in kinds][:4]
    assert [e["type"] for e in (pause, resume, cancel)] == ["pause", "play", "cancel"]
    assert start["id"] == pause["id"] == resume["id"] == cancel["id"]
    for play in (start, resume):  # each puts time 0 where the output did
        run = min(runs, key=lambda run: abs(run.started_at - play["received"]))
        assert play["received"] - play["at"] == pytest.approx(run.started_at - run.offset, abs=0.1)


class Recogniser(stt.STT):
    """LiveKit wants one, and a model, even of an agent whose nodes use neither."""

    def __init__(self):
        super().__init__(capabilities=stt.STTCapabilities(streaming=True, interim_results=True))

    async def _recognize_impl(self, *args, **kwargs):
        raise NotImplementedError


class Model(llm.LLM):
    def chat(self, **kwargs):
        raise NotImplementedError


class Listener(Agent):
    """Hears `transcript` in the user's speech: as an interim result, and finally after a delay."""

    def __init__(self, transcript, seconds):
        super().__init__(instructions="")
        results = {
            round(20 * seconds) - 4: (stt.SpeechEventType.INTERIM_TRANSCRIPT, transcript[:-1]),
            round(20 * seconds) + 14: (stt.SpeechEventType.FINAL_TRANSCRIPT, transcript),
        }
        self.results = {
            frame: stt.SpeechEvent(type, alternatives=[stt.SpeechData("en", text)])
            for frame, (type, text) in results.items()
        }

    async def stt_node(self, audio, model_settings):
        count = 0
        async for _ in audio:
            if (count := count + 1) in self.results:
                yield self.results[count]

    async def llm_node(self, chat_ctx, tools, model_settings):
        return stream([], delay=0.2)


@pytest.mark.parametrize(
    ("transcript", "nods"),
    [
        ("We drove up to the lake on Sunday.", True),
        ("My mother died last night.", False),
        ("Can I get a refund for this?", False),
    ],
)
@in_a_loop
async def test_it_listens_with_tact_and_then_thinks(planner, voice, transcript, nods):
    start, end = voice.spans[11][0], voice.spans[-1][1]  # by ear alone, this gets a slight nod
    speech = voice.pcm[2 * round(start * voice.rate) :] + bytes(4 * voice.rate)
    call = Call(planner, {"gain": 0.5}, vad=inference.VAD(), stt=Recogniser(), llm=Model())
    async with call.session as session:
        microphone = session.input.audio = Microphone()
        await session.start(Listener(transcript, end - start))
        for frame in frames(speech, voice.rate):
            microphone.frames.put_nowait(frame)
        await until(lambda: len(call.of("state")) == 3)
    states = [(event["state"], event["idle"][0]) for event in call.of("state")[:3]]
    assert states == [("listening", 0.5), ("thinking", 0.5), ("idle", 0.5)]
    assert any(plan["gestures"] for plan in call.of("plan")) == nods
    assert transcript.split()[2] not in json.dumps(call.events).split('"')


@in_a_loop
async def test_each_segment_of_a_reply_is_an_utterance(planner):
    class Replier(Agent):
        async def llm_node(self, chat_ctx, tools, model_settings):
            return stream(["Ye", "s, one moment.", FlushSentinel(), "No, it is", " sold out."])

    call = Call(planner, llm=Model(), use_tts_aligned_transcript=True)
    async with call.session as session:
        await session.start(Replier(instructions=""))
        await session.generate_reply()
        utterances = await call.utterances(2)
    assert [(len(words), gestures[0]["function"]) for words, gestures in utterances] == [
        (3, "agree"),
        (5, "negate"),
    ]
    assert call.events[0]["state"] == "thinking"


def test_a_recognisers_results_give_each_word_once_unless_it_was_wrong():
    results = ["my mother.", "My mother dyed", "My mother died. So!", "is it", "Is it?"]
    transcript = UserTranscript()
    added = [transcript.add(text, 1, final=text[-1] in "!?") for text in results]
    assert [[word["text"] for word in words] for words in added] == [
        *(["my", "mother"], ["dyed"], ["died.", "So!"]),
        *(["is", "it"], ["?"]),
    ]


class Room(rtc.Room):
    """Is not connected, and has a stand-in for its participant."""

    def __init__(self):
        super().__init__()
        self._local_participant = create_autospec(rtc.LocalParticipant, instance=True)


@in_a_loop
async def test_events_go_to_a_room_as_text(planner, voice):
    room = Room()
    async with AgentSession(vad=None, turn_handling={"turn_detection": "manual"}) as session:
        session.output.audio = QuickOutput()
        await session.start(Agent(instructions=""))
        attach(session, planner, forward=room)
        await session.say(voice.text, audio=stream(frames(voice.pcm, voice.rate)))
        calls = room.local_participant.send_text.await_args_list
        await until(lambda: any('"final":true' in each.args[0] for each in calls))
    assert {each.kwargs["topic"] for each in calls} == {"agent-nod"}
    plans = [json.loads(each.args[0]) for each in calls]
    assert max(max(plan["angles"]["yaw"], default=0) for plan in plans if "angles" in plan) > 1


@in_a_loop
async def test_speech_goes_on_without_the_service(voice, caplog):
    with Client(f"tcp://127.0.0.1:{rigs.free_port()}", timeout=0.2) as client:
        call, agent = Call(client), Speaker(voice)
        async with call.session as session:
            await session.start(agent)
            await agent.greeted.wait()
            await until(lambda: "without head movements" in caplog.text)
    assert b"".join(frame.data for frame in call.output.frames) == voice.pcm
    caplog.clear()


@in_a_loop
async def test_a_bad_option_is_refused_at_once(planner):
    with pytest.raises(InputError, match="gian"):
        Call(planner, {"gian": 2})


@in_a_loop
async def test_the_example_is_in_time(server, capsys):
    with Client(server.endpoint) as client:
        await EXAMPLE["main"](client)
    printed = capsys.readouterr().out
    start, played = re.search(r"nod from (0\.\d+) s, sent at (\S+) s", printed).groups()
    assert float(played) < float(start) + 0.2
    assert "shake from" in printed
