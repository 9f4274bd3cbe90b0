"""`serve` and `demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import DEFAULT_DATA, ConfigOption, DataOption

if TYPE_CHECKING:
    from monitor.config import Config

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
    from monitor.service.run import serve

    serve(_service_config(config, host=host, port=port, grpc_port=grpc_port), data)


def _service_config(path: Path | None, **server: str | int | None) -> "Config":
    from monitor.config import load_config
    from monitor.logs import start_logging

    start_logging()
    given = {key: value for key, value in server.items() if value is not None}
    return load_config(path, {"server": given})
