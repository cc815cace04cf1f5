import asyncio
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack
from itertools import repeat

import pytest
from websockets.sync.client import connect

from agent_nod_bridge import Client

from . import crowd, rigs


@pytest.fixture
def replicas():
    """Yield HAProxy's address, and each replica's service by its `run`."""
    rigs.require(shutil.which("haproxy"), "HAProxy")
    front, *ports = (rigs.free_port() for _ in range(3))
    places = dict(zip(["FRONT", "REPLICA_1", "REPLICA_2"], [front, *ports], strict=True))
    environment = {f"AGENT_NOD_{name}": f"127.0.0.1:{port}" for name, port in places.items()}
    with ExitStack() as stack:
        services, anywhere = {}, "tcp://127.0.0.1:*"
        serve = "serve", "--bind", anywhere, "--publish", anywhere
        for port, service in [(port, stack.enter_context(rigs.command(*serve))) for port in ports]:
            requests, events = re.findall(r"tcp://[\d.:]+", service.stderr.readline())
            bridge = "bridge", "websocket", "--port", port, "--server", requests, "--events", events
            stack.enter_context(rigs.command(*bridge))
            with Client(requests) as client:
                services[client.ping().run] = service
        for port in ports:
            rigs.wait_until(lambda port=port: rigs.listening(port))
            with connect(f"ws://127.0.0.1:{port}", proxy=None) as peer:
                peer.recv(rigs.PATIENCE)
        line = ["haproxy", "-q", "-f", rigs.EXAMPLES / "haproxy.cfg"]
        proxy = stack.enter_context(subprocess.Popen(line, env=os.environ | environment))
        stack.callback(proxy.kill)
        rigs.wait_until(lambda: rigs.listening(front))
        yield f"127.0.0.1:{front}", services


def test_when_a_replica_dies_its_agents_move_and_the_others_lose_nothing(replicas):
    address, services = replicas
    doomed, spared = services

    async def load():
        agents, _tasks = crowd.start(40, address, repeat("Yes, that is a good idea."), 0.25)
        twins, _more = crowd.start(40, address, repeat("Fine."), 0.5)
        while not all(agent.runs for agent in agents + twins):
            await asyncio.sleep(0.05)
        assert [agent.runs for agent in agents] == [twin.runs for twin in twins]
        for task in _more:
            task.cancel()
        await asyncio.sleep(0.5)
        services[doomed].kill()
        killed = time.monotonic()
        await asyncio.sleep(5)
        return agents, killed

    agents, killed = asyncio.run(load())
    stayed = [agent for agent in agents if agent.runs[0] == spared]
    assert 8 < len(stayed) < 32
    for agent in agents:
        assert agent.runs[-1] == spared
        assert agent.events[-1][0] > killed + 3
    for agent in stayed:
        numbers = [seq for time, seq, _ in agent.events if time > killed]
        assert (agent.failures, numbers) == (0, list(range(numbers[0], numbers[-1] + 1)))
