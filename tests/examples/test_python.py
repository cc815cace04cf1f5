import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_a_subscriber_in_another_process_gets_the_speakers_plan(server):
    command = [sys.executable, ROOT / "examples/subscribe.py", server.events_endpoint]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as subscriber:
        try:
            assert subscriber.stderr.readline().strip() == b"subscribed"
            spoken = subprocess.check_output(
                [sys.executable, ROOT / "examples/speak.py", server.endpoint]
            )
            assert b"kind='nod'" in spoken
            assert subscriber.stdout.read(len(spoken)) == spoken
        finally:
            subscriber.terminate()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_docs_python_runs(server, page, capsys):
    text = (ROOT / page).read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    code = code.replace("tcp://127.0.0.1:5870", server.endpoint)
    exec(code.replace("tcp://127.0.0.1:5871", server.events_endpoint), {})
    assert "nod" in capsys.readouterr().out
