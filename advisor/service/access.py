"""Who may do what."""

import secrets
from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from advisor.errors import AdvisorError
from advisor.service.state import Running

_bearer = HTTPBearer(auto_error=False, scheme_name="token", description="The value of ADVISOR_TOKEN.")

Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


async def require_token(service: Running, credentials: Credentials) -> None:
    token = service.settings.token
    if not token:
        raise AdvisorError("learning_off", "Stored data is closed to HTTP. Start the service with ADVISOR_TOKEN set.")
    given = credentials.credentials.encode("latin-1") if credentials else b""  # the bytes that were sent
    if not secrets.compare_digest(given, token.get_secret_value().encode()):
        raise AdvisorError("unauthorized", "This needs the service's token. Send 'Authorization: Bearer <token>'.")


async def allow_advice(service: Running, credentials: Credentials) -> None:
    if service.settings.protect_advice:
        await require_token(service, credentials)
