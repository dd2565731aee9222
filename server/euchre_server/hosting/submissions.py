"""Takes one upload from its first byte to its verdict, and leaves nothing of one that fails."""

import asyncio
import os
import shutil
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import grpc
import structlog

from euchre_arena.v1 import hosting_pb2
from euchre_ladder.accounts import Bot
from euchre_ladder.store import Store
from euchre_server.arbiter.clock import Clock
from euchre_server.arbiter.refusal import Refusal
from euchre_server.arena.calls import consult
from euchre_server.check.checking import check_program
from euchre_server.check.report import Finding
from euchre_server.errors import UserError
from euchre_server.hosting.archives import require_packed_size, unpack
from euchre_server.hosting.entries import CHUNK_BYTES
from euchre_server.hosting.uploads import Uploads
from euchre_server.programs.source_code import is_scripted, source_among
from euchre_server.season.calls import wants_source

if TYPE_CHECKING:
    from euchre_server.hosting.sandbox import Sandbox

STALL_SECONDS = 60.0
SLOWEST_BYTES_A_SECOND = 10 * 1024
UNPACKING_SECONDS = 300.0
CHECK_SECONDS = 600.0
# Bounds the disk that waiting uploads take, yet lets a bad archive be refused during a check.
_UNPACKED_AT_ONCE = 3
_ARCHIVE, _SOURCE = "archive", "source"

_Answer = TypeVar("_Answer")
log = structlog.get_logger()


@dataclass(frozen=True)
class Submission:
    bot: Bot
    size: int
    # Of a second archive, whose bytes follow the first's. 0 if there is none.
    source_size: int
    chunks: AsyncIterator[bytes]

    @property
    def whole_size(self) -> int:
        return self.size + self.source_size


class _Abandoned(Exception):
    """Ends a thread's work for a caller who has gone."""


class Submissions:
    def __init__(
        self,
        store: Store,
        sandbox: "Sandbox",
        uploads: Uploads,
        clock: Clock,
        changed: Callable[[], None],
        now: Callable[[], datetime],
    ) -> None:
        self._store, self._sandbox, self._uploads = store, sandbox, uploads
        self._clock, self._changed, self._now = clock, changed, now
        self._sizes_by_owner: dict[int, int] = {}
        self._unpacked = asyncio.Semaphore(_UNPACKED_AT_ONCE)
        self._checking = asyncio.Lock()

    async def take(
        self, submission: Submission, limits: hosting_pb2.HostingLimits
    ) -> hosting_pb2.SubmitResponse:
        """Raises Refusal."""
        owner = submission.bot.owner_id
        try:
            require_packed_size(max(submission.size, submission.source_size), limits)
        except UserError as error:
            raise Refusal(grpc.StatusCode.INVALID_ARGUMENT, str(error)) from None
        if owner in self._sizes_by_owner:
            raise Refusal(
                grpc.StatusCode.ABORTED,
                "Another upload of yours is under way. Wait for its verdict, or stop it.",
            )
        self._sizes_by_owner[owner] = submission.whole_size
        scratch: list[Path] = []
        try:
            await to_its_end(lambda _: scratch.append(self._uploads.scratch()))
            await self._admit(owner, scratch[0], limits)
            await _receive(submission, scratch[0])
            # What counts against a deadline, however long the wait to be checked.
            arrived = self._now()
            async with self._unpacked:
                return await self._judge(submission.bot, scratch[0], limits, arrived)
        except UserError as error:
            raise Refusal(grpc.StatusCode.INVALID_ARGUMENT, str(error)) from None
        except OSError as error:
            log.error("upload failed", bot=submission.bot.name, reason=str(error))
            raise Refusal(
                grpc.StatusCode.UNAVAILABLE,
                f"The arena could not handle the upload: {error.strerror or 'a fault of its own'}. "
                "Try again later, or tell its organiser.",
            ) from None
        finally:
            try:
                if scratch:
                    await to_its_end(lambda _: shutil.rmtree(scratch[0], ignore_errors=True))
            finally:
                del self._sizes_by_owner[owner]

    async def _admit(self, owner: int, scratch: Path, limits: hosting_pb2.HostingLimits) -> None:
        # The games' database may be on this disk. An archive is there twice as it is stored.
        needed = 2 * sum(self._sizes_by_owner.values()) + limits.unpacked_bytes
        if (await asyncio.to_thread(shutil.disk_usage, scratch)).free < needed:
            log.warning("upload refused for lack of disk", needed=needed)
            raise Refusal(
                grpc.StatusCode.RESOURCE_EXHAUSTED,
                "The arena is short of disk space. Try again later, or tell its organiser.",
            )
        most = limits.uploads_a_day
        if room := await consult(self._store.uploads.count_attempt, owner, self._now(), most):
            raise Refusal(
                grpc.StatusCode.RESOURCE_EXHAUSTED,
                f"You have reached the limit of {most} uploads in 24 hours, failed ones included. "
                f"Try again after {room:%Y-%m-%d %H:%M:%S} UTC. `euchre check` has no limit.",
            )

    async def _judge(
        self, bot: Bot, scratch: Path, limits: hosting_pb2.HostingLimits, arrived: datetime
    ) -> hosting_pb2.SubmitResponse:
        archive, source, folder = scratch / _ARCHIVE, scratch / _SOURCE, scratch / "bot"
        with_source = await to_its_end(
            lambda step: (
                source.exists()
                and wants_source(self._store, arrived)
                and _holds_source(source, folder, limits, _timed(step))
            )
        )
        unpacked = await to_its_end(lambda step: unpack(archive, folder, limits, _timed(step)))
        label = unpacked.version
        response = hosting_pb2.SubmitResponse(version=label)
        earlier = await consult(self._store.uploads.of_bot, bot)
        known = next((each.version for each in earlier if each.version.label == label), None)
        response.known = known is not None
        if not response.known:
            findings = await self._check(bot, label, folder, limits.startup_ms / 1000)
            response.findings.extend(findings)
            if any(finding.verdict == hosting_pb2.VERDICT_FAILED for finding in findings):
                log.info("upload failed its check", bot=bot.name, version=label)
                return response

        def keep(step: Callable[[], None]) -> None:
            uploads, beside = self._store.uploads, _chunks(source, step) if with_source else None
            if known:
                if beside:
                    uploads.add_source(known, beside, arrived)
                uploads.choose(bot, label)
            else:
                chunks, scripted = _chunks(archive, step), is_scripted(_files_in(folder))
                uploads.add(
                    bot, label, chunks, unpacked.bytes, arrived, scripted=scripted, source=beside
                )
            response.accepted, response.source_kept = True, with_source
            self._store.seasons.take_up(bot.owner_id, arrived)

        try:
            await to_its_end(keep)
        finally:
            # Even if the caller left at the last moment.
            if response.accepted:
                log.info("upload accepted", bot=bot.name, version=label)
                self._changed()
        return response

    async def _check(
        self, bot: Bot, label: str, folder: Path, startup: float
    ) -> list[hosting_pb2.Finding]:
        def private(text: str) -> str:
            return text.replace(f"{folder}{os.sep}", "").replace(str(folder), "the upload")

        try:
            program = await to_its_end(lambda _: self._sandbox.program(folder, bot.name, label))
        except UserError as error:
            raise UserError(private(str(error))) from None
        findings: list[hosting_pb2.Finding] = []

        def found(finding: Finding) -> None:
            findings.append(
                hosting_pb2.Finding(
                    id=finding["id"],
                    title=finding["title"],
                    verdict=hosting_pb2.Verdict.Value(f"VERDICT_{finding['verdict'].upper()}"),
                    reason=private(finding["reason"]),
                    sent=finding["sent"],
                    received=finding["received"],
                    output=map(private, finding["output"]),
                )
            )

        async with self._checking:
            try:
                with self._sandbox.launcher() as launcher:
                    async with asyncio.timeout(CHECK_SECONDS):
                        await check_program(program, self._clock, startup, launcher, found)
            except TimeoutError:
                findings.append(
                    hosting_pb2.Finding(
                        id="in-time",
                        title="Finishes the checks in time",
                        verdict=hosting_pb2.VERDICT_FAILED,
                        reason=f"they were stopped after {CHECK_SECONDS:g} s.",
                    )
                )
        return findings


