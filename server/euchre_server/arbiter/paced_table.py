"""A table at which every move takes the same time, so that time tells no seat anything.

Each move has a slot of one pace. Whatever settles the move is kept aside, and takes effect only
when the slot ends. So once the game has started, every event comes out of `expire`.
"""

from collections.abc import Callable, Sequence
from functools import partial

from euchre_arena.v1 import arbiter_pb2
from euchre_engine.actions import Action
from euchre_engine.dealing import Dealing
from euchre_sdk import messages
from euchre_server.arbiter.clock import Clock
from euchre_server.arbiter.seat import Entrant
from euchre_server.arbiter.table import NOTE_CHARACTERS, STAND_IN, Sent, Table, TurnNotOpen


def table_for(game_id: str, dealing: Dealing, clock: Clock, entrants: Sequence[Entrant]) -> Table:
    """House bots by themselves keep no pace, as nobody is there to time them."""
    paced = clock.pace and not all(entrant.house for entrant in entrants)
    return (PacedTable if paced else Table)(game_id, dealing, clock, entrants)


class PacedTable(Table):
    def __init__(
        self, game_id: str, dealing: Dealing, clock: Clock, entrants: Sequence[Entrant]
    ) -> None:
        super().__init__(game_id, dealing, clock, entrants)
        # The seat that was asked for the last move, if one was, and the seconds that it took.
        self.timed: tuple[int, float] | None = None
        self._settled: Callable[[], Sent] | None = None
        self._took: float | None = None
        self._slot_began = 0.0
        self._slot_for: tuple[int, int] | None = None
        # When the seat to act was last credited, and the share of the time that it was then denied.
        self._looked_at = 0.0
        self._denied = 0.0

    def awaits(self, number: int) -> bool:
        return super().awaits(number) and not self._settled and not self.seats[number].house

    def start(self, now: float) -> Sent:
        self._slot_began = now
        return super().start(now)

    def decide(self, number: int, decision: arbiter_pb2.Decision, now: float) -> Sent:
        if not self.awaits(number) or decision.turn_id != self.seats[number].turn_id:
            raise TurnNotOpen
        # A copy, as the original would keep its whole request in memory.
        kept = arbiter_pb2.Decision(turn_id=decision.turn_id, note=decision.note[:NOTE_CHARACTERS])
        if decision.HasField("action"):
            kept.action.CopyFrom(messages.without_unknown(decision.action))
        self._settled = partial(super().decide, number, kept, now)
        self._took = now - self._asked_at
        return []

    def found(self, action: Action, now: float) -> Sent:
        self.searching = None
        self._settled = partial(super().found, action, now)
        return []

    def abandon(self, why: str, now: float) -> Sent:
        self._settled = partial(super().abandon, why, now)
        return []

    def credit(self, seconds: float, now: float) -> None:
        """The slot stays as it is. The credit counts only if the seat would otherwise be late."""
        deadline, asked_at = self.deadline, self._asked_at
        super().credit(seconds, now)
        if now > self._looked_at:
            self._denied = min(1.0, (self._asked_at - asked_at) / (now - self._looked_at))
        self.deadline, self._looked_at = deadline, now

    def expire(self, now: float) -> Sent:
        """End the slot if its time is up."""
        if now < self.deadline:
            return []
        seat = self.seats[self.game.to_act]
        self._slot_began, self.timed = now, None
        if not self._settled:
            if seat.house or self._had(now) < self.clock.allowance:
                # By a whole slot, so that the length of the wait says as little as it can.
                self.searching, self.deadline = None, now + self.clock.pace
                self.held.append(self._place())
                return []
            self._settled, self._took = partial(self.miss, now), now - self._asked_at
        if self._took is not None:
            self.timed = (seat.number, self._took)
        settled, self._settled, self._took = self._settled, None, None
        return settled()

    def _had(self, now: float) -> float:
        """The time that the open turn has had. Credit comes late, so the latest is carried on."""
        return now - self._asked_at - self._denied * (now - self._looked_at)

    def _advance(self, sent: Sent, now: float) -> Sent:
        """Open the next slot. It begins as the last one ends, however early that was settled."""
        if self.result is not None:
            return sent
        if self._slot_for == self._place():
            # A forfeit left the move unmade. A second slot for its stand-in would show that.
            seat = self.seats[self.game.to_act]
            seat.next_turn()
            self._push(STAND_IN.decide(self._house_turn(seat)), sent)
        self._slot_for = self._place()
        legal = self.game.legal_actions
        if not legal:
            return super()._advance(sent, now)
        seat, began = self.seats[self.game.to_act], self._slot_began
        self.deadline = began + self.clock.pace
        if len(legal) == 1:
            self.found(legal[0], began)
            return sent
        seat.next_turn()
        if not seat.house:
            self._asked_at, self._looked_at, self._denied = began, began, 0.0
            sent.append(self._turn(seat, 0.0))
        elif seat.house.warm_up:
            self.searching = (seat.house, self._house_turn(seat))
        else:
            self.found(seat.house.decide(self._house_turn(seat)), began)
        return sent
