"""Connecting a model. No answer holds a key.

Whatever reaches out to an address is a POST, so that only this server's own pages can ask for it.
"""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from bookgist.jobs import (
    ConnectedModel,
    Connection,
    Halt,
    ListedModel,
    LocalServer,
    ModelChoice,
    PassedTest,
    Provider,
)
from bookgist.server.errors import ApiError
from bookgist.server.services import ServicesDep

router = APIRouter(prefix="/api/connection", tags=["connection"])


class ConnectionInfo(BaseModel):
    current: ConnectedModel | None
    shared: bool = Field(description="Other machines use this server, so its model cannot be changed here.")
    variables: list[str] = Field(description="Environment variables that set the model, to the same effect.")
    providers: list[Provider] = Field(description="Empty if the model cannot be changed here.")


def _changeable(services: ServicesDep) -> Connection:
    if not services.can_connect:
        raise ApiError("fixed_model", "This server's model is set where it is started, and not from here.")
    return services.library.connection


Changeable = Annotated[Connection, Depends(_changeable)]


@router.get("")
def get_connection(services: ServicesDep) -> ConnectionInfo:
    connection = services.library.connection
    return ConnectionInfo(
        # A gateway's path may be a secret, which the users of a shared server are not told.
        current=connection.current() if services.can_connect else None,
        shared=services.shared,
        variables=connection.overridden_by(),
        providers=connection.providers() if services.can_connect else [],
    )


@router.post("/local-servers")
def find_local_servers(connection: Changeable) -> list[LocalServer]:
    """Look for a running Ollama and LM Studio."""
    return connection.local_servers()


@router.post("/models")
def list_models(connection: Changeable, body: ModelChoice) -> list[ListedModel]:
    """The endpoint's own list, which is empty if it has none. Nothing is saved or billed."""
    return connection.models(body)


@router.put("")
async def connect_model(connection: Changeable, body: ModelChoice) -> PassedTest:
    """Test the model with one short passage, and save it if it passes. Started jobs keep their model."""
    halt = Halt()
    try:
        return await asyncio.to_thread(connection.connect, body, halt)
    finally:
        halt.cancel(grace=0)  # A slow model must not keep the server from shutting down.


@router.delete("", status_code=204)
def disconnect_model(connection: Changeable) -> None:
    """Forget the endpoint and its key."""
    connection.disconnect()
