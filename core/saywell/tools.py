"""`@p.tool`: a function, its type hints and its docstring become a `Tool`."""

import asyncio
import inspect
import re
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, NotRequired, TypedDict, get_type_hints, overload

from saywell.conversion import structure
from saywell.errors import ConfigurationError
from saywell.records import Tool, ToolContext, ToolResult
from saywell.schemas import Schema, schema_of

Function = Callable[..., Any]


@overload
def tool(function: Function, /) -> Tool: ...
@overload
def tool(
    *, consequential: bool = False, name: str | None = None, timeout: float = 30.0
) -> Callable[[Function], Tool]: ...
def tool(
    function: Function | None = None,
    /,
    *,
    consequential: bool = False,
    name: str | None = None,
    timeout: float = 30.0,
) -> Tool | Callable[[Function], Tool]:
    """Make a function, sync or async, into a tool.

    A `consequential` tool changes something: its calls are always reviewed first, and never repeated.
    """
    make = partial(_make_tool, consequential=consequential, name=name, timeout=timeout)
    return make if function is None else make(function)


def _make_tool(function: Function, *, consequential: bool, name: str | None, timeout: float) -> Tool:
    import docstring_parser

    name = name or getattr(function, "__name__", "")
    if not name or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise ConfigurationError(
            f"A tool is a function with a name of 1 to 64 letters, digits, _ or -, not {name!r}."
        )
    docs = docstring_parser.parse(inspect.getdoc(function) or "")
    parameters = dict(inspect.signature(function).parameters)
    try:
        hints = get_type_hints(function, include_extras=True)
        first = next(iter(parameters), "")
        takes_context = hints.get(first) is ToolContext
        if takes_context:
            del parameters[first]
        schema = _schema(parameters, hints, {p.arg_name: p.description for p in docs.params})
    except (ConfigurationError, NameError) as error:
        raise ConfigurationError(f"The tool {name!r} cannot be described to a model: {error}.") from None

    optional = parameters.keys() - schema["required"]
    shape = {key: NotRequired[hints[key]] if key in optional else hints[key] for key in parameters}
    arguments_type = TypedDict("Arguments", shape)  # type: ignore[misc]

    def parse(arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        # Models often send null for an argument that they mean to leave out.
        given = {key: value for key, value in arguments.items() if value is not None or key not in optional}
        defaults = {key: parameters[key].default for key in sorted(optional)}
        return defaults | structure(given, arguments_type, "The arguments are wrong")

    async def run(context: ToolContext, arguments: Mapping[str, Any]) -> ToolResult:
        call = partial(function, *([context] if takes_context else []), **arguments)
        result = await (call() if inspect.iscoroutinefunction(function) else _in_own_thread(call))
        if inspect.isawaitable(result):
            result = await result
        return result if isinstance(result, ToolResult) else ToolResult(result)

    return Tool(
        name=name,
        description=(docs.description or "").strip(),
        parameters=schema,
        parse=parse,
        run=run,
        consequential=consequential,
        timeout=timeout,
        function=function,
    )


async def _in_own_thread(call: Callable[[], Any]) -> Any:
    """Not in the loop's shared pool, where slow tools would hold up every session's embedding."""
    executor = ThreadPoolExecutor(1, "saywell-tool")
    try:
        return await asyncio.get_running_loop().run_in_executor(executor, copy_context().run, call)
    finally:
        executor.shutdown(wait=False)


def _schema(
    parameters: Mapping[str, inspect.Parameter], hints: Mapping[str, Any], notes: Mapping[str, str | None]
) -> Schema:
    properties = {}
    for name, parameter in parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise ConfigurationError(f"its parameter {name!r} must be an ordinary named one")
        if name not in hints:
            raise ConfigurationError(f"its parameter {name!r} needs a type hint")
        if hints[name] is ToolContext:
            raise ConfigurationError("its ToolContext must be the first parameter")
        properties[name] = schema_of(hints[name]) | ({"description": notes[name]} if notes.get(name) else {})
        if type(parameter.default) in (str, int, float, bool):
            properties[name]["default"] = parameter.default
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name, parameter in parameters.items() if parameter.default is parameter.empty],
        "additionalProperties": False,
    }
