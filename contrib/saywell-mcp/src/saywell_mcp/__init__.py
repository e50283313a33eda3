"""An MCP server's tools as Saywell tools: `async with connect(...) as tools`."""

import warnings
from collections import Counter
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager

from jsonschema import SchemaError

from saywell import ConfigurationError, SaywellWarning, Tool
from saywell.plugin import suggest
from saywell_mcp.connection import Connection
from saywell_mcp.tools import as_tool, model_name

__all__ = ["Tools", "connect"]


class Tools(dict[str, Tool]):
    """By the server's own names for them."""

    def __missing__(self, name: str) -> Tool:
        raise _unknown(name, self)


@asynccontextmanager
async def connect(
    server: str | Sequence[str],
    *,
    headers: Mapping[str, str] | None = None,
    env: Mapping[str, str] | None = None,
    read_only: Collection[str] = (),
    consequential: Collection[str] = (),
    prefix: str = "",
    timeout: float = 30.0,
) -> AsyncIterator[Tools]:
    """`server` is a URL, or a command and its arguments. The tools work until the block ends.

    A tool is consequential unless it is in `read_only`, or the server says that it only reads and it is not
    in `consequential`.
    """
    if isinstance(read_only, str) or isinstance(consequential, str):
        raise ConfigurationError("`read_only` and `consequential` are lists of names; add brackets.")
    for name in set(read_only) & set(consequential):
        raise ConfigurationError(f"The tool {name!r} is both `read_only` and `consequential`; choose one.")

    async with aclosing(Connection(server, headers, env, timeout)) as connection:
        listed = {described.name: described for described in await connection.list_tools()}
        for name in {*read_only, *consequential} - listed.keys():
            raise _unknown(name, listed)
        spellings = Counter(model_name(prefix + name) for name in listed)
        tools = Tools()
        for name, described in listed.items():
            says_it_reads = described.annotations is not None and described.annotations.read_only_hint
            try:
                tools[name] = as_tool(
                    described,
                    connection,
                    name=model_name(prefix + name, shared=spellings[model_name(prefix + name)] > 1),
                    consequential=name in consequential or not (name in read_only or says_it_reads),
                )
            except SchemaError as error:
                warning = f"The MCP tool {name!r} is left out, since its schema is invalid: {error.message}."
                warnings.warn(warning, SaywellWarning, stacklevel=3)
        yield tools


def _unknown(name: str, known: Collection[str]) -> ConfigurationError:
    return ConfigurationError(f"The MCP server has no tool {name!r}; {suggest(name, known)}")
