import base64
import json
import socket
import time
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from agent_nod.service.server import Server
from agent_nod_bridge import Client, Curve
from agent_nod_bridge.adapters import websocket
from agent_nod_bridge.adapters.websocket import WebSocketBridge
from agent_nod_bridge.clients.keys import create_keys

from . import rigs

TEXT = "Yes, that is a really good idea. No, I would never do that. Okay, fine."


@pytest.fixture
def bridge(server):
    endpoints = {"server": server.endpoint, "events": server.events_endpoint}
    bridge = WebSocketBridge("127.0.0.1", 0, origins=["https://Example.com/"], **endpoints)
    with rigs.in_thread(bridge.run):
        yield bridge


def receive(peer):
    return json.loads(peer.recv(rigs.PATIENCE))


@contextmanager
def welcomed(address, query="", **options):
    with connect(f"ws://{address}/{query}", proxy=None, max_size=None, **options) as peer:
        assert receive(peer)["type"] == "welcome"
        yield peer


def get(bridge, path, **headers):
    return build_opener(ProxyHandler({})).open(
        Request(f"http://{bridge.address}{path}", None, headers)
    )


def test_a_request_gets_its_reply_and_its_event_with_angles(bridge):
    with welcomed(bridge.address, "?agent=ada") as peer:
        peer.send(json.dumps({"v": 1, "type": "speak", "id": "1", "text": TEXT}))
        reply, event = sorted([receive(peer), receive(peer)], key=lambda each: "seq" in each)
    assert event == reply | {"seq": event["seq"]}
    assert (reply["type"], reply["agent"], reply["id"]) == ("plan", "ada", "1")
    nod, angles = reply["gestures"][0], reply["angles"]
    assert angles["pitch"][round(nod["stroke"] * 60)] == pytest.approx(nod["amplitude"], rel=0.05)


@pytest.mark.parametrize("style", [None, "lively"])
def test_a_streams_angles_add_up_to_the_whole_curve(server, planner, bridge, style):
    pitch, yaw = [], []
    with welcomed(bridge.address) as peer, Client(server.endpoint, agent="bob") as client:
        for start in range(0, len(TEXT), 5):
            client.speak(TEXT[start : start + 5], id="1", style=style, seed=0, final=False)
        client.speak(id="1")
        events = [receive(peer)]
        while not events[-1]["final"]:
            events.append(receive(peer))
    for angles in (event["angles"] for event in events):
        first = round(angles["start"] * angles["fps"])
        pitch[first:], yaw[first:] = angles["pitch"], angles["yaw"]
    whole = Curve(planner.plan(TEXT, style=style)).sample(60)
    assert len(events) > 2
    assert (pitch, yaw) == (whole.pitch, whole.yaw)


def test_a_page_that_comes_and_goes_gets_each_utterances_own_angles(server, planner, bridge):
    whole = Curve(planner.plan(TEXT, seed=0)).sample(60)
    with (
        Client(server.endpoint, agent="bob") as client,
        welcomed(bridge.address, "?agent=eve") as eve,
    ):

        def unseen(text, **fields):
            client.speak(text, seed=0, **fields)
            client.cancel(agent="eve")
            assert receive(eve)["type"] == "cancel"  # so the bridge has had both events

        unseen(TEXT[:40], final=False)
        with welcomed(bridge.address, "?agent=bob") as peer:
            client.speak(TEXT[40:])
            late = receive(peer)["angles"]
            client.speak("Yes, that is all. ", final=False)
            receive(peer)
        time.sleep(0.1)  # for the bridge to see the page leave
        unseen("")
        with welcomed(bridge.address, "?agent=bob") as peer:
            client.speak(TEXT, seed=0)
            assert receive(peer)["angles"]["yaw"] == whole.yaw
    assert late["yaw"] == whole.yaw[round(late["start"] * 60) :]


