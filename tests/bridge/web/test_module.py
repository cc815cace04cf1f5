"""agent-nod.js, held to the Python player."""

import base64
import io
import wave

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_nod_bridge import Gesture, Player, Word
from agent_nod_bridge.adapters.websocket import WebSocketBridge
from agent_nod_bridge.animation.idle import LOOKS, recording
from agent_nod_bridge.animation.sampling import Sampler
from agent_nod_bridge.messages import (
    CancelEvent,
    PauseEvent,
    PlanMessage,
    PlayEvent,
    StateEvent,
    Welcome,
)

from ..adapters import rigs
from .pages import WEB, bridge_to, snippets

TICK = 0.05
REPLAY = """async (script) => {
  const { NodPlayer } = await import("/agent-nod.js");
  let now = 0;
  const player = new NodPlayer({ clock: () => now, seed: 7 });
  return script.map(([time, message]) => {
    now = time;
    player.feed(message);
    return Object.values(player.pose());
  });
}"""
STEP = st.tuples(
    st.sampled_from(
        "speak speak hold listen play seek pause cancel restart thinking listening".split()
    ),
    st.sampled_from(["a", "b", None]),
    st.booleans(),
    st.integers(1, 25),
)


@pytest.fixture(scope="module")
def module(browser):
    """A page that can import the module, from a bridge with no service behind it."""
    nowhere = f"tcp://127.0.0.1:{rigs.free_port()}"
    bridge = WebSocketBridge("127.0.0.1", 0, server=nowhere, events=nowhere)
    with rigs.in_thread(bridge.run), browser.new_page() as page:
        page.goto(f"http://{bridge.address}/agent-nod.js")
        yield page


def script_of(steps):
    """Turn steps into (time, event or None) for each tick. A chunk is one word and one gesture."""
    chunks, events = {}, [Welcome(v=1, run="0")]
    for action, id, final, ticks in steps:
        address = {"v": 1, "agent": "default", "id": id, "seq": len(events)}
        if action in ("play", "seek"):
            event = PlayEvent(**address, at=0.0 if action == "play" else 0.51)
        elif action == "pause":
            event = PauseEvent(**address)
        elif action == "cancel":
            event = CancelEvent(**address)
            chunks = {key: count for key, count in chunks.items() if id not in (None, key[0])}
        elif action in LOOKS:
            event = StateEvent(**address, state=action, idle=(1.0, 0.5, 2.0 * final))
        elif action == "restart":
            event, chunks = Welcome(v=1, run=str(len(events))), {}
        else:
            at = chunks.pop((id, action == "listen"), 0)
            if not final:
                chunks[id, action == "listen"] = at + 1
            kind = "nod" if ticks % 2 else "shake"
            gesture = Gesture(kind, "agree", at, at + 0.1, at + 0.33, at + 0.92, 6.0, 1, 0.5)
            options = {"hold": action == "hold", "now": float(at) if action == "listen" else None}
            words = [Word("yes", at, at + 0.5)]
            moves = [(at + 0.05, at + 0.6, 0.0, 1.0, -2.0)] * (action != "listen")
            event = PlanMessage(words, [gesture], moves=moves, **address, final=final, **options)
        events += [event, *[None] * ticks]
    return [(tick * TICK, event) for tick, event in enumerate(events + [None] * 25)]


@settings(max_examples=150)
@given(st.lists(STEP, min_size=3, max_size=8))
def test_it_moves_as_the_python_player_does(module, steps):
    script, player, sampler, expected = script_of(steps), Player(seed=7), Sampler(), []
    for now, event in script:
        if event:
            player.feed(event, now)
            sampler.add_angles(event)
        expected.append(pytest.approx(list(player.pose(now)), abs=0.15))
    played = module.evaluate(
        f"(json) => ({REPLAY})(JSON.parse(json))", msgspec.json.encode(script).decode()
    )
    assert played == expected


def test_it_holds_the_python_players_recording(module):
    wanted = base64.b64encode(recording().astype("int8").tobytes()).decode()
    assert wanted in module.inner_text("body").replace("\n", ""), f"RECORDING should be {wanted}"


def test_it_plays_a_bare_plan_and_ignores_an_applications_own_messages(module, planner):
    plan = planner.plan("Yes.", fps=30, ambient=0)
    nod = plan.gestures[0]
    others = [None, "hello", {"type": "score"}, {"type": "plan"}, {"words": 3}]
    script = [[0, msgspec.to_builtins(plan)], *([nod.stroke, other] for other in others)]
    pitches = [pose[0] for pose in module.evaluate(REPLAY, script)]
    assert pitches[1:] == pytest.approx([nod.amplitude] * len(others), rel=0.1)


