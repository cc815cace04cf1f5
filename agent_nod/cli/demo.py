"""`agent-nod demo`: the service, a bridge and a page with a head, in one process."""

import logging
import threading
from typing import Annotated

from typer import Option

from agent_nod.cli import options
from agent_nod_bridge.cli.commands import WEB_PORT, Events, Port, Requests
from agent_nod_bridge.cli.running import stop_on_signals
from agent_nod_bridge.messages import DEFAULT_EVENTS, DEFAULT_SERVER

log = logging.getLogger(__name__)


def demo(
    port: Port = WEB_PORT,
    voice: Annotated[
        str | None,
        Option(
            "--voice",
            metavar="VOICE",
            help="Speak with a Piper voice: a name, as en_US-ljspeech-medium, or an .onnx file.",
        ),
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    bind: Requests = DEFAULT_SERVER,
    publish: Events = DEFAULT_EVENTS,
    model: options.Model = None,
    style: options.Styles = None,
    spacy_model: options.SpacyModel = None,
    key_words: options.KeyWords = None,
) -> None:
    """Watch a head speak and nod in the browser."""
    planner = options.make_planner(model, None, style, spacy_model, key_words)
    import webbrowser

    from agent_nod.service.server import Server
    from agent_nod.service.voice import Voice
    from agent_nod_bridge.adapters.websocket import WebSocketBridge

    handlers = {"voice": Voice(voice).answer}  # it may download, so Ctrl+C must still work
    stop = stop_on_signals()
    server = Server(planner, bind, publish)
    with server.running():
        web = WebSocketBridge(
            "127.0.0.1",
            port,
            server=server.endpoint,
            events=server.events_endpoint,
            handlers=handlers,
        )
        page = f"http://{web.address}/"
        log.info("The demo is at %s (Ctrl+C stops it)", page)
        if browser:  # some browsers do not return until they close
            threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()
        web.run(stop)