def test_listening_is_sampled_from_now(server, bridge):
    said = "We could meet on Friday after the long lunch break."
    words = [
        {"text": w, "start": 600 + i / 3, "end": 600.3 + i / 3} for i, w in enumerate(said.split())
    ]
    with welcomed(bridge.address) as peer, Client(server.endpoint) as client:
        (nod,) = client.listen(words).gestures
        angles = receive(peer)["angles"]
    assert 603 < angles["start"] <= nod.start
    assert max(angles["pitch"]) == pytest.approx(nod.amplitude, rel=0.05)


def test_a_peer_can_follow_one_agent(server, bridge):
    with welcomed(bridge.address, "?agent=ada") as peer, Client(server.endpoint) as client:
        client.speak("Yes.", agent="adam")
        client.cancel(agent="ada")
        assert receive(peer)["type"] == "cancel"


@pytest.mark.parametrize("origin", ["http://localhost:5173", "http://[::1]", "https://example.com"])
def test_local_and_named_origins_are_accepted(bridge, origin):
    with welcomed(bridge.address, origin=origin):
        assert "class NodPlayer" in get(bridge, "/agent-nod.js", Origin=origin).read().decode()


def test_foreign_origins_are_refused(bridge):
    for origin in ["http://example.com", "http://localhost.example.com", "null", "http://[", ""]:
        with pytest.raises(InvalidStatus, match="403"), welcomed(bridge.address, origin=origin):
            pass
        with pytest.raises(HTTPError, match="403"):
            get(bridge, "/agent-nod.js", Origin=origin)


def test_only_the_web_files_are_served(bridge):
    assert get(bridge, "/?a=b").headers["Content-Type"] == "text/html; charset=utf-8"
    for path in ["/__init__.py", "/../errors.py", "/missing.js"]:
        with pytest.raises(HTTPError, match="404"):
            get(bridge, path)


def test_bad_messages_get_errors_and_the_peer_goes_on(bridge, caplog):
    bad = ["private", "[]", b"\xff", '{"type": "speak", "text": "private", "rate": 9}']
    bad += ['{"a":' * 100_000, '{"v": 1' + "0" * 30 + "}", '{"id": "\\ud800"}', '{"v": 2}']
    with welcomed(bridge.address) as peer:
        for message in bad:
            peer.send(message)
            assert receive(peer)["type"] == "error"
        peer.send('{"v": 1, "type": "ping"}')
        assert receive(peer)["type"] == "pong"
    assert "private" not in caplog.text


def test_text_may_be_cut_inside_an_emoji(bridge):
    with welcomed(bridge.address, "?agent=ada") as peer:
        for text, final in [("Great\ud83d", False), ("\ude00 news.", True)]:
            peer.send(json.dumps({"v": 1, "type": "speak", "text": text, "final": final}))
            reply = receive(peer)
    assert [word["text"] for word in reply["words"]] == ["Great😀", "news."]


def test_busy_is_said_only_of_a_request_that_was_never_sent(planner, monkeypatch):
    monkeypatch.setattr(websocket, "REPLY_SECONDS", 0.5)
    requests, events = (f"tcp://127.0.0.1:{rigs.free_port()}" for _ in range(2))
    bridge = WebSocketBridge("127.0.0.1", 0, server=requests, events=events)
    with rigs.in_thread(bridge.run), connect(f"ws://{bridge.address}", proxy=None) as peer:
        peer.send('{"v": 1, "type": "speak", "text": "Yes.", "id": "absent"}')
        assert receive(peer)["code"] == "busy"
        stalled = Server(planner, requests, "tcp://127.0.0.1:*")  # bound, but not yet answering
        peer.send('{"v": 1, "type": "speak", "text": "Yes.", "id": "stalled"}')
        assert receive(peer)["code"] == "timeout"
        with stalled.running(), Client(requests) as client:
            assert client.ping().counts["events"] <= 1


