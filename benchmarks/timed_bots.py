"""Bots that play at random at one table, and on Ctrl-C print when they were asked.

With no argument this is one bot on the SDK. Given tokens, it is a bare grpc.aio client with a
stream for each, as the ping-pong's client is bare. None goes alone, which would cut games short.
"""

import asyncio
import json
import os
import signal
import sys
import time

from euchre_arena.v1.arbiter_pb2 import Decision, Hello, PlayRequest, PlayResponse
from euchre_arena.v1.arbiter_pb2_grpc import ArbiterServiceStub
from euchre_sdk import Action, Turn, run
from euchre_sdk.channel import open_async_channel

asked: list[tuple[float, str]] = []


def decide(turn: Turn) -> Action:
    asked.append((time.monotonic(), turn.game_id))
    choices = [action for action in turn.legal_actions if not getattr(action, "alone", False)]
    return choices[turn.random_seed % len(choices)]


async def play_bare(token: str, leaving: asyncio.Event) -> None:
    async with open_async_channel(os.environ["EUCHRE_SERVER"]) as channel:
        call = ArbiterServiceStub(channel).Play(metadata=(("authorization", f"Bearer {token}"),))
        await call.write(PlayRequest(hello=Hello()))
        while isinstance(response := await call.read(), PlayResponse):
            if response.events[-1].HasField("turn"):
                turn = response.events[-1].turn
                asked.append((time.monotonic(), turn.game_id))
                choices = [action for action in turn.legal_actions if not action.alone]
                decision = Decision(
                    turn_id=turn.id, action=choices[turn.random_seed % len(choices)]
                )
                await call.write(PlayRequest(decisions=[decision], leave=leaving.is_set()))


async def play_all_bare(tokens: list[str]) -> None:
    leaving = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, leaving.set)
    await asyncio.gather(*(play_bare(token, leaving) for token in tokens))


if __name__ == "__main__":
    if sys.argv[1:]:
        asyncio.run(play_all_bare(sys.argv[1:]))
    else:
        run(decide, max_tables=1)
    print(json.dumps({"asked": asked}))
