"""Options that commands share, as in `server: Server = DEFAULT_SERVER, as_json: Json = False`."""

from typing import Annotated

import typer

# The SDK's default, repeated because importing it would load gRPC. A test holds the two together.
DEFAULT_SERVER = "127.0.0.1:50051"

Server = Annotated[
    str,
    typer.Option(
        "--server",
        envvar="EUCHRE_SERVER",
        metavar="ADDRESS",
        callback=lambda value: value.strip(),
        help="The arena: host:port, grpcs://host:port or unix:path.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
