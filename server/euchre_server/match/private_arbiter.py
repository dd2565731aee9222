"""An arbiter for one match, which admits only the programs that it has invited."""

import secrets
from collections.abc import Callable, Sequence
from typing import Self

import grpc

from euchre_arena.v1 import arbiter_pb2
from euchre_engine.rules import Rules
from euchre_server.arbiter.batching import Batching
from euchre_server.arbiter.clock import Clock
from euchre_server.arbiter.contestant import Contestant
from euchre_server.arbiter.floor import Floor
from euchre_server.arbiter.recording import unknown_ending
from euchre_server.arbiter.refusal import Refusal
from euchre_server.arbiter.stream import Admission, PlayStreams, require_rules
from euchre_server.match.launcher import Launcher

_GIVE_UP_SECONDS = 3.0


class PrivateArbiter:
    """Use it in an `async with`. `changed` is called when a contestant comes or goes."""

    def __init__(
        self,
        rules: Rules,
        clock: Clock,
        changed: Callable[[], None],
        launcher: Launcher,
        *,
        batching: Batching | None = None,
        cores: int = 1,
    ) -> None:
        self.launcher = launcher
        self.floor = Floor(cores)
        # Why a contestant was turned away.
        self.refusals: dict[Contestant, str] = {}
        self._rules = rules
        self._clock = clock
        self._changed = changed
        self._invited: dict[str, Admission] = {}
        self._streams = PlayStreams(self.floor, self, batching=batching)

    async def __aenter__(self) -> Self:
        self._server, self._address = self.launcher.listen()
        self._server.add_generic_rpc_handlers([self._streams.handler()])
        await self._server.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.dismiss()
        await self.floor.searchers.close()
        await self._server.stop(0.2)

    def invite(self, name: str, version: str) -> tuple[Contestant, dict[str, str]]:
        """A contestant, and the variables with which one process plays as it."""
        token, contestant = secrets.token_hex(24), Contestant(name, brisk=True)
        self._invited[token] = Admission(
            contestant, version, "", self._rules, self._clock, _GIVE_UP_SECONDS
        )
        return contestant, {
            "EUCHRE_SERVER": self._address,
            "EUCHRE_TOKEN": token,
            "EUCHRE_VERSION": version,
        }

    def dismiss(self) -> None:
        """End every stream with OK, which tells a bot to exit."""
        self.floor.void_all("the match is over")
        self._streams.close(grpc.StatusCode.OK, "")

    async def admit(self, token: str, hello: arbiter_pb2.Hello) -> Admission:
        admission = self._invited.get(token)
        if admission is None:
            raise Refusal(
                grpc.StatusCode.UNAUTHENTICATED,
                "This is a local match: send the token that is in EUCHRE_TOKEN.",
            )
        try:
            require_rules(hello, self._rules)
        except Refusal as refusal:
            self.refusals[admission.contestant] = str(refusal)
            raise
        return admission

    def noticed(self, contestant: Contestant) -> None:
        self._changed()

    async def endings(self, contestant: Contestant, game_ids: Sequence[str]) -> bytes:
        # No record is kept, so that memory does not grow with the match.
        return b"".join(map(unknown_ending, game_ids))
