"""Totals, meetings, rating snapshots, and the kinds by which games are filtered."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "totals",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("counts", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladders.id"], name="fk_totals_ladder_id"),
        sa.PrimaryKeyConstraint("ladder_id", "version_id", name="pk_totals"),
    )
    op.create_table(
        "meetings",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("partners", sa.Boolean(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("games", sa.Integer(), nullable=False),
        sa.Column("wins", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladders.id"], name="fk_meetings_ladder_id"),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name="fk_meetings_version_id"),
        sa.ForeignKeyConstraint(["bot_id"], ["bots.id"], name="fk_meetings_bot_id"),
        sa.PrimaryKeyConstraint(
            "ladder_id", "version_id", "partners", "bot_id", name="pk_meetings"
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "snapshots",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("games", sa.Integer(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("elo", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=False),
        sa.Column("high", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladders.id"], name="fk_snapshots_ladder_id"),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name="fk_snapshots_version_id"),
        sa.PrimaryKeyConstraint("ladder_id", "version_id", "games", name="pk_snapshots"),
        sqlite_with_rowid=False,
    )
    for table in ("games", "seats"):
        op.add_column(
            table, sa.Column("kind", sa.SmallInteger(), nullable=False, server_default="0")
        )
    op.execute(
        "UPDATE games SET kind = CASE WHEN winner IS NULL THEN 2 ELSE 0 END + CASE WHEN EXISTS "
        "(SELECT 1 FROM seats WHERE game = number AND forfeited) THEN 3 ELSE 0 END"
    )
    op.execute(
        "UPDATE seats SET kind = (SELECT games.kind + CASE WHEN winner = side AND NOT forfeited "
        "THEN 1 ELSE 0 END FROM games WHERE number = game)"
    )
    op.drop_index("ix_seats_bot_id_ladder_id_game", "seats")
    op.create_index(
        "ix_seats_bot_id_ladder_id_kind_game", "seats", ["bot_id", "ladder_id", "kind", "game"]
    )
    op.create_index("ix_games_ladder_id_kind_number", "games", ["ladder_id", "kind", "number"])
