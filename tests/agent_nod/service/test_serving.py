import re
import signal
import socket
import subprocess
import sys

import pytest

from agent_nod.service.server import Server
from agent_nod_bridge import Client, InputError, ServiceTimeoutError, Subscriber
from agent_nod_bridge.clients.keys import create_keys

ANY_PORT = "tcp://127.0.0.1:*"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGTERM")
def test_the_command_serves_logs_no_text_and_stops_cleanly():
    command = [
        sys.executable,
        "-m",
        "agent_nod",
        "serve",
        "--bind",
        ANY_PORT,
        "--publish",
        ANY_PORT,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            endpoint = re.findall(r"tcp://[\d.:]+", process.stderr.readline())[0]
            with Client(endpoint) as client:
                assert client.speak("Yes, a secret.").gestures
                assert client.request({"type": "speak", "text": "secret", "rate": 9}).code
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.stderr.read() == "refused a request: bad_request (1 so far)\n"
    assert process.returncode == 0


def test_a_busy_port_gives_one_line(cli, server):
    result = cli("serve", "--bind", server.endpoint, "--publish", ANY_PORT)
    assert result.returncode == 1
    assert re.fullmatch(f"error: cannot bind {server.endpoint}: .*in use\n", result.stderr)


@pytest.mark.parametrize("endpoint", ["tcp://*:5870", "tcp://0.0.0.0:5870", "tcp://[::]:5870"])
def test_binding_wider_needs_keys_or_an_opt_out(planner, endpoint):
    for endpoints in ((endpoint, ANY_PORT), (ANY_PORT, endpoint)):
        with pytest.raises(InputError, match="--keys"):
            Server(planner, *endpoints)


def test_keys_admit_only_their_clients(planner, tmp_path):
    for owner in ("ours", "theirs"):
        create_keys(tmp_path / owner)
    ours, theirs = (tmp_path / owner / "client" for owner in ("ours", "theirs"))
    (theirs / "server.key").write_bytes((ours / "server.key").read_bytes())
    with Server(planner, ANY_PORT, ANY_PORT, keys=tmp_path / "ours" / "server").running() as server:
        with Subscriber(server.events_endpoint, keys=ours) as events:
            assert events.receive(10).run
        with Client(server.endpoint, keys=ours) as client:
            assert client.speak("Yes.").gestures
        for keys in (None, theirs):
            with Subscriber(server.events_endpoint, keys=keys) as events:
                assert events.receive(0.3) is None
            stranger = Client(server.endpoint, keys=keys, timeout=0.3)
            with stranger, pytest.raises(ServiceTimeoutError):
                stranger.ping()


def test_keys_are_never_overwritten(cli, tmp_path):
    assert cli("keys", tmp_path).returncode == 0
    assert "already holds keys" in cli("keys", tmp_path).stderr


def test_clients_whose_key_was_refused_time_out_and_then_recover(planner, tmp_path):
    for owner in ("ours", "theirs"):
        create_keys(tmp_path / owner)
    folder, stranger = tmp_path / "ours" / "server", tmp_path / "theirs"
    (stranger / "client/server.key").write_bytes((tmp_path / "ours/client/server.key").read_bytes())
    with Server(planner, ANY_PORT, ANY_PORT, keys=folder).running() as server:
        client = Client(server.endpoint, keys=stranger / "client", timeout=1)
        events = Subscriber(server.events_endpoint, keys=stranger / "client")
        assert events.receive(0.5) is None  # by now, both have been refused
        with pytest.raises(ServiceTimeoutError, match="keys"):
            client.ping()
    (folder / "second.key").write_bytes((stranger / "server/client.key").read_bytes())
    again = Server(planner, server.endpoint, server.events_endpoint, keys=folder)
    with client, events, again.running():
        client.timeout = 20
        assert events.receive(20).run == client.ping().run


@pytest.mark.skipif(sys.platform == "win32", reason="it has no ipc://")
def test_an_ipc_path_is_taken_over_only_from_a_dead_server(planner, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ipc")
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(folder / "in"))
    (folder / "notes").write_text("mine")
    with Server(planner, f"ipc://{folder}/in", ANY_PORT).running() as first:
        for name in ("in", "notes"):
            with pytest.raises(InputError, match="in use"):
                Server(planner, f"ipc://{folder}/{name}", ANY_PORT)
        with Client(first.endpoint) as client:
            assert client.ping().run
    assert (folder / "notes").read_text() == "mine"
