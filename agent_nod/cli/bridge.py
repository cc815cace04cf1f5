"""`agent-nod bridge` and `agent-nod demo`: make a head move."""

import typer

app = typer.Typer(help="Connect the service to an animation engine.", no_args_is_help=True)


def demo() -> None:
    """Watch a head speak and nod in the browser."""
