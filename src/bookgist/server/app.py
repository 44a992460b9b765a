"""The application. It assumes nothing of where the library is kept or the jobs are run."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from bookgist.errors import BookgistError
from bookgist.library import Library
from bookgist.logs import log
from bookgist.server import routes
from bookgist.server.access import Access
from bookgist.server.errors import ApiError
from bookgist.server.middleware import AccessMiddleware, refused
from bookgist.server.routes.site import STATIC
from bookgist.server.services import Services
from bookgist.server.targets import Targets

_REMIND_EVERY = 60  # seconds
# On Windows, Python takes these from the registry, where other programs may have set them wrong.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(library: Library, access: Access, targets: Targets, upload_bytes: int) -> FastAPI:
    services = Services(library, access, targets, upload_bytes)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        chores = asyncio.gather(
            services.reading.run(_warm_up),
            _keep_reminding(services),
            services.covers.keep_making(),
            return_exceptions=True,
        )
        yield
        chores.cancel()
        with suppress(asyncio.CancelledError):  # Unless it is awaited, asyncio logs it as an error.
            await chores
        for pool in (services.parsing, services.reading, services.calling):
            pool.close()

    # FastAPI's own traces and logs would hold the launch link and the text of exceptions.
    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "logs": False},
    )
    app.state.services = services
    app.include_router(routes.api)
    for suffix, media_type in _TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/assets", StaticFiles(directory=STATIC / "assets", check_dir=False), "assets")
    for kind in (BookgistError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _answer)
    app.add_middleware(AccessMiddleware, access, services.metrics, upload_bytes)
    return app


async def _answer(_: Request, error: Exception) -> Response:
    match error:
        case BookgistError():
            refusal = ApiError.of(error)
        case RequestValidationError():
            first = error.errors()[0]
            refusal = ApiError("invalid", f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")
        case HTTPException(
            __cause__=ApiError() as refusal
        ):  # The middleware raised it while FastAPI read the body.
            pass
        case HTTPException(status_code=404 | 405):
            refusal = ApiError("not_found", "There is nothing here.")
        case _:
            refusal = ApiError("invalid", "The request's body cannot be read.")
    return refused(refusal)


def _warm_up(_: Library) -> None:
    """Do nothing. Running this starts a pool's process, and has it import what the requests need."""


async def _keep_reminding(services: Services) -> None:
    environment = services.library.environment
    while environment.notify_url or environment.config.review.escalate_to:
        try:
            await services.calling.run(_remind)
        except ApiError as failure:
            log("reminders failed", failure)
        await asyncio.sleep(_REMIND_EVERY)


def _remind(library: Library) -> None:
    for ticket in library.reviews():
        try:
            if ticket.overdue and library.get(ticket.job).review.remind():
                log("reminder sent", job=ticket.job)
        except BookgistError as failure:  # It is tried again in the next round.
            log("reminder failed", failure, job=ticket.job)