async def to_its_end(work: Callable[[Callable[[], None]], _Answer]) -> _Answer:
    """As `consult`, but a cancelled caller waits for the thread, so can safely clear up after it.

    `work` is given a function to call between its steps, which ends it early if so.
    """
    abandoned = threading.Event()

    def step() -> None:
        if abandoned.is_set():
            raise _Abandoned

    task = asyncio.ensure_future(consult(work, step))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        abandoned.set()
        await asyncio.gather(task, return_exceptions=True)
        raise


async def _receive(submission: Submission, scratch: Path) -> None:
    loop = asyncio.get_running_loop()
    received, size = 0, submission.whole_size

    def append(chunk: bytes, cut: int, _: object) -> None:
        for name, part in ((_ARCHIVE, chunk[:cut]), (_SOURCE, chunk[cut:])):
            if part:
                with (scratch / name).open("ab") as file:
                    file.write(part)

    try:
        async with asyncio.timeout(STALL_SECONDS) as limit:
            async for chunk in submission.chunks:
                # Bytes buy time, so that a trickle cannot hold its place for ever.
                bought = (limit.when() or 0) + len(chunk) / SLOWEST_BYTES_A_SECOND
                limit.reschedule(min(bought, loop.time() + STALL_SECONDS))
                cut = max(0, submission.size - received)
                received += len(chunk)
                if received > size:
                    raise UserError(f"The upload is over the {size:,} bytes it stated.")
                await to_its_end(partial(append, chunk, cut))
    except TimeoutError:
        raise stalled() from None
    if received < size:
        raise UserError(
            f"The upload was cut short at {received:,} of {size:,} bytes. "
            "Send it again, in chunks of up to 1 MB."
        )


def stalled() -> Refusal:
    return Refusal(
        grpc.StatusCode.DEADLINE_EXCEEDED,
        f"The upload stalled: it paused for {STALL_SECONDS:g} s, or came at under "
        f"{SLOWEST_BYTES_A_SECOND // 1024} KB a second. Send it again.",
    )


def _timed(step: Callable[[], None]) -> Callable[[], None]:
    deadline = time.monotonic() + UNPACKING_SECONDS

    def timed_step() -> None:
        step()
        if time.monotonic() > deadline:
            raise UserError(f"The upload took over {UNPACKING_SECONDS:g} s to unpack: trim it.")

    return timed_step


def _holds_source(
    archive: Path, into: Path, limits: hosting_pb2.HostingLimits, step: Callable[[], None]
) -> bool:
    """It is held to an upload's rules, so that an organiser can safely unpack it. None is left."""
    try:
        unpack(archive, into, limits, step)
        return bool(source_among(_files_in(into)))
    except UserError as error:
        raise UserError(f"The source was refused. {error}") from None
    finally:
        shutil.rmtree(into, ignore_errors=True)


def _files_in(folder: Path) -> dict[str, Path]:
    return {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}


def _chunks(archive: Path, step: Callable[[], None]) -> Iterator[bytes]:
    with archive.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
            step()
