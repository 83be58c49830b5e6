import re
from typing import Annotated

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool

from app.api.dependencies import Services
from app.console import cookies
from app.console.rendering import page
from app.console.routing import page_router, problem_page
from app.console.visits import MOST_BYTES_WITHOUT_FILES, Visit, go_to, needs
from app.errors import Unauthenticated
from app.services import sessions

router = page_router()

_OWN_PATH = re.compile(r"/[a-z][!-~]*")  # `//host` and `/\host` would lead elsewhere


@router.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    known = cookies.session_of(request)
    session = known or cookies.anonymous_session()
    response = page(request, "sign_in.html", token=cookies.form_token(session))
    if not known:
        cookies.keep_session(request, response, session)
    return response


@router.post("/sign-in")
async def sign_in(request: Request, backend: Services) -> Response:
    fields = (await cookies.receive_form(request, MOST_BYTES_WITHOUT_FILES)).fields
    try:
        session = await run_in_threadpool(sessions.sign_in, backend, fields.get("key", "").strip())
    except Unauthenticated as error:
        return problem_page(request, error)
    await run_in_threadpool(sessions.sign_out, backend, cookies.session_of(request))
    wanted = fields.get("next", "")
    response = go_to(wanted if _OWN_PATH.fullmatch(wanted) else "/")
    cookies.keep_session(request, response, session)
    return response


@router.post("/sign-out")
def sign_out(visit: Annotated[Visit, needs()]) -> Response:
    sessions.sign_out(visit.backend, cookies.session_of(visit.request))
    return go_to("/sign-in")
