"""One process of a bot, playing at a private arbiter."""

import time

from euchre_server.match.bot_output import BotOutput, Voice
from euchre_server.match.private_arbiter import PrivateArbiter
from euchre_server.programs.program import Program


class Instance:
    """Starts at once. Whoever makes one must `end` it."""

    def __init__(self, program: Program, arbiter: PrivateArbiter, output: BotOutput) -> None:
        self.contestant, variables = arbiter.invite(program.name, program.version)
        self.connected_once = False
        self._arbiter = arbiter
        self._seen_at = time.monotonic()
        self._process = arbiter.launcher.start(program, variables)
        self.voice = Voice(program.name, self._process.output, output)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def notice(self) -> None:
        """Note whether it is connected now."""
        if self.contestant.present or self.contestant.seats:
            self.connected_once = True
        if self.contestant.present:
            self._seen_at = time.monotonic()

    def failure(self, startup: float) -> str | None:
        """Why it can play no more, if so. It may be away for `startup` seconds at a time."""
        self.notice()
        name = self.contestant.name
        if refusal := self._arbiter.refusals.get(self.contestant):
            return f"{name} was refused. {refusal}"
        status = self._process.poll()
        if status == 0 and not self.connected_once:
            return (
                f"{name} exited without connecting. A bot must dial EUCHRE_SERVER and stay: "
                "in Python, end the file with run(decide)."
            )
        if status is not None:
            when = "during the match" if self.connected_once else "before it connected"
            return f"{name} {self._process.why_ended()} {when}."
        if time.monotonic() - self._seen_at <= startup:
            return None
        if self.connected_once:
            return f"{name} left the match, and did not connect again within {startup:g} s."
        return (
            f"{name} did not connect within {startup:g} s. It must dial EUCHRE_SERVER with "
            "EUCHRE_TOKEN and send a hello. If it is slow to start, raise --startup."
        )

    def end(self) -> None:
        self._process.end()
        self.voice.finish()
