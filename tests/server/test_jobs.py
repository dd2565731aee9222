import asyncio
import os

import pytest

from euchre_server.jobs import JobFailed, Jobs


def test_a_job_runs_elsewhere_and_neither_an_error_nor_a_death_stops_the_next():
    async def scenario():
        jobs = Jobs()
        first = await jobs.run("os:getpid")
        with pytest.raises(JobFailed, match="JSONDecodeError"):
            await jobs.run("json:loads", s="{")
        assert await jobs.run("os:getpid") == first != os.getpid()
        with pytest.raises(JobFailed, match="worker process failed"):
            await jobs.run("os:_exit", status=1)
        assert await jobs.run("json:loads", s="[1]") == [1]
        await jobs.close()

    asyncio.run(scenario())
