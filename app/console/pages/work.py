"""What the service has done and is doing: jobs, deliveries and the audit trail."""

from typing import Annotated

from fastapi import Response

from app.api.dependencies import Id
from app.console.routing import page_router
from app.console.views import refreshing
from app.console.visits import Visit, go_to, needs
from app.console.wording import address
from app.schemas.queries import AuditQuery, DeliveryQuery, JobQuery, PageQuery
from app.schemas.tasks import UNFINISHED
from app.services import audit, deliveries, destinations, jobs

router = page_router()


@router.get("/jobs")
def jobs_page(visit: Annotated[Visit, needs("list_jobs")]) -> Response:
    found = visit.read(jobs.search, visit.query(JobQuery))
    response = visit.page("jobs.html", found=found)
    is_moving = any(job.status in UNFINISHED for job in found.items)
    return refreshing(response, 3) if is_moving else response


@router.post("/jobs/{id}/cancel")
def cancel(visit: Annotated[Visit, needs("cancel_job")], id: Id) -> Response:
    return go_to(address(jobs.cancel(visit.call, id).resource_id) or "/jobs")


@router.get("/deliveries")
def deliveries_page(visit: Annotated[Visit, needs("list_deliveries")]) -> Response:
    may_list = visit.caller.may("list_destinations")
    known = visit.read(destinations.search, PageQuery(limit=1000)).items if may_list else []
    return visit.page(
        "deliveries.html",
        found=visit.read(deliveries.search, visit.query(DeliveryQuery)),
        names={destination.id: destination.name for destination in known},
    )


@router.post("/deliveries/{id}/resend")
def resend(visit: Annotated[Visit, needs("resend_delivery")], id: Id) -> Response:
    deliveries.resend(visit.call, id)
    return go_to("/deliveries")


@router.get("/audit")
def audit_page(visit: Annotated[Visit, needs("list_audit")]) -> Response:
    return visit.page("audit.html", found=visit.read(audit.search, visit.query(AuditQuery)))
