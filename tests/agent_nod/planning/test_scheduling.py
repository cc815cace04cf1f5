import statistics
from itertools import groupby, pairwise

import pytest

from agent_nod import NodPlanner
from agent_nod.planning.style import NodStyle, Style
from agent_nod_bridge import InputError

SENTENCES = """
The train leaves the central station at a quarter past nine.
From there the line follows the river through several small towns, and climbs into the hills.
Most people sit on the left for the view.
Lunch is served around noon.
If the weather holds, you can see the coast from the top of the pass.
The second half of the journey is slower, because the track is older and much steeper.
Bring a warm coat.
You arrive in the early evening, a short walk from the hotel.
The staff will take your bags and show you to your room.
Dinner starts at seven and usually runs late.
The next morning a guide meets everyone in the lobby.
She has lived in the valley for thirty years and knows every path.
The walk to the lake takes about two hours.
There is a small cafe by the water that sells excellent cake.
Afterwards you can hire a boat or simply rest.
A bus brings the whole group back before dark.
""".strip().splitlines()
REPLY = " ".join(SENTENCES * 4)


def nods_a_minute(*plans):
    nods = sum(gesture.kind == "nod" for plan in plans for gesture in plan.gestures)
    return 60 * nods / sum(plan.words[-1].end + 0.4 for plan in plans)


def longest_still(plan):
    edges = [0, *(gesture.stroke for gesture in plan.gestures), plan.words[-1].end]
    return max(b - a for a, b in pairwise(edges))


@pytest.mark.parametrize("scorer", ["default", "hmm"])
def test_the_rate_holds_whole_or_a_sentence_at_a_time(planner, scorer):
    assert nods_a_minute(planner.plan(REPLY, scorer=scorer)) == pytest.approx(7, rel=0.15)
    assert 3 < nods_a_minute(*(planner.plan(each, scorer=scorer) for each in SENTENCES)) < 12


@pytest.mark.parametrize("sentence", ["Bring a warm coat.", "It is late.", SENTENCES[1]])
def test_a_session_keeps_the_rate_and_varies_however_a_reply_is_sent(planner, sentence):
    session = planner.session("ada")
    plans = [session.speak(sentence) for _ in range(200)]
    assert nods_a_minute(*plans) == pytest.approx(7, rel=0.15)
    spells = groupby(plans, key=lambda plan: bool(plan.gestures))
    assert all(len(list(run)) * plans[0].words[-1].end < 25 for moved, run in spells if not moved)
    assert len({tuple(plan.moves) for plan in plans}) == len(plans)


@pytest.mark.parametrize("rate", [0.25, 0.5, 2, 4])
def test_rate_scales_about_linearly(planner, rate):
    plan = planner.plan(REPLY, rate=rate)
    assert nods_a_minute(plan) / nods_a_minute(planner.plan(REPLY)) == pytest.approx(rate, rel=0.2)
    assert longest_still(plan) < 22 / rate + 0.5


@pytest.mark.parametrize(
    "text",
    [
        "the of and " * 200,
        REPLY.upper(),
        REPLY.lower().replace(".", "").replace(",", ""),
        "Der Zug fährt um neun Uhr ab, und die Strecke folgt dem Fluss. " * 30,
        "Поезд отправляется в девять часов утра. " * 40,
        "火车九点出发，沿着河流穿过几个小镇。" * 30,
    ],
    ids=["dull", "shouted", "unpunctuated", "German", "Russian", "Chinese"],
)
def test_any_text_gets_a_sane_rhythm(planner, text):
    plan = planner.plan(text)
    assert 5 <= nods_a_minute(plan) <= 9
    assert longest_still(plan) < 22


@pytest.mark.parametrize("step", [0.15, 0.6, 1.2])
def test_the_rate_follows_real_timing_however_fast_or_slow(planner, step):
    words = [
        {"text": w, "start": i * step, "end": (i + 1) * step} for i, w in enumerate(REPLY.split())
    ]
    plan = planner.plan(REPLY, words=words)
    assert 5 < nods_a_minute(plan) < 9
    assert longest_still(plan) < 22


def test_rate_zero_is_still_even_for_a_refusal_or_a_style(planner):
    plan = planner.plan("Yes. No. " + REPLY, rate=0, style="lively", fps=10)
    assert not plan.gestures
    assert not any([*plan.angles.pitch, *plan.angles.yaw, *plan.angles.roll, *plan.idle])


def test_gain_scales_size_alone(planner):
    plain, half = (planner.plan(REPLY, gain=gain).gestures for gain in (1, 0.5))
    assert [g.stroke for g in half] == [g.stroke for g in plain]
    assert [2 * g.amplitude for g in half] == pytest.approx([g.amplitude for g in plain], abs=0.02)


def test_agreement_is_larger_and_longer_than_emphasis_which_varies(planner):
    agree, *beats = planner.plan("Yes. " + REPLY).gestures
    assert agree.repeats > 1
    assert agree.amplitude > statistics.mean(beat.amplitude for beat in beats) + 1
    assert all(beat.repeats == 1 and beat.end - beat.start < 0.6 for beat in beats)
    assert len({beat.amplitude for beat in beats}) > len(beats) / 2


def test_the_stroke_falls_on_the_stressed_syllable(planner):
    def stroke(word):
        timing = [{"text": word, "start": 1, "end": 1.8}]
        return planner.plan(f"**{word}**", words=timing).gestures[0].stroke

    assert 1 < stroke("wonderful") < 1.27
    assert 1.4 < stroke("information") < 1.6


@pytest.mark.parametrize(
    "nods", [NodStyle(6, 3, 1.5, 1), NodStyle(12, 6, 3, 1.5), NodStyle(24, 10, 2, 2)], ids=str
)
def test_a_styles_nods_are_the_agents(tmp_path, nods):
    (tmp_path / "me.json").write_text(Style(nods=nods).to_json())
    plan = NodPlanner(styles=[tmp_path / "me.json"]).plan(REPLY)
    means = [
        statistics.mean(values)
        for values in zip(
            *((g.amplitude, g.repeats / (g.end - g.start), g.repeats) for g in plan.gestures),
            strict=True,
        )
    ]
    wanted = [nods.per_minute, nods.amplitude, nods.frequency, nods.repeats]
    assert [nods_a_minute(plan), *means] == pytest.approx(wanted, rel=0.12)


def test_two_styles_with_one_name_are_refused(tmp_path):
    paths = [tmp_path / folder / "me.json" for folder in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text(Style(nods=NodStyle(6, 3, 1.5, 1)).to_json())
    with pytest.raises(InputError, match="both be named me"):
        NodPlanner(styles=paths)
