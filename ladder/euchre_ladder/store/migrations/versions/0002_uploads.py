"""Uploaded versions, their archives, which of them play, and the count of attempts."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "uploads",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("archive", sa.Text(), nullable=False),
        sa.Column("archive_sha256", sa.LargeBinary(), nullable=False),
        sa.Column("unpacked_bytes", sa.BigInteger(), nullable=False),
        sa.Column("submitted", sa.BigInteger(), nullable=False),
        sa.Column("trouble", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name="fk_uploads_version_id"),
        sa.PrimaryKeyConstraint("version_id", name="pk_uploads"),
        sa.UniqueConstraint("archive", name="uq_uploads_archive"),
    )
    op.create_table(
        "archive_chunks",
        sa.Column("archive", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("archive", "number", name="pk_archive_chunks"),
    )
    op.create_table(
        "hosted_bots",
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["bot_id"], ["bots.id"], name="fk_hosted_bots_bot_id"),
        sa.ForeignKeyConstraint(
            ["version_id"], ["uploads.version_id"], name="fk_hosted_bots_version_id"
        ),
        sa.PrimaryKeyConstraint("bot_id", name="pk_hosted_bots"),
    )
    op.create_table(
        "upload_attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("began", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["owners.id"], name="fk_upload_attempts_owner_id"),
        sa.PrimaryKeyConstraint("id", name="pk_upload_attempts"),
    )
    op.create_index("ix_upload_attempts_owner_id_began", "upload_attempts", ["owner_id", "began"])
