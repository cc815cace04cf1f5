"""What the browser tests share."""

import re
from contextlib import contextmanager
from pathlib import Path

from agent_nod_bridge.adapters.websocket import WebSocketBridge

from ..adapters import rigs

ROOT = rigs.EXAMPLES.parent
WEB = ROOT / "bridge/agent_nod_bridge/web"
NODE_MODULES = Path(__file__).with_name("node_modules")


def snippets(page, language="js"):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@contextmanager
def bridge_to(server, port=0):
    endpoints = {"server": server.endpoint, "events": server.events_endpoint}
    bridge = WebSocketBridge("127.0.0.1", port, **endpoints)
    with rigs.in_thread(bridge.run):
        yield bridge
