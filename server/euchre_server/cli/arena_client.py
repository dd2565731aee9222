"""Calls an arena's ArenaService, and turns each failure into a line that says what to do."""

from collections.abc import Callable, Iterator
from typing import Self, TypeVar

import grpc

from euchre_arena.v1 import arena_pb2, arena_pb2_grpc, record_pb2
from euchre_sdk.channel import open_channel
from euchre_server.cli.command_line import command_line
from euchre_server.errors import UserError

DEADLINE_SECONDS = 20.0
_LARGEST_PAGE = 1000

_Reply = TypeVar("_Reply")


class KeyRefused(UserError):
    """The arena does not know the owner key that was sent."""


class NotFound(UserError):
    """The arena has no such bot, game or ladder."""


class ArenaClient:
    """Use it in a `with`, which closes the channel. Every call raises UserError on failure."""

    def __init__(self, server: str) -> None:
        self.server = server
        self._channel = open_channel(server)
        self._stub = arena_pb2_grpc.ArenaServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()

    def register(self, name: str, owner: str, owner_key: str | None) -> arena_pb2.RegisterResponse:
        request = arena_pb2.RegisterRequest(name=name, owner=owner)
        return self._call(self._stub.Register, request, owner_key)

    def ladders(self) -> list[arena_pb2.Ladder]:
        return list(self._call(self._stub.ListLadders, arena_pb2.ListLaddersRequest()).ladders)

    def standings(self, ladder: str, *, all_versions: bool) -> arena_pb2.GetStandingsResponse:
        request = arena_pb2.GetStandingsRequest(ladder=ladder, all_versions=all_versions)
        return self._call(self._stub.GetStandings, request)

    def games(
        self, limit: int, *, bot: str = "", ladder: str = ""
    ) -> Iterator[arena_pb2.GameSummary]:
        """Up to `limit` games, newest first, asking for a page at a time."""
        token = ""
        while limit > 0:
            request = arena_pb2.ListGamesRequest(
                ladder=ladder, bot=bot, page_size=min(limit, _LARGEST_PAGE), page_token=token
            )
            page = self._call(self._stub.ListGames, request)
            yield from page.games[:limit]
            limit -= len(page.games)
            token = page.next_page_token
            if not token:
                return

    def game(self, game_id: str, owner_key: str | None) -> record_pb2.GameRecord:
        return self._call(self._stub.GetGame, arena_pb2.GetGameRequest(id=game_id), owner_key).game

    def export(self, ladder: str) -> Iterator[record_pb2.GameRecord]:
        """All of a ladder's games, oldest first. It takes as long as it takes."""
        self.ladders()  # With a deadline, in case nothing answers.
        try:
            for response in self._stub.ExportGames(arena_pb2.ExportGamesRequest(ladder=ladder)):
                yield from response.games
        except grpc.RpcError as error:
            raise self._explained(error.code(), error.details() or "") from None

    def _call(
        self, method: Callable[..., _Reply], request: object, owner_key: str | None = None
    ) -> _Reply:
        metadata = [("authorization", f"Bearer {owner_key}")] if owner_key else []
        try:
            return method(request, timeout=DEADLINE_SECONDS, metadata=metadata)
        except grpc.RpcError as error:
            raise self._explained(error.code(), error.details() or "") from None

    def _explained(self, code: grpc.StatusCode, details: str) -> UserError:
        match code:
            case grpc.StatusCode.UNAVAILABLE if "handshake" in details.lower():
                return UserError(
                    f"No secure connection to {self.server}: check that the arena uses TLS, and "
                    "set EUCHRE_CA to its certificate if it signed that itself."
                )
            case grpc.StatusCode.UNAVAILABLE if "socket closed" in details.lower():
                return UserError(
                    f"The server at {self.server} hung up. If it uses TLS, put grpcs:// in front."
                )
            case grpc.StatusCode.UNAVAILABLE:
                return UserError(
                    f"No arena answers at {self.server}. Name another with --server, "
                    f"or start one with: {command_line('serve')}"
                )
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return UserError(
                    f"The arena at {self.server} did not answer within {DEADLINE_SECONDS:g} "
                    "seconds: check the address, or try again."
                )
            case grpc.StatusCode.UNIMPLEMENTED:
                return UserError(
                    f"The server at {self.server} is not an arena, or is too old for this "
                    "command: check --server."
                )
            case grpc.StatusCode.UNAUTHENTICATED:
                return KeyRefused(details or f"The arena at {self.server} refused your owner key.")
            case grpc.StatusCode.NOT_FOUND:
                return NotFound(details or f"The arena at {self.server} has no such thing.")
            case grpc.StatusCode.UNKNOWN | grpc.StatusCode.INTERNAL:
                return UserError(f"The arena at {self.server} failed: {details or code.name}")
        return UserError(details or f"The arena at {self.server} refused: {code.name}")
