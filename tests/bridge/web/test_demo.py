import re

import pytest
from playwright.sync_api import expect

from ..adapters import rigs

expect.set_options(timeout=1000 * rigs.PATIENCE)

# Headless Chromium has no voice. This one speaks when the test says so.
SCRIPTED_VOICE = """
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
  Object.assign(speechSynthesis, {
    getVoices: () => [
      { name: "Cloud", voiceURI: "cloud", lang: "en-US", localService: false, default: true },
      { name: "Local", voiceURI: "local", lang: "en-GB", localService: true, default: false },
    ],
    speak: (utterance) => (window.utterance = utterance)[START](),
    cancel: () => (window.silenced = true),
  });
"""
NOSE = "document.getElementById('nose').getBBox().y"


@pytest.fixture(scope="module")
def address(browser):
    anywhere = "tcp://127.0.0.1:*"
    options = "--no-browser", "--port", 0, "--bind", anywhere, "--publish", anywhere
    with rigs.command("demo", *options) as process:
        yield next(found[0] for line in process.stderr if (found := re.search(r"http\S+", line)))
        assert "good idea" not in rigs.terminate(process)


def visit(page, address):
    page.goto(address)
    expect(page.locator("#caption")).to_contain_text("Yes, that is")
    return page


@pytest.fixture
def demo(page, address):
    return visit(page, address)


def test_by_keyboard_she_says_it_nods_and_is_interrupted(demo):
    resting = demo.evaluate(NOSE)
    demo.keyboard.press("Tab")
    demo.keyboard.press("ControlOrMeta+a")
    demo.keyboard.insert_text("Yes, of course. " * 30)
    demo.keyboard.press("Enter")
    demo.wait_for_function(f"() => {NOSE} > {resting + 3}")
    expect(demo.locator("#caption .current")).to_have_count(1)
    expect(demo.locator("#timeline .current")).to_have_count(1)
    demo.keyboard.press("Escape")
    demo.wait_for_timeout(1500)  # longer than a sentence
    assert demo.locator(".current").count() == 0
    resting = demo.evaluate(NOSE)
    demo.wait_for_function(f"() => {NOSE} !== {resting}")  # she idles


def test_a_nod_turns_the_head_rather_than_sliding_it(demo):
    drops = demo.evaluate("""async () => {
      const { drawHead } = await import("/demo/head.js");
      const heights = (pitch) => {
        drawHead(document.querySelector("#stage svg"), { pitch, yaw: 0, roll: 0 });
        return ["nose", "near-ear", "bun"].map((id) => document.getElementById(id).getBBox().y);
      };
      const [before, after] = [heights(0), heights(8)];
      return after.map((y, index) => y - before[index]);
    }""")
    nose, ear, bun = drops
    assert nose > 2 * ear > 0 > bun


@pytest.mark.parametrize(("control", "choice"), [("style", "lively"), ("scorer", "hmm")])
def test_a_switch_changes_the_timeline(demo, control, choice):
    before = demo.inner_html("#timeline")
    demo.select_option(f"#{control}", choice)
    rigs.wait_until(lambda: demo.inner_html("#timeline") != before)


def test_gain_scales_the_nods(demo):
    label = demo.locator("#timeline text", has_text="°").first

    def degrees():
        return float(re.search(r"[\d.]+", label.text_content())[0])

    before = degrees()
    demo.get_by_label("Gain").fill("2")
    rigs.wait_until(lambda: degrees() == pytest.approx(2 * before, abs=0.2))


def test_rate_zero_stills_the_head(demo):
    expect(demo.locator("#summary")).to_have_text(re.compile("^[1-9]"))
    demo.get_by_label("Rate").press("Home")
    expect(demo.locator("#summary")).to_contain_text("0 nods, 0 shakes")


def test_text_stays_text(demo):
    demo.fill("#text", "Use &lt;img src=x&gt; here")
    expect(demo.locator("#caption")).to_have_text("Use <img src=x> here")
    assert demo.locator("main img").count() == 0


def test_it_fits_a_phone(demo):
    demo.set_viewport_size({"width": 360, "height": 700})
    demo.get_by_role("button", name="Explain").click()
    expect(demo.locator("#caption")).to_contain_text("trains")
    assert demo.evaluate("document.documentElement.scrollWidth") == 360
    for id in ("stage", "say", "interrupt"):
        expect(demo.locator(f"#{id}")).to_be_in_viewport(ratio=1)


def test_a_voices_word_boundaries_set_the_clock(page, address):
    page.add_init_script(SCRIPTED_VOICE.replace("START", "'onstart'"))
    visit(page, address).fill("#text", "One " * 200 + "last " * 50)
    page.click("#say")
    expect(page.locator("#caption .current")).to_have_text("One")
    assert page.evaluate("utterance.voice.name") == "Local"
    page.evaluate("utterance.onboundary({ name: 'word', charIndex: 800 })")
    expect(page.locator("#caption .current")).to_have_text("last")  # else a minute away
    page.click("#interrupt")
    assert page.evaluate("silenced")


def test_a_voice_that_fails_leaves_captions(page, address):
    page.add_init_script(SCRIPTED_VOICE.replace("START", "'onerror'"))
    visit(page, address).click("#say")
    expect(page.locator("#status")).to_contain_text("captions only")
    expect(page.locator("#caption .current")).to_have_count(1)
