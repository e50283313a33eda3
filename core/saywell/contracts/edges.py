"""Where Saywell meets files and networks."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from saywell.records import Imported

if TYPE_CHECKING:
    from saywell.server import Server


@runtime_checkable
class CatalogueReader(Protocol):
    def recognises(self, path: Path) -> bool:
        """Whether to use this reader when none is named."""

    async def read(self, path: Path, options: Mapping[str, Any]) -> Imported:
        """All of the file's usable responses, each with its `origin`.

        Or `InvalidInputError`, naming every fault with its place.
        """


@runtime_checkable
class FrontEnd(Protocol):
    def app(self, server: "Server", options: Mapping[str, Any]) -> Any:
        """An ASGI application."""

    async def serve(self, server: "Server", options: Mapping[str, Any]) -> None:
        """Serve until the process is told to stop."""
