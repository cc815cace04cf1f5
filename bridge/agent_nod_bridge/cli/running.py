"""Runs a command; a user's mistake ends it with one line instead of a traceback."""

import io
import logging
import signal
import sys
import threading
from collections.abc import Mapping
from typing import Any

import typer

from agent_nod_bridge import AgentNodError

BRIDGE_EXTRAS = {
    "defusedxml": "vhmsg",
    "stomp": "vhmsg",
    "pythonosc": "vmc",
    "prometheus_client": "web",
    "websockets": "web",
}


def new_app(summary: str) -> typer.Typer:
    """A program with plain help, which leaves errors to `run`."""
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def run(app: typer.Typer, name: str, folder: str, extra_by_module: Mapping[str, str]) -> None:
    """`folder` is what pip installs this command's extras from."""
    # Whatever Windows' code page is, pipes carry UTF-8.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # for files' names
    logging.basicConfig(format="%(message)s")
    set_log_level("info")
    try:
        command = typer.main.get_command(app)
        _read_environment(command)
        sys.exit(command(prog_name=name, standalone_mode=False))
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


def stop_on_signals() -> threading.Event:
    """Return an event that Ctrl+C and SIGTERM set, so that an adapter can take its leave."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def set_log_level(level: str) -> str:
    for package in ("agent_nod", "agent_nod_bridge"):
        logging.getLogger(package).setLevel(level.upper())
    return level


def _read_environment(command: Any) -> None:
    """Let `AGENT_NOD_SOME_OPTION` stand for `--some-option`, in commands that use the network."""
    for subcommand in getattr(command, "commands", {}).values():
        _read_environment(subcommand)
    if any("--keys" in option.opts for option in command.params):
        for option in command.params:
            name = option.opts[0].removeprefix("--").replace("-", "_").upper()
            option.envvar = [f"AGENT_NOD_{name}", *filter(None, [option.envvar])]
