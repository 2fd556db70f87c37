"""The card's own line to the project.

Labels travel as plain requests, not through Streamlit's reruns: each is acknowledged once it is on disk,
and sending it again after a restart is harmless. These routes are the card's, and no stable interface.
"""

from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from calibration import MiyarError, Project
from calibration.model.review import Submission
from calibration.workflows.reviewing import ReviewDesk


class _FromCard(BaseModel):
    project: str


class _Save(_FromCard):
    label: Submission


class _AboutLabel(_FromCard):
    event: str


class _AboutReviewer(_FromCard):
    reviewer: str


class _Next(_AboutReviewer):
    criterion: str
    language: str | None = None
    skipped: bool = False
    passed_over: list[str] = []


Body = TypeVar("Body", bound=_FromCard)


def card_routes(project: Project) -> list[Route]:
    def route(name: str, shape: type[Body], act: Callable[[ReviewDesk, Body], BaseModel | None]) -> Route:
        def answer(body: Body) -> Response:
            try:
                desk = project.review_desk()
                # A tab can outlive its server, and the next one on that port may serve another project.
                if desk.project_id() != body.project:
                    raise MiyarError("This address now serves another project. Start this page's project again.")
                result = act(desk, body)
            except MiyarError as error:
                return JSONResponse({"error": str(error)}, 409)
            return JSONResponse(None if result is None else result.model_dump(mode="json"))

        async def endpoint(request: Request) -> Response:
            # Another site's page cannot send this type without asking first, and is never told that it may.
            if request.headers.get("content-type") != "application/json":
                return JSONResponse({"error": "Send application/json."}, 415)
            try:
                body = shape.model_validate_json(await request.body())
            except ValidationError:
                return JSONResponse({"error": "The request is not one that the card makes. Reload the page."}, 400)
            return await run_in_threadpool(answer, body)

        return Route(f"/_card/{name}", endpoint, methods=["POST"])

    return [
        route("next", _Next, _next_items),
        route("save", _Save, lambda desk, body: desk.save(body.label)),
        route("undo", _AboutLabel, lambda desk, body: desk.undo(body.event)),
        route("reveal", _AboutLabel, lambda desk, body: desk.reveal(body.event)),
        route("leave", _AboutReviewer, lambda desk, body: desk.release(body.reviewer)),
    ]


def _next_items(desk: ReviewDesk, body: _Next) -> BaseModel:
    return desk.lease(
        body.reviewer, body.criterion, language=body.language, skipped=body.skipped, passed_over=body.passed_over
    )
