"""Trees' names, to search by, and the trees that each alias has stood for."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("trees", sa.Column("folded_name", sa.Text))
    connection = op.get_bind()
    trees = sa.table("trees", sa.column("id"), sa.column("summary"), sa.column("folded_name"))
    for tree_id in connection.scalars(sa.select(trees.c.id)).all():
        summary = connection.execute(sa.select(trees.c.summary).where(trees.c.id == tree_id)).scalar_one()
        if name := json.loads(summary)["name"]:
            folded = name.casefold().replace("\0", "\ufffd")
            connection.execute(trees.update().where(trees.c.id == tree_id).values(folded_name=folded))

    op.create_table(
        "alias_history",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("name", sa.String(100), nullable=False, index=True),
        sa.Column("tree_id", sa.String(64), nullable=False),
        sa.Column("set_at", sa.Double),
    )
    op.execute("INSERT INTO alias_history (name, tree_id) SELECT name, tree_id FROM aliases")
