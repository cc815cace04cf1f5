"""The `agent-nod` command. Commands import what they need when they run, so `--help` is quick."""

import io
import logging
import sys

import typer

from agent_nod.cli import bridge, demo, evaluate, motion, plan, rebuild, serve, train
from agent_nod_bridge import AgentNodError

EXTRA_BY_MODULE = {
    "matplotlib": "plot",
    **dict.fromkeys(["hmmlearn", "joblib", "python_calamine", "scipy", "sklearn"], "train"),
    **dict.fromkeys(["av", "cv2"], "video"),
    **dict.fromkeys(["dask", "distributed"], "cluster"),
    **dict.fromkeys(["defusedxml", "stomp"], "vhmsg"),
    "pythonosc": "vmc",
    "websockets": "web",
}

app = typer.Typer(
    help="Make a virtual agent nod like a person.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (plan.plan, serve.serve, demo.demo, serve.keys, train.train, evaluate.evaluate):
    app.command()(command)
app.command()(rebuild.rebuild_models)
app.add_typer(bridge.app, name="bridge")
app.add_typer(motion.app, name="motion")


def main() -> None:
    """Run a command; a user's mistake ends it with one line instead of a traceback."""
    # Whatever Windows' code page is, pipes carry UTF-8.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # for files' names
    logging.basicConfig(format="%(message)s")
    for package in ("agent_nod", "agent_nod_bridge"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        sys.exit(app(prog_name="agent-nod", standalone_mode=False))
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
        extra = EXTRA_BY_MODULE.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        extra = "video" if extra == "train" and "motion" in sys.argv[1:2] else extra
        sys.exit(f'error: this needs an extra; in the agent-nod folder: pip install ".[{extra}]"')
