"""`agent-nod serve`, `agent-nod ping` and `agent-nod keys`."""

import gc
import logging
import signal
import sys
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument, Option

from agent_nod.cli.options import (
    KeyWords,
    Model,
    Scorer,
    SpacyModel,
    Styles,
    make_planner,
)
from agent_nod_bridge.cli.commands import ClientKeys, LogLevel, Requests
from agent_nod_bridge.clients.addresses import allow_many_connections
from agent_nod_bridge.messages import DEFAULT_EVENTS, DEFAULT_SERVER

log = logging.getLogger(__name__)


def serve(
    bind: Annotated[str, Option(metavar="EP", help="Where requests come in.")] = DEFAULT_SERVER,
    publish: Annotated[str, Option(metavar="EP", help="Where events go out.")] = DEFAULT_EVENTS,
    keys: Annotated[
        Path | None, Option(metavar="DIR", help="The server folder from `agent-nod keys`.")
    ] = None,
    insecure: Annotated[
        bool, Option("--insecure", help="Allow other machines in without keys.")
    ] = False,
    model: Model = None,
    scorer: Scorer = None,
    styles: Styles = None,
    spacy_model: SpacyModel = None,
    key_words: KeyWords = None,
    log_level: LogLevel = "info",
) -> None:
    """Plan nods for any number of agents over ZeroMQ."""
    stops = signal.SIGINT, signal.SIGTERM
    for number in stops:
        signal.signal(number, lambda *_: sys.exit(0))
    gc.disable()  # loading makes many objects and no garbage
    planner = make_planner(model, scorer, styles, spacy_model, key_words)
    from agent_nod.service.server import Server

    allow_many_connections()
    planner.warm_up()
    server = Server(planner, bind, publish, keys=keys, insecure=insecure)
    for number in stops:
        signal.signal(number, lambda *_: server.stop())
    gc.freeze()  # or each full collection would walk the models' objects, and stall a request
    gc.set_threshold(5_000)  # a request makes a few hundred objects, and next to no cycles
    gc.enable()
    log.info("ready: requests on %s, events on %s", server.endpoint, server.events_endpoint)
    server.run()


def ping(
    server: Requests = DEFAULT_SERVER,
    timeout: Annotated[float, Option(min=0.01, max=3600, help="Seconds to wait.")] = 2.0,
    keys: ClientKeys = None,
) -> None:
    """Print the service's versions, counts and latencies, or fail if it does not answer."""
    from agent_nod_bridge import Client

    with Client(server, agent="ping", timeout=timeout, keys=keys) as client:
        print(msgspec.json.encode(client.ping()).decode())


def keys(folder: Annotated[Path, Argument(help="Gets a server and a client folder.")]) -> None:
    """Make CurveZMQ keys, for serving beyond this machine."""
    from agent_nod_bridge.clients.keys import create_keys

    create_keys(folder)
    log.info("serve with --keys %s, and give clients %s", folder / "server", folder / "client")
