"""What Wren can do. Each tool's fields fill the placeholders of the responses in examples.yaml."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from typing import Literal

import saywell as p

from .accounts import Holdings, Transaction, sample_holdings

AccountKind = Literal["current", "savings"]

_holdings: defaultdict[str, Holdings] = defaultdict(sample_holdings)


@p.tool
async def get_balance(context: p.ToolContext, account: AccountKind) -> p.ToolResult:
    """The balance of one of the customer's accounts, in pounds."""
    found = _holdings[context.session_id].accounts[account]
    return _result(account_name=found.name, balance=found.balance)


@p.tool
async def list_transactions(context: p.ToolContext) -> list[Transaction]:
    """The latest transactions on the current account, in pounds, newest first."""
    return _holdings[context.session_id].transactions


@p.tool
async def list_cards(context: p.ToolContext) -> p.ToolResult:
    """The customer's cards, by their last four digits."""
    return p.ToolResult(_holdings[context.session_id].cards)


@p.tool
async def freeze_card(context: p.ToolContext, last_four: str) -> p.ToolResult:
    """Stop new payments on a card. This can be undone."""
    return _set_frozen(context, last_four, frozen=True)


@p.tool
async def unfreeze_card(context: p.ToolContext, last_four: str) -> p.ToolResult:
    """Let a frozen card be used again."""
    return _set_frozen(context, last_four, frozen=False)


@p.tool(consequential=True)
async def move_money(
    context: p.ToolContext, source: AccountKind, destination: AccountKind, amount: Decimal
) -> p.ToolResult:
    """Move an amount in pounds between the customer's own accounts."""
    holdings = _holdings[context.session_id]
    giving, getting = holdings.accounts[source], holdings.accounts[destination]
    if giving is getting:
        return _failure("The two accounts must differ.")
    if amount > giving.balance:
        fields = {"available": giving.balance, "source_name": giving.name}
        return p.ToolResult({"problem": "Not enough money.", **fields}, (), fields, failed=True)
    if amount <= 0 or amount != round(amount, 2):
        return _failure("The amount must be above zero, in whole pence.")
    giving.balance -= amount
    getting.balance += amount
    change = -amount if source == "current" else amount
    entry = Transaction(f"T{101 + len(holdings.transactions)}", date.today(), "Own-account transfer", change)
    holdings.transactions.insert(0, entry)
    return _result(
        "transfer-disclosure",
        moved=amount,
        source_name=giving.name,
        destination_name=getting.name,
        transfer_reference=entry.id,
    )


@p.tool(consequential=True)
async def open_dispute(context: p.ToolContext, transaction_id: str) -> p.ToolResult:
    """Dispute a card payment that the customer has agreed to dispute."""
    holdings = _holdings[context.session_id]
    payment = next((entry for entry in holdings.transactions if entry.id == transaction_id), None)
    if payment is None or not payment.by_card:
        return _failure("There is no card payment with that id.")
    if payment.pending:
        return _failure("A payment cannot be disputed while it is pending.")
    return _result(
        "dispute-disclosure",
        dispute_reference=holdings.open_case("DSP", payment.id),
        merchant=payment.description,
        disputed=-payment.amount,
    )


@p.tool
async def record_complaint(context: p.ToolContext, summary: str) -> p.ToolResult:
    """Record a complaint, summed up in the customer's own terms."""
    reference = _holdings[context.session_id].open_case("CMP", summary)
    return _result("complaint-disclosure", complaint_reference=reference)


def _set_frozen(context: p.ToolContext, last_four: str, *, frozen: bool) -> p.ToolResult:
    card = _holdings[context.session_id].cards.get(last_four)
    if card is None:
        return _failure("The customer has no card that ends in those digits.")
    card.frozen = frozen
    return _result("freeze-disclosure", frozen_card=last_four) if frozen else _result(unfrozen_card=last_four)


def _result(*disclosures: str, **fields: object) -> p.ToolResult:
    return p.ToolResult(fields, canned_response_fields=fields, disclosures=disclosures)


def _failure(problem: str) -> p.ToolResult:
    return p.ToolResult({"problem": problem}, failed=True)
