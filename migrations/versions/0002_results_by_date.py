"""An index for finding results by date."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_index("ix_results_created_at_position", "results", ["created_at", "position"])
