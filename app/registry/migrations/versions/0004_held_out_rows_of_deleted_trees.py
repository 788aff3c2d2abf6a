"""Forget the held-out rows of trees that have been deleted."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute("UPDATE jobs SET held_out = NULL WHERE held_out IS NOT NULL AND tree_id NOT IN (SELECT id FROM trees)")
