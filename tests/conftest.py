import os
import subprocess
import sys
from pathlib import Path

import msgspec
import onnxruntime
import pytest
from hypothesis import settings

from agent_nod import NodPlanner
from agent_nod.service.server import Server
from agent_nod.training.audio.voices import synthesise
from agent_nod_bridge.protocol.audio import to_pcm

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora and clips, which is no part of the repository."""
    folder = os.environ.get("AGENT_NOD_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set AGENT_NOD_DATA to run the tests on real data")
    return Path(folder)


@pytest.fixture(scope="session")
def cli():
    """Run `agent-nod` as a user would."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "agent_nod", *map(str, arguments)]
        return subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=300, **options
        )

    return run


@pytest.fixture(scope="session")
def planner():
    return NodPlanner()


@pytest.fixture
def server(planner):
    with Server(planner, "tcp://127.0.0.1:*", "tcp://127.0.0.1:*").running() as running:
        yield running


class Voice:
    """Real speech from Piper, with the true span of each word."""

    text = "Yes, that is a really good idea. It leaves at nine. No, I cannot book it for you."

    def __init__(self):
        onnxruntime.set_seed(0)
        self.samples, self.rate, self.spans = synthesise("piper:en_US-ljspeech-medium", self.text)
        self.pcm = to_pcm(self.samples)

    def check(self, words, gestures):
        """The words are the text's, there is a yes and a no, and each gesture is on its word."""
        words, gestures = msgspec.to_builtins([words, gestures])
        assert [word["text"] for word in words] == self.text.split()
        assert {(0, "agree"), (11, "negate")} <= {(g["word"], g["function"]) for g in gestures}
        for gesture in gestures:
            start, end = self.spans[gesture["word"]]
            assert start - 0.1 <= gesture["stroke"] <= end + 0.1


@pytest.fixture(scope="session")
def voice():
    return Voice()
