"""The `agent-monitor` command."""

import io
import sys

from monitor.cli import (
    alerts,
    calibrate,
    cases,
    compare,
    config,
    data,
    learn,
    rescore,
    score,
    serve,
    test,
)
from monitor.cli.common import new_group, printable
from monitor.errors import InputError, UnavailableError

app = new_group("Scores AI agents in production, alerts on drops, and turns failures into tests.")
for command in (
    serve.serve,
    serve.demo,
    score.score,
    test.test,
    compare.compare,
    calibrate.calibrate,
    learn.learn,
    rescore.rescore,
    data.forget,
    data.backup,
    data.dead_letters,
):
    app.command()(command)
app.add_typer(cases.app, name="cases")
app.add_typer(alerts.app, name="alerts")
app.add_typer(config.app, name="config")


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the locale may lack a user's letters
    try:
        app()
    except (InputError, UnavailableError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
