"""Runs a command; a user's mistake ends it with one line instead of a traceback."""

import io
import logging
import sys
from collections.abc import Mapping

import typer

from agent_nod_bridge import AgentNodError

BRIDGE_EXTRAS = {"defusedxml": "vhmsg", "stomp": "vhmsg", "pythonosc": "vmc", "websockets": "web"}


def run(app: typer.Typer, name: str, folder: str, extra_by_module: Mapping[str, str]) -> None:
    """`folder` is what pip installs this command's extras from."""
    # Whatever Windows' code page is, pipes carry UTF-8.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # for files' names
    logging.basicConfig(format="%(message)s")
    for package in ("agent_nod", "agent_nod_bridge"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        sys.exit(app(prog_name=name, standalone_mode=False))
    except typer.TyperException as error:
        message = error.format_message()
        if message.startswith("Usage:"):  # no command was named
            print(message)
        else:
            print(f"error: {message}", file=sys.stderr)
        sys.exit(error.exit_code)
    except (AgentNodError, OSError) as error:
        sys.exit(f"error: {error}")
    except UnicodeError:
        sys.exit("error: the input is not UTF-8 text; save it as UTF-8")
    except ModuleNotFoundError as error:
        extra = extra_by_module.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        install = f'pip install "{folder}[{extra}]"'
        sys.exit(f"error: this needs an extra; in the agent-nod folder: {install}")
