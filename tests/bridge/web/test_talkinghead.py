"""The TalkingHead example, on the real npm package and a real avatar."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agent_nod_bridge.adapters.websocket import WebSocketBridge

from ..adapters import rigs

EXAMPLE = rigs.EXAMPLES / "talkinghead"
# Hold the utterance at `time`, and say where the chin and the crown are on the screen.
LOOK = """async (time) => {
  const { Vector3 } = await import("three");
  head.setSlowdownRate(1e6); // or the body's idle sway would move them too
  const { zero } = player.speech;
  player.clock = () => zero + time;
  const frame = head.renderer.info.render.frame;
  while (head.renderer.info.render.frame < frame + 4) await new Promise(requestAnimationFrame);
  const [chin, crown] = [new Vector3(0, -0.03, 0.1), new Vector3(0, 0.2, 0)].map((point) =>
    head.objectHead.localToWorld(point).project(head.camera),
  );
  return { chin_up: chin.y, chin_right: chin.x, crown_right: crown.x };
}"""


@pytest.fixture
def avatar(page, server, data, tmp_path):
    rigs.require((EXAMPLE / "node_modules").is_dir(), "TalkingHead")
    page.route("**/avatar.glb", lambda route: route.fulfill(path=data / "avatar/brunette-t.glb"))
    bridge = WebSocketBridge("127.0.0.1", 0, server=server.endpoint, events=server.events_endpoint)
    files = partial(SimpleHTTPRequestHandler, directory=EXAMPLE)
    with rigs.in_thread(bridge.run), ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.set_viewport_size({"width": 480, "height": 300})
        page.goto(f"http://127.0.0.1:{site.server_port}/?port={bridge.address.split(':')[1]}")
        page.wait_for_function("() => window.player", timeout=90_000)
        yield page
        site.shutdown()


def test_the_head_moves_the_right_way_on_screen(avatar):
    avatar.click("button")
    avatar.wait_for_function("() => player.speech", timeout=1000 * rigs.PATIENCE)
    stroke = avatar.evaluate("player.speech.gestures[0].stroke")
    rest, nod = avatar.evaluate(LOOK, 100), avatar.evaluate(LOOK, stroke)
    assert nod["chin_up"] < rest["chin_up"] - 0.01

    angles = {"start": 0, "fps": 1, "pitch": [0] * 3, "yaw": [0, 10, 0], "roll": [0, 0, 10]}
    plan = {"words": [{"text": "a", "start": 0, "end": 3}], "gestures": [], "angles": angles}
    avatar.evaluate("(plan) => player.feed(plan)", plan)
    # She faces us, so her own left is the screen's right.
    assert avatar.evaluate(LOOK, 1)["chin_right"] > rest["chin_right"] + 0.01
    assert avatar.evaluate(LOOK, 2)["crown_right"] > rest["crown_right"] + 0.01