def test_the_first_snippet_waits_for_the_bridge_and_outlives_it(page, server, site):
    port = rigs.free_port()
    copy = (WEB / "agent-nod.js").read_text(encoding="utf-8").replace("5872", str(port))
    page.goto(site({"index.html": "<body>", "agent-nod.js": copy}))
    snippet = snippets("adapters/web.md")[0].replace("const link", "window.link")
    page.add_script_tag(content=f"{snippet}; window.player = player;", type="module")
    page.wait_for_function("() => document.body.style.transform")
    ask = "(message) => link.request(message).then((reply) => reply.type, (error) => error.code)"
    page.clock.install()
    page.evaluate(f"void ({ask})({{ type: 'ping' }}).then((code) => (window.refusal = code))")
    page.clock.fast_forward(60_000)
    assert page.evaluate("refusal") == "busy"
    with bridge_to(server, port):
        page.wait_for_function("() => window.player?.speech?.gestures.length")
    with bridge_to(server, port):
        assert page.evaluate(f"link.ready.then(() => ({ask})({{ type: 'ping' }}))") == "pong"
        assert page.evaluate(ask, {"type": "speak"}) == "bad_request"


SPEAK = """async ({ bridge, text, pcm, rate }) => {
  const { NodLink, NodPlayer } = await import(`http://${bridge}/agent-nod.js`);
  const link = new NodLink(new NodPlayer());
  const bytes = Uint8Array.from(atob(pcm), (letter) => letter.charCodeAt());
  const floats = Float32Array.from(new Int16Array(bytes.buffer), (sample) => sample / 32768);
  // Stereo, too fast for the service, and with so much silence that it is sent in chunks.
  const buffer = new AudioBuffer({ numberOfChannels: 2, sampleRate: 4 * rate, length: 60 * rate });
  buffer.getChannelData(1).set(new Float32Array(4 * floats.length).map((_, at) => floats[at >> 2]));
  const kinds = [buffer, floats, new Int16Array(bytes.buffer), bytes.buffer, pcm];
  const speak = (audio) => link.speak({ text, audio, sample_rate: rate, seed: 0 });
  return Promise.all(kinds.map(speak));
}"""


def test_it_sends_any_kind_of_audio_to_the_bridge_that_served_it(page, server, site, voice):
    page.goto(site({"index.html": ""}))
    with bridge_to(server) as bridge:
        given = {"text": voice.text, "pcm": base64.b64encode(voice.pcm).decode()}
        plans = page.evaluate(SPEAK, given | {"bridge": bridge.address, "rate": voice.rate})
    for plan in plans:
        voice.check(plan["words"], plan["gestures"])
        assert plan["final"]
        assert len(plan["angles"]["pitch"]) > 60 * plan["words"][-1]["end"]


WATCH = """async ({ plan, sound, recipe }) => {
  const { NodPlayer } = await import("/agent-nod.js");
  const [player, audio, id] = [new NodPlayer({ ambient: 0 }), new Audio(sound), "u"];
  player.feed({ ...plan, id, hold: true });
  new Function("player", "audio", "id", recipe)(player, audio, id);
  const peak = async (seconds) => {
    let [most, at] = [0, null];
    for (const end = performance.now() + 1000 * seconds; performance.now() < end; ) {
      await new Promise((resolve) => setTimeout(resolve, 4));
      if (player.pose().pitch > most) [most, at] = [player.pose().pitch, audio.currentTime];
    }
    return { most, at };
  };
  const seen = { unplayed: await peak(0.3) };
  await audio.play();
  await peak(0.3);
  audio.pause();
  seen.paused = await peak(1);
  audio.currentTime = 0.7;
  seen.scrubbed = await peak(0.7);
  audio.currentTime = 0.3;
  await audio.play();
  seen.resumed = await peak(1.4);
  audio.currentTime = 0.2;
  seen.rewound = await peak(2.2);
  seen.ended = audio.ended;
  await audio.play();
  seen.replayed = await peak(1.5);
  return seen;
}"""


def test_the_documented_recipe_follows_a_real_audio_element(module, planner):
    with wave.open(sound := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(2 * 16_000))
    plan = planner.plan(words=[{"text": "Yes.", "start": 0.9, "end": 1.3}], fps=60, ambient=0)
    module.click("body")  # browsers play nothing until the user has acted
    seen = module.evaluate(
        WATCH,
        {
            "plan": msgspec.to_builtins(plan),
            "sound": f"data:audio/wav;base64,{base64.b64encode(sound.getvalue()).decode()}",
            "recipe": snippets("adapters/web.md")[1].splitlines()[-1],
        },
    )
    (nod,) = plan.gestures
    assert seen["ended"]
    assert [seen[step]["most"] for step in ("unplayed", "paused", "scrubbed")] == [0, 0, 0]
    for step in ("resumed", "rewound", "replayed"):
        assert 0.85 * nod.amplitude < seen[step]["most"] <= nod.amplitude
        assert seen[step]["at"] == pytest.approx(nod.stroke, abs=0.15)
