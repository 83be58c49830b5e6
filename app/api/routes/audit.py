from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import (
    answer,
)
from app.api.dependencies import (
    Services,
)
from app.schemas.audit import AuditEntry
from app.schemas.queries import (
    AuditQuery,
)
from app.schemas.records import Page
from app.services import (
    audit,
)

router = APIRouter(tags=["audit"])


@router.get("/audit", response_model=Page[AuditEntry])
def list_audit(backend: Services, query: Annotated[AuditQuery, Query()]) -> Response:
    """Every change, with who made it, when and why."""
    return answer(backend, audit.search, query)
