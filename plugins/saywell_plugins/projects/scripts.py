"""Serving an app.py: a script that opens a `p.Server` and declares its agents."""

import ast
import asyncio
import inspect
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import click

import saywell as p
from saywell_plugins.projects.arguments import not_overridden
from saywell_plugins.projects.code import describe
from saywell_plugins.projects.terminal import INTERRUPTED, printable


def serve_script(path: Path, overrides: Mapping[str, Any], serve_options: Mapping[str, Any]) -> None:
    """Run the script as this process's main program, with the flags in place of its own choices."""
    served: list[p.Server] = []

    class Server(p.Server):
        def __init__(self, **options: Any) -> None:
            super().__init__(**_overridden(options, overrides))

        async def create_agent(self, name: str, instructions: str, **options: Any) -> p.Agent:
            options["models"] = not_overridden(options.get("models") or {}, overrides.get("models", {}))
            return await super().create_agent(name, instructions, **options)

        async def serve(self, **options: Any) -> None:
            served.append(self)
            await super().serve(**{**options, **serve_options})

        async def __aexit__(self, *raised: object) -> None:
            try:
                if not served and not any(raised):
                    await self.serve()
            finally:
                await super().__aexit__(*raised)

    if not path.is_file():
        raise p.ConfigurationError(f"There is no {path}; name a script, an agent.yaml or its folder.")
    p.Server = Server  # type: ignore[misc]
    try:
        _run_as_main(path.absolute())
    except KeyboardInterrupt:
        raise click.exceptions.Exit(INTERRUPTED) from None
    except Exception as error:
        raise click.ClickException(printable(describe(error, path.absolute().parent))) from None
    if not served:
        raise p.ConfigurationError(
            f"{path} opened no server; declare its agents inside `async with p.Server() as server:`."
        )


def _overridden(options: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    models = overrides.get("models", {})
    return {**options, **overrides, "models": not_overridden(options.get("models") or {}, models) | models}


def _run_as_main(path: Path) -> None:
    code = compile(path.read_bytes(), path, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = str(path)
    sys.argv, sys.path[:0] = [str(path)], [str(path.parent)]
    if inspect.iscoroutine(waiting := eval(code, vars(main))):
        asyncio.run(waiting)
