"""Options and output that the commands share."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

    from monitor.config import Config
    from monitor.store import Store
    from monitor.store.decisions import Signature

DEFAULT_DATA = Path(".agent-monitor")

ConfigOption = Annotated[
    Path | None, typer.Option("--config", envvar="AGENT_MONITOR_CONFIG", help="A YAML config.")
]
DataOption = Annotated[
    Path, typer.Option("--data", envvar="AGENT_MONITOR_DATA", help="The data folder.")
]
CommentOption = Annotated[str, typer.Option("--comment", help="Why, for your team.")]


class By(StrEnum):
    turn = "turn"
    session = "session"


ByOption = Annotated[By, typer.Option("--by", help="Take each turn, or each whole session.")]

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def new_group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


@contextmanager
def open_store(config_path: Path | None, data: Path) -> Iterator[tuple["Config", "Store"]]:
    from monitor.config import load_config
    from monitor.store import Store

    config = load_config(config_path)
    with closing(Store.open(config, data)) as store:
        yield config, store


def signed(comment: str, config: "Config", store: "Store") -> "Signature":
    """A decision is recorded under the name of the system's user."""
    import getpass

    from monitor.store.decisions import Signature

    try:
        name = f"{getpass.getuser()} (command line)"
    except (KeyError, OSError):  # a container may run as an id that has no name
        name = "command line"
    return Signature.of(name, comment, config.redactor.keyed(store.secret))


def console(*, stderr: bool = False) -> "Console":
    """Markup is off, since much of what is printed is users' text. Pipes are not cut to 80."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 160
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def printable(text: str) -> str:
    """Users' text with nothing in it that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)


def plain(text: str | None, limit: int | None = None, style: str = "") -> "Text":
    """Users' text for Rich; with a `limit`, as one line of at most that length."""
    from rich.text import Text

    from scorers.text import excerpt

    return Text(printable(text or "" if limit is None else excerpt(text, limit)), style)


def print_json_lines(values: Iterable[Any]) -> None:
    """As UTF-8, whatever the locale."""
    import msgspec

    encode = msgspec.json.Encoder(enc_hook=str).encode
    for value in values:
        sys.stdout.buffer.write(encode(value) + b"\n")
    sys.stdout.buffer.flush()
