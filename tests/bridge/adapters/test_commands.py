import json
import os
import socket

import pytest

from agent_nod_bridge import InputError
from agent_nod_bridge.clients.addresses import parse_address

from . import rigs


def test_an_address_may_leave_out_its_port():
    assert parse_address("localhost", 7) == ("localhost", 7)
    assert parse_address("[::1]:9", 7) == ("::1", 9)


@pytest.mark.parametrize("text", ["", ":9", "a:b", "a:0", "a:70000", "tcp://a:9", "[::1", "a..b"])
def test_a_bad_address_is_refused(text):
    with pytest.raises(InputError, match="HOST:PORT"):
        parse_address(text, 7)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("vmc --to 127.0.0.1:port", "HOST:PORT"),
        ("vmc --offset 0 nan 0", "metres"),
        ("vmc --ambient nan", "ambient"),
        ("vmc --agent a/b", "agent"),
        ("vmc --events 5871", "cannot connect"),
        ("vhmsg --broker 127.0.0.1:port", "HOST:PORT"),
        ("vhmsg --keys missing", "agent-nod keys"),
        ("websocket --host 0.0.0.0", "--insecure"),
        ("websocket --origin example.com", "not an origin"),
        ("websocket --events 5871 --port 0", "cannot connect"),
        ("websocket --port {busy}", "cannot listen"),
    ],
)
def test_a_mistake_gives_one_line(cli, arguments, complaint):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = cli("bridge", *arguments.format(busy=busy.getsockname()[1]).split())
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    assert complaint in line


def test_ping_takes_its_server_from_the_environment(cli, server):
    def ping(endpoint):
        return cli("ping", "--timeout", 1, env=os.environ | {"AGENT_NOD_SERVER": endpoint})

    assert (
        json.loads(ping(server.endpoint).stdout)["versions"]["agent_nod"] in cli("--version").stdout
    )
    silent = ping(f"tcp://127.0.0.1:{rigs.free_port()}")
    assert (silent.returncode, silent.stdout, silent.stderr.count("\n")) == (1, "", 1)
