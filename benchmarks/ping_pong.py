"""The yardstick: bare grpc.aio, one stream, one 150-byte message each way at a time."""

import asyncio
import subprocess
import sys
import time
from typing import Any, NamedTuple

import grpc

from benchmarks.processes import cpu_seconds

_MESSAGE = bytes(150)


class PingPong(NamedTuple):
    """Round trips a second, and the seconds of CPU that each takes of the server's process."""

    rate: float
    cpu: float


def ping_pong(seconds: float) -> PingPong:
    """Measured between this process and a server in another, as a bot and an arena are."""
    command = [sys.executable, "-m", "benchmarks.ping_pong"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        return asyncio.run(_ping(int(server.stdout.readline()), server.pid, seconds))


async def _ping(port: int, server: int, seconds: float) -> PingPong:
    options = [("grpc.enable_http_proxy", 0)]
    async with grpc.aio.insecure_channel(f"127.0.0.1:{port}", options) as channel:
        call: Any = channel.stream_stream("/Yardstick/Pong")()
        await call.write(_MESSAGE)
        await call.read()
        trips, cpu, began = 0, cpu_seconds(server), time.perf_counter()
        while (took := time.perf_counter() - began) < seconds:
            await call.write(_MESSAGE)
            await call.read()
            trips += 1
        cpu = cpu_seconds(server) - cpu
        await call.done_writing()
        await call.code()
    return PingPong(trips / took, cpu / trips)


async def _pong(_requests: object, context: Any) -> None:
    while isinstance(message := await context.read(), bytes):
        await context.write(message)


async def _serve() -> None:
    handlers: Any = {"Pong": grpc.stream_stream_rpc_method_handler(_pong)}
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler("Yardstick", handlers)])
    print(server.add_insecure_port("127.0.0.1:0"), flush=True)
    await server.start()
    await asyncio.to_thread(sys.stdin.read)
    await server.stop(None)


if __name__ == "__main__":
    asyncio.run(_serve())
