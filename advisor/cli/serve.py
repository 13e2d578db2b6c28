"""advisor serve"""

from typing import Annotated

from typer import Option


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
) -> None:
    """Start the HTTP service."""
    import uvicorn

    from advisor.service.app import create_app

    uvicorn.run(create_app(), host=host, port=port)
