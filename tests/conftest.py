import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from agent_nod import NodPlanner
from agent_nod.service.server import Server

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
