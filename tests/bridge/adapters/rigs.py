"""The real other ends, for the adapters' tests and benchmark."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
ACTIVEMQ_HOME = Path(os.environ.get("ACTIVEMQ_HOME", "/usr/share/activemq"))
ACTIVEMQ_JAR = ACTIVEMQ_HOME / "bin" / "activemq.jar"
CHROMIUM = shutil.which("chromium")
PATIENCE = 30  # seconds; the machine may be busy


def require(present, what):
    """Skip without `what`, except in CI, which must have installed it."""
    if not present:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{what} is missing; .ci/engines installs it")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def in_thread(run):
    """Call `run(stop)` in the background for the length of the block."""
    stop = threading.Event()
    thread = threading.Thread(target=run, args=[stop], daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(PATIENCE)
    assert not thread.is_alive()


@contextmanager
def command(*arguments):
    """Run `agent-nod` for the length of the block, with its log on `.stderr`."""
    line = [sys.executable, "-m", "agent_nod", *map(str, arguments)]
    with subprocess.Popen(line, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


def terminate(process):
    """Stop a command as a service manager would, expect a clean exit, and return its log."""
    process.terminate()
    log = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 0 or sys.platform == "win32", log  # Windows just kills it
    assert "Traceback" not in log
    return log


class Broker:
    """A throwaway ActiveMQ with a STOMP connector on loopback."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()

    def __enter__(self):
        uri = f"broker:(stomp://127.0.0.1:{self.port})?persistent=false&useJmx=false"
        places = [f"-Dactivemq.home={ACTIVEMQ_HOME}", f"-Dactivemq.base={self.folder}"]
        line = ["java", "-Xmx256m", *places, "-jar", ACTIVEMQ_JAR, "start", uri]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(line, cwd=self.folder, **quiet)
        try:
            wait_until(lambda: listening(self.port))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
