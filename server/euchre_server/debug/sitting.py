"""Seats one bot at a recorded table, and waits for it however long it takes."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

import grpc

from euchre_arena.v1 import arbiter_pb2
from euchre_server.arbiter.listening import address, listen
from euchre_server.arbiter.stream import Admission
from euchre_server.debug.recorded_table import RecordedTable
from euchre_server.match.launcher import LOOPBACK, LocalLauncher, local_variables
from euchre_server.match.private_arbiter import PrivateArbiter
from euchre_server.programs.process_tree import ProcessTree, how_it_ended
from euchre_server.programs.program import Program

# The same every time, so that an IDE is set up once. It guards only a game that is over.
_TOKEN = "debug"
_NEVER = 2**31 - 1
# A debugger may freeze every thread of a bot, and then it answers no ping.
_NO_PINGS = {
    "grpc.keepalive_time_ms": _NEVER,
    "grpc.keepalive_timeout_ms": _NEVER,
    "grpc.http2.ping_timeout_ms": _NEVER,
    "grpc.http2.bdp_probe": 0,
}
_WATCH_SECONDS = 0.02
_PATIENT_SECONDS = 5.0


class _PatientLauncher(LocalLauncher):
    def __init__(self, port: int) -> None:
        self._port = port

    def listen(self) -> tuple[grpc.aio.Server, str]:
        server, port = listen(LOOPBACK, self._port, options=_NO_PINGS)
        return server, address(LOOPBACK, port)


class _Arbiter(PrivateArbiter):
    aliases: Mapping[str, str] = {}

    async def admit(self, token: str, hello: arbiter_pb2.Hello) -> Admission:
        return await super().admit(self.aliases.get(token, token), hello)


class Sitting:
    """Without a program, the user starts the bot. `say` gets the lines for the user."""

    def __init__(
        self, table: RecordedTable, program: Program | None, say: Callable[[str], None]
    ) -> None:
        # Why the game could not be fed to its end.
        self.failure: str | None = None
        # The first signal that asked us to stop.
        self.signal: int | None = None
        self._table = table
        self._program = program
        self._say = say
        self._name = program.name if program else "The bot"

    def stop(self, number: int) -> None:
        """A signal handler: end early, keeping the answers so far."""
        self.signal = self.signal or number

    async def play(self, port: int = 0, output: int | None = None) -> None:
        """The bot has our terminal, unless `output` is a file descriptor for what it prints."""
        table, program = self._table, self._program
        player = table.record.players[table.seat]
        launcher = _PatientLauncher(port)
        async with _Arbiter(table.game.rules, table.clock, lambda: None, launcher) as arbiter:
            self._arbiter = arbiter
            self._contestant, variables = arbiter.invite(player.name, player.version)
            with ExitStack() as stack:
                self._tree = None
                if program:
                    stack.enter_context(_terminal_kept())
                    variables |= local_variables()
                    self._tree = stack.enter_context(
                        ProcessTree(program.command, program.folder, variables, output=output)
                    )
                else:
                    arbiter.aliases = {_TOKEN: variables["EUCHRE_TOKEN"]}
                    self._say("Start the bot with these variables. Ctrl-C stops waiting.")
                    self._say(f"  EUCHRE_SERVER={variables['EUCHRE_SERVER']}")
                    self._say(f"  EUCHRE_TOKEN={_TOKEN}")
                await self._feed()

    async def _feed(self) -> None:
        table, contestant, floor = self._table, self._contestant, self._arbiter.floor
        if not await self._until(lambda: contestant.present, "connect"):
            return
        if not await self._until(floor.open(table, {table.seat: contestant}).is_set):
            return
        floor.announce(table, table.record)
        self._arbiter.dismiss()
        if tree := self._tree:
            # It may be at a breakpoint in the code that hears the game's end.
            await self._until(lambda: tree.process.poll() is not None, "exit")

    async def _until(self, done: Callable[[], bool], awaited: str = "") -> bool:
        """Whether it came to pass, before the bot failed or the user stopped."""
        explain_at = time.monotonic() + _PATIENT_SECONDS
        while not self.signal:
            failure = self._failure()
            if done():
                return True
            if failure:
                self.failure = failure
                break
            if awaited and self._tree and time.monotonic() > explain_at:
                self._say(f"Waiting for {self._name} to {awaited}. Ctrl-C stops.")
                awaited = ""
            await asyncio.sleep(_WATCH_SECONDS)
        return False

    def _failure(self) -> str | None:
        if refusal := self._arbiter.refusals.get(self._contestant):
            return f"{self._name} was refused. {refusal}"
        if not self._tree or (status := self._tree.process.poll()) is None:
            return None
        when = "before it connected"
        if self._table.asked:
            last = self._table.asked[-1]
            when = f"at hand {last.turn.hand_number}, move {last.move}"
        return f"{self._name} {how_it_ended(status)} {when}."


@contextmanager
def _terminal_kept() -> Iterator[None]:
    """A debugger that is killed at its prompt would leave the terminal without echo."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import termios

            def restore() -> None:
                with suppress(termios.error):
                    termios.tcsetattr(0, termios.TCSANOW, modes)

            with suppress(termios.error):
                modes = termios.tcgetattr(0)
                stack.callback(restore)
        yield
