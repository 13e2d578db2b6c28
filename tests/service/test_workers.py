import asyncio
from types import SimpleNamespace

import pytest

from advisor.service.workers import RequestWorkers


@pytest.mark.parametrize("steps", range(6))
def test_cancelling_just_as_the_work_ends_keeps_the_worker(settings, steps):
    async def idle_afterwards():
        workers, call = RequestWorkers(settings, None), asyncio.get_running_loop().create_future()
        workers._idle.put_nowait(SimpleNamespace(is_alive=True))
        workers._in_thread = lambda *_: call
        task = asyncio.create_task(workers.run(None, print))
        await asyncio.sleep(0)
        call.set_result(None)
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        return workers.idle

    assert asyncio.run(idle_afterwards()) == 1
