import io
import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_nod.training.audio.voices import synthesise
from agent_nod_bridge import Client, InputError, Plan, Player
from agent_nod_bridge.bml import to_bml, to_smartbody

from .test_stream import streamed


def sound(voice):
    return {"audio": voice.pcm, "sample_rate": voice.rate}


def pieces(voice, seconds=0.1):
    size = 2 * round(seconds * voice.rate) + 1
    cuts = range(0, len(voice.pcm), size)
    return [{"audio": voice.pcm[at : at + size], "sample_rate": voice.rate} for at in cuts]


def test_over_zeromq_an_array_gives_the_librarys_plan(planner, server, voice):
    plan = planner.plan(voice.text, **sound(voice))
    voice.check(plan.words, plan.gestures)
    with Client(server.endpoint) as client:
        reply = client.speak(voice.text, audio=voice.samples, sample_rate=voice.rate, seed=0)
    assert (reply.words, reply.gestures, reply.moves) == (plan.words, plan.gestures, plan.moves)


@settings(max_examples=8)
@given(st.randoms(), st.floats(0.02, 2), st.booleans())
def test_chunks_in_any_order_add_up_to_the_whole(planner, voice, draw, seconds, with_text):
    audio = pieces(voice, seconds)
    text = [{"text": voice.text[at : at + 5]} for at in range(0, len(voice.text), 5)] * with_text
    order = draw.sample([audio] * len(audio) + [text] * len(text), len(audio) + len(text))
    chunks = [{"text": ""}] * with_text + [source.pop(0) for source in order]
    whole = planner.plan(voice.text if with_text else None, **sound(voice), fps=20, rate=3)
    assert streamed(planner.stream(timed=True, fps=20, rate=3), chunks) == whole


def test_an_opening_yes_comes_within_the_first_second_of_audio(planner, voice):
    stream = planner.stream(timed=True)
    plans = [stream.feed(**chunk) for chunk in [{"text": "Yes, that "}, *pieces(voice)[:7]]]
    assert [gesture.function for plan in plans for gesture in plan.gestures] == ["agree"]


@pytest.mark.parametrize("stressed", [2, 6])
def test_the_nod_goes_where_the_voice_puts_its_stress(planner, stressed):
    text = "I said Tuesday was the better morning for them."
    samples, rate, spans = synthesise("flite:rms", text)
    start, end = (round(rate * time) for time in spans[stressed])
    louder = np.r_[samples[:start] / 4, samples[start:end], samples[end:] / 4]
    assert [g.word for g in planner.plan(text, audio=louder, sample_rate=rate).gestures] == [
        stressed
    ]


def test_an_engines_own_times_win(planner, voice):
    words = [{"text": word, "start": i, "end": i + 1} for i, word in enumerate(voice.text.split())]
    assert planner.plan(voice.text, words=words, **sound(voice)) == planner.plan(
        voice.text, words=words
    )


def test_text_that_was_not_promised_still_gets_its_times(planner, voice):
    audio = pieces(voice)
    plan = streamed(planner.stream(), [*audio[:20], {"text": voice.text}, *audio[20:]])
    assert plan.words == planner.plan(voice.text, **sound(voice)).words
    assert [gesture.word for gesture in plan.gestures if gesture.kind == "shake"] == [11]
    stream = planner.stream()
    stream.feed(audio=3 * voice.pcm, sample_rate=voice.rate)
    with pytest.raises(InputError, match="first chunk"):
        stream.feed(voice.text)


def test_what_an_interruption_cut_off_gets_no_gesture(planner, voice):
    cut = voice.samples[: round(voice.rate * voice.spans[8][0])]
    plan = planner.plan(voice.text, audio=cut, sample_rate=voice.rate)
    assert len(plan.words) == len(voice.spans)
    assert all(gesture.word < 8 for gesture in plan.gestures)


