"""For `uvicorn api.main:app`."""

from advisor.service.app import create_app

app = create_app()
