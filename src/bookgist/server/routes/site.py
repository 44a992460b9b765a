"""The server itself: its settings, signing in, the app's page, health and metrics."""

from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, RedirectResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field

from bookgist.jobs import FORMATS, Options
from bookgist.library import Library
from bookgist.server.services import ServicesDep

STATIC = Path(__file__).parents[1] / "static"

router = APIRouter(tags=["site"])


class ServerInfo(BaseModel):
    version: str
    endpoint: str | None = Field(description="Where a new book would be sent; null for the offline engine.")
    model: str | None
    can_connect: bool = Field(description="Whether a model can be connected through this API.")
    defaults: Options
    formats: list[str]
    targets: list[str] = Field(description="The names of the publish targets.")
    upload_bytes: int = Field(description="The largest file that it takes.")


@router.get("/api/server")
def get_server(services: ServicesDep) -> ServerInfo:
    endpoint = (environment := services.library.environment).endpoint()
    return ServerInfo(
        version=version("bookgist"),
        endpoint=endpoint.name if endpoint else None,
        model=endpoint.model if endpoint else None,
        can_connect=services.can_connect,
        defaults=environment.config.defaults,
        formats=list(FORMATS),
        targets=services.targets.names,
        upload_bytes=services.upload_bytes,
    )


@router.get("/", include_in_schema=False)
async def page() -> Response:
    return FileResponse(STATIC / "index.html")


@router.get("/launch", include_in_schema=False)
async def launch(services: ServicesDep, request: Request, token: str = "") -> Response:
    """Right or wrong, the token leaves the address bar."""
    response = RedirectResponse("/", 303)
    services.access.sign_in(token.strip(), request, response)
    return response


@router.get("/healthz", include_in_schema=False)
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/metrics", include_in_schema=False)
async def metrics(services: ServicesDep) -> Response:
    totals = await services.reading.run(Library.totals)
    return Response(services.metrics.render(*totals), media_type=CONTENT_TYPE_PLAIN_0_0_4)
