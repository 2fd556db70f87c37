"""Who is there: anyone on this machine or, with sign-in, whoever has opened an invitation link."""

from collections.abc import Mapping
from datetime import timedelta
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from annotator.catalogues import built_in_catalogues
from calibration import Project
from calibration.labelling.results import Teammate
from calibration.labelling.team import invited_with

JOIN = "/join/"
# From an invitation link. It is relative, since a proxy may serve the app under a path.
_HOME = "../"
NOT_INVITED = "Open your invitation link to come in. If it no longer works, ask your lead for a new one."
_SIGNED_IN_FOR = timedelta(days=180)


class Access:
    def __init__(self, project: Project, *, sign_in: bool) -> None:
        self.project, self.sign_in = project, sign_in
        # Cookies ignore ports, and one machine may serve several projects.
        self._cookie = f"miyar_{project.workspace.project_id()}"

    def invited(self, cookies: Mapping[str, str]) -> Teammate | None:
        """Looked up each time, so that a revoked link ends access at once."""
        token = cookies.get(self._cookie)
        return invited_with(self.project.folder, token) if token else None

    def join_route(self) -> Route:
        def join(request: Request) -> Response:
            token = request.path_params["token"]
            person = invited_with(self.project.folder, token)
            if person is None:
                return not_invited_page()
            if not self.sign_in:
                return RedirectResponse(f"{_HOME}?{urlencode({'reviewer': person.name})}", 303)
            response = RedirectResponse(_HOME, 303, {"Cache-Control": "no-store"})
            is_tls = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
            life = int(_SIGNED_IN_FOR.total_seconds())
            response.set_cookie(self._cookie, token, max_age=life, httponly=True, samesite="lax", secure=is_tls)
            return response

        return Route(JOIN + "{token}", join)


def not_invited_page() -> Response:
    """It holds nothing of the project, not even its own translations."""
    lines = "".join(
        f'<p lang="{each.tag}" dir="{each.direction}">{each.phrases.get(NOT_INVITED, NOT_INVITED)}</p>'
        for each in built_in_catalogues()
    )
    head = (
        '<!doctype html><meta name="viewport" content="width=device-width">'
        '<meta name="color-scheme" content="light dark">'
    )
    body = f'<body style="font: 18px/1.6 sans-serif; margin: 15vh auto; max-width: 36em; padding: 0 1em">{lines}'
    return HTMLResponse(f"{head}<title>miyar</title>{body}", 403, {"Cache-Control": "no-store"})
