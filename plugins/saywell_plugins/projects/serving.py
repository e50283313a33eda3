"""A project on the network."""

import asyncio
from collections.abc import Mapping
from typing import Any

from saywell_plugins.projects.notices import opening_notices, reload_and_report
from saywell_plugins.projects.project import Project
from saywell_plugins.projects.terminal import tell

POLL_INTERVAL = 0.3


async def serve(project: Project, options: Mapping[str, Any], *, reload: bool = False) -> None:
    for notice in opening_notices(project):
        tell(notice)
    following = asyncio.create_task(follow_edits(project)) if reload else None
    try:
        await project.server.serve(**options)
    finally:
        if following:
            following.cancel()
            await asyncio.wait([following])


async def follow_edits(project: Project) -> None:
    earlier: object = None
    while True:
        await asyncio.sleep(POLL_INTERVAL)
        changes = project.changes()
        # Only once they hold still, since a sheet that is half written may be valid.
        if changes and changes == earlier:
            tell(await reload_and_report(project))
        earlier = changes
