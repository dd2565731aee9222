"""Storing uploaded versions: their archives, which of them play, and how many were tried.

Bots share no archive, even of the same files: the time saved would tell an owner what another has.
"""

import hashlib
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from euchre_ladder.accounts import Bot, Version
from euchre_ladder.store.accounts import make_current
from euchre_ladder.store.database import Database, StoreError
from euchre_ladder.store.encoding import from_microseconds, to_microseconds
from euchre_ladder.store.schema import (
    archive_chunks,
    bots,
    hosted_bots,
    owners,
    upload_attempts,
    uploads,
    versions,
)

_DAY = timedelta(days=1)
_TROUBLE_CHARACTERS = 8000
# No lock here is fair, so a writer that never paused could keep finished games waiting.
_PAUSE_SECONDS = 0.003


@dataclass(frozen=True, slots=True)
class Upload:
    version: Version
    submitted: datetime
    unpacked_bytes: int
    playing: bool
    trouble: str


class Uploads:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count_attempt(self, owner_id: int, now: datetime, most: int) -> datetime | None:
        """Count one, unless the owner made `most` in the last day: then say when there is room."""
        began, of_owner = upload_attempts.c.began, upload_attempts.c.owner_id == owner_id
        with self._database.writing() as connection:
            connection.execute(upload_attempts.delete().where(began <= to_microseconds(now - _DAY)))
            in_the_way = connection.scalar(
                select(began).where(of_owner).order_by(began.desc()).offset(most - 1).limit(1)
            )
            if in_the_way is not None:
                return from_microseconds(in_the_way) + _DAY
            connection.execute(
                upload_attempts.insert().values(owner_id=owner_id, began=to_microseconds(now))
            )
        return None

    def add(
        self, bot: Bot, label: str, chunks: Iterable[bytes], unpacked_bytes: int, now: datetime
    ) -> Version:
        """Keep a new version's archive, and make that version play.

        Each chunk is a transaction of its own, so that other writers get their turns. Nothing
        shows until the end, and whatever `chunks` raises undoes it all.
        """
        archive, digest = secrets.token_hex(16), hashlib.sha256()
        try:
            for number, data in enumerate(chunks):
                digest.update(data)
                with self._database.writing() as connection:
                    connection.execute(
                        archive_chunks.insert(),
                        {"archive": archive, "number": number, "data": data},
                    )
                time.sleep(_PAUSE_SECONDS)
            with self._database.writing() as connection:
                version = make_current(connection, bot, label)
                connection.execute(
                    uploads.insert().values(
                        version_id=version.id,
                        archive=archive,
                        archive_sha256=digest.digest(),
                        unpacked_bytes=unpacked_bytes,
                        submitted=to_microseconds(now),
                        trouble="",
                    )
                )
                _play(connection, version)
        except BaseException:
            # If the database is what failed, the next `sweep` does this.
            with suppress(StoreError):
                self._discard(archive)
            raise
        return version

    def choose(self, bot: Bot, label: str) -> Version | None:
        """Make an earlier upload play, as the bot's current version. None if it has no such one."""
        if not label.isprintable():
            return None
        uploaded = select(versions.c.id).join_from(uploads, versions)
        with self._database.writing() as connection:
            if not connection.scalar(
                uploaded.where(versions.c.bot_id == bot.id, versions.c.label == label)
            ):
                return None
            version = make_current(connection, bot, label)
            _play(connection, version)
        return version

    def retire(self, bot: Bot) -> None:
        with self._database.writing() as connection:
            connection.execute(hosted_bots.delete().where(hosted_bots.c.bot_id == bot.id))

    def playing(self) -> list[Version]:
        """Each hosted bot's chosen version."""
        query = (
            select(
                versions.c.id, versions.c.label, bots.c.id, bots.c.name, owners.c.id, owners.c.name
            )
            .join_from(hosted_bots, versions, hosted_bots.c.version_id == versions.c.id)
            .join(bots, versions.c.bot_id == bots.c.id)
            .join(owners)
            .order_by(bots.c.id)
        )
        with self._database.reading() as connection:
            return [Version(row[0], Bot(*row[2:]), row[1]) for row in connection.execute(query)]

    def of_bot(self, bot: Bot) -> list[Upload]:
        """Newest first."""
        query = (
            select(uploads, versions.c.label, hosted_bots.c.bot_id.is_not(None).label("playing"))
            .join_from(uploads, versions)
            .outerjoin(hosted_bots, hosted_bots.c.version_id == uploads.c.version_id)
            .where(versions.c.bot_id == bot.id)
            .order_by(uploads.c.submitted.desc(), uploads.c.version_id.desc())
        )
        with self._database.reading() as connection:
            return [
                Upload(
                    Version(row.version_id, bot, row.label),
                    from_microseconds(row.submitted),
                    row.unpacked_bytes,
                    row.playing,
                    row.trouble,
                )
                for row in connection.execute(query)
            ]

    def note_trouble(self, version_id: int, text: str) -> None:
        """Keep a version's latest mishap for its owner. A long text loses its middle."""
        # It quotes a bot, and a database takes neither NUL nor half a surrogate pair.
        text = text.encode(errors="replace").decode().replace("\0", "\ufffd")
        if len(text) > _TROUBLE_CHARACTERS:
            half = _TROUBLE_CHARACTERS // 2
            text = f"{text[:half]}\n…\n{text[-half:]}"
        with self._database.writing() as connection:
            connection.execute(
                uploads.update().where(uploads.c.version_id == version_id).values(trouble=text)
            )

    def archive(self, version: Version) -> Iterator[bytes]:
        """The chunks of a version's archive. Damage is a StoreError after the last."""
        name = f"{version.bot.name} {version.label}"
        with self._database.reading() as connection:
            row = connection.execute(
                select(uploads).where(uploads.c.version_id == version.id)
            ).first()
        if row is None:
            raise StoreError(f"{name} was never uploaded.")
        digest = hashlib.sha256()
        chunk = select(archive_chunks.c.data).where(archive_chunks.c.archive == row.archive)
        for number in self._numbers(row.archive):
            with self._database.reading() as connection:
                data = connection.execute(
                    chunk.where(archive_chunks.c.number == number)
                ).scalar_one()
            digest.update(data)
            yield data
        if digest.digest() != row.archive_sha256:
            raise StoreError(f"The stored upload of {name} is damaged. Restore a backup.")

    def sweep(self) -> None:
        """Delete what a crash left of unfinished archives. Nobody may be adding one."""
        archive = archive_chunks.c.archive
        with self._database.reading() as connection:
            unfinished = connection.scalars(
                select(archive).distinct().where(archive.not_in(select(uploads.c.archive)))
            ).all()
        for each in unfinished:
            self._discard(each)

    def _numbers(self, archive: str) -> list[int]:
        number = archive_chunks.c.number
        query = select(number).where(archive_chunks.c.archive == archive).order_by(number)
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def _discard(self, archive: str) -> None:
        # A commit that reported failure may yet have happened.
        unfinished = archive_chunks.delete().where(
            archive_chunks.c.archive == archive,
            ~select(uploads).where(uploads.c.archive == archive).exists(),
        )
        for number in self._numbers(archive):
            with self._database.writing() as connection:
                connection.execute(unfinished.where(archive_chunks.c.number == number))
            time.sleep(_PAUSE_SECONDS)


def _play(connection: Connection, version: Version) -> None:
    connection.execute(hosted_bots.delete().where(hosted_bots.c.bot_id == version.bot.id))
    connection.execute(hosted_bots.insert().values(bot_id=version.bot.id, version_id=version.id))
