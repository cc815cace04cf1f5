import queue
import subprocess
import sys
from functools import partial
from urllib.parse import quote_plus, unquote_plus
from xml.etree.ElementTree import fromstring

import pytest
import stomp

from agent_nod_bridge import Client
from agent_nod_bridge.adapters import vhmsg

from . import rigs

SCOPE = "DEFAULT_SCOPE"
ACT = "<act><bml><speech>Yes, 100% + a café.</speech></bml></act>"


class Neighbour:
    """Another component on the bus, written on stomp.py alone."""

    def __init__(self, port):
        self.frames = queue.Queue()
        self.link = stomp.Connection([("127.0.0.1", port)], auto_content_length=False)
        self.link.set_listener("", self)
        self.link.connect(wait=True)
        replies = "MESSAGE_PREFIX IN ('vrSpeak', 'vrComponent', 'vrProcEnd', 'ready')"
        selector = f"ELVISH_SCOPE = '{SCOPE}' AND {replies}"
        self.link.subscribe(f"/topic/{SCOPE}", id="1", headers={"selector": selector})
        self.send("ready")
        self.hear_until("ready ")

    def on_message(self, frame):
        self.frames.put(frame)

    def send(self, operation, arguments=""):
        headers = {"ELVISH_SCOPE": SCOPE, "MESSAGE_PREFIX": operation}
        self.link.send(f"/topic/{SCOPE}", f"{operation} {quote_plus(arguments)}", headers=headers)

    def hear(self):
        self.last = self.frames.get(timeout=rigs.PATIENCE)
        return unquote_plus(self.last.body)

    def call_roll(self):
        """Return once the bridge is subscribed."""
        rigs.wait_until(lambda: self.send("vrAllCall") or self.frames.qsize())

    def hear_until(self, start):
        while not (message := self.hear()).startswith(start):
            pass
        return message


@pytest.fixture(scope="module")
def make_broker(tmp_path_factory):
    rigs.require(rigs.ACTIVEMQ_JAR.exists(), "ActiveMQ")
    return lambda: rigs.Broker(tmp_path_factory.mktemp("activemq"))


@pytest.fixture(scope="module")
def broker(make_broker):
    with make_broker() as broker:
        yield broker


@pytest.fixture
def neighbour(broker):
    neighbour = Neighbour(broker.port)
    yield neighbour
    neighbour.link.disconnect()


def bridge_command(broker, server, *options):
    address = f"127.0.0.1:{broker.port}"
    return rigs.command(
        "bridge", "vhmsg", "--broker", address, "--server", server.endpoint, *options
    )


@pytest.fixture
def bridge(broker, server, neighbour):
    with bridge_command(broker, server, "--agent", "Brad") as process:
        assert neighbour.hear() == "vrComponent nvb generator"
        yield process


def test_vr_express_is_answered_as_nvbg_would(bridge, neighbour):
    neighbour.send("vrExpress", f"Brad user 1-1 {ACT}")
    *address, xml = neighbour.hear().split(" ", 4)
    assert address == ["vrSpeak", "Brad", "user", "1-1"]
    assert "".join(fromstring(xml).itertext()) == "Yes, 100% + a café."
    assert fromstring(xml).find("bml/head").get("type") == "NOD"
    headers = neighbour.last.headers
    assert (headers["VHMSG"], headers["MESSAGE_TYPE_VHMSG"]) == ("VHMSG", "VHMSG")
    assert headers["VHMSG_VERSION"] == "1.0.0.0"


def test_bad_messages_and_other_characters_are_skipped(bridge, neighbour):
    for arguments in [
        "",
        "Brad user 1 <act>private &",
        f"Rachel user 2 {ACT}",
        f"Brad user 3 {ACT}",
    ]:
        neighbour.send("vrExpress", arguments)
    assert neighbour.hear().startswith("vrSpeak Brad user 3 ")
    log = rigs.terminate(bridge)
    assert log.count("skipped") == 2
    assert "private" not in log
    assert sys.platform == "win32" or neighbour.hear() == "vrProcEnd nvb"


@pytest.mark.parametrize("name", ["nvb", "all"])
def test_the_launcher_finds_and_stops_it(bridge, neighbour, name):
    neighbour.send("vrKillComponent", "renderer")
    neighbour.send("vrAllCall")
    assert neighbour.hear() == "vrComponent nvb generator"
    neighbour.send("vrKillComponent", name)
    assert neighbour.hear() == "vrProcEnd nvb"
    assert bridge.wait(rigs.PATIENCE) == 0


def test_the_character_still_speaks_without_the_service(broker, neighbour):
    client = Client(f"tcp://127.0.0.1:{rigs.free_port()}", timeout=0.1)
    with client, rigs.in_thread(partial(vhmsg.run, client, f"127.0.0.1:{broker.port}", SCOPE, ())):
        neighbour.hear_until("vrComponent")
        neighbour.send("vrExpress", f"Brad user 1 {ACT}")
        reply = neighbour.hear_until("vrSpeak")
    assert "vrSpoke" in reply
    assert "<head" not in reply


def test_it_waits_for_the_broker_and_outlives_a_restart(make_broker, server):
    broker = make_broker()
    with bridge_command(broker, server) as bridge:
        for _ in range(2):
            assert "waiting" in bridge.stderr.readline()
            with broker:
                assert "answering" in bridge.stderr.readline()
                neighbour = Neighbour(broker.port)
                neighbour.call_roll()
                neighbour.send("vrExpress", f"Brad user 1 {ACT}")
                assert "<head" in neighbour.hear_until("vrSpeak")
        rigs.terminate(bridge)


def test_the_example(bridge, broker):
    line = [sys.executable, rigs.EXAMPLES / "vr_express.py", str(broker.port)]
    printed = subprocess.check_output(line, encoding="utf-8", timeout=rigs.PATIENCE)
    assert printed.startswith("vrSpeak Brad user utterance-1 ")
    assert '<gaze target="user" start="sp1:T0"/>' in printed
    assert '<head type="NOD"' in printed
