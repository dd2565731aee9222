"""`run` in a process of its own, against an arbiter that follows a script."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest

from euchre_arena.v1 import arbiter_pb2_grpc
from euchre_arena.v1.arbiter_pb2 import PlayResponse
from tests.harness.process import Process
from tests.harness.waiting import DEADLINE

BOT = """
import asyncio, os, threading, time
from euchre_sdk import run
from euchre_sdk.session import Session
from euchre_arena.v1.arbiter_pb2 import Decision

def decide(turn): ...

def answer(self, turn):
    print("thinking")
    while os.path.exists("thought"):
        time.sleep(0.01)
    return Decision(turn_id=turn.id)

Session._answer = answer
"""


def events(*events):
    return PlayResponse(events=events)


WELCOME = events({"welcome": {"name": "me", "ladder": "open"}}, {"game_started": {"game_id": "g"}})
TURN = events({"turn": {"id": 1}})
ENDED = events({"game_ended": {"game_id": "g", "won": True}})


@pytest.fixture
def start(tmp_path):
    """Starts a bot. Each script serves one of its streams, and a further stream is refused."""
    with ExitStack() as stack:

        def start(*scripts, code="run(decide)"):
            remaining = list(scripts)

            class Arbiter(arbiter_pb2_grpc.ArbiterServiceServicer):
                def Play(self, requests, context):
                    if not remaining:
                        context.abort(grpc.StatusCode.PERMISSION_DENIED, "dialled again")
                    next(requests)
                    yield from remaining.pop(0)(requests, context)

            server = grpc.server(ThreadPoolExecutor(4))
            arbiter_pb2_grpc.add_ArbiterServiceServicer_to_server(Arbiter(), server)
            port = server.add_insecure_port("127.0.0.1:0")
            server.start()
            stack.callback(server.stop, 0)
            env = {"EUCHRE_SERVER": f"127.0.0.1:{port}", "EUCHRE_TOKEN": "token"}
            return stack.enter_context(Process([sys.executable, "-c", BOT + code], tmp_path, env))

        yield start


def one_game(requests, context):
    yield WELCOME
    yield TURN
    next(requests)
    yield ENDED


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [(grpc.StatusCode.ABORTED, 1, "the reason"), (grpc.StatusCode.OK, 0, "Left after 1 game")],
)
def test_a_stream_that_ends_while_the_bot_thinks_keeps_its_last_events_and_its_status(
    start, tmp_path, code, status, said
):
    over = threading.Event()

    def script(requests, context):
        context.add_callback(over.set)
        yield from (WELCOME, TURN, TURN, TURN, events({"notice": {"text": "last words"}}), ENDED)
        context.set_code(code)
        context.set_details("the reason")

    (tmp_path / "thought").touch()
    bot = start(script)
    assert over.wait(DEADLINE)
    bot.until(lambda: "thinking" in bot.out, "a turn")
    (tmp_path / "thought").unlink()
    assert bot.wait() == status, bot.err
    assert "last words" in bot.err and said in bot.err and "Trying again" not in bot.err


@pytest.mark.parametrize(
    "code",
    [
        "asyncio.run(asyncio.to_thread(run, decide))",
        "thread = threading.Thread(target=run, args=[decide]); thread.start(); thread.join()",
    ],
    ids=["from a loop", "plain"],
)
def test_run_plays_in_a_thread(start, code):
    bot = start(one_game, code=code)
    assert bot.wait() == 0, bot.err
    assert bot.err.splitlines()[1:] == ["Left after 1 game, of which it won 1."]


def test_run_inside_an_event_loop_names_the_fix(start):
    bot = start(code="async def cell(): run(decide)\nasyncio.run(cell())")
    assert bot.wait() == 1
    assert "asyncio.to_thread(run, bot)" in bot.err.splitlines()[-1]


def test_two_bots_play_in_two_threads(start):
    both = threading.Barrier(2)

    def script(requests, context):
        yield WELCOME
        both.wait(DEADLINE)
        for _ in range(200):
            yield TURN
            next(requests)
        yield ENDED

    code = "t = threading.Thread(target=run, args=[decide]); t.start(); run(decide); t.join()"
    bot = start(script, script, code=code)
    assert bot.wait() == 0, bot.err
    assert bot.err.count("Left after 1 game") == 2 and "Traceback" not in bot.err, bot.err[:1500]


def test_a_second_ctrl_c_while_the_bot_waits_stops_it_without_noise(start):
    told = threading.Event()

    def script(requests, context):
        yield WELCOME
        yield TURN
        for request in requests:
            if request.leave:
                told.set()

    bot = start(script)
    bot.until(lambda: "thinking" in bot.out, "a turn")
    bot.signal(signal.SIGINT)
    assert told.wait(DEADLINE)
    bot.signal(signal.SIGINT)
    assert bot.wait() == 130
    assert bot.err.splitlines()[1:] == ["Finishing the running games. Ctrl-C again forfeits them."]


def test_a_write_that_fails_after_the_status_came_does_not_hide_it(start):
    def script(requests, context):
        yield from (WELCOME, TURN)
        next(requests)

    # grpc.aio does this when the status and a write's failure reach the loop together.
    code = """
from grpc.aio._call import StreamStreamCall
write = StreamStreamCall.write
async def failing(call, request):
    await write(call, request)
    if request.decisions:
        await call.code()
        call._cython_call.set_internal_error("the write failed")
StreamStreamCall.write = failing
run(decide)
"""
    bot = start(script, code=code)
    assert bot.wait() == 0, bot.err
