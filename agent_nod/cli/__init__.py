"""The `agent-nod` command. Commands import what they need when they run, so `--help` is quick."""

import sys
from typing import Annotated

import typer

from agent_nod.cli import demo, evaluate, plan, rebuild, serve, train
from agent_nod.cli.motion import commands as motion
from agent_nod_bridge.cli import commands as bridge
from agent_nod_bridge.cli.running import BRIDGE_EXTRAS, new_app, run

EXTRA_BY_MODULE = {
    "matplotlib": "plot",
    **dict.fromkeys(["hmmlearn", "joblib", "python_calamine", "scipy", "sklearn"], "train"),
    **dict.fromkeys(["praatio", "pympi"], "train"),
    **dict.fromkeys(["av", "cv2"], "video"),
    **dict.fromkeys(["dask", "distributed"], "cluster"),
    **dict.fromkeys(["huggingface_hub", "piper"], "piper"),
    **BRIDGE_EXTRAS,
}

app = new_app("Make a virtual agent nod like a person.")
for command in (plan.plan, serve.serve, demo.demo, serve.keys, train.train, evaluate.evaluate):
    app.command()(command)
app.command()(serve.ping)
app.command()(rebuild.rebuild_models)
app.add_typer(bridge.app, name="bridge")
app.add_typer(motion.app, name="motion")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("agent-nod", version("agent-nod"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    extras = EXTRA_BY_MODULE
    if "motion" in sys.argv[1:2]:
        extras = {name: "video" if extra == "train" else extra for name, extra in extras.items()}
    run(app, "agent-nod", ".", extras)
