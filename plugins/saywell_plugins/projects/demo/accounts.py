"""Sample accounts, standing in for a bank's systems. Each conversation gets a fresh copy."""

from datetime import date, timedelta
from decimal import Decimal

from attrs import Factory, define, frozen


@define
class Account:
    name: str
    balance: Decimal


@define
class Card:
    kind: str
    frozen: bool = False


@frozen
class Transaction:
    id: str
    day: date
    description: str
    amount: Decimal
    """Below zero for money going out."""
    by_card: bool = False
    pending: bool = False


@define
class Holdings:
    accounts: dict[str, Account]
    cards: dict[str, Card]
    """By their last four digits."""
    transactions: list[Transaction]
    """Of the current account, newest first."""
    cases: dict[str, str] = Factory(dict)
    """The reference of each dispute and complaint, by its subject."""

    def open_case(self, prefix: str, subject: str) -> str:
        return self.cases.setdefault(subject, f"{prefix}-{48210 + len(self.cases)}")


def sample_holdings() -> Holdings:
    def ago(days: int) -> date:
        return date.today() - timedelta(days)

    return Holdings(
        accounts={
            "current": Account("Everyday Account", Decimal("1284.56")),
            "savings": Account("Rainy Day Saver", Decimal("5200.00")),
        },
        cards={"4821": Card("debit"), "9307": Card("credit")},
        transactions=[
            Transaction(
                "T106", ago(0), "Harbour Street Coffee", Decimal("-3.80"), by_card=True, pending=True
            ),
            Transaction("T105", ago(1), "Nimbus Games", Decimal("-59.99"), by_card=True),
            Transaction("T104", ago(2), "Greenacre Grocers", Decimal("-42.17"), by_card=True),
            Transaction("T103", ago(4), "Northlight Energy Direct Debit", Decimal("-96.00")),
            Transaction("T102", ago(6), "Rent standing order", Decimal("-875.00")),
            Transaction("T101", ago(7), "Salary from Ashgrove Studio", Decimal("2150.00")),
        ],
    )
