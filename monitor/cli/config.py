"""`config`: checks a config, and describes its form."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import ConfigOption, new_group
from monitor.errors import InputError

if TYPE_CHECKING:
    from monitor.config import Config

app = new_group("Check a config, or print its JSON Schema.")


@app.command()
def check(
    file: Annotated[Path | None, typer.Argument(help="The same as --config.")] = None,
    config: ConfigOption = None,
    judge: Annotated[bool, typer.Option("--judge", help="Also call the judge once.")] = False,
) -> None:
    """Validate the config and the environment, and list the dimensions that they give."""
    from monitor.config import load_config

    settings = load_config(file or config)
    width = max((len(dimension.name) for dimension in settings.all_dimensions), default=0)
    typer.echo(f"{file or config or 'the default config'} is valid")
    for each in settings.all_dimensions:
        line = f"  {each.name:{width}}  threshold {each.threshold:g}, weight {each.weight:g}"
        typer.echo(f"{line}, by session" if each.scope == "session" else line)
    if judge:
        typer.echo(_call_judge(settings))


@app.command()
def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    import json

    from monitor.config import Config

    typer.echo(json.dumps(Config.model_json_schema(), indent=2))


def _call_judge(settings: "Config") -> str:
    import asyncio

    from scorers.endpoint import EndpointError

    judge = settings.judge.build(settings.redactor)
    if judge is None:
        raise InputError("no judge is configured: set judge.base_url and judge.model")
    try:
        return asyncio.run(judge.check())
    except EndpointError as error:
        raise InputError(str(error)) from None