def test_audio_alone_moves_the_head_but_says_neither_yes_nor_no(planner, voice):
    events, player = [], Player(ambient=0)
    padded = bytes(4 * voice.rate) + voice.pcm + bytes(6 * voice.rate)
    plan = planner.session("ada", events.append).speak(audio=padded, sample_rate=voice.rate, rate=4)
    assert not plan.words
    assert {(g.function, g.word, g.repeats) for g in plan.gestures} == {("emphasis", None, 1)}
    assert all(2 < g.stroke < 2 + voice.spans[-1][1] for g in plan.gestures)
    player.feed(events[0], 0)
    nod = plan.gestures[-1]
    assert player.pose(nod.stroke).pitch - player.pose(nod.start).pitch > 0.6 * nod.amplitude
    assert all(f'stroke="{nod.stroke:g}"' in write(plan) for write in (to_bml, to_smartbody))


def test_silence_is_still_alone_and_mimed_with_text(planner):
    silence = {"audio": bytes(96_001), "sample_rate": 16_000}
    assert planner.plan(**silence) == Plan([], [])
    plan = planner.plan("It leaves at nine. Yes, really.", **silence)
    assert plan.words[-1].end == 3
    assert [gesture.word for gesture in plan.gestures] == [4]


def test_a_listener_nods_slightly_at_pauses_and_not_at_hum_or_noise(planner, voice):
    def nods(samples):
        listener, step = planner.listen(sample_rate=voice.rate), voice.rate // 10
        plans = [
            listener.feed(audio=samples[at : at + step]) for at in range(0, len(samples), step)
        ]
        assert all(g.start >= (i + 0.9) / 10 for i, plan in enumerate(plans) for g in plan.gestures)
        return [gesture for plan in plans for gesture in plan.gestures]

    quiet = np.zeros(voice.rate)
    last = nods(np.r_[voice.samples[round(voice.rate * voice.spans[11][0]) :], quiet])[-1]
    assert last.amplitude <= 2
    assert (last.function, last.repeats, last.word) == ("listen", 1, None)
    hum = 0.3 * np.sin(2 * np.pi * 100 * np.arange(2 * voice.rate) / voice.rate)
    noise = np.random.default_rng(0).normal(0, 0.1, 2 * voice.rate)
    assert not nods(np.r_[quiet, hum, quiet, noise, quiet])


def wav_file():
    soundfile.write(file := io.BytesIO(), np.zeros(800), 8000, format="WAV")
    return file.getvalue()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"audio": wav_file()}, "WAV"),
        ({"audio": bytes(100), "sample_rate": 8_000}, "cannot change"),
        ({"audio": bytes(100), "sample_rate": 96_000}, "sample_rate"),
        ({"audio": np.array([0.1, np.nan])}, "floats"),
        ({"audio": np.array([0.1, 20_000])}, "from -1 to 1"),
        ({"audio": np.zeros((50, 6))}, "mono or stereo"),
        ({"audio": "voice.wav"}, "not str"),
        ({"audio": bytes(100), "alignment": {"nonsense": 1}}, "alignment"),
    ],
)
def test_bad_audio_is_refused_by_name_and_changes_nothing(planner, voice, fields, cause):
    stream, (first, *rest) = planner.stream(), pieces(voice, 1)
    plan = stream.feed(voice.text, **first)
    with pytest.raises(InputError, match=cause):
        stream.feed(**fields)
    plan.extend(streamed(stream, rest))
    assert plan == planner.plan(voice.text, **sound(voice))


def test_audio_needs_its_rate_and_its_promise(planner):
    with pytest.raises(InputError, match="sample_rate"):
        planner.plan("Yes.", audio=bytes(100))
    stream = planner.stream()
    stream.feed("Yes.")
    with pytest.raises(InputError, match="timed"):
        stream.feed(audio=bytes(100), sample_rate=16_000)


def test_minutes_of_clipped_audio_fit_in_a_message(server):
    with Client(server.endpoint, timeout=60) as client:
        assert client.speak(audio=b"\x00\x80" * 1_100_000, sample_rate=48_000).final


@pytest.mark.parametrize("with_text", [False, True])
def test_memory_stays_flat(planner, voice, with_text):
    stream, held = planner.stream(fps=60), []
    tracemalloc.start()
    for _ in range(12):
        stream.feed(f"{voice.text} " if with_text else None, **sound(voice))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert min(held[-3:]) < max(held[3:6]) + 20_000
