"""Stands in for NVBG's head behaviour on a Virtual Human Toolkit message broker."""

import logging
import queue
import socket
import time
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from threading import Event
from typing import Any
from urllib.parse import quote_plus, unquote_plus

import stomp
from stomp.exception import StompException

from agent_nod_bridge.adapters.vr_speak import vr_speak
from agent_nod_bridge.clients.addresses import parse_address
from agent_nod_bridge.clients.client import Client
from agent_nod_bridge.protocol.errors import InputError, ServiceError
from agent_nod_bridge.protocol.plan import Plan

log = logging.getLogger(__name__)

DEFAULT_PORT = 61613
DEFAULT_SCOPE = "DEFAULT_SCOPE"
COMPONENT = "nvb"  # the name that the toolkit's launcher knows NVBG by
OPERATIONS = "vrExpress", "vrAllCall", "vrKillComponent"
POLL_SECONDS = 0.25
HEARTBEAT_MS = 5_000


def run(client: Client, broker: str, scope: str, agents: Collection[str], stop: Event) -> None:
    """Answer for `agents`, or for all if none is named, until `stop` is set or a message ends us.

    The broker may start later or restart; `broker` is its STOMP connector, as `HOST:PORT`.
    """
    bus = Bus(parse_address(broker, DEFAULT_PORT), scope, OPERATIONS)
    waiting = False
    while not stop.is_set():
        try:
            with bus:
                log.info("answering vrExpress in %s on %s", scope, broker)
                waiting = False
                _serve(bus, client, agents, stop)
                return
        except (StompException, OSError):
            if not waiting:
                log.warning("waiting for a STOMP broker on %s", broker)
            waiting = True
            time.sleep(POLL_SECONDS)


def _serve(bus: "Bus", client: Client, agents: Collection[str], stop: Event) -> None:
    bus.send("vrComponent", f"{COMPONENT} generator")
    while not stop.is_set():
        match bus.receive(POLL_SECONDS):
            case "vrAllCall", _:
                bus.send("vrComponent", f"{COMPONENT} generator")
            case "vrKillComponent", name if name.strip() in (COMPONENT, "all"):
                break
            case "vrExpress", arguments:
                try:
                    if reply := _express(arguments, client, agents):
                        bus.send("vrSpeak", reply)
                except InputError as error:
                    log.warning("skipped a vrExpress: %s", error)
    with suppress(StompException, OSError):  # we are leaving, broker or no broker
        bus.send("vrProcEnd", COMPONENT)


def _express(arguments: str, client: Client, agents: Collection[str]) -> str | None:
    fields = arguments.split(maxsplit=3)
    if len(fields) < 4 or not all(len(name) <= 256 and name.isprintable() for name in fields[:3]):
        raise InputError("its arguments are not AGENT ADDRESSEE ID XML")
    agent, addressee, id, xml = fields
    if agents and agent not in agents:
        return None
    xml = vr_speak(agent, addressee, id, xml, partial(_plan, client, agent, id))
    return f"{agent} {addressee} {id} {xml}"


def _plan(client: Client, agent: str, id: str, text: str) -> Plan:
    try:
        return client.speak(text, agent=agent, id=id)
    except ServiceError as error:  # better a still head than a mute character
        log.warning("speaking without head movements: %s", error)
        return Plan([], [])


class Bus:
    """VHMsg over STOMP. Each `with` is one connection, and its methods raise once that is lost."""

    def __init__(self, address: tuple[str, int], scope: str, operations: Collection[str]) -> None:
        if not scope.isprintable() or scope.split() != [scope]:
            raise InputError(f"{scope!r} is not a scope, such as {DEFAULT_SCOPE}")
        self._address, self._scope, self._topic = address, scope, f"/topic/{scope}"
        self._selector = " OR ".join(f"MESSAGE_PREFIX = '{name}'" for name in operations)
        self._inbox: queue.Queue[str] = queue.Queue(maxsize=64)  # when full, the broker waits

    def __enter__(self) -> "Bus":
        self._connection = connection = stomp.Connection11(
            [self._address],
            reconnect_attempts_max=1,
            timeout=3 * HEARTBEAT_MS / 1000,
            heartbeats=(HEARTBEAT_MS, HEARTBEAT_MS),
            # With a content-length, ActiveMQ makes a bytes message, which VHMsg peers cannot read.
            auto_content_length=False,
        )
        connection.set_listener("inbox", self)
        connection.connect()
        self._await_greeting()
        connection.subscribe(self._topic, id="1", headers={"selector": self._selector})
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(StompException, OSError):
            self._connection.disconnect()

    def on_message(self, frame: Any) -> None:
        """Called by stomp.py, on its own thread."""
        self._inbox.put(frame.body)

    def receive(self, timeout: float) -> tuple[str, str] | None:
        """Return the next (operation, arguments), or None after `timeout` seconds."""
        if not self._connection.is_connected():
            raise ConnectionError("the broker has gone")
        try:
            operation, _, arguments = self._inbox.get(timeout=timeout).partition(" ")
        except queue.Empty:
            return None
        return operation, unquote_plus(arguments)

    def send(self, operation: str, arguments: str) -> None:
        headers = {
            "ELVISH_SCOPE": self._scope,
            "MESSAGE_PREFIX": operation,
            "VHMSG_VERSION": "1.0.0.0",
            "VHMSG": "VHMSG",
            "MESSAGE_TYPE_VHMSG": "VHMSG",
        }
        self._connection.send(self._topic, f"{operation} {quote_plus(arguments)}", headers=headers)

    def _await_greeting(self) -> None:
        # stomp.py's own wait has no time limit, and a port that is not STOMP never greets.
        transport, deadline = self._connection.transport, time.monotonic() + HEARTBEAT_MS / 1000
        while transport.running and time.monotonic() < deadline:
            if transport.is_connected() and (link := transport.socket):
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return
            time.sleep(0.01)
        transport.disconnect_socket()
        raise ConnectionError("the broker did not greet us")
