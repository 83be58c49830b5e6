"""An index for finding results by date, and spectra that PostgreSQL does not try to compress."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_index("ix_results_created_at_position", "results", ["created_at", "position"])
    if op.get_bind().dialect.name == "postgresql":
        # Measured values hardly shrink, and the attempt takes longer than storing them.
        op.execute('ALTER TABLE datasets ALTER COLUMN "array" SET STORAGE EXTERNAL')
