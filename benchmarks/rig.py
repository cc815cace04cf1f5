"""What the service's benchmarks share: sentences, servers in their own processes, a bare client."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import zmq

ANY_PORT = "tcp://127.0.0.1:*"
BASELINES = str(Path(__file__).with_name("baselines.py"))
SERVE = ["-m", "agent_nod", "serve", "--bind", ANY_PORT, "--publish", ANY_PORT]


class Running(NamedTuple):
    pid: int
    endpoints: list[str]
    seconds_to_start: float


def data_folder() -> Path:
    return Path(
        os.environ.get("AGENT_NOD_DATA") or sys.exit("set AGENT_NOD_DATA; see docs/development.md")
    )


def web_sentences(fewest: int = 1, most: int = 1000) -> list[str]:
    """Distinct sentences of UD English EWT, which no shipped model was trained on."""
    treebank = (data_folder() / "ud-ewt" / "en_ewt-ud-dev.conllu").read_text(encoding="utf-8")
    sentences = dict.fromkeys(re.findall(r"^# text = (.*)$", treebank, re.MULTILINE))
    return [sentence for sentence in sentences if fewest <= len(sentence.split()) <= most]


def assistant_turns() -> list[str]:
    return (
        (data_folder() / "text" / "agent-utterances.txt").read_text(encoding="utf-8").splitlines()
    )


@contextmanager
def running(*arguments: str) -> Iterator[Running]:
    """Start a Python server that names its endpoints on its first line of standard error."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as child:
        try:
            assert child.stderr
            line = child.stderr.readline()
            endpoints = re.findall(r"tcp://[\d.:]+", line) or sys.exit(line + child.stderr.read())
            yield Running(child.pid, endpoints, time.perf_counter() - started)
        finally:
            child.terminate()


def dealer(server: Running) -> zmq.Socket[bytes]:
    socket = zmq.Context.instance().socket(zmq.DEALER)
    socket.linger, socket.rcvtimeo = 0, 60_000
    socket.connect(server.endpoints[0])
    round_trip(socket, request(text="Hello."))
    return socket


def request(**fields: Any) -> bytes:
    return msgspec.msgpack.encode({"v": 1, "type": "speak", **fields})


def round_trip(socket: zmq.Socket[bytes], message: bytes) -> float:
    """Return the milliseconds until the reply has been decoded."""
    started = time.perf_counter()
    socket.send(message)
    reply = msgspec.msgpack.decode(socket.recv())
    elapsed = time.perf_counter() - started
    assert reply.get("type") != "error", reply
    return 1000 * elapsed
