"""Finding, paging and rebuilding stored records."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import sqlalchemy as sa
from pydantic_core import from_json

from app.errors import NotFound
from app.schemas.base import Schema
from app.schemas.queries import PageQuery
from app.schemas.records import Page

Item = TypeVar("Item", bound=Schema)
Fields = Mapping[Any, Any]

_JSON_COLUMNS = "details", "error", "qc", "release"


def find(connection: sa.Connection, query: sa.Select[Any], what: str, record_id: str) -> Fields:
    """The row of `query`, which must select an `id`, for one record."""
    row = connection.execute(query.where(query.selected_columns.id == record_id)).mappings().first()
    if row is None:
        raise NotFound(f"{what}_not_found", f"No {what} has the id '{record_id}'.")
    return row


def build(schema: type[Item], row: Fields, **more: Any) -> Item:
    """A resource from a row's JSON `document`, and those of its columns that are fields."""
    names = schema.model_fields
    fields = {name: value for name, value in row.items() if name in names}
    fields |= {name: from_json(fields[name]) for name in _JSON_COLUMNS if fields.get(name)}
    return schema.model_validate(from_json(row.get("document", "{}")) | fields | more)


def equal(table: sa.Table, query: PageQuery, *names: str) -> list[sa.ColumnElement[bool]]:
    """A condition for each of the named filters that is given."""
    return [table.c[name] == value for name in names if (value := getattr(query, name)) is not None]


def page(
    connection: sa.Connection,
    table: sa.Table,
    rows: sa.Select[Any],
    query: PageQuery,
    to_item: Callable[[Fields], Item],
    *,
    by_date: bool = False,
) -> Page[Item]:
    """Newest first, from a position, so that new records cannot shift a later page. `by_date`
    follows an index of dates, so that the search does not read on past them."""
    order = table.c["created_at", "position"] if by_date else table.c["position",]
    if query.cursor is not None and by_date:
        last = sa.select(*order).filter_by(position=int(query.cursor)).correlate(None)
        rows = rows.where(sa.tuple_(*order) < last.scalar_subquery())
    elif query.cursor is not None:
        rows = rows.where(table.c.position < int(query.cursor))
    if query.created_after is not None:
        rows = rows.where(table.c.created_at >= query.created_after)
    if query.created_before is not None:
        rows = rows.where(table.c.created_at < query.created_before)
    rows = rows.add_columns(table.c.position).order_by(*(column.desc() for column in order))
    found = connection.execute(rows.limit(query.limit + 1)).mappings().all()
    shown = found[: query.limit]
    return Page(
        items=[to_item(row) for row in shown],
        next_cursor=str(shown[-1]["position"]) if len(found) > len(shown) else None,
    )
