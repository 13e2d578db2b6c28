"""advisor serve"""

from typing import Annotated

from typer import Option

GRACE_SECONDS = 10  # for requests in flight at shutdown


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
) -> None:
    """Start the web page and the HTTP API. Settings come from ADVISOR_* environment variables."""
    import uvicorn

    from advisor.service.app import create_app

    uvicorn.run(create_app(), host=host, port=port, timeout_graceful_shutdown=GRACE_SECONDS)