def test_peers_are_limited(bridge, monkeypatch):
    monkeypatch.setattr(websocket, "MAX_PEERS", 1)
    with (
        welcomed(bridge.address),
        pytest.raises(InvalidStatus, match="503"),
        welcomed(bridge.address),
    ):
        pass


def test_a_stalled_peer_is_dropped_and_delays_nobody(server, bridge, monkeypatch, caplog):
    monkeypatch.setattr(websocket, "MAX_BACKLOG_BYTES", 500_000)
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    small.connect(("127.0.0.1", int(bridge.address.split(":")[1])))
    stalled = welcomed(bridge.address, sock=small, max_queue=1, close_timeout=0.1)
    with stalled, welcomed(bridge.address) as reader, Client(server.endpoint) as client:

        def dropped():
            client.speak(TEXT * 20, fps=240)
            assert receive(reader)["type"] == "plan"
            return "stopped reading" in caplog.text

        rigs.wait_until(dropped)
    assert caplog.text.count("stopped reading") == 1


def test_the_command_takes_keys_starts_first_and_outlives_a_restart(planner, tmp_path):
    create_keys(tmp_path)
    requests, events = (f"tcp://127.0.0.1:{rigs.free_port()}" for _ in range(2))
    options = "--port", 0, "--server", requests, "--events", events, "--keys", tmp_path / "client"
    with rigs.command("bridge", "websocket", *options) as bridge:
        url = bridge.stderr.readline().split()[-1]
        with connect(url, proxy=None) as peer:
            for _ in range(2):
                with Server(planner, requests, events, keys=tmp_path / "server").running():
                    assert receive(peer)["type"] == "welcome"
                    peer.send('{"v": 1, "type": "speak", "text": "Yes."}')
                    assert [receive(peer)["type"] for _ in range(2)] == ["plan", "plan"]
            rigs.terminate(bridge)


def test_audio_travels_as_base64_and_is_never_published(bridge, voice):
    fields = {"type": "speak", "text": voice.text, "sample_rate": voice.rate}
    with welcomed(bridge.address) as peer:
        peer.send(json.dumps(fields | {"audio": base64.b64encode(voice.pcm).decode()}))
        for plan in (receive(peer), receive(peer)):
            voice.check(plan["words"], plan["gestures"])
            assert "audio" not in plan
        peer.send(json.dumps(fields | {"audio": "voice.wav"}))
        assert "base64" in receive(peer)["message"]


def test_health_and_metrics_follow_the_service(planner, caplog):
    requests, events = (f"tcp://127.0.0.1:{rigs.free_port()}" for _ in range(2))
    bridge = WebSocketBridge("127.0.0.1", 0, server=requests, events=events)

    def figures():
        families = text_string_to_metric_families(get(bridge, "/metrics").read().decode())
        return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}

    with rigs.in_thread(bridge.run):
        with Server(planner, requests, events).running(), welcomed(bridge.address) as peer:
            for _ in range(20):
                peer.send('{"type": "speak", "text": "private", "style": "private"}')
                receive(peer)
            assert get(bridge, "/healthz").status == 200
            seen = figures()
        with pytest.raises(HTTPError, match="503"):
            get(bridge, "/healthz")
        assert figures()["agent_nod_up",] == 0
    assert all(name.startswith("agent_nod") for name, *_ in seen)
    assert seen["agent_nod_up",] == seen["agent_nod_bridge_connections",] == 1
    assert seen["agent_nod_refusals_total", "bad_request"] == 20
    assert 1 <= caplog.text.count("refused a request: bad_request") < 10
    assert "private" not in caplog.text


def test_one_peers_long_request_delays_no_other(bridge):
    with (
        welcomed(bridge.address, "?agent=a") as slow,
        welcomed(bridge.address, "?agent=b") as quick,
    ):
        slow.send(json.dumps({"type": "speak", "text": TEXT * 1300, "fps": 1}))
        quick.send('{"type": "ping"}')
        assert receive(quick)["agent"] == "b"
        with pytest.raises(TimeoutError):
            slow.recv(0)
