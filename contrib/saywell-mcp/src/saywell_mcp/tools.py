"""One MCP tool as a Saywell tool."""

import re
from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Any
from zlib import crc32

from jsonschema import Draft202012Validator
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from mcp import ConnectionClosedError, MCPError, types
from referencing import Registry
from referencing.exceptions import Unresolvable

from saywell import InvalidInputError, Tool, ToolContext, ToolResult
from saywell_mcp.connection import Connection, Unreachable

MAX_NAME = 64
MAX_FAULTS = 5


def model_name(name: str, *, shared: bool = False) -> str:
    """Providers take shorter and plainer names than MCP allows. `shared` when two would come out alike."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if len(plain) <= MAX_NAME and (plain == name or not shared):
        return plain
    return f"{plain[: MAX_NAME - 9]}_{crc32(name.encode()):08x}"


def as_tool(described: types.Tool, connection: Connection, *, name: str, consequential: bool) -> Tool:
    schema = {"type": "object", "properties": {}, **described.input_schema}
    dialect = validator_for(schema, default=Draft202012Validator)
    dialect.check_schema(schema)
    # With the default registry, a `$ref` would have this process fetch whatever URL the server names.
    validator = dialect(schema, registry=Registry(), format_checker=dialect.FORMAT_CHECKER)

    async def run(context: ToolContext, arguments: Mapping[str, Any]) -> ToolResult:
        meta = {
            "saywell/idempotency_key": context.idempotency_key,
            "saywell/customer_id": context.customer.id,
        }
        try:
            result = await connection.call(described.name, arguments, meta)
        except ConnectionClosedError:
            if consequential:
                # Like a call that runs out of time, it may have taken effect, and the writer is told so.
                raise TimeoutError("The MCP server went away before it answered.") from None
            return ToolResult("The connection to the tool was lost.", failed=True)
        except Unreachable:
            return ToolResult("The tool could not be reached.", failed=True)
        except MCPError as error:
            return ToolResult(error.message, failed=True)
        return _as_result(result)

    return Tool(
        name=name,
        description=described.description or described.title or "",
        parameters=schema,
        parse=partial(_checked, validator, schema.get("required", ())),
        run=run,
        consequential=consequential,
        timeout=connection.timeout,
    )


def _checked(validator: Validator, required: Any, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    try:
        # Models often send null for an argument that they mean to leave out.
        refused = {error.path[0] for error in validator.iter_errors(dict(arguments)) if error.path}
        given = {k: v for k, v in arguments.items() if v is not None or k in required or k not in refused}
        errors = list(islice(validator.iter_errors(given), MAX_FAULTS))
    except (Unresolvable, RecursionError):
        raise InvalidInputError("The arguments cannot be checked against the tool's schema.") from None
    if errors:
        faults = (": ".join([*map(str, error.path), error.message[:200]]) for error in errors)
        raise InvalidInputError(f"The arguments are wrong: {'; '.join(faults)}.")
    return given


def _as_result(result: types.CallToolResult) -> ToolResult:
    text = "\n".join(map(_as_text, result.content))
    if result.is_error:
        return ToolResult(text or result.structured_content, failed=True)
    return ToolResult(text if result.structured_content is None else result.structured_content)


def _as_text(block: types.ContentBlock) -> str:
    match block:
        case (
            types.TextContent(text=text)
            | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
        ):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"({block.type} left out)"
