from typing import Any

from saywell import InvalidInputError, NotFoundError
from saywell.records import Customer
from saywell_plugins.stores.connection import Connection
from saywell_plugins.stores.packing import pack, unpack, unpack_plain


def save(db: Connection, customer: Customer) -> None:
    if customer.id is None:
        raise InvalidInputError("A guest cannot be saved: give the customer an id.")
    db.run(
        "INSERT INTO saywell_customers VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET body = excluded.body",
        customer.id,
        pack(customer),
    )


def get(db: Connection, customer_id: str) -> Customer:
    return unpack(_body(db, customer_id), Customer)


def hold(db: Connection, customer_id: str) -> None:
    """Make sure that they exist, and that nobody else erases or adds to them during this transaction."""
    _body(db, customer_id, db.for_update)


def delete(db: Connection, customer_id: str) -> None:
    db.run("DELETE FROM saywell_customers WHERE id = ?", customer_id)


def set_variable(db: Connection, customer_id: str, agent_id: str, name: str, value: Any) -> None:
    hold(db, customer_id)
    key = (customer_id, agent_id, name)
    db.run("DELETE FROM saywell_variables WHERE customer_id = ? AND agent_id = ? AND name = ?", *key)
    if value is not None:
        db.run("INSERT INTO saywell_variables VALUES (?, ?, ?, ?)", *key, pack(value))


def variables(db: Connection, customer_id: str, agent_id: str) -> dict[str, Any]:
    rows = db.run(
        "SELECT name, body FROM saywell_variables WHERE customer_id = ? AND agent_id = ? ORDER BY name",
        customer_id,
        agent_id,
    )
    return {name: unpack_plain(body) for name, body in rows}


def _body(db: Connection, customer_id: str, lock: str = "") -> bytes:
    row = db.first(f"SELECT body FROM saywell_customers WHERE id = ? {lock}", customer_id)
    if row is None:
        raise NotFoundError(f"No customer has the id {customer_id!r}.")
    return bytes(row[0])
