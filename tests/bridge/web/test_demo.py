"""The demo as a visitor meets it: the real command, with a real voice."""

import re

import msgspec
import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from agent_nod.service.voice import Voice, voice_files
from agent_nod_bridge import Client, InputError

from ..adapters import rigs

NOSE = "document.getElementById('nose').getBBox().y"
LONG = "Yes, of course. " + "The morning trains are almost always full. " * 60
# Notes what Web Audio plays. `heard()` is how far into it the speakers are, or null in silence.
EAVESDROP = """
  const [sources, { start, stop }] = [[], AudioBufferSourceNode.prototype];
  Object.assign(AudioBufferSourceNode.prototype, {
    start(at) { sources.push(Object.assign(this, { at })); start.call(this, at); },
    stop() { sources.length = 0; stop.call(this); },
  });
  window.heard = () => {
    let before = 0;
    for (const { at, buffer, context } of sources) {
      const time = context.currentTime - context.outputLatency - at;
      if (time >= 0 && time < buffer.duration) return before + time;
      before += buffer.duration;
    }
    return null;
  };
  window.playhead = () => {
    const { e } = document.querySelector(".playhead").transform.baseVal[0].matrix;
    return e < 0 ? null : (e - 12) / Math.max(timeline.clientWidth / 6.5, 170);
  };
"""
# Headless Chromium has no voice of its own. This one speaks when the test says so.
SCRIPTED_VOICE = """
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
  Object.assign(speechSynthesis, {
    getVoices: () => [
      { name: "Cloud", voiceURI: "cloud", lang: "en-US", localService: false, default: true },
      { name: "Local", voiceURI: "local", lang: "en-GB", localService: true, default: false },
    ],
    speak: (utterance) => (window.utterance = utterance)[window.fails ? "onerror" : "onstart"](),
    cancel: () => (window.silenced = true),
  });
"""


@pytest.fixture(scope="module")
def endpoint():
    return f"tcp://127.0.0.1:{rigs.free_port()}"


@pytest.fixture(scope="module")
def address(browser, endpoint):
    ports = "--port", 0, "--bind", endpoint, "--publish", "tcp://127.0.0.1:*"
    with rigs.command("demo", "--no-browser", "--voice", "en_US-ljspeech-medium", *ports) as demo:
        yield next(found[1] for line in demo.stderr if (found := re.search(r"at (http\S+)", line)))
        assert "good idea" not in rigs.terminate(demo)


@pytest.fixture
def demo(page, address):
    page.set_viewport_size({"width": 1366, "height": 657})
    page.add_init_script(EAVESDROP + SCRIPTED_VOICE)
    page.goto(address)
    expect(page.locator("#caption")).to_contain_text("Yes, that is")
    return page


def say(demo, text):
    demo.fill("#text", text)
    demo.click("#say")


def until(demo, condition):
    demo.wait_for_function(f"() => {condition}")


def expect_in_step(demo):
    until(demo, "heard() !== null && playhead() !== null")
    lags = demo.evaluate("""async () => {
      const lags = [];
      while (lags.length < 9) {
        await new Promise(requestAnimationFrame);
        if (heard() !== null) lags.push(heard() - playhead());
      }
      return lags;
    }""")
    assert abs(np.median(lags)) < 0.08


def test_by_keyboard_she_says_it_aloud_in_step_until_anyone_interrupts(demo, endpoint):
    resting = demo.evaluate(NOSE)
    demo.focus("#text")
    demo.keyboard.press("ControlOrMeta+a")
    demo.keyboard.insert_text(LONG)
    assert demo.input_value("#text") == LONG
    demo.keyboard.press("Enter")
    until(demo, f"heard() !== null && {NOSE} > {resting + 3}")
    expect(demo.locator("#caption .current")).to_have_text(re.compile("morning|trains|almost"))
    expect_in_step(demo)

    say(demo, "  ")
    expect(demo.locator("#status")).to_contain_text("nothing to say")
    expect_in_step(demo)

    before = demo.evaluate("heard()")
    demo.get_by_label("Rate").fill("0")
    expect(demo.locator("#summary")).to_contain_text("0 nods")
    expect(demo.locator("#status")).to_be_empty()
    expect_in_step(demo)
    assert demo.evaluate("heard()") > before

    demo.keyboard.press("Escape")
    until(demo, "heard() === null && playhead() === null")

    with Client(endpoint) as client:
        for act in (client.cancel, lambda: client.speak("Here is another client. " * 9)):
            say(demo, "Yes. " * 80)
            until(demo, "heard() > 0")
            act()
            demo.wait_for_function("() => heard() === null", timeout=3000)
        expect(demo.locator("#caption .current")).to_have_text(re.compile("Here|another|client"))


def test_she_speaks_a_dropped_file_with_or_without_its_words(demo, voice, tmp_path):
    soundfile.write(sound := tmp_path / "a.flac", np.c_[voice.samples, voice.samples], voice.rate)
    (script := tmp_path / "a.txt").write_text(voice.text, encoding="utf-16")
    (broken := tmp_path / "b.wav").write_text("not audio")
    demo.set_input_files("#file", broken)
    expect(demo.locator("#status")).to_contain_text("no audio in b.wav")
    demo.set_input_files("#file", [script, sound])
    expect(demo.locator("#caption")).to_have_text(voice.text)
    expect(demo.locator("#summary")).to_contain_text(re.compile("[12] shake"))
    dropped = demo.evaluate_handle(
        "() => { const data = new DataTransfer(); data.items.add(file.files[1]); return data; }"
    )
    demo.dispatch_event("#stage", "drop", {"dataTransfer": dropped})
    expect(demo.locator("#timeline .sound")).to_have_count(1)
    expect_in_step(demo)


