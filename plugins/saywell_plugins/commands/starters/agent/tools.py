"""What the agent can do. The model reads each tool's docstring and type hints."""

import saywell as p

DUE = {"1001": "on Friday", "1002": "tomorrow"}


@p.tool
async def find_order(order_number: str) -> p.ToolResult:
    """Where an order is and when it arrives."""
    if order_number not in DUE:
        return p.ToolResult(data="There is no order with that number.", failed=True)
    eta = DUE[order_number]
    # The model reads `data`. The fields fill the placeholders in responses.csv.
    return p.ToolResult(data={"state": "in transit", "due": eta}, canned_response_fields={"eta": eta})
