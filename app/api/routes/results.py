from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import (
    answer,
    answer_submission,
    answer_when_finished,
    json_response,
    read_with,
)
from app.api.dependencies import (
    NO_QUERY,
    Change,
    Id,
    ReadWait,
    Services,
    SubmitWait,
    Who,
)
from app.api.openapi import or_file, problems, submission
from app.schemas.queries import (
    FeedQuery,
    ResultQuery,
)
from app.schemas.records import Page
from app.schemas.resources import (
    FeedPage,
    Replay,
    Result,
)
from app.services import (
    replays,
    results,
)

router = APIRouter(tags=["results"])


@router.get("/results", response_model=Page[Result])
def list_results(
    backend: Services, caller: Who, query: Annotated[ResultQuery, Query()]
) -> Response:
    """Searches results, including rejected and held ones and those from drafts. An instrument
    finds only its own, and a LIMS reader only what is in the feed."""
    return answer(backend, partial(results.search, caller), query)


@router.get("/results/feed", response_model=FeedPage, responses=or_file("text/csv") | problems(409))
def read_feed(backend: Services, query: Annotated[FeedQuery, Query()]) -> Response:
    """The results for a LIMS, oldest first. The cursor never skips or repeats one."""
    found = read_with(backend, results.read_feed, query)
    if query.format == "json":
        return json_response(found)
    headers = {"Next-Cursor": found.next_cursor, "Has-More": str(found.has_more).lower()}
    return Response(results.feed_as_csv(found, query), headers=headers, media_type="text/csv")


@router.get("/results/{id}", response_model=Result, responses=problems(404), dependencies=NO_QUERY)
def read_result(backend: Services, caller: Who, id: Id) -> Response:
    """One analyte in one sample."""
    return answer(backend, partial(results.read, caller), id)


@router.post("/results/{id}/replay", status_code=201, responses=submission(Replay))
async def create_replay(call: Change, id: Id, query: SubmitWait) -> Response:
    """Computes a result again from its stored spectra, calibration version and seed, and says
    whether it agrees. Nothing goes to the LIMS."""
    submit = partial(replays.create, call, id)
    return await answer_submission(call.backend, submit, replays.read, query.wait, "replays")


@router.get("/replays/{id}", response_model=Replay, responses=problems(404))
async def read_replay(backend: Services, id: Id, query: ReadWait) -> Response:
    """One replay."""
    return await answer_when_finished(backend, replays.read, id, query.wait)
