from collections.abc import Mapping
from typing import Any

from attrs import frozen
from starlette.applications import Starlette

from saywell import Server
from saywell_plugins.http.application import application
from saywell_plugins.http.options import Options
from saywell_plugins.http.service import Service


@frozen
class Http:
    settings: Options

    def app(self, server: Server, options: Mapping[str, Any]) -> Starlette:
        service = Service(server, self.settings.overridden(options))
        service.keys.show_if_generated()
        return application(service)

    async def serve(self, server: Server, options: Mapping[str, Any]) -> None:
        from saywell_plugins.http.hosting import host  # A mounted application has no use for uvicorn.

        await host(Service(server, self.settings.overridden(options)))
