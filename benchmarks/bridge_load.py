"""Agents on one WebSocket bridge, each speaking a sentence every 6 s: `bridge_load.py [AGENTS]`."""

import asyncio
import sys
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from rig import SERVE, running, web_sentences

from agent_nod_bridge.clients.addresses import allow_many_connections

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.bridge.adapters import crowd, rigs

INTERVAL, SECONDS = 6.0, 18.0


async def load(count, address, processes):
    agents, _tasks = crowd.start(count, address, cycle(web_sentences(12, 20)), INTERVAL)
    await asyncio.sleep(INTERVAL + 1)
    began, before = time.monotonic(), [sum(each.cpu_times()[:2]) for each in processes.values()]
    await asyncio.sleep(SECONDS)
    waits = [1000 * took for agent in agents for at, _, took in agent.events if at > began]
    print(
        f"{count} agents: {len(waits) / SECONDS:.0f} sentences a second, "
        f"{sum(agent.failures for agent in agents)} failures; from a request to its event "
        f"{np.median(waits):.1f} ms, and {np.percentile(waits, 99):.1f} ms at the 99th percentile"
    )
    for (name, process), used in zip(processes.items(), before, strict=True):
        share = (sum(process.cpu_times()[:2]) - used) / SECONDS
        print(f"  {name}: {share:.0%} of a core, {process.memory_info().rss / 2**20:.0f} MiB")


def main(agents="2000"):
    allow_many_connections()
    port = rigs.free_port()
    with running(*SERVE) as server:
        endpoints = "--server", server.endpoints[0], "--events", server.endpoints[1]
        with rigs.command("bridge", "websocket", "--port", port, *endpoints) as bridge:
            rigs.wait_until(lambda: rigs.listening(port))
            processes = {
                "service": psutil.Process(server.pid),
                "bridge": psutil.Process(bridge.pid),
            }
            asyncio.run(load(int(agents), f"127.0.0.1:{port}", processes))


if __name__ == "__main__":
    main(*sys.argv[1:])
