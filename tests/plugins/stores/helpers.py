import asyncio
import resource
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from saywell import StoreError
from saywell.contracts import Change
from saywell.plugin import Setup
from saywell.records import Message, SessionInfo
from saywell_plugins.stores import saywell_session_stores


def store_at(url, data_dir=None, **settings):
    """The store that a server would make for `store=url`."""
    components = {component.name: component for component in saywell_session_stores()}
    component = components[url.partition(":")[0] if url else "sqlite"]
    given = component.settings(**settings) if component.settings else None
    return component.factory(Setup(settings=given, data_dir=data_dir, url=url, index=None))


def saying(text, **rest):
    return Change(events=(Message(source="customer", text=text),), **rest)


async def start(store, session_id="s", **details):
    await store.create_session(SessionInfo(id=session_id, agent_id="a", **details))


async def texts(store, session_id="s"):
    return [event.text for event in await store.read(session_id)]


async def eventually(call):
    """The first true result of `call`."""
    async with asyncio.timeout(20):
        while not (result := await call()):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        return result


def works(call):
    """For `eventually`, since on a busy machine any call may outlast a short `timeout`."""

    async def attempt():
        with suppress(StoreError):
            await call()
            return True

    return attempt


@asynccontextmanager
async def other_process(url, code, **settings):
    """Runs `code`, one line with an open `store`, in a process that then stays alive."""
    program = (
        "from tests.plugins.stores.helpers import *\n"
        "async def main():\n"
        f"    async with store_at({url!r}, **{settings!r}) as store:\n"
        f"        {code}\n"
        "        print('done')\n"
        "        await asyncio.sleep(120)\n"
        "asyncio.run(main())"
    )
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-u", "-c", program, stdout=asyncio.subprocess.PIPE, cwd=Path(__file__).parents[3]
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def write_through_a_full_disk(store):
    """For `other_process`, since the limit on the size of files holds for a whole process."""
    await start(store)
    await store.write("s", saying("before"))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    try:
        await store.write("s", saying("x" * 1_000_000))
    except StoreError as error:
        print(error)
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    await store.write("s", saying("after"))
