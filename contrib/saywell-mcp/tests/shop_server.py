"""An MCP server on stdio, or with a port as its argument on HTTP."""

import os
import sys

from mcp import MCPError, types
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

shop = MCPServer("shop", log_level="CRITICAL")
READS = types.ToolAnnotations(read_only_hint=True)


@shop.tool(annotations=READS)
def find_order(order_id: int, language: str = "en") -> dict[str, str]:
    """Where an order is."""
    if order_id == 404:
        raise ToolError("There is no such order.")
    if order_id == 500:
        raise MCPError(types.INTERNAL_ERROR, "The database is down.")
    return {"state": "in transit", "language": language}


@shop.tool()
def refund(order_id: int, context: Context) -> dict[str, str | None]:
    """Pay an order's price back."""
    meta = context.request_context.meta
    return {"key": meta["saywell/idempotency_key"], "customer": meta["saywell/customer_id"]}


@shop.tool(name="label.print", structured_output=False)
def label():
    return ["Here it is.", Image(data=b"picture", format="png")]


@shop.tool(structured_output=False)
def secrets(context: Context) -> str:
    request = context.request_context.request
    return request.headers.get("x-key", "") if request else " ".join(os.environ)


@shop.tool()
def crash() -> None:
    os._exit(1)


if __name__ == "__main__":
    shop.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else shop.run()
