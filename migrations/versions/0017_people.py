"""People's tokens, their sign-ins and sessions, and the history of who changed what."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("token", sa.Column("person", sa.Text))
    op.add_column("token", sa.Column("expires_at", TIME))
