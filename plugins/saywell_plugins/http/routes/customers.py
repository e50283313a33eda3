from typing import Annotated, Any

from attrs import frozen

from saywell import Customer
from saywell_plugins.http.decoding import NOT_BLANK, published
from saywell_plugins.http.operations import Call, operation
from saywell_plugins.http.refusals import Refusal

PATH = "/customers/{customer_id:path}"  # An id is the application's own, and may hold a slash.
GUEST = "guest"
LOCALE = "^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*$"


@frozen(kw_only=True)
class NewCustomer:
    name: str = published(pattern=NOT_BLANK, maxLength=200)
    id: Annotated[str | None, "Random by default. The id of an existing customer replaces them."] = published(
        None, pattern="^[^\n]*$"
    )
    locale: str | None = published(None, pattern=LOCALE)
    metadata: dict[str, Any] | None = None


@operation("POST", "/customers", status=201)
async def create_customer(call: Call, body: NewCustomer) -> Customer:
    """Add a customer, to start sessions for."""
    if body.id == GUEST:
        raise Refusal(422, f"The id {GUEST!r} stands for no customer; choose another.")
    if body.id and "\n" in body.id:  # No route would match it, so they could not be erased.
        raise Refusal(422, "An id must be one line; remove its line break.")
    return await call.server.create_customer(
        body.name, id=body.id, locale=body.locale, metadata=body.metadata
    )


@operation("GET", PATH)
async def get_customer(call: Call, customer_id: str) -> Customer:
    """One customer."""
    return await call.server.get_customer(customer_id)


@operation("DELETE", PATH, status=204)
async def erase_customer(call: Call, customer_id: str) -> None:
    """Remove the customer with their variables, sessions and records."""
    await call.server.erase_customer(customer_id)
