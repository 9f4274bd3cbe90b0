"""The `agent-monitor` command."""

import importlib
import io
import sys
from importlib.util import find_spec

from monitor.cli import data, serve
from monitor.cli.common import new_group, printable
from monitor.errors import InputError, UnavailableError

app = new_group("Scores AI agents in production, alerts on drops, and turns failures into tests.")
app.command()(serve.serve)
app.command()(serve.demo)
app.command()(data.forget)
app.command()(data.backup)

# TEMPORARY while the commands land.
for name in ("score", "test", "compare", "calibrate"):
    if find_spec(f"monitor.cli.{name}"):
        app.command()(getattr(importlib.import_module(f"monitor.cli.{name}"), name))
for name in ("cases", "alerts", "config"):
    if find_spec(f"monitor.cli.{name}"):
        app.add_typer(importlib.import_module(f"monitor.cli.{name}").app, name=name)


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the locale may lack a user's letters
    try:
        app()
    except (InputError, UnavailableError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
