"""One module for each part of the API. A function's name is its operation's id."""

from fastapi import APIRouter

from bookgist.server.errors import Problem
from bookgist.server.routes import (
    connection,
    conversations,
    library,
    outline,
    reading,
    review,
    runs,
    search,
    site,
    study,
)

api = APIRouter(
    responses={"default": {"model": Problem, "description": "A refusal"}},
    generate_unique_id_function=lambda route: route.name,
)
for part in (site, connection, library, search, runs, outline, reading, conversations, study, review):
    api.include_router(part.router)
