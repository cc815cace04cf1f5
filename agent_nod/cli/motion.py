"""`agent-nod motion`: head motion from video."""

import typer

app = typer.Typer(help="Study head motion in video and learn styles.", no_args_is_help=True)
