"""`agent-nod bridge`: make a head move."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from agent_nod_bridge import InputError
from agent_nod_bridge.cli import running
from agent_nod_bridge.messages import DEFAULT_EVENTS, DEFAULT_SERVER

log = logging.getLogger(__name__)
app = running.new_app("Connect the service to an animation engine.")

WEB_PORT = 5872

LogLevel = Annotated[
    Literal["debug", "info", "warning", "error"],
    Option(callback=running.set_log_level, case_sensitive=False, help="None logs text or audio."),
]
Requests = Annotated[str, Option(metavar="EP", help="Where the service takes requests.")]
ClientKeys = Annotated[
    Path | None, Option(metavar="DIR", help="The `client` folder that `agent-nod keys` wrote.")
]
Events = Annotated[str, Option(metavar="EP", help="Where the service publishes events.")]
Port = Annotated[int, Option(min=0, max=65535, help="The web port; 0 picks a free one.")]


@app.command()
def websocket(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = WEB_PORT,
    origin: Annotated[
        list[str] | None,
        Option(
            metavar="URL",
            help="Also accept pages from here, or with '*' from anywhere. Repeatable.",
        ),
    ] = None,
    insecure: Annotated[
        bool, Option("--insecure", help="Allow a --host that other machines can reach.")
    ] = False,
    server: Requests = DEFAULT_SERVER,
    events: Events = DEFAULT_EVENTS,
    keys: ClientKeys = None,
    log_level: LogLevel = "info",
) -> None:
    """Serve the protocol to browsers, as JSON with sampled angles."""
    from agent_nod_bridge.adapters.websocket import WebSocketBridge
    from agent_nod_bridge.clients.addresses import is_loopback

    if not (insecure or is_loopback(host)):
        raise InputError(
            f"anyone who reaches {host} could read and move every agent; "
            "use a proxy that authenticates, or pass --insecure"
        )
    stop = running.stop_on_signals()
    web = WebSocketBridge(host, port, server=server, events=events, keys=keys, origins=origin or ())
    log.info("listening on ws://%s", web.address)
    web.run(stop)


@app.command()
def vmc(
    to: Annotated[str, Option(metavar="HOST:PORT", help="The receiver.")] = "127.0.0.1:39539",
    agent: Annotated[str, Option(metavar="NAME", help="Whose head to send.")] = "default",
    offset: Annotated[
        tuple[float, float, float],
        Option(metavar="X Y Z", help="The head bone's position from the neck, in metres."),
    ] = (0.0, 0.08, 0.01),
    ambient: Annotated[
        float, Option(help="How far the head idles, 0 to 3, until the agent's first event.")
    ] = 1.0,
    events: Events = DEFAULT_EVENTS,
    keys: ClientKeys = None,
    log_level: LogLevel = "info",
) -> None:
    """Send the head bone at 60 Hz to a VRM tool in Unity, Unreal or Blender."""
    from agent_nod_bridge.adapters.vmc import run
    from agent_nod_bridge.clients.subscriber import Subscriber

    with Subscriber(events, agent=agent, keys=keys) as subscriber:
        run(subscriber, to, offset, running.stop_on_signals(), ambient=ambient)


@app.command()
def vhmsg(
    broker: Annotated[
        str, Option(metavar="HOST:PORT", envvar="VHMSG_SERVER", help="ActiveMQ's STOMP connector.")
    ] = "127.0.0.1:61613",
    scope: Annotated[str, Option(envvar="VHMSG_SCOPE", help="The topic.")] = "DEFAULT_SCOPE",
    agent: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Answer for this character, not for all. Repeatable."),
    ] = None,
    server: Requests = DEFAULT_SERVER,
    keys: ClientKeys = None,
    log_level: LogLevel = "info",
) -> None:
    """Stand in for NVBG's head behaviour: vrExpress in, vrSpeak out."""
    from agent_nod_bridge.adapters.vhmsg import run
    from agent_nod_bridge.clients.client import Client

    logging.getLogger("stomp.py").setLevel(logging.CRITICAL)  # it would log every retry
    with Client(server, keys=keys) as client:
        run(client, broker, scope, agent or (), running.stop_on_signals())


def main() -> None:
    running.run(app, "agent-nod-bridge", "./bridge", running.BRIDGE_EXTRAS)