def test_she_nods_to_the_microphone(demo, voice, microphone):
    speech = voice.samples[int(voice.spans[7][0] * voice.rate) :]
    soundfile.write(microphone, np.r_[speech, np.zeros(voice.rate)], voice.rate)
    demo.get_by_label("Rate").fill("4")
    demo.click("#microphone")
    expect(demo.get_by_label("Listening")).to_be_checked()
    expect(demo.locator("#timeline .gesture").first).to_contain_text("listen")
    demo.keyboard.press("Escape")
    expect(demo.get_by_label("Idle")).to_be_checked()


def test_the_timeline_follows_the_controls(demo):
    def depth():
        return demo.evaluate("""() => Math.max(...[...timeline.querySelector(".pitch").points]
          .map(({ y }) => y)) - timeline.querySelectorAll(".grid")[1].y1.baseVal.value""")

    before = depth()
    demo.get_by_label("Gain").fill("3")
    rigs.wait_until(lambda: depth() == pytest.approx(3 * before, rel=0.05))
    expect(demo.locator("figure")).to_be_in_viewport(ratio=1)
    for change in (
        lambda: demo.select_option("#style", "lively"),
        lambda: demo.select_option("#scorer", "hmm"),
        lambda: demo.get_by_label("Ambient").fill("0"),
    ):
        demo.evaluate("window.drawn = timeline.innerHTML")
        change()
        until(demo, "timeline.innerHTML !== drawn")

    demo.get_by_label("Ambient").fill("3")
    demo.get_by_label("Thinking").check()
    until(demo, f"{NOSE} < 10")  # her chin lifts
    demo.get_by_label("Side by side").check()
    expect(demo.locator("#alone #nose")).to_be_visible()

    demo.fill("#text", LONG)
    expect(demo.locator("#caption")).to_contain_text("trains")
    demo.evaluate("caption.scrollTop = timeline.scrollLeft = 500")
    demo.fill("#text", "Use &lt;img src=x&gt; here. " * 40)
    expect(demo.locator("#caption")).to_contain_text("Use <img src=x> here")
    assert demo.evaluate("[caption.scrollTop, timeline.scrollLeft]") == [0, 0]
    assert demo.locator("main img").count() == 0

    demo.set_viewport_size({"width": 360, "height": 700})
    assert demo.evaluate("scrollTo(0, 0), document.documentElement.scrollWidth") == 360
    for id in ("stage", "say", "interrupt"):
        expect(demo.locator(f"#{id}")).to_be_in_viewport(ratio=1)


def test_the_second_head_plays_what_ambient_zero_would(page, address, planner, voice):
    page.goto(f"{address}demo/stage.js")
    whole, alone = (planner.plan(voice.text, fps=30, ambient=ambient) for ambient in (1, 0))
    angles = page.evaluate(
        """async ({ moves, angles }) => (await import("/demo/stage.js")).without(moves, angles)""",
        msgspec.to_builtins(whole),
    )
    count = len(alone.angles.pitch)
    for axis in ("pitch", "yaw", "roll"):
        assert angles[axis][:count] == pytest.approx(getattr(alone.angles, axis), abs=0.02)


def test_a_browsers_voice_leads_the_head_and_never_takes_it_back(demo):
    demo.select_option("#voice", label="Local")
    say(demo, "Yes, " * 200 + "last " * 50)
    until(demo, "playhead() !== null")
    times = demo.evaluate("""async () => {
      const times = [];
      for (let word = 0; word < 3; word++) {  // at half the planned pace, or less
        utterance.onboundary({ name: "word", charIndex: 5 * word });
        for (const end = performance.now() + 800; performance.now() < end; times.push(playhead())) {
          await new Promise(requestAnimationFrame);
        }
      }
      return times;
    }""")
    assert min(np.diff(times)) >= 0
    assert times[-1] < 1.8
    demo.evaluate("utterance.onboundary({ name: 'word', charIndex: 1000 })")
    expect(demo.locator("#caption .current")).to_have_text("last")  # else a minute away
    demo.click("#interrupt")
    assert demo.evaluate("silenced")

    demo.evaluate("window.fails = true")
    demo.click("#say")
    expect(demo.locator("#status")).to_contain_text("captions only")
    expect(demo.locator("#caption .current")).to_have_count(1)


def test_a_voice_that_cannot_be_had_is_named(tmp_path):
    model = tmp_path / "my voice.onnx"
    model.write_text("not a model")
    for given, message in [("amy", "neither"), (model, r"onnx\.json is missing")]:
        with pytest.raises(InputError, match=message):
            voice_files(str(given))
    (tmp_path / "my voice.onnx.json").write_text("{}")
    with pytest.raises(InputError, match="not a Piper voice"):
        Voice(str(model))
