"""The card's own line to the project.

Labels travel as plain requests, not through Streamlit's reruns: each is acknowledged once it is on disk,
and sending it again after a restart is harmless. These routes are the card's, and no stable interface.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from annotator.access import Access
from calibration import MiyarError
from calibration.labelling.messages import Attempt, Submission, Wanted
from calibration.labelling.session import ReviewSession

_LARGEST_BODY = 2**22


class _FromCard(BaseModel):
    project: str
    reviewer: str

    def is_for_leads(self) -> bool:
        return False


class _Next(_FromCard):
    wanted: Wanted


class _NextDisputes(_Next):
    def is_for_leads(self) -> bool:
        return True


class _Save(_FromCard):
    label: Submission

    def is_for_leads(self) -> bool:
        return self.label.adjudicates


class _Check(_FromCard):
    attempt: Attempt


class _AboutLabel(_FromCard):
    event: str


class _History(_FromCard):
    criterion: str
    start: Annotated[int, Field(ge=0, lt=2**31)] = 0


class _Revisit(_FromCard):
    criterion: str
    item: str


Body = TypeVar("Body", bound=_FromCard)


def card_routes(access: Access) -> list[Route]:
    def route(name: str, shape: type[Body], act: Callable[[ReviewSession, Body], BaseModel | None]) -> Route:
        def answer(body: Body, cookies: Mapping[str, str]) -> Response:
            try:
                session = ReviewSession(access.project.workspace, body.reviewer)
                # A tab can outlive its server, and the next one on that port may serve another project.
                if session.project_id() != body.project:
                    raise MiyarError("This address now serves another project. Start this page's project again.")
                if access.sign_in and access.invited(cookies) != session.person:
                    return _refused("Someone else has signed in here. Open your own invitation link again.", 403)
                if access.sign_in and body.is_for_leads() and session.person.role != "lead":
                    return _refused("That is for leads.", 403)
                result = act(session, body)
            except MiyarError as error:
                return _refused(str(error), 409)
            return JSONResponse(None if result is None else result.model_dump(mode="json"))

        async def endpoint(request: Request) -> Response:
            # Another site's page cannot send this type without asking first, and is never told that it may.
            if request.headers.get("content-type") != "application/json":
                return _refused("Send application/json.", 415)
            try:
                body = shape.model_validate_json(await request.body())
            except ValidationError:
                return _refused("The request is not one that the card makes. Reload the page.", 400)
            return await run_in_threadpool(answer, body, request.cookies)

        return Route(f"/_card/{name}", endpoint, methods=["POST"], max_body_size=_LARGEST_BODY)

    return [
        route("next", _Next, lambda session, body: session.lease(body.wanted)),
        route("disputes", _NextDisputes, lambda session, body: session.lease_disputes(body.wanted)),
        route("save", _Save, lambda session, body: session.save(body.label)),
        route("check", _Check, lambda session, body: session.check(body.attempt)),
        route("undo", _AboutLabel, lambda session, body: session.undo(body.event)),
        route("reveal", _AboutLabel, lambda session, body: session.reveal(body.event)),
        route("suggest", _AboutLabel, lambda session, body: session.suggest(body.event)),
        route("history", _History, lambda session, body: session.history(body.criterion, body.start)),
        route("revisit", _Revisit, lambda session, body: session.revisit(body.criterion, body.item)),
        route("leave", _FromCard, lambda session, _: session.release()),
    ]


def _refused(why: str, status: int) -> Response:
    return JSONResponse({"error": why}, status)
