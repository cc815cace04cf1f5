"""The TalkingHead example, on the real npm package and a real avatar."""

import numpy as np
import pytest
from playwright.sync_api import expect

from ..adapters import rigs
from .pages import bridge_to

EXAMPLE = rigs.EXAMPLES / "talkinghead"
# All of TalkingHead's animation runs, on a clock that the test turns. Only the pixels are skipped.
# `watch` gives, for each frame, the head's angles as the camera sees them and the player's.
TAKE_THE_CLOCK = """async () => {
  const { Euler, Quaternion } = await import("three");
  window.requestAnimationFrame = head.renderer.render = () => {};
  let seed = 1;
  Math.random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  player.clock = () => head.animClock / 1000;
  window.watch = (seconds) => Array.from({ length: 25 * seconds }, () => {
    head.animate(head.animTimeLast + 40);
    const seen = head.camera.getWorldQuaternion(new Quaternion()).invert()
      .multiply(head.objectHead.getWorldQuaternion(new Quaternion()));
    const { x, y, z } = new Euler().setFromQuaternion(seen, "YXZ");
    // She faces us, so her own left is the screen's right, and a roll that way is clockwise.
    return [[x, y, -z].map((angle) => (angle * 180) / Math.PI), Object.values(player.pose())];
  });
}"""
RESTING = 4, 0, 0
STARTED = "head.isSpeaking && watch(0.04) && player.time() !== null"


def error_in(frames):
    seen, planned = np.swapaxes(frames, 0, 1)
    return np.abs(seen - planned - RESTING).max()


@pytest.fixture
def example(site):
    rigs.require((EXAMPLE / "node_modules").is_dir(), "TalkingHead")
    return site({name: EXAMPLE / name for name in ("index.html", "node_modules")})


def test_on_screen_the_head_follows_the_plan_and_nothing_else(page, example, site, server, data):
    port, status = rigs.free_port(), page.get_by_role("status")
    page.set_viewport_size({"width": 480, "height": 120})
    page.goto(f"{example}?port={port}")
    expect(status).to_contain_text("No avatar")
    site({"avatar.glb": data / "avatar/brunette-t.glb"})
    page.reload()
    expect(status).to_contain_text("Waiting for `agent-nod serve`")
    with bridge_to(server, port):
        expect(status).to_be_empty()
        page.fill("input", "No, I can't do that.")
        page.evaluate(TAKE_THE_CLOCK)
        page.evaluate("watch(2)")  # the camera settles
        for _ in range(3):
            assert error_in(page.evaluate("watch(5)")) < 2
            page.evaluate("document.forms[0].say.click()")
            rigs.wait_until(lambda: page.evaluate(STARTED))
            frames = page.evaluate("watch(1)")
            assert error_in(frames) < 2
            assert np.ptp(np.array(frames)[:, 0, 1]) > 6, "no shake"
            page.evaluate("document.forms[0].stop.click()")
            assert page.evaluate("[head.isSpeaking, player.time()]") == [False, None]

        assert error_in(page.evaluate("head.lookAt(130, 100, 1000), watch(3)")) > 10
        assert error_in(page.evaluate("watch(1)")) < 2
    expect(status).to_contain_text("Waiting")
