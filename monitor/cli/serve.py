"""`serve` and `demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitor.cli.common import DEFAULT_DATA, ConfigOption, DataOption

if TYPE_CHECKING:
    from monitor.config import Config

DEMO_DATA = Path(".agent-monitor-demo")

HostOption = Annotated[
    str | None, typer.Option(help="Any address but loopback needs tokens. [default: 127.0.0.1]")
]
PortOption = Annotated[int | None, typer.Option(help="The HTTP port. [default: 4318]")]
GrpcPortOption = Annotated[
    int | None, typer.Option(help="The OTLP/gRPC port; 0 turns it off. [default: 4317]")
]


def serve(
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
    host: HostOption = None,
    port: PortOption = None,
    grpc_port: GrpcPortOption = None,
) -> None:
    """Take traces, score them, and serve metrics and review pages."""
    from monitor.service import serve

    serve(_service_config(config, {}, host=host, port=port, grpc_port=grpc_port), data)


def demo(
    config: ConfigOption = None,
    data: Annotated[
        Path, typer.Option(help="The demo's own folder, cleared at each start.")
    ] = DEMO_DATA,
    host: HostOption = None,
    port: PortOption = None,
    grpc_port: GrpcPortOption = 0,
) -> None:
    """Run the service on a simulated agent whose second version goes wrong."""
    from functools import partial

    from monitor.cli.views.demo import report
    from monitor.demo.traffic import NOTICE, clear_folder, play
    from monitor.service import serve

    apart: dict[str, Any] = {
        "store": {"url": None},
        "kafka": {"brokers": None},
        "events": {"endpoint": None},
    }
    history: dict[str, Any] = {  # hours arrive in seconds
        "privacy": {"passing_texts_per_minute": 10_000},
        "sessions": {"idle_seconds": 2},
    }
    settings = _service_config(config, apart | history, host=host, port=port, grpc_port=grpc_port)
    clear_folder(data)
    serve(settings, data, partial(play, typer.echo, partial(report, data)), NOTICE)


def _service_config(
    path: Path | None, overrides: dict[str, Any], **server: str | int | None
) -> "Config":
    from monitor.config import load_config
    from monitor.logs import start_logging

    start_logging()
    given = {key: value for key, value in server.items() if value is not None}
    return load_config(path, {"server": given, **overrides})
